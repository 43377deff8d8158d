// Package output changes files so that a full disk, a signal or a second run
// leaves each of them whole. Every writer of users' files goes through it.
package fileio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Batch is a set of changes made together: no file is touched until every new
// content is safely on disk. The zero value is ready for use.
type Batch struct{ changes []change }

type change struct {
	path    string
	content func(io.Writer) error // nil removes the file
	mustBe  func(path string) error
}

// Write adds a file, or replaces it.
func (b *Batch) Write(path string, data []byte) { b.Stream(path, contentOf(data)) }

// Stream is [Batch.Write] for content too large to hold in memory.
func (b *Batch) Stream(path string, content func(io.Writer) error) {
	b.changes = append(b.changes, change{path: path, content: content})
}

// Create adds a file. The batch fails if the file exists.
func (b *Batch) Create(path string, data []byte) {
	b.changes = append(b.changes, change{path: path, content: contentOf(data), mustBe: func(path string) error {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s: %w, and is left as it is", path, fs.ErrExist)
		}
		return nil
	}})
}

// Edit replaces a user's file, through a link if it is one. The batch fails
// if the file no longer holds before, so that no one's edit is lost.
func (b *Batch) Edit(path string, before, after []byte) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	b.changes = append(b.changes, change{path: path, content: contentOf(after), mustBe: func(path string) error {
		now, err := os.ReadFile(path)
		if err == nil && !bytes.Equal(now, before) {
			return fmt.Errorf("%s changed while it was being edited; run the command again", path)
		}
		return err
	}})
}

// Remove deletes a file that an earlier run generated.
func (b *Batch) Remove(path string) { b.changes = append(b.changes, change{path: path}) }

func contentOf(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Commit makes the changes, in the order in which they were added.
func (b *Batch) Commit(ctx context.Context) (err error) {
	folders := b.folders()
	made, err := makeFolders(folders)
	defer func() {
		if err != nil {
			removeEmpty(made)
		}
	}()
	if err != nil {
		return err
	}
	defer lock(folders)()
	drafts := make([]*draft, len(b.changes))
	defer func() {
		for _, d := range drafts {
			d.discard()
		}
	}()
	for i, c := range b.changes {
		if drafts[i], err = c.prepare(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for i, d := range drafts {
		if err := d.name(); err != nil {
			return writeError(b.changes[i].path, err)
		}
	}
	for i, c := range b.changes {
		if err := c.apply(drafts[i]); err != nil {
			return writeError(c.path, err)
		}
	}
	return nil
}

func (b *Batch) folders() []string {
	folders := make([]string, len(b.changes))
	for i, c := range b.changes {
		folders[i] = filepath.Dir(c.path)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (c change) prepare() (*draft, error) {
	if c.mustBe != nil {
		if err := c.mustBe(c.path); err != nil {
			return nil, err
		}
	}
	old, err := os.Lstat(c.path)
	if err == nil && old.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a folder", c.path)
	}
	if c.content == nil {
		return nil, nil
	}
	d, err := newDraft(filepath.Dir(c.path), old, c.content)
	if err != nil {
		return nil, writeError(c.path, err)
	}
	return d, nil
}

func (c change) apply(d *draft) error {
	if d != nil {
		return d.moveTo(c.path)
	}
	if err := os.Remove(c.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func writeError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// makeFolders returns the folders that it had to make, parents first.
func makeFolders(folders []string) ([]string, error) {
	var made []string
	for _, folder := range folders {
		var missing []string
		for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
				break
			}
			missing = append(missing, dir)
		}
		slices.Reverse(missing)
		made = append(made, missing...)
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return made, writeError(folder, err)
		}
	}
	return made, nil
}

func removeEmpty(folders []string) {
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder) // fails, rightly, if another run has filled it
	}
}
