package fileio

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// ParseYAMLDocuments parses YAML or JSON text from [Decode], and returns the root of each document that is
// not empty. Text with too many values, too much nesting or too large aliases gives a [LimitError].
func ParseYAMLDocuments(text []byte, label string) ([]*yaml.Node, error) {
	if err := CheckValues(text, maxValues, diag.Position{File: label}); err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	limits := limitChecker{label: label, anchors: map[*yaml.Node]nodeSize{}}
	decoder := yaml.NewDecoder(bytes.NewReader(withoutJSONEscapes(text)))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, syntaxError(err, text, label)
		}
		if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
			continue
		}
		if _, err := limits.measure(document.Content[0], 1); err != nil {
			return nil, err
		}
		roots = append(roots, document.Content[0])
	}
}

// ParseYAMLDocument decodes and parses a file that must hold exactly one document.
func ParseYAMLDocument(data []byte, label string) (*yaml.Node, error) {
	text, _ := Decode(data)
	roots, err := ParseYAMLDocuments(text, label)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, diag.Unreadable(
			diag.Position{File: label, Line: 1},
			"the file is empty",
			"check that it is the right file",
		)
	case len(roots) > 1:
		return nil, diag.Unreadable(
			diag.Position{File: label, Line: roots[1].Line},
			"a second document starts here, and the file may hold only one",
			"remove the --- above, or move what follows to a file of its own",
		)
	}
	return roots[0], nil
}

var jsonEscape = regexp.MustCompile(`\\[\\/]|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

// withoutJSONEscapes replaces the two JSON escapes that the YAML parser does not know, \/ and surrogate
// pairs, by their characters. Text that is not JSON is returned as it is.
func withoutJSONEscapes(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\`)) || !json.Valid(text) {
		return text
	}
	return jsonEscape.ReplaceAllFunc(text, func(escape []byte) []byte {
		var character string
		if escape[1] == '\\' || json.Unmarshal([]byte(`"`+string(escape)+`"`), &character) != nil {
			return escape
		}
		return []byte(character)
	})
}
