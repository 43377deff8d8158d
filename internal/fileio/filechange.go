package fileio

import (
	"bytes"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// FileChange is a planned change to one file's content, which can be shown as a diff or added to a [Batch].
type FileChange struct {
	Path string
	// Before is nil if the file is new.
	Before, After []byte
}

// Diff returns the change as a unified diff.
func (c FileChange) Diff() string {
	if c.Before == nil {
		return c.Path + " is missing\n"
	}
	// Compare the decoded text, so that a UTF-16 file gives a readable diff.
	before, _ := Decode(c.Before)
	after, _ := Decode(c.After)
	return textutil.UnifiedDiff(c.Path, before, after)
}

// WithoutUnchanged removes, in place, the changes that would leave their file as it is.
func WithoutUnchanged(changes []FileChange) []FileChange {
	return slices.DeleteFunc(changes, func(c FileChange) bool {
		return c.Before != nil && bytes.Equal(c.Before, c.After)
	})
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
