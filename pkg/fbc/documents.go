package fbc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
	"github.com/olmcompat/olmcompat/pkg/internal/yamljson"
)

// document is the text of one object.
type document struct {
	yamljson.Document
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
	if asYAML := splitYAML(text); len(asYAML) > 0 {
		if _, notYAML := asYAML[0].toJSON(r.label); notYAML == nil {
			return asYAML
		}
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
		documents = append(documents, document{yamljson.Document{Text: text[start:decoder.InputOffset()], Line: lineAt(start)}, true})
	}
}

// skipped is a JSON value that is checked and not kept.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func splitYAML(text []byte) []document {
	if !bytes.HasSuffix(text, newline) {
		text = append(text[:len(text):len(text)], '\n') // as Kubernetes' reader does
	}
	var documents []document
	for _, doc := range yamljson.Split(text) {
		documents = append(documents, document{Document: doc})
	}
	return documents
}

// toJSON converts the document as opm does.
func (d document) toJSON(label string) ([]byte, error) {
	if d.hasTooManyValues() {
		return nil, diag.Unreadable(diag.Position{File: label, Line: d.Line},
			fmt.Sprintf("this object has more than the limit of %d lines, commas and brackets", maxValues), "check that it is a catalog, and that its objects are separated")
	}
	if !d.isJSON {
		data, err := d.JSON(label)
		return yamljson.UnescapeHTML(data), err
	}
	if yamljson.Depth(d.Text) > input.MaxDepth {
		return nil, diag.Unreadable(diag.Position{File: label, Line: d.Line},
			fmt.Sprintf("values are nested deeper than the limit of %d levels", input.MaxDepth), "")
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, d.Text)
	return compact.Bytes(), err
}

// maxValues bounds the memory of the full YAML parser, which takes some 350 bytes a value.
const maxValues = 400_000

func (d document) hasTooManyValues() bool {
	if len(d.Text) <= maxValues {
		return false
	}
	count := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- - "} {
		count += bytes.Count(d.Text, []byte(mark))
	}
	return count > maxValues
}

// firstLine is where the object starts, after any marker and comments.
func (d document) firstLine() int {
	number := d.Line
	for line := range bytes.Lines(d.Text) {
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---"))); len(line) > 0 && line[0] != '#' {
			break
		}
		number++
	}
	return number
}

// itemLines gives the line in the file of each item of the list under key.
func (d document) itemLines(key string) []int {
	if !d.isJSON {
		return d.ItemLines(key)
	}
	var lines []int
	for name, list := range yamljson.Fields(d.Text) {
		if !bytes.EqualFold(name, []byte(key)) {
			continue
		}
		lines = nil
		before, _, _ := bytes.Cut(d.Text, list)
		line, rest := d.Line+bytes.Count(before, newline), list
		for item := range yamljson.Items(list) {
			before, rest, _ = bytes.Cut(rest, item)
			line += bytes.Count(before, newline)
			lines, line = append(lines, line), line+bytes.Count(item, newline)
		}
	}
	return lines
}

// keyLine finds a key by its text, on or after a line. It gives that line if it cannot.
func (d document) keyLine(key string, from int) int {
	number := d.Line
	for line := range bytes.Lines(d.Text) {
		before, after, found := bytes.Cut(line, []byte(key))
		if number >= from && found && bytes.HasPrefix(bytes.TrimLeft(after, `"' `), []byte(":")) &&
			(len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], `"' {,`)) {
			return number
		}
		number++
	}
	return from
}
