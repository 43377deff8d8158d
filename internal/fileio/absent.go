package fileio

import (
	"errors"
	"io/fs"
	"syscall"
)

// IsAbsent reports whether an error means that there is nothing at a path, and not that it cannot be read.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
