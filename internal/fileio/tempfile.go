package fileio

import (
	"bufio"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const draftPrefix, draftSuffix = ".olmcompat-", ".tmp"

// draft is a file's new content, on disk beside it. Where the system allows,
// it has no name until it is complete, so a killed process leaves nothing for
// opm to choke on. A nil draft stands for a removal.
type draft struct {
	file  *os.File
	path  string
	named bool
}

func newDraft(folder string, old fs.FileInfo, content func(io.Writer) error) (*draft, error) {
	d := &draft{path: filepath.Join(folder, draftPrefix+rand.Text()+draftSuffix)}
	var err error
	if d.file, err = openUnnamed(folder); err != nil {
		if d.file, err = os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, err
		}
		d.named = true
	}
	if err := d.fill(old, content); err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

func (d *draft) fill(old fs.FileInfo, content func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(d.file, 64<<10)
	if err := content(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	if old != nil && old.Mode().IsRegular() {
		if err := d.file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	return d.file.Sync()
}

// name gives the draft its temporary name and closes it. It is the last step
// that can run out of space.
func (d *draft) name() error {
	if d == nil {
		return nil
	}
	if !d.named {
		if err := linkUnnamed(d.file, d.path); err != nil {
			return err
		}
		d.named = true
	}
	return d.file.Close()
}

func (d *draft) moveTo(path string) error {
	err := os.Rename(d.path, path)
	d.named = err != nil
	return err
}

func (d *draft) discard() {
	if d == nil {
		return
	}
	_ = d.file.Close() // already closed unless the batch failed
	if d.named {
		_ = os.Remove(d.path)
	}
}
