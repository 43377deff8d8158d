package fbc

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Read reads the catalog in a file or folder. Findings and positions call that path label.
//
// Anything that cannot be read becomes a [diag.RuleUnreadable] finding, and the rest
// is still read. Other findings are about things that opm would refuse or ignore, such
// as a README, UTF-16 text or a misspelt key. Read returns an error only if the path
// cannot be opened at all.
func Read(path, label string) (*Catalog, []diag.Finding, error) {
	files, findings, err := listFiles(path, label)
	if err != nil {
		return nil, nil, err
	}
	parts := make([]reader, len(files))
	var aliasBytes atomic.Int64
	// No object refers to its file's text, so each worker reads all its files into one buffer.
	buffers := make([][]byte, runtime.GOMAXPROCS(0))
	parallel.LargestFirst(len(buffers), len(files), func(i int) int64 { return files[i].size }, func(worker, i int) {
		parts[i] = reader{label: files[i].label, aliasBytes: &aliasBytes}
		parts[i].readFile(files[i], &buffers[worker])
	})
	catalog := &Catalog{}
	for _, part := range parts {
		catalog.Add(&part.catalog)
		findings = append(findings, part.findings...)
	}
	if len(catalog.Packages)+len(catalog.Channels)+len(catalog.Bundles) == 0 && holdsBundle(files) {
		// Every file of every bundle would get a finding, and all of them have this one cause.
		findings = diag.FindingsOf(diag.Unreadable(diag.Position{File: label},
			"this folder holds bundles, and not a file-based catalog",
			"make a catalog from them with 'olmcompat init --bundles' and 'olmcompat generate', and name that"), label)
	}
	diag.Sort(findings)
	return catalog, findings, nil
}

// holdsBundle reports whether one of the files is a bundle's annotations.
func holdsBundle(files []catalogFile) bool {
	return slices.ContainsFunc(files, func(f catalogFile) bool {
		return strings.HasSuffix("/"+filepath.ToSlash(f.label), "/metadata/annotations.yaml")
	})
}

// Load is like [Read], for callers that need the whole catalog. It returns a
// [diag.InputError] if anything is unreadable, and discards the other findings.
func Load(path, label string) (*Catalog, error) {
	catalog, findings, err := Read(path, label)
	if err != nil {
		return nil, err
	}
	if err := unreadableError(findings); err != nil {
		return nil, err
	}
	return catalog, nil
}

// unreadableError returns an error with those of the findings that are about something unreadable, or nil.
func unreadableError(findings []diag.Finding) error {
	findings = slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Rule != diag.RuleUnreadable })
	if len(findings) > 0 {
		return &diag.InputError{Findings: findings}
	}
	return nil
}

// Add appends the objects of another catalog.
func (c *Catalog) Add(more *Catalog) {
	c.Packages = append(c.Packages, more.Packages...)
	c.Channels = append(c.Channels, more.Channels...)
	c.Bundles = append(c.Bundles, more.Bundles...)
	c.Deprecations = append(c.Deprecations, more.Deprecations...)
	c.Others = append(c.Others, more.Others...)
}

// reader collects the objects and findings of one file.
type reader struct {
	label    string
	catalog  Catalog
	findings []diag.Finding
	counts   map[string]int // how many findings each rule has
	// aliasBytes counts the bytes that expanding YAML aliases has added. All files of a catalog share it.
	aliasBytes *atomic.Int64
}

func (r *reader) readFile(file catalogFile, buffer *[]byte) {
	data, err := file.read(*buffer)
	if err != nil {
		r.fail(err)
		return
	}
	*buffer = data
	r.readBytes(data)
	if file.maybeStray && r.foundOnlyProblems() {
		r.findings = []diag.Finding{strayFile(r.label)}
	}
}

// foundOnlyProblems reports whether the file gave findings but not a single object.
func (r *reader) foundOnlyProblems() bool {
	c := &r.catalog
	return len(r.findings) > 0 && len(c.Packages)+len(c.Channels)+len(c.Bundles)+len(c.Deprecations)+len(c.Others) == 0
}

func (r *reader) readBytes(data []byte) {
	text, encoding := fileio.Decode(data)
	documents := r.split(text)
	if r.hasTooMany(documents) {
		return
	}
	for _, doc := range documents {
		if r.counts[diag.RuleUnreadable] > maxFindings || !r.readDocument(doc) {
			break
		}
	}
	if r.counts[diag.RuleUnreadable] == 0 && (len(documents) == 0 || !documents[0].isJSON) {
		r.checkSeparators(text)
	}
	isUTF16 := len(documents) > 0 && encoding.IsUTF16()
	isJSONStreamWithBOM := len(documents) > 1 && encoding.Mark != "" && documents[0].isJSON
	if isUTF16 || isJSONStreamWithBOM {
		r.findings = append(r.findings, diag.Finding{
			Rule: diag.RuleEncoding, Severity: diag.Warning, Position: r.at(1),
			Message: "opm refuses a file in this encoding, or reads only its first object",
			Hint:    "save the file as UTF-8 without a byte-order mark",
		})
	}
}

// hasTooMany reports a file that has more than maxObjects objects.
func (r *reader) hasTooMany(documents []document) bool {
	if len(documents) > maxObjects {
		message := fmt.Sprintf("the file has more than the limit of %d objects", maxObjects)
		r.fail(diag.Unreadable(r.at(documents[maxObjects].Line), message, "give each package a file of its own"))
	}
	return len(documents) > maxObjects
}

func (r *reader) at(line int) diag.Position { return diag.Position{File: r.label, Line: line} }

// fail records an error as findings about the file.
func (r *reader) fail(err error) {
	for _, f := range diag.FindingsOf(err, r.label) {
		r.report(f)
	}
}

// maxFindings is how many findings of one rule are listed for one file.
const maxFindings = 100

// report records a finding, unless its rule already has too many.
func (r *reader) report(f diag.Finding) {
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	r.counts[f.Rule]++
	switch count := r.counts[f.Rule]; {
	case count == maxFindings+1:
		f.Message = fmt.Sprintf("there are more than %d such faults in this file, and the rest are not listed",
			maxFindings)
		f.Hint = ""
	case count > maxFindings:
		return
	}
	r.findings = append(r.findings, f)
}
