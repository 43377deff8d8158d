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

// These are the size limits for each kind of input file.
const (
	MaxMatrixSize   = 1 << 20
	MaxManifestSize = 32 << 20
	MaxCatalogSize  = 256 << 20
)

// IsDataFile reports whether a file has the extension of YAML or JSON, in upper or lower case.
func IsDataFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// ReadFile returns the bytes of the file at path, without decoding them. A file of more than limit bytes is
// an error.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, OpenError(path, err)
	}
	defer func() { _ = file.Close() }()
	return readAll(file, path, limit)
}

// ReadFS is like [ReadFile] for a file of fsys. Errors refer to the file as label.
func ReadFS(fsys fs.FS, name, label string, limit int64) ([]byte, error) {
	// Opening a named pipe would block for ever.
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
			return nil, tooLargeError(label, limit)
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, OpenError(label, err)
	}
	if int64(data.Len()) > limit {
		return nil, tooLargeError(label, limit)
	}
	return data.Bytes(), nil
}

func tooLargeError(label string, limit int64) error {
	message := fmt.Sprintf("the file is larger than the limit of %d MiB", limit>>20)
	return limitError(diag.Position{File: label}, message, "check that it is the right file, or split it")
}

// OpenError returns the error for a file that cannot be read. It names the file as label, and drops the path
// that err would repeat.
func OpenError(label string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Unreadable(diag.Position{File: label}, "cannot read it: "+err.Error(), "")
}
