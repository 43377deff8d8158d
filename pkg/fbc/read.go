package fbc

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Read reads the catalog in a file or folder, which messages call label.
//
// What cannot be read becomes a [diag.RuleUnreadable] finding, and the rest is
// still read. Other findings are about things that were read, but that opm
// would refuse or ignore: a README, UTF-16 text, a misspelt key. The error is
// for a path that cannot be opened at all.
func Read(path, label string) (*Catalog, []diag.Finding, error) {
	files, findings, err := listFiles(path, label)
	if err != nil {
		return nil, nil, err
	}
	parts := make([]reader, len(files))
	var expanded atomic.Int64
	// No object refers to its file's text, so each worker reads all its files into one buffer.
	buffers := make([][]byte, runtime.GOMAXPROCS(0))
	parallel.LargestFirst(len(buffers), len(files), func(i int) int64 { return files[i].size }, func(worker, i int) {
		parts[i] = reader{label: files[i].label, expanded: &expanded}
		parts[i].readFile(files[i], &buffers[worker])
	})
	catalog := &Catalog{}
	for _, part := range parts {
		catalog.add(&part.catalog)
		findings = append(findings, part.findings...)
	}
	diag.Sort(findings)
	return catalog, findings, nil
}

// Load is [Read] for callers that need the whole catalog: anything unreadable
// is a [diag.InputError], and other findings are left to lint.
func Load(path, label string) (*Catalog, error) {
	catalog, findings, err := Read(path, label)
	if err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Rule != diag.RuleUnreadable })
	if len(findings) > 0 {
		return nil, &diag.InputError{Findings: findings}
	}
	return catalog, nil
}

func (c *Catalog) add(more *Catalog) {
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
	counts   map[string]int // of findings, by rule
	// expanded is what aliases have added, in all of the catalog's files.
	expanded *atomic.Int64
}

func (r *reader) readFile(file catalogFile, buffer *[]byte) {
	data, err := file.read(*buffer)
	if err != nil {
		r.fail(err)
		return
	}
	*buffer = data
	r.readBytes(data)
	if file.maybeStray && r.readNoObject() {
		r.findings = []diag.Finding{strayFile(r.label)}
	}
}

func (r *reader) readNoObject() bool {
	c := &r.catalog
	return len(r.findings) > 0 && len(c.Packages)+len(c.Channels)+len(c.Bundles)+len(c.Deprecations)+len(c.Others) == 0
}

func (r *reader) readBytes(data []byte) {
	text, saved := fileio.Decode(data)
	documents := r.split(text)
	if len(documents) > maxObjects {
		r.fail(
			diag.Unreadable(
				r.at(documents[maxObjects].Line),
				fmt.Sprintf("the file has more than the limit of %d objects", maxObjects),
				"give each package a file of its own",
			),
		)
		return
	}
	for _, doc := range documents {
		if r.counts[diag.RuleUnreadable] > maxFindings || !r.readDocument(doc) {
			break
		}
	}
	if len(documents) > 0 && saved.IsUTF16() || len(documents) > 1 && saved.Mark != "" && documents[0].isJSON {
		r.findings = append(r.findings, diag.Finding{
			Rule: diag.RuleEncoding, Severity: diag.Warning, Position: r.at(1),
			Message: "opm refuses a file in this encoding, or reads only its first object",
			Hint:    "save the file as UTF-8 without a byte-order mark",
		})
	}
}

func (r *reader) at(line int) diag.Position { return diag.Position{File: r.label, Line: line} }

func (r *reader) fail(err error) {
	for _, f := range diag.FindingsOf(err, r.label) {
		r.report(f)
	}
}

// maxFindings is how many findings of one rule are listed for one file.
const maxFindings = 100

func (r *reader) report(f diag.Finding) {
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	r.counts[f.Rule]++
	switch count := r.counts[f.Rule]; {
	case count == maxFindings+1:
		f.Message, f.Hint = fmt.Sprintf(
			"there are more than %d such faults in this file, and the rest are not listed",
			maxFindings,
		), ""
	case count > maxFindings:
		return
	}
	r.findings = append(r.findings, f)
}
