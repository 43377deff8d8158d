package fileio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Batch is a set of changes made together: no file is touched until every new content is safely on disk, and
// the next run undoes a batch that was cut short. The zero value is ready for use.
type Batch struct{ operations []operation }

// operation is the writing or removal of one file.
type operation struct {
	path string
	// content writes the file's new content. It is nil for a removal.
	content func(io.Writer) error
	// precondition, if set, is checked while the folder is locked. An error stops the whole batch.
	precondition func(path string) error
}

// Write adds a file, or replaces it. It follows a symbolic link, but not out of the run's [Workspace].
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

// Commit makes the changes in the order in which they were added. If it fails, it makes none.
func (b *Batch) Commit(ctx context.Context) error {
	if len(b.operations) == 0 {
		return nil
	}
	w := workspaceOf(ctx)
	if w.ReadOnly {
		return fmt.Errorf("cannot write %s: this command is listed as one that only reads", b.operations[0].path)
	}
	w.committing.Lock()
	defer w.committing.Unlock()
	targets := make([]string, len(b.operations))
	for i, op := range b.operations {
		var err error
		if targets[i], err = op.target(w); err != nil {
			return err
		}
	}
	j, leave, err := w.startJournal(ctx, targets)
	if err != nil {
		return err
	}
	defer leave()
	if err := b.stage(ctx, j, targets); err != nil {
		return errors.Join(err, j.discard())
	}
	// From here on a signal is not heeded, since finishing is as quick as undoing.
	if err := j.apply(); err != nil {
		_, undoErr := j.recover()
		return errors.Join(err, undoErr)
	}
	return j.discard()
}

// target returns the file that the operation changes, with all links resolved. It refuses to put a file in
// place of anything that is not one.
func (op operation) target(w *Workspace) (string, error) {
	target := ResolveLinks(op.path)
	existing := existingPart(target)
	info, err := os.Lstat(existing)
	if err != nil {
		return "", writeError(op.path, err)
	}
	_, notLink := os.Readlink(op.path)
	var problem string
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		problem = "the symbolic link " + shortPath(existing) + " leads nowhere"
	case existing != target && !info.IsDir():
		problem = shortPath(existing) + " is not a folder"
	case existing != target:
		return target, nil
	case info.IsDir():
		problem = "it is a folder"
	case !info.Mode().IsRegular():
		problem = "it is not a regular file"
	case notLink == nil && op.content == nil:
		problem = "it would have to be removed, but is a symbolic link"
	case notLink == nil && op.precondition == nil && !w.holds(target):
		problem = "it is a symbolic link to " + target + ", which is outside the project and the output folder"
	default:
		return target, nil
	}
	return "", writeError(op.path, errors.New(problem))
}

// stage lists the changes in the journal, and puts the new content of each file beside it.
func (b *Batch) stage(ctx context.Context, j *journal, targets []string) error {
	var kept []operation
	for i, op := range b.operations {
		if op.precondition != nil {
			if err := op.precondition(op.path); err != nil {
				return err
			}
		}
		isReplaced := slices.ContainsFunc(b.operations[i+1:], func(o operation) bool { return o.path == op.path })
		if !isReplaced {
			kept = append(kept, op)
			j.add(targets[i])
		}
	}
	if err := j.open(); err != nil {
		return err
	}
	first := map[string]int{}
	for i, op := range kept {
		c := j.Changes[i]
		// One rename needs no undoing, so a single file is spared the checksums and the copy.
		if err := c.stage(op.content, len(kept) > 1); err != nil {
			return writeError(op.path, err)
		}
		if k, seen := first[c.path]; seen && j.Changes[k].sums != c.sums {
			return fmt.Errorf("cannot write %s: a link makes it the same file as %s, which gets other content",
				op.path, kept[k].path)
		}
		first[c.path] = i
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// writeError names the file that was to be written, in place of the temporary one that err may name.
func writeError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
