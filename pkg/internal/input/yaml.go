package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Limits on a YAML or JSON document's shape.
const (
	MaxDepth = 200
	// MaxAliasBytes is how much text all aliases of a file may stand for.
	MaxAliasBytes = 16 << 20
)

// nodeCost is what an aliased node counts for beside its text.
const nodeCost = 32

// Documents parses decoded YAML or JSON text, and returns the root of each
// document that is not empty. Nothing returned breaks the limits above.
func Documents(text []byte, label string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	shape := shapeCheck{label: label, anchors: map[*yaml.Node]extent{}}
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
		if _, err := shape.measure(document.Content[0], 1); err != nil {
			return nil, err
		}
		roots = append(roots, document.Content[0])
	}
}

// Document decodes and parses a file that must hold exactly one document.
func Document(data []byte, label string) (*yaml.Node, error) {
	text, _, err := Decode(data, label)
	if err != nil {
		return nil, err
	}
	roots, err := Documents(text, label)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, diag.Unreadable(diag.Position{File: label, Line: 1}, "the file is empty", "check that it is the right file")
	case len(roots) > 1:
		return nil, diag.Unreadable(diag.Position{File: label, Line: roots[1].Line},
			"a second document starts here, and the file may hold only one", "remove the --- above, or move what follows to a file of its own")
	}
	return roots[0], nil
}

var jsonEscape = regexp.MustCompile(`\\[\\/]|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

// withoutJSONEscapes spells out the two that the YAML parser lacks: \/ and surrogate pairs.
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

var (
	yamlErrorLine = regexp.MustCompile(`^line (\d+): `)
	wideSpace     = regexp.MustCompile(`:\x{a0}`)
	slashComment  = regexp.MustCompile(`(?m)^[ \t]*//`)
)

func syntaxError(err error, text []byte, label string) error {
	at := diag.Position{File: label, Line: 1}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := yamlErrorLine.FindStringSubmatch(cause); match != nil {
		at.Line, _ = strconv.Atoi(match[1])
		cause = cause[len(match[0]):]
	}
	hint := "check the indentation, brackets and quotes on this line and just after it"
	switch {
	case strings.Contains(cause, "UTF-8"), strings.Contains(cause, "Unicode"), strings.Contains(cause, "control characters"):
		at.Line, hint = firstBadLine(text), "save the file as UTF-8 text"
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
		hint = "remove the Markdown fences around the text"
	case wideSpace.Match(text):
		at.Line = lineOf(wideSpace, text)
		hint = "replace the non-breaking space after the colon with a plain one"
	case slashComment.Match(text):
		at.Line = lineOf(slashComment, text)
		hint = "remove the // comment, which neither JSON nor YAML has"
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "tab character"):
		hint = "indent with spaces, not tabs, and quote a value that starts with a symbol"
	case strings.Contains(cause, "comment or line break"):
		hint = `quote a value that starts with ">" or "|"`
	}
	return diag.Unreadable(at, "not valid YAML: "+cause, hint)
}

func lineOf(pattern *regexp.Regexp, text []byte) int {
	return 1 + bytes.Count(text[:pattern.FindIndex(text)[0]], []byte("\n"))
}

func firstBadLine(text []byte) int {
	number := 1
	for line := range bytes.Lines(text) {
		control := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' || r >= 0x7f && r < 0xa0 }
		if !utf8.Valid(line) || bytes.ContainsFunc(line, control) {
			return number
		}
		number++
	}
	return 1
}

// extent is the size and depth of a node once its aliases are expanded.
type extent struct{ bytes, depth int }

type shapeCheck struct {
	label   string
	anchors map[*yaml.Node]extent
	aliased int
}

func (c *shapeCheck) measure(node *yaml.Node, depth int) (extent, error) {
	at := diag.Position{File: c.label, Line: node.Line}
	size := extent{bytes: nodeCost + len(node.Value)}
	if node.Kind == yaml.AliasNode {
		var complete bool
		if size, complete = c.anchors[node.Alias]; !complete {
			return size, diag.Unreadable(at, fmt.Sprintf("the alias *%s refers to a value that holds it", node.Value), "write the value out")
		}
		if c.aliased += size.bytes; c.aliased > MaxAliasBytes {
			return size, diag.Unreadable(at, fmt.Sprintf("aliases expand to more than the limit of %d MiB", MaxAliasBytes>>20), "use fewer or smaller aliases")
		}
	}
	if depth+size.depth > MaxDepth {
		return size, diag.Unreadable(at, fmt.Sprintf("values are nested deeper than the limit of %d levels", MaxDepth), "check for brackets that are never closed")
	}
	for _, child := range node.Content {
		inner, err := c.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{bytes: size.bytes + inner.bytes, depth: max(size.depth, inner.depth+1)}
	}
	if node.Anchor != "" {
		c.anchors[node] = size
	}
	return size, nil
}
