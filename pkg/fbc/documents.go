package fbc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
)

// document is the text of one object.
type document struct {
	text   []byte
	line   int // of the first byte of text
	isJSON bool
}

var newline = []byte("\n")

// split cuts a file into documents. As in opm, a file that starts with a brace
// is a stream of JSON values, unless it turns out to be YAML.
func (r *reader) split(text []byte) []document {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return splitYAML(text)
	}
	documents, err := r.splitJSON(text)
	if err == nil {
		return documents
	}
	if _, notYAML := input.Documents(text, r.label); notYAML == nil {
		return splitYAML(text)
	}
	r.fail(err)
	return documents
}

func (r *reader) splitJSON(text []byte) ([]document, error) {
	var documents []document
	decoder := json.NewDecoder(bytes.NewReader(text))
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+bytes.Count(text[counted:offset], newline), offset
		return line
	}
	for {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\n"))
		err := decoder.Decode(&skipped{})
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			// The decoder's own offset does not count from the start of the file.
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], &skipped{})); ok {
				start += max(0, int(syntax.Offset)-1)
			}
			return documents, diag.Unreadable(r.at(lineAt(start)), "not valid JSON: "+err.Error(), "check the commas, brackets and quotes here")
		}
		documents = append(documents, document{text: text[start:decoder.InputOffset()], line: lineAt(start), isJSON: true})
	}
}

// skipped is a JSON value that is checked and not kept.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func splitYAML(text []byte) []document {
	var documents []document
	start, startLine, offset, number := -1, 0, 0, 0
	finish := func() {
		if start >= 0 {
			documents = append(documents, document{text: text[start:offset], line: startLine})
		}
		start = -1
	}
	for line := range bytes.Lines(text) {
		number++
		content, isMarker := cutMarker(line)
		if isMarker {
			finish()
		}
		if start < 0 && !isBlank(content) && line[0] != '%' {
			start, startLine = offset, number
		}
		offset += len(line)
	}
	finish()
	return documents
}

// cutMarker returns what follows the "---" or "..." that starts line, or else all of it.
func cutMarker(line []byte) ([]byte, bool) {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return line, false
	}
	if rest := line[3:]; len(rest) == 0 || rest[0] == '\n' || rest[0] == ' ' || rest[0] == '\t' {
		return rest, true
	}
	return line, false
}

func isBlank(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#'
}

// toJSON converts the document as opm does.
func (d document) toJSON(label string) ([]byte, error) {
	if d.isJSON {
		return d.text, nil
	}
	if _, err := d.parse(label); err != nil {
		return nil, err
	}
	data, err := sigsyaml.YAMLToJSON(d.text)
	if err != nil {
		return nil, diag.Unreadable(diag.Position{File: label, Line: d.line}, "this object has no JSON form: "+err.Error(), "")
	}
	return data, nil
}

// parse gives the document's tree, whose lines count from the document's start.
func (d document) parse(label string) (*yaml.Node, error) {
	roots, err := input.Documents(d.text, label)
	if err != nil {
		findings := diag.FindingsOf(err, label)
		for i := range findings {
			findings[i].Line += d.line - 1
		}
		return nil, &diag.InputError{Findings: findings}
	}
	if len(roots) == 0 {
		return &yaml.Node{}, nil
	}
	return roots[0], nil
}

// itemLines gives the line in the file of each item of the list under key.
func (d document) itemLines(key string, count int) []int {
	lines := make([]int, count)
	for i := range lines {
		lines[i] = d.line
	}
	root, err := d.parse("")
	if err != nil {
		return lines
	}
	for i := 0; i+1 < len(root.Content); i += 2 {
		if items := root.Content[i+1].Content; bytes.EqualFold([]byte(root.Content[i].Value), []byte(key)) && len(items) == count {
			for j, item := range items {
				lines[j] = d.line + item.Line - 1
			}
		}
	}
	return lines
}
