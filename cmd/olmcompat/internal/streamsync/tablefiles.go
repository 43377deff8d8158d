package streamsync

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// syncTables returns the changes to the table files, which the operator reads. A file without {version}
// in its path belongs to the newest release, as the source code around it does.
func (s *syncer) syncTables() ([]fileio.FileChange, error) {
	superseded := slices.ContainsFunc(s.project.Releases, func(r catalog.Release) bool {
		return version.Compare(r.Version, s.release) > 0
	})
	var changes []fileio.FileChange
	for _, table := range s.m.Selector.Tables {
		if superseded && !strings.Contains(table.Path, "{version}") {
			s.report(diag.Info, table.At, table.Path+" belongs to the newest release, so it is left as it is", "")
			continue
		}
		change, err := s.syncTable(table)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// syncTable returns the change to one table file. It refuses to replace a file that is not a table.
func (s *syncer) syncTable(table matrix.Table) (fileio.FileChange, error) {
	c := fileio.FileChange{Path: s.m.Path(strings.ReplaceAll(table.Path, "{version}", s.release.String()))}
	if root := projectRoot(s.m); !fileio.IsInside(root, c.Path) {
		return c, diag.Unreadable(table.At,
			fmt.Sprintf("table %s lies outside the project, %s", table.Path, root),
			"give a path inside it, or run the command from a folder that holds both")
	}
	var err error
	if c.Before, err = readIfExists(c.Path); err != nil {
		return c, err
	}
	if table.Format == matrix.TableImages {
		c.After, err = s.imagesTable(table, c)
		return c, err
	}
	oldText, encoding := fileio.Decode(c.Before)
	if len(bytes.TrimSpace(oldText)) > 0 && !isGenerated(oldText) {
		return c, notATableError(c.Path)
	}
	newText, err := encodeTable(s.table, table, c.Path)
	if err != nil {
		return c, err
	}
	c.After = c.Before
	if !bytes.Equal(oldText, newText) {
		c.After = encoding.Encode(newText)
	}
	return c, nil
}

// readIfExists returns a file's content, or nil if nothing is at that path.
func readIfExists(path string) ([]byte, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return fileio.ReadFS(os.DirFS(filepath.Dir(path)), filepath.Base(path), path, fileio.MaxManifestSize)
}

func notATableError(path string) error {
	return diag.Unreadable(
		diag.Position{File: path},
		"the matrix names this file as a table, but it holds something else",
		"remove it if it is to be replaced, or correct selector.tables",
	)
}

// projectRoot returns the folder outside which a matrix may not have tables written. It is the folder that
// holds compat/, or else the matrix's own folder, or the working directory if that is further up.
func projectRoot(m *matrix.Matrix) string {
	root, _ := filepath.Abs(filepath.Dir(m.File))
	if filepath.Base(root) == matrix.Folder {
		root = filepath.Dir(root)
	}
	if current, err := os.Getwd(); err == nil && fileio.IsInside(current, root) {
		return current
	}
	return root
}
