package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// IsAbsent reports whether an error means that there is nothing at a path, and not that it cannot be read.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// NothingAt reports whether nothing is at a path. It is false if that cannot be told, or if the path leads
// through a broken symbolic link, so that reading the path then reports the cause.
func NothingAt(path string) bool {
	if _, err := os.Lstat(path); !IsAbsent(err) {
		return false
	}
	parent := filepath.Dir(path)
	_, err := os.Stat(parent)
	return err == nil || parent == path || NothingAt(parent)
}
