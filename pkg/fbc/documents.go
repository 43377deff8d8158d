package fbc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// document is the text of one object.
type document struct {
	yamljson.Document
	isJSON bool
}

var newline = []byte("\n")

// maxObjects is how many objects one file may hold.
const maxObjects = 100_000

// split cuts a file into documents, and stops after one more than maxObjects. As in opm, a
// file that starts with a brace is a stream of JSON values, unless it turns out to be YAML.
func (r *reader) split(text []byte) []document {
	trimmed := bytes.TrimSpace(text)
	// A list is not a valid catalog. It is still read as JSON, so that the user is told
	// that, and not that the YAML parser has failed on one of JSON's escapes.
	isJSONList := bytes.HasPrefix(trimmed, []byte("[")) && json.Valid(trimmed)
	if !bytes.HasPrefix(trimmed, []byte("{")) && !isJSONList {
		return splitYAML(text)
	}
	documents, err := r.splitJSON(text)
	if err == nil {
		return documents
	}
	if asYAML := splitYAML(text); len(asYAML) > 0 {
		if _, _, notYAML := asYAML[0].toJSON(r.label); notYAML == nil {
			return asYAML
		}
	}
	r.fail(err)
	return documents
}

func (r *reader) splitJSON(text []byte) ([]document, error) {
	var documents []document
	for line := 1; len(documents) <= maxObjects; {
		rest := bytes.TrimLeft(text, " \t\n")
		if len(rest) == 0 {
			break
		}
		line += bytes.Count(text[:len(text)-len(rest)], newline)
		value := yamljson.First(rest)
		if !json.Valid(value) {
			return documents, r.invalidJSON(rest, line)
		}
		documents = append(documents, document{yamljson.Document{Text: value, Line: line}, true})
		text = rest[len(value):]
		line += bytes.Count(value, newline)
	}
	return documents, nil
}

// invalidJSON says what is wrong with text, which starts on the given line.
func (r *reader) invalidJSON(text []byte, line int) error {
	err := json.Unmarshal(text, new(struct{}))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		read := text[:max(0, syntax.Offset-1)]
		if yamljson.Depth(read) > fileio.MaxDepth {
			return fileio.TooDeepError(r.at(line))
		}
		line += bytes.Count(read, newline)
	}
	return diag.Unreadable(r.at(line), fmt.Sprintf("not valid JSON: %v", err), fileio.JSONHint(text))
}

func splitYAML(text []byte) []document {
	if !bytes.HasSuffix(text, newline) {
		text = append(text, '\n') // as Kubernetes' reader does
	}
	var documents []document
	for _, doc := range yamljson.Split(text, maxObjects+1) {
		documents = append(documents, document{Document: doc})
	}
	return documents
}

// toJSON converts the document as opm does.
func (d document) toJSON(label string) (data []byte, noDuplicateKeys bool, err error) {
	if !d.isJSON {
		data, noDuplicateKeys, err = d.Convert(label)
		return yamljson.UnescapeHTML(data), noDuplicateKeys, err
	}
	if err := d.CheckSize(label); err != nil {
		return nil, false, err
	}
	if yamljson.Depth(d.Text) > fileio.MaxDepth {
		return nil, false, fileio.TooDeepError(diag.Position{File: label, Line: d.Line})
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, d.Text)
	return compact.Bytes(), false, err
}

// firstLine returns the line on which the object starts, after any "---" and comments.
func (d document) firstLine() int {
	number := d.Line
	for line := range bytes.Lines(d.Text) {
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---")))
		if len(line) > 0 && line[0] != '#' {
			break
		}
		number++
	}
	return number
}

// itemLines returns the line in the file of each item of the list under key.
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
		line := d.Line + bytes.Count(before, newline)
		rest := list
		for item := range yamljson.Items(list) {
			before, rest, _ = bytes.Cut(rest, item)
			line += bytes.Count(before, newline)
			lines = append(lines, line)
			line += bytes.Count(item, newline)
		}
	}
	return lines
}

// keyLine returns the first line, starting at from, on which the key is written. If there is none it returns from.
func (d document) keyLine(key string, from int) int {
	number := d.Line
	for line := range bytes.Lines(d.Text) {
		before, after, found := bytes.Cut(line, []byte(key))
		if found && number >= from {
			startsKey := len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], `"' {,`)
			endsKey := bytes.HasPrefix(bytes.TrimLeft(after, `"' `), []byte(":"))
			if startsKey && endsKey {
				return number
			}
		}
		number++
	}
	return from
}
