package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// file is the first document of a file, which is all that opm reads.
type file struct {
	name, label string
	document    yamljson.Document
	// json is compact, with sorted keys.
	json  []byte
	lines lineIndex
}

func (f *file) start() diag.Position { return diag.Position{File: f.label, Line: f.document.Line} }

// open reads a file of the bundle into the reader's one buffer. For a file that
// cannot be parsed it notes why and returns nil. An error means that the whole
// bundle cannot be read.
func (r *reader) open(name string) (*file, error) {
	f := &file{name: name, label: r.position(name).File}
	data, err := fileio.ReadFSInto(*r.buffer, r.fsys, name, f.label, fileio.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	*r.buffer = data
	warned := len(r.problems)
	if err := r.parse(f, data); err != nil {
		r.problems = r.problems[:warned]
		return nil, r.leaveOut(f, err)
	}
	// Only aliases make JSON outgrow its YAML by more than the longest escape.
	if r.expanded += max(0, len(f.json)-len(`\u003c`)*len(data)); r.expanded > fileio.MaxAliasBytes {
		return nil, diag.Unreadable(
			f.start(),
			fmt.Sprintf("the bundle's aliases expand to more than the limit of %d MiB", fileio.MaxAliasBytes>>20),
			"use fewer or smaller aliases",
		)
	}
	return f, nil
}

// keep makes f outlast the opening of the next file.
func (f *file) keep() *file {
	f.document.Text = bytes.Clone(f.document.Text)
	return f
}

// leaveOut notes a file that is not used. One that breaks a limit is an error
// instead, as opm would use it and the catalog would differ.
func (r *reader) leaveOut(f *file, why error) error {
	switch {
	case breaksLimit(why):
		return why
	case fileio.IsDataFile(f.name):
		r.unread = append(r.unread, diag.FindingsOf(why, f.label)...)
	default:
		r.warn(
			RuleStray,
			diag.Position{File: f.label},
			"this file is left out, as opm leaves it out: it is not a manifest, and OLM v1 refuses an image that holds one in manifests/",
			"move it out of "+path.Dir(f.name)+"/",
		)
	}
	return nil
}

func (r *reader) parse(f *file, data []byte) error {
	text, saved := fileio.Decode(data)
	if saved.IsUTF16() {
		r.warn(
			RuleDropped,
			diag.Position{File: f.label, Line: 1},
			"the file is saved as UTF-16, which opm and OLM do not read reliably",
			"save it as UTF-8",
		)
	}
	// Kubernetes ends the last line, which shows in a block scalar there.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	if r.parseJSON(f, text) {
		return nil
	}
	err := r.parseYAML(f, text)
	if err != nil && startsAsJSON(text) {
		// YAML's complaint would mislead someone who wrote JSON.
		if syntax, ok := errors.AsType[*json.SyntaxError](
			json.Unmarshal(text, new(struct{})),
		); ok &&
			!breaksLimit(err) {
			at := diag.Position{File: f.label, Line: 1 + bytes.Count(text[:syntax.Offset-1], []byte("\n"))}
			return diag.Unreadable(at, "not valid JSON: "+syntax.Error(), fileio.JSONHint(text))
		}
	}
	return err
}

func startsAsJSON(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

func breaksLimit(err error) bool { return strings.Contains(err.Error(), " than the limit of ") }

// parseJSON reports whether text starts with a JSON object. YAML cannot stand
// in for JSON: it lacks surrogate pairs, for one.
func (r *reader) parseJSON(f *file, text []byte) bool {
	if !startsAsJSON(text) {
		return false
	}
	start := bytes.IndexByte(text, '{')
	end := start + len(yamljson.First(text[start:]))
	f.document = yamljson.Document{Text: text[:end], Line: 1}
	if f.document.CheckSize(f.label) != nil || yamljson.Depth(text[:end]) > fileio.MaxDepth {
		return false // and YAML names the limit
	}
	var err error
	if f.json, err = yamljson.Canonical(text[:end]); err != nil {
		return false
	}
	if rest := bytes.TrimLeft(text[end:], " \t\n"); len(yamljson.Split(rest, 1)) > 0 {
		r.warnOfMore(f, 1+bytes.Count(text[:len(text)-len(rest)], []byte("\n")))
	}
	return true
}

const emptyFile = "the file is empty"

func (r *reader) parseYAML(f *file, text []byte) (err error) {
	documents := yamljson.Split(text, 2)
	if len(documents) == 0 {
		return diag.Unreadable(diag.Position{File: f.label, Line: 1}, emptyFile, "fill it in or delete it")
	}
	f.document = documents[0]
	if f.document.Line > 1 {
		r.warn(
			RuleDropped,
			f.start(),
			`opm would leave this file out: it takes what is above this "---" for the only document`,
			`delete the "---"`,
		)
	}
	if len(documents) > 1 {
		r.warnOfMore(f, documents[1].Line)
	}
	if f.json, err = r.convert(f); err != nil {
		return err
	}
	if f.json[0] != '{' {
		return diag.Unreadable(f.start(), "it does not hold keys and values", "check that it is the right file")
	}
	return nil
}

// schemaKey holds nearly all the bytes of a CRD, and the csv form uses none of them.
const schemaKey = "openAPIV3Schema"

func (r *reader) convert(f *file) ([]byte, error) {
	if r.opts.Thorough || r.opts.Metadata == fbc.MetadataObject || path.Dir(f.name) != manifestsDir {
		return f.document.JSON(f.label)
	}
	outline, err := f.document.Outline(f.label, schemaKey)
	if err == nil && bytes.Contains(outline, []byte(`"`+schemaKey+`":null`)) && headOf(outline).Kind != kindCRD {
		return f.document.JSON(f.label)
	}
	return outline, err
}

func (r *reader) warnOfMore(f *file, line int) {
	r.warn(
		RuleDropped,
		diag.Position{File: f.label, Line: line},
		"everything from here on is left out, as opm reads only a file's first document",
		"give each document a file of its own",
	)
}
