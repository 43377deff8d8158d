package fileio

import (
	"bytes"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// FileChange is new content for one file.
type FileChange struct {
	Path string
	// Before is nil if the file is new.
	Before, After []byte
}

// Diff shows the change for people to read.
func (c FileChange) Diff() string {
	if c.Before == nil {
		return c.Path + " is missing\n"
	}
	// Both were decoded before they were edited.
	before, _ := Decode(c.Before)
	after, _ := Decode(c.After)
	return textutil.UnifiedDiff(c.Path, before, after)
}

// WithoutUnchanged leaves out the changes that change nothing.
func WithoutUnchanged(changes []FileChange) []FileChange {
	return slices.DeleteFunc(
		changes,
		func(c FileChange) bool { return c.Before != nil && bytes.Equal(c.Before, c.After) },
	)
}

// Stage adds changes to a batch, which fails if a file is no longer as it was read.
func Stage(batch *Batch, changes []FileChange) {
	for _, c := range changes {
		if c.Before == nil {
			batch.Create(c.Path, c.After)
		} else {
			batch.Edit(c.Path, c.Before, c.After)
		}
	}
}
