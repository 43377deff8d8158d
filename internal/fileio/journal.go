package fileio

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

const (
	journalSchema = "olmcompat/journal/v1"
	journalFolder = ".olmcompat-journal"
	// journalFile lists the changes. It is written before anything else, so that all the rest can be found.
	journalFile = "journal.json"
	// checksumsFile exists only while some of the changes may be made and others not.
	checksumsFile = "checksums.json"
)

// journal is the record of a batch that is being written, from which the next run can undo or finish it.
type journal struct {
	Schema  string `json:"schema"`
	Command string `json:"command"`
	// Nonce makes the name of the staging folders one that nobody can guess.
	Nonce   string    `json:"nonce"`
	Changes []*change `json:"changes"`

	// home is the folder that holds the journal's folder, with links resolved.
	home string
	// halfDone is true while checksumsFile exists.
	halfDone bool
}

func (j *journal) path(name string) string { return filepath.Join(j.home, journalFolder, name) }

// add lists a change to a file, whose path has its links resolved.
func (j *journal) add(path string) {
	folder := existingPart(filepath.Dir(path))
	name, _ := filepath.Rel(folder, path) // folder is a parent of path
	// A relative path still holds after the project is moved or mounted elsewhere.
	if relative, err := filepath.Rel(j.home, folder); err == nil {
		folder = relative
	}
	j.Changes = append(j.Changes, &change{Folder: filepath.ToSlash(folder), Name: filepath.ToSlash(name)})
}

// locate works out the changes' paths. The staging folders are named for the journal's text, and a change is
// acted on only below its staging folder's parent. So a journal from elsewhere, or an altered one, has no say in
// any folder but those that came with it.
func (j *journal) locate(text []byte) error {
	sum := sha256.Sum256(text)
	for i, c := range j.Changes {
		if c == nil {
			return errors.New("a change is empty")
		}
		folder := filepath.FromSlash(c.Folder)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(j.home, folder)
		}
		folder = ResolveLinks(folder)
		var err error
		if c.path, err = JoinInside(folder, c.Name); err != nil {
			return err
		}
		c.staging = filepath.Join(folder, fmt.Sprintf(".olmcompat-%x.tmp", sum[:16]))
		c.newFile = filepath.Join(c.staging, fmt.Sprint(i, ".new"))
		c.oldFile = filepath.Join(c.staging, fmt.Sprint(i, ".old"))
	}
	return nil
}

// open writes the list of changes, and then makes their staging folders.
func (j *journal) open() error {
	j.Schema, j.Nonce = journalSchema, rand.Text()
	text, err := json.MarshalIndent(j, "", "  ")
	if err != nil {
		return err
	}
	if err := errors.Join(j.locate(text), j.save(journalFile, text)); err != nil {
		return err
	}
	for _, c := range j.Changes {
		if err := makeIgnoredFolder(c.staging); err != nil && !errors.Is(err, fs.ErrExist) {
			return writeError(shortPath(c.path), err)
		}
	}
	return nil
}

// save writes one of the journal's files, whole or not at all.
func (j *journal) save(name string, text []byte) error {
	partial := j.path(name + ".tmp")
	// Only a journal that may have to undo something is worth waiting for the disk.
	err := createFile(partial, nil, writeBytes(text), len(j.Changes) > 1)
	if err == nil {
		err = os.Rename(partial, j.path(name))
	}
	if err != nil {
		return writeError(shortPath(j.path(name)), err)
	}
	return nil
}

// apply puts the staged files in place.
func (j *journal) apply() error {
	if len(j.Changes) > 1 {
		sums := make([]checksums, len(j.Changes))
		for i, c := range j.Changes {
			sums[i] = c.sums
		}
		text, err := json.Marshal(sums)
		if err == nil {
			err = j.save(checksumsFile, text)
		}
		if err != nil {
			return err
		}
		j.halfDone = true
	}
	for _, c := range j.Changes {
		if err := c.apply(); err != nil {
			return err
		}
	}
	return nil
}

// discard removes the journal and the staging folders. Once its first step is done, the files stay as they are.
func (j *journal) discard() error {
	if err := os.Remove(j.path(checksumsFile)); err != nil && !IsAbsent(err) {
		return err
	}
	for _, c := range j.Changes {
		if isRealFolder(c.staging) {
			if err := removeIgnoredFolder(c.staging); err != nil {
				return err
			}
		}
	}
	return removeIgnoredFolder(j.path(""))
}

// readJournal returns the journal in a folder, or nil if there is none.
func readJournal(home string) (*journal, error) {
	j := &journal{home: home}
	info, err := os.Lstat(j.path(""))
	switch {
	case IsAbsent(err), errors.Is(err, fs.ErrPermission): // in a folder that is closed, nothing is read either
		return nil, nil
	case err != nil:
	case !info.IsDir():
		err = errors.New("it is not a folder")
	case isPlanted(home, info):
		err = errors.New("it belongs to another user")
	default:
		err = j.read()
	}
	if err != nil {
		return nil, diag.Unreadable(diag.Position{File: shortPath(j.path(""))},
			"cannot use this journal of an interrupted command: "+err.Error(),
			"check that no file of the project is half-written, as with git status, and then remove the journal")
	}
	return j, nil
}

func (j *journal) read() error {
	text, err := j.readFile(journalFile)
	if text == nil {
		return err
	}
	if err := json.Unmarshal(text, j); err != nil || j.Schema != journalSchema {
		return errors.New("this version of olmcompat reads only journals of schema " + journalSchema)
	}
	if err := j.locate(text); err != nil {
		return err
	}
	if text, err = j.readFile(checksumsFile); text == nil {
		return err
	}
	var sums []checksums
	if err := json.Unmarshal(text, &sums); err != nil || len(sums) != len(j.Changes) {
		return errors.New(checksumsFile + " does not match " + journalFile)
	}
	isGit := func(name string) bool { return strings.EqualFold(name, ".git") }
	for i, c := range j.Changes {
		c.sums = sums[i]
		// A batch stages only regular files, and has resolved all links before it starts.
		parent := filepath.Dir(c.path)
		switch {
		case c.sums.Before == notAFile || c.sums.After == notAFile:
			return fmt.Errorf("it has no checksum for %s", c.Name)
		case ResolveLinks(parent) != parent || !isRealFolder(existingPart(parent)):
			return fmt.Errorf("it names %s, which is behind a symbolic link or a file", c.Name)
		case slices.ContainsFunc(strings.Split(c.Name, "/"), isGit):
			return fmt.Errorf("it names %s, which is git's own", c.Name)
		}
	}
	j.halfDone = true
	return nil
}

// readFile returns the text of one of the journal's files, or nil if it does not exist.
func (j *journal) readFile(name string) ([]byte, error) {
	if _, err := os.Lstat(j.path(name)); IsAbsent(err) {
		return nil, nil
	}
	data, err := ReadFS(os.DirFS(j.path("")), name, name, MaxManifestSize)
	if err != nil {
		return nil, err
	}
	text, _ := Decode(data)
	return append([]byte{}, text...), nil
}
