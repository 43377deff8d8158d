// Package input reads files as people save them, within stated limits.
// Every reader of users' files goes through it.
package fileio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// The largest file of each kind that is read.
const (
	MaxMatrixSize   = 1 << 20
	MaxManifestSize = 32 << 20
	MaxCatalogSize  = 256 << 20
)

// IsDataFile reports whether a file is named as YAML or JSON, in either case.
func IsDataFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// ReadFile returns the bytes of the file at path, as they are.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, OpenError(path, err)
	}
	defer func() { _ = file.Close() }()
	return readAll(file, path, limit)
}

// ReadFS is [ReadFile] for a file of fsys. Errors call the file label.
func ReadFS(fsys fs.FS, name, label string, limit int64) ([]byte, error) {
	// Opening a pipe that lies in a folder would wait for ever.
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, diag.Unreadable(diag.Position{File: label}, "this is not a regular file", "")
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, OpenError(label, err)
	}
	defer func() { _ = file.Close() }()
	return readAll(file, label, limit)
}

func readAll(file fs.File, label string, limit int64) ([]byte, error) {
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		if info.Size() > limit {
			return nil, tooLarge(label, limit)
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, OpenError(label, err)
	}
	if int64(data.Len()) > limit {
		return nil, tooLarge(label, limit)
	}
	return data.Bytes(), nil
}

func tooLarge(label string, limit int64) error {
	return diag.Unreadable(
		diag.Position{File: label},
		fmt.Sprintf(
			"the file is larger than the limit of %d MiB",
			limit>>20,
		),
		"check that it is the right file, or split it",
	)
}

// OpenError reports a failed read under label, without the path that err repeats.
func OpenError(label string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Unreadable(diag.Position{File: label}, "cannot read it: "+err.Error(), "")
}
