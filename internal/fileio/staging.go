package fileio

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// change is the writing or removal of one file, as a journal lists it.
type change struct {
	// Folder is the nearest folder above the file that existed before the batch, and Name is the rest of its path.
	Folder string `json:"folder"`
	Name   string `json:"name"`

	path string
	// staging is a temporary folder in Folder, and so on the file's own file system. newFile waits there to be
	// renamed into place, and oldFile to be renamed back.
	staging, newFile, oldFile string
	sums                      checksums
}

// checksums tell a file's old and new content from each other, and from a user's edit. No file gives "".
type checksums struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// stage writes the new content, which is nil for a removal, and keeps the old if the change has to be undoable.
func (c *change) stage(content func(io.Writer) error, undoable bool) error {
	old, err := os.Lstat(c.path)
	if err != nil && !IsAbsent(err) {
		return err
	}
	if undoable && old != nil {
		if c.sums.Before, err = checksum(c.path); err != nil {
			return err
		}
		if os.Link(c.path, c.oldFile) != nil { // not every file system has hard links
			if err := createFile(
				c.oldFile,
				old,
				func(w io.Writer) error { return copyFile(w, c.path) },
				true,
			); err != nil {
				return err
			}
		}
	}
	if content == nil {
		return nil
	}
	hash := sha256.New()
	err = createFile(c.newFile, old, func(w io.Writer) error {
		if undoable {
			w = io.MultiWriter(w, hash)
		}
		return content(w)
	}, true)
	c.sums.After = hex.EncodeToString(hash.Sum(nil))
	return err
}

func (c *change) apply() error { return c.put(c.newFile, c.sums.After) }

func (c *change) undo() error { return c.put(c.oldFile, c.sums.Before) }

// put renames a staged file into place or, if its checksum says that there is none, removes what is there.
func (c *change) put(staged, sum string) (err error) {
	if sum == "" {
		if err = os.Remove(c.path); IsAbsent(err) {
			return nil
		}
	} else if err = os.MkdirAll(filepath.Dir(c.path), 0o777); err == nil {
		err = os.Rename(staged, c.path)
	}
	if err != nil {
		return writeError(shortPath(c.path), err)
	}
	return nil
}

// createFile writes a new file. old, which may be nil, is the file whose permissions and owner it takes.
func createFile(path string, old fs.FileInfo, content func(io.Writer) error, sync bool) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if old != nil {
		keepOwner(file, old)
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	buffered := bufio.NewWriter(file)
	if err := content(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil || !sync {
		return err
	}
	return file.Sync()
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

// notAFile is the checksum of a link, a folder or anything else that no batch writes.
const notAFile = "not a file"

// checksum returns the checksum of a file, or "" if there is none.
func checksum(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case IsAbsent(err):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return notAFile, nil
	}
	hash := sha256.New()
	err = copyFile(hash, path)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// ignoreFile keeps opm, which reads every file below a catalog's folder, out of a temporary one.
const ignoreFile = ".indexignore"

func makeIgnoredFolder(folder string) error {
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	if err := createFile(filepath.Join(folder, ignoreFile), nil, writeBytes([]byte("*\n")), false); err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	return nil
}

// removeIgnoredFolder removes the ignoreFile last, so that opm sees nothing even if this is cut short.
func removeIgnoredFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if err == nil && entry.Name() != ignoreFile {
			err = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(folder)
}
