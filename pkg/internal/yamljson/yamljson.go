// Package yamljson converts between YAML and JSON exactly as opm and
// Kubernetes do: YAML 1.1 scalars, sorted keys, and the last of two equal keys.
package yamljson

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
)

// Document is one document of a YAML stream.
type Document struct {
	Text []byte
	// Line is the line of the stream on which Text starts.
	Line int
}

// Split cuts decoded text at its "---" lines, and leaves out the documents
// that hold only comments.
func Split(text []byte) []Document {
	var documents []Document
	for line := 1; len(text) > 0; {
		end := nextMarker(text)
		if hasContent(text[:end]) {
			documents = append(documents, Document{Text: text[:end], Line: line})
		}
		if end < len(text) {
			line += bytes.Count(text[:end], []byte("\n"))
		}
		text = text[end:]
	}
	return documents
}

// nextMarker returns where the first "---" line after the start of text begins.
func nextMarker(text []byte) int {
	for at := 1; at < len(text); at += len("---") {
		// Dashes are rarer than line breaks, so this is the faster thing to look for.
		found := bytes.Index(text[at:], []byte("---"))
		if found < 0 {
			break
		}
		if at += found; text[at-1] == '\n' && isMarker(text[at:], "---") {
			return at
		}
	}
	return len(text)
}

func isMarker(text []byte, marker string) bool {
	rest, found := bytes.CutPrefix(text, []byte(marker))
	return found && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t')
}

func hasContent(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line[0] == '%' {
			continue
		}
		if isMarker(line, "---") || isMarker(line, "...") {
			line = line[len("---"):]
		}
		if line = bytes.TrimLeft(line, " \t\n"); len(line) > 0 && line[0] != '#' {
			return true
		}
	}
	return false
}

// JSON returns the document as compact JSON. An error is a [diag.InputError]
// that calls the file label and counts lines from the start of the stream.
func (d Document) JSON(label string) ([]byte, error) {
	return d.parseFully(label)
}

var errorLine = regexp.MustCompile(`^line (\d+): `)

func (d Document) parseFully(label string) ([]byte, error) {
	// The converter has no limits of its own on depth and aliased text.
	if _, err := input.Documents(d.Text, label); err != nil {
		findings := diag.FindingsOf(err, label)
		for i := range findings {
			findings[i].Line += d.Line - 1
		}
		return nil, &diag.InputError{Findings: findings}
	}
	data, err := yaml.YAMLToJSON(d.Text)
	if err != nil {
		at, cause := diag.Position{File: label, Line: d.Line}, strings.TrimPrefix(err.Error(), "yaml: ")
		if match := errorLine.FindStringSubmatch(cause); match != nil {
			line, _ := strconv.Atoi(match[1])
			at.Line, cause = d.Line+line-1, cause[len(match[0]):]
		}
		return nil, diag.Unreadable(at, "this YAML has no JSON form: "+cause, "quote keys and values that are meant as text")
	}
	return data, nil
}

// AppendYAML appends the YAML form of one JSON value.
func AppendYAML(out, data []byte) ([]byte, error) {
	text, err := yaml.JSONToYAML(data)
	return append(out, text...), err
}
