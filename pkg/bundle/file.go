package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// file is the first document of one of a bundle's files. opm ignores any further documents.
type file struct {
	// name is the path inside the bundle, and label is the name to use in messages.
	name, label string
	document    yamljson.Document
	// json is the document as compact JSON with sorted keys.
	json []byte
	// outline is set if json may lack parts of a CRD's schemas.
	outline yamljson.Outline
	lines   lineIndex
}

func (f *file) start() diag.Position { return diag.Position{File: f.label, Line: f.document.Line} }

// open reads and parses one of the bundle's files. If the file cannot be parsed, it records why and returns
// nil. An error means that the whole bundle cannot be read. The file's text is in the reader's buffer, which
// the next call reuses; see [file.detach].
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
		return nil, r.skipFile(f, err)
	}
	// Escaping can make each byte of YAML six bytes of JSON. Any growth beyond that comes from aliases.
	r.aliasBytes += max(0, len(f.json)-len(`\u003c`)*len(data))
	if r.aliasBytes > fileio.MaxAliasBytes {
		message := fmt.Sprintf("the bundle's aliases expand to more than the limit of %d MiB", fileio.MaxAliasBytes>>20)
		return nil, diag.Unreadable(f.start(), message, "use fewer or smaller aliases")
	}
	return f, nil
}

// detach copies the file's text out of the reader's buffer, so that it outlives the next call of open.
func (f *file) detach() *file {
	f.document.Text = bytes.Clone(f.document.Text)
	return f
}

// emptyFileError reports a file that holds no document. Nothing is lost by leaving such a file out.
type emptyFileError struct{ error }

func (e emptyFileError) Unwrap() error { return e.error }

// skipFile records that a file is left out, as opm would leave it out. A file that exceeds one of our limits
// gives an error instead, because opm would use it and the catalogs would differ.
func (r *reader) skipFile(f *file, cause error) error {
	switch {
	case fileio.IsLimitError(cause):
		return cause
	case !fileio.IsDataFile(f.name):
		const message = "this file is left out, as opm leaves it out: it is not a manifest, " +
			"and OLM v1 refuses an image that holds one in manifests/"
		r.warn(diag.RuleBundleStrayFile, diag.Position{File: f.label}, message, "move it out of "+path.Dir(f.name)+"/")
	case errors.As(cause, new(emptyFileError)):
		r.recordSkipped(diag.RuleBundleStrayFile, f, cause)
	default:
		r.recordSkipped(diag.RuleBundleFileDropped, f, cause)
	}
	return nil
}

// recordSkipped notes why all or part of a file is not used, and under which rule to warn of it.
func (r *reader) recordSkipped(rule string, f *file, cause error) {
	for _, finding := range diag.FindingsOf(cause, f.label) {
		r.skipped = append(r.skipped, skipReason{Finding: finding, warningRule: rule})
	}
}

// parse sets f.document and f.json from a file's bytes, which may be JSON or YAML.
func (r *reader) parse(f *file, data []byte) error {
	text, saved := fileio.Decode(data)
	if saved.IsUTF16() {
		r.warn(
			diag.RuleBundleFileDropped,
			diag.Position{File: f.label, Line: 1},
			"the file is saved as UTF-16, which opm and OLM do not read reliably",
			"save it as UTF-8",
		)
	}
	// Kubernetes adds a final line break, which becomes part of a block scalar at the end of the file.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	if r.parseJSON(f, text) {
		return nil
	}
	err := r.parseYAML(f, text)
	if err == nil || !startsAsJSON(text) || fileio.IsLimitError(err) {
		return err
	}
	// The YAML parser's error would mislead someone who wrote JSON.
	jsonErr := json.Unmarshal(text, new(struct{}))
	if syntax, ok := errors.AsType[*json.SyntaxError](jsonErr); ok {
		at := diag.Position{File: f.label, Line: 1 + bytes.Count(text[:syntax.Offset-1], []byte("\n"))}
		return diag.Unreadable(at, "not valid JSON: "+syntax.Error(), fileio.JSONHint(text))
	}
	return err
}

func startsAsJSON(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

// parseJSON parses text if it starts with a valid JSON object, and reports whether it did. The YAML parser
// cannot do this job, since it lacks some of JSON's escapes.
func (r *reader) parseJSON(f *file, text []byte) bool {
	if !startsAsJSON(text) {
		return false
	}
	start := bytes.IndexByte(text, '{')
	end := start + len(yamljson.First(text[start:]))
	f.document = yamljson.Document{Text: text[:end], Line: 1}
	if f.document.CheckSize(f.label) != nil || yamljson.Depth(text[:end]) > fileio.MaxDepth {
		return false // parseYAML will report the limit
	}
	var err error
	f.json, err = yamljson.Canonical(text[:end])
	if err != nil {
		return false
	}
	if rest := bytes.TrimLeft(text[end:], " \t\n"); len(yamljson.Split(rest, 1)) > 0 {
		r.warnExtraDocuments(f, 1+bytes.Count(text[:len(text)-len(rest)], []byte("\n")))
	}
	return true
}

func (r *reader) parseYAML(f *file, text []byte) (err error) {
	documents := yamljson.Split(text, 2)
	if len(documents) == 0 {
		at := diag.Position{File: f.label, Line: 1}
		return emptyFileError{diag.Unreadable(at, "the file is empty", "fill it in or delete it")}
	}
	f.document = documents[0]
	if f.document.Line > 1 {
		r.warn(
			diag.RuleBundleFileDropped,
			f.start(),
			`opm would leave this file out: it takes what is above this "---" for the only document`,
			`delete the "---"`,
		)
	}
	if bytes.HasPrefix(text, []byte("---")) && markerWithContent.Match(text) {
		const message = `opm would leave this file out: it allows nothing but a comment after "---"`
		r.warn(diag.RuleBundleFileDropped, f.start(), message, `delete the "---"`)
	}
	if len(documents) > 1 {
		r.warnExtraDocuments(f, documents[1].Line)
	}
	f.json, err = r.toJSON(f)
	if err != nil {
		return err
	}
	if f.json[0] != '{' {
		return diag.Unreadable(f.start(), "it does not hold keys and values", "check that it is the right file")
	}
	return nil
}

// toJSON converts a YAML document. Unless the options need a CRD's schemas, it leaves out the parts of them
// that have been checked before.
func (r *reader) toJSON(f *file) ([]byte, error) {
	if r.opts.Thorough || r.opts.Metadata == fbc.MetadataObject || path.Dir(f.name) != manifestsDir {
		return f.document.JSON(f.label)
	}
	outline, err := schemas.Outline(f.document, f.label)
	if outline.Abridged {
		if head := headerOf(outline.JSON); head.Kind != kindCRD || head.APIVersion != crdV1 {
			return f.document.JSON(f.label)
		}
	}
	f.outline = outline
	return outline.JSON, err
}

// markerWithContent matches a first line that opm takes for a malformed separator of documents.
var markerWithContent = regexp.MustCompile(`^---[ \t]*[^\s#]`)

func (r *reader) warnExtraDocuments(f *file, line int) {
	r.warn(
		diag.RuleBundleFileDropped,
		diag.Position{File: f.label, Line: line},
		"everything from here on is left out, as opm reads only a file's first document",
		"give each document a file of its own",
	)
}
