package draft

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/internal/drift"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
	"github.com/olmcompat/olmcompat/pkg/internal/output"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Change is new content for one file.
type Change struct {
	Path string
	// Before is nil if the file is new.
	Before, After []byte
}

// Diff shows the change for people to read.
func (c Change) Diff() string {
	if c.Before == nil {
		return c.Path + " is missing\n"
	}
	// Both were decoded before they were edited.
	before, _ := input.Decode(c.Before)
	after, _ := input.Decode(c.After)
	return drift.Unified(c.Path, before, after)
}

// Effective leaves out the changes that change nothing.
func Effective(changes []Change) []Change {
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before != nil && bytes.Equal(c.Before, c.After) })
}

// Stage adds changes to a batch, which fails if a file is no longer as it was read.
func Stage(batch *output.Batch, changes []Change) {
	for _, c := range changes {
		if c.Before == nil {
			batch.Create(c.Path, c.After)
		} else {
			batch.Edit(c.Path, c.Before, c.After)
		}
	}
}

// Beside returns where a path that is written in a matrix leads.
func Beside(m *matrix.Matrix, ref string) string {
	if ref = filepath.FromSlash(ref); filepath.IsAbs(ref) {
		return filepath.Clean(ref)
	}
	return filepath.Join(filepath.Dir(m.File), ref)
}

// IsLocal reports whether a bundle's folder is one that the matrix names by a
// path, rather than an unpacked copy of an image.
func IsLocal(m *matrix.Matrix, dir string) bool {
	return dir != "" && slices.ContainsFunc(m.Bundles, func(s matrix.Source) bool {
		rest, err := filepath.Rel(Beside(m, s.Ref), dir)
		return err == nil && filepath.IsLocal(rest)
	})
}

// Inside reports whether path, which need not exist, lies in dir once links are followed.
func Inside(dir, path string) bool {
	rest, err := filepath.Rel(followed(dir), followed(path))
	return err == nil && filepath.IsLocal(rest)
}

func followed(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
		return path // a broken link, which is never written through
	}
	return filepath.Join(followed(filepath.Dir(path)), filepath.Base(path))
}
