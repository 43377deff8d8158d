package fbc

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/joelanford/ignore"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const indexIgnore = ".indexignore"

// catalogFile is a file that has been found but not yet read.
type catalogFile struct {
	label string
	// path is "" for a file that can be read only once, such as a pipe.
	path string
	size int64
	read func(buffer []byte) ([]byte, error)
	// maybeStray is set if the file is not named like a catalog file, as with a
	// README. It is still read, because opm reads every file, whatever its name.
	maybeStray bool
}

// listFiles finds the files that opm would read under root.
func listFiles(root, label string) ([]catalogFile, []diag.Finding, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, nil, fileio.OpenError(label, err)
	}
	if !info.IsDir() {
		read := func([]byte) ([]byte, error) { return fileio.ReadFile(root, fileio.MaxCatalogSize) }
		file := catalogFile{label: label, read: read}
		if info.Mode().IsRegular() {
			file.path = root
		}
		return []catalogFile{file}, nil, nil
	}
	fsys := os.DirFS(root)
	ignored, err := ignore.NewMatcher(readableFS{fsys}, indexIgnore)
	if err != nil {
		return nil, nil, fileio.OpenError(label, err)
	}
	var files []catalogFile
	var findings []diag.Finding
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		fileLabel := filepath.Join(label, name)
		if strings.Contains(label, "//") {
			fileLabel = label + "/" + name // Join would damage an image reference
		}
		switch {
		case err != nil:
			findings = append(findings, diag.FindingsOf(fileio.OpenError(fileLabel, err), fileLabel)...)
		case entry.IsDir() && entry.Name() == ".git" && !ignored.Match(name+"/HEAD", false):
			findings = append(findings, strayFile(fileLabel))
			return fs.SkipDir
		case entry.IsDir(), entry.Name() == indexIgnore, ignored.Match(name, false):
		default:
			var size int64
			if info, err := entry.Info(); err == nil {
				size = info.Size()
			}
			files = append(files, catalogFile{
				size:  size,
				path:  filepath.Join(root, name),
				label: fileLabel,
				read: func(buffer []byte) ([]byte, error) {
					return fileio.ReadFSInto(buffer, fsys, name, fileLabel, fileio.MaxCatalogSize)
				},
				maybeStray: !namedAsCatalog(name),
			})
		}
		return nil
	})
	return files, findings, err
}

// readableFS wraps a file system for the search for .indexignore files. It lets the search
// skip a folder that cannot be listed, which listFiles reports later. It refuses to open
// a named pipe, because that would block.
type readableFS struct{ fs.FS }

func (r readableFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, _ := fs.ReadDir(r.FS, name)
	return entries, nil
}

func (r readableFS) Open(name string) (fs.File, error) {
	if info, err := fs.Stat(r.FS, name); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return r.FS.Open(name)
}

func namedAsCatalog(name string) bool {
	// macOS stores a file's attributes in "._name" on disks and in archives that cannot hold attributes.
	return fileio.IsDataFile(name) && !strings.HasPrefix(path.Base(name), "._")
}

func strayFile(label string) diag.Finding {
	return diag.Finding{
		Rule:     diag.RuleStrayFile,
		Severity: diag.Warning,
		Position: diag.Position{File: label},
		Message:  "this is not a catalog file and was skipped, but opm reads every file and would fail on it",
		Hint: fmt.Sprintf("move it out of the catalog, or add %s to a %s file beside it",
			filepath.Base(label), indexIgnore),
	}
}
