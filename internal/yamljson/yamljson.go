package yamljson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// JSON returns the document as [Canonical] JSON. An error wraps a [diag.InputError] that refers to the file
// as label, and counts lines from the start of the stream. It is a [fileio.LimitError] if the document
// exceeds a limit.
func (d Document) JSON(label string) ([]byte, error) {
	data, _, err := d.Convert(label)
	return data, err
}

// Convert is like [Document.JSON]. It also reports whether the keys of every mapping are known to be
// distinct, which is so if the fast path could read the document.
func (d Document) Convert(label string) (data []byte, keysDiffer bool, err error) {
	if err := d.CheckSize(label); err != nil {
		return nil, false, err
	}
	if data, ok := d.parseFast(); ok {
		return data, true, nil
	}
	data, err = d.parseWithLibrary(label)
	return data, false, err
}

// parseFast converts the document on the fast path, or reports false.
func (d Document) parseFast() ([]byte, bool) {
	p := parsers.Get().(*parser)
	defer p.release()
	p.text = d.Text
	if !p.document() {
		return nil, false
	}
	return bytes.Clone(p.out), true
}

// ItemLines returns the line in the stream of each item of the list under a
// top-level key, in any letter case. It is nil if there is no such list.
func (d Document) ItemLines(key string) []int {
	p := parser{text: d.Text, listKey: key}
	if p.document() && len(p.itemStarts) > 0 {
		// Turn the offsets into line numbers, in place.
		line, counted := d.Line, 0
		for i, start := range p.itemStarts {
			line += bytes.Count(d.Text[counted:start], []byte("\n"))
			p.itemStarts[i] = line
			counted = start
		}
		return p.itemStarts
	}
	return d.itemLinesWithLibrary(key)
}

func (d Document) itemLinesWithLibrary(key string) (lines []int) {
	roots, err := fileio.ParseYAMLDocuments(d.Text, "")
	if err != nil || len(roots) == 0 {
		return nil
	}
	for pair := roots[0].Content; len(pair) >= 2; pair = pair[2:] {
		if strings.EqualFold(pair[0].Value, key) && pair[1].ShortTag() == "!!seq" {
			lines = nil
			for _, item := range pair[1].Content {
				lines = append(lines, d.Line+item.Line-1)
			}
		}
	}
	return lines
}

// parseWithLibrary converts the document with the library that opm uses.
func (d Document) parseWithLibrary(label string) ([]byte, error) {
	// The library has no limits of its own on depth and aliases, so those are checked first.
	if _, err := fileio.ParseYAMLDocuments(d.Text, label); err != nil {
		if input, ok := errors.AsType[*diag.InputError](err); ok {
			for i := range input.Findings {
				input.Findings[i].Line += d.Line - 1
			}
		}
		return nil, err
	}
	data, err := yaml.YAMLToJSON(d.Text)
	if err == nil {
		data, err = Canonical(data)
	}
	if err != nil {
		line, cause := fileio.SplitYAMLError(err)
		at := diag.Position{File: label, Line: d.Line + line - 1}
		message := fmt.Sprintf("this YAML has no JSON form: %.200s", cause)
		return nil, diag.Unreadable(at, message, "quote keys and values that are meant as text")
	}
	return data, nil
}

// Canonical returns JSON as Kubernetes writes an object of unknown type:
// compact, with sorted keys, and each number an int64 or a float64.
func Canonical(data []byte) ([]byte, error) {
	var value any
	if err := kjson.Unmarshal(data, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// AppendYAML appends the YAML form of a valid, compact JSON value.
func AppendYAML(out, data []byte) ([]byte, error) {
	e := emitter{out: out}
	if e.document(data) {
		return e.out, nil
	}
	text, err := yaml.JSONToYAML(data)
	if err != nil {
		// The library reads JSON as YAML, which lacks surrogate pairs and raw
		// control characters. opm fails on those, but they can be written in another way.
		if data, err = Canonical(data); err == nil {
			text, err = yaml.JSONToYAML(escapeUnprintable(data))
		}
	}
	return append(out, text...), err
}

// escapeUnprintable writes the characters that YAML does not allow as JSON escapes.
func escapeUnprintable(data []byte) (escaped []byte) {
	for _, r := range string(data) {
		if r >= 0x7f && !isPrintable(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = append(escaped, string(r)...)
		}
	}
	return escaped
}
