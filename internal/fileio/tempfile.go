package fileio

import (
	"bufio"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const tempPrefix, tempSuffix = ".olmcompat-", ".tmp"

// tempFile holds a file's new content, in the same folder. Where the system allows, it has no name until it
// is complete, so that a killed process leaves no partial file for opm to read.
type tempFile struct {
	file *os.File
	path string
	// named is true while the file exists at path, and so has to be removed if the batch fails.
	named bool
}

// newTempFile writes content to a temporary file in folder. old, which may be nil, describes the file that it
// will replace, whose permissions it takes.
func newTempFile(folder string, old fs.FileInfo, content func(io.Writer) error) (*tempFile, error) {
	t := &tempFile{path: filepath.Join(folder, tempPrefix+rand.Text()+tempSuffix)}
	var err error
	t.file, err = openUnnamed(folder)
	if err != nil {
		t.file, err = os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, err
		}
		t.named = true
	}
	if err := t.write(old, content); err != nil {
		t.discard()
		return nil, err
	}
	return t, nil
}

func (t *tempFile) write(old fs.FileInfo, content func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(t.file, 64<<10)
	if err := content(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	if old != nil && old.Mode().IsRegular() {
		if err := t.file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	return t.file.Sync()
}

// finish gives the file its temporary name and closes it. This is the last step that can run out of space. It
// does nothing if t is nil.
func (t *tempFile) finish() error {
	if t == nil {
		return nil
	}
	if !t.named {
		if err := linkUnnamed(t.file, t.path); err != nil {
			return err
		}
		t.named = true
	}
	return t.file.Close()
}

func (t *tempFile) moveTo(path string) error {
	err := os.Rename(t.path, path)
	t.named = err != nil
	return err
}

// discard removes the file unless it has been moved into place. It does nothing if t is nil.
func (t *tempFile) discard() {
	if t == nil {
		return
	}
	_ = t.file.Close() // already closed unless the batch failed
	if t.named {
		_ = os.Remove(t.path)
	}
}
