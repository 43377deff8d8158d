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
type Batch struct{ operations []operation }

// operation is the writing or removal of one file.
type operation struct {
	path string
	// content writes the file's new content. It is nil for a removal.
	content func(io.Writer) error
	// precondition, if set, is checked while the folder is locked. An error stops the whole batch.
	precondition func(path string) error
}

// Write adds a file, or replaces it.
func (b *Batch) Write(path string, data []byte) { b.Stream(path, writeBytes(data)) }

// Stream is [Batch.Write] for content too large to hold in memory.
func (b *Batch) Stream(path string, content func(io.Writer) error) {
	b.operations = append(b.operations, operation{path: path, content: content})
}

// Create adds a file. The batch fails if the file exists.
func (b *Batch) Create(path string, data []byte) {
	mustNotExist := func(path string) error {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s: %w, and is left as it is", path, fs.ErrExist)
		}
		return nil
	}
	b.operations = append(b.operations, operation{path: path, content: writeBytes(data), precondition: mustNotExist})
}

// Edit replaces a user's file, following a symbolic link. The batch fails if the file's content is no longer
// before, so that nobody's edit is lost.
func (b *Batch) Edit(path string, before, after []byte) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mustBeUnchanged := func(path string) error {
		current, err := os.ReadFile(path)
		if err == nil && !bytes.Equal(current, before) {
			return fmt.Errorf("%s changed while it was being edited; run the command again", path)
		}
		return err
	}
	edit := operation{path: path, content: writeBytes(after), precondition: mustBeUnchanged}
	b.operations = append(b.operations, edit)
}

// Remove deletes a file that an earlier run generated.
func (b *Batch) Remove(path string) { b.operations = append(b.operations, operation{path: path}) }

func writeBytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Commit makes the changes in the order in which they were added. It first writes all new content to
// temporary files, and only then renames them into place.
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
	unlock := lock(folders)
	defer unlock()
	temps := make([]*tempFile, len(b.operations))
	defer func() {
		for _, temp := range temps {
			temp.discard()
		}
	}()
	for i, op := range b.operations {
		temps[i], err = op.prepare()
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for i, temp := range temps {
		if err := temp.finish(); err != nil {
			return writeError(b.operations[i].path, err)
		}
	}
	for i, op := range b.operations {
		if err := op.apply(temps[i]); err != nil {
			return writeError(op.path, err)
		}
	}
	return nil
}

// folders returns the folders of the batch's files, sorted, each once.
func (b *Batch) folders() []string {
	folders := make([]string, len(b.operations))
	for i, op := range b.operations {
		folders[i] = filepath.Dir(op.path)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// prepare checks that the operation can be done, and writes its content to a temporary file. For a removal it
// returns nil.
func (op operation) prepare() (*tempFile, error) {
	if op.precondition != nil {
		if err := op.precondition(op.path); err != nil {
			return nil, err
		}
	}
	old, err := os.Lstat(op.path)
	if err == nil && old.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a folder", op.path)
	}
	if op.content == nil {
		return nil, nil
	}
	temp, err := newTempFile(filepath.Dir(op.path), old, op.content)
	if err != nil {
		return nil, writeError(op.path, err)
	}
	return temp, nil
}

// apply renames the temporary file into place or, if there is none, removes the file.
func (op operation) apply(temp *tempFile) error {
	if temp != nil {
		return temp.moveTo(op.path)
	}
	if err := os.Remove(op.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// writeError names the file that was to be written, in place of the temporary one that err may name.
func writeError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// makeFolders creates the folders that are missing, and returns those that it created, parents first.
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
		_ = os.Remove(folder) // this fails, as it should, if another run has put a file there
	}
}
