// Package yamljson converts between YAML and JSON exactly as opm and
// Kubernetes do: YAML 1.1 scalars, sorted keys, and the last of two equal keys.
//
// Each direction has two routes. The fast one knows only the plain YAML that
// tools write, and declines anything else, faults included. The full one is
// the library that opm uses. Fuzz tests hold the first to the second.
package yamljson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// JSON returns the document as [Canonical] JSON. An error is a [diag.InputError]
// that calls the file label and counts lines from the start of the stream.
func (d Document) JSON(label string) ([]byte, error) {
	data, _, err := d.Convert(label)
	return data, err
}

// Convert is [Document.JSON], and also reports whether it is sure that no mapping repeats a key.
func (d Document) Convert(label string) (data []byte, keysDiffer bool, err error) {
	if err := d.CheckSize(label); err != nil {
		return nil, false, err
	}
	if data, ok := d.parseFast(""); ok {
		return data, true, nil
	}
	data, err = d.parseFully(label)
	return data, false, err
}

// Outline is [Document.JSON] for a caller with no use for the values of key,
// at any depth. Where it can, it passes over them by their indentation alone
// and gives null in their place. It may then miss a syntax error inside one,
// such as a quoted scalar that runs on to the left of the key.
func (d Document) Outline(label, key string) ([]byte, error) {
	// Counting the values first would take as long as passing over them.
	if data, ok := d.parseFast(key); ok && (len(data) <= maxValues || d.CheckSize(label) == nil) {
		return data, nil
	}
	return d.JSON(label)
}

func (d Document) parseFast(omit string) ([]byte, bool) {
	p := parsers.Get().(*parser)
	defer p.release()
	if p.text, p.omit = d.Text, omit; !p.document() {
		return nil, false
	}
	return bytes.Clone(p.out), true
}

// ItemLines returns the line in the stream of each item of the list under a
// top-level key, in any letter case. It is nil if there is no such list.
func (d Document) ItemLines(key string) []int {
	if p := (parser{text: d.Text, watch: key}); p.document() && len(p.itemStarts) > 0 {
		line, counted := d.Line, 0
		for i, start := range p.itemStarts {
			line += bytes.Count(d.Text[counted:start], []byte("\n"))
			p.itemStarts[i], counted = line, start
		}
		return p.itemStarts
	}
	return d.itemLinesFully(key)
}

func (d Document) itemLinesFully(key string) (lines []int) {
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

var errorLine = regexp.MustCompile(`^line (\d+): `)

func (d Document) parseFully(label string) ([]byte, error) {
	// The converter has no limits of its own on depth and aliased text.
	if _, err := fileio.ParseYAMLDocuments(d.Text, label); err != nil {
		findings := diag.FindingsOf(err, label)
		for i := range findings {
			findings[i].Line += d.Line - 1
		}
		return nil, &diag.InputError{Findings: findings}
	}
	data, err := yaml.YAMLToJSON(d.Text)
	if err == nil {
		data, err = Canonical(data)
	}
	if err != nil {
		at, cause := diag.Position{File: label, Line: d.Line}, strings.TrimPrefix(err.Error(), "yaml: ")
		if match := errorLine.FindStringSubmatch(cause); match != nil {
			line, _ := strconv.Atoi(match[1])
			at.Line, cause = d.Line+line-1, cause[len(match[0]):]
		}
		return nil, diag.Unreadable(
			at,
			fmt.Sprintf("this YAML has no JSON form: %.200s", cause),
			"quote keys and values that are meant as text",
		)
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
	if e := (emitter{out: out}); e.document(data) {
		return e.out, nil
	}
	text, err := yaml.JSONToYAML(data)
	if err != nil {
		// The library reads JSON as YAML, which lacks surrogate pairs and raw
		// control characters. opm gives up here.
		if data, err = Canonical(data); err == nil {
			text, err = yaml.JSONToYAML(escapeUnprintable(data))
		}
	}
	return append(out, text...), err
}

func escapeUnprintable(data []byte) (escaped []byte) {
	for _, r := range string(data) {
		if r >= 0x7f && !isOrdinary(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = append(escaped, string(r)...)
		}
	}
	return escaped
}
