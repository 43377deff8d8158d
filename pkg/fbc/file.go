package fbc

import (
	"sync/atomic"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// File is one of a catalog's files, for a caller that needs only some of them parsed.
type File struct{ file catalogFile }

// Files returns the files that opm would read under a folder, and findings about the folders that are left out.
func Files(folder string) ([]File, []diag.Finding, error) {
	found, findings, err := listFiles(folder, folder)
	files := make([]File, len(found))
	for i, file := range found {
		files[i] = File{file}
	}
	return files, findings, err
}

// Path returns the file's path.
func (f File) Path() string { return f.file.label }

// Bytes returns the file's content.
func (f File) Bytes() ([]byte, error) { return f.file.read(nil) }

// Read is like the function [Read], for this file alone.
func (f File) Read() (*Catalog, []diag.Finding) {
	r := reader{label: f.file.label, aliasBytes: new(atomic.Int64)}
	r.readFile(f.file, new([]byte))
	return &r.catalog, r.findings
}
