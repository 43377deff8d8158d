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

// syncTables writes the files that the operator reads. One that is not named
// for a release belongs to the newest, as the source code around it does.
func (s *syncer) syncTables() ([]Change, error) {
	superseded := slices.ContainsFunc(
		s.project.Releases,
		func(r catalog.Release) bool { return version.Compare(r.Version, s.release) > 0 },
	)
	var changes []Change
	for _, table := range s.m.Selector.Tables {
		if superseded && !strings.Contains(table.Path, "{version}") {
			s.note(
				diag.Info,
				table.At,
				fmt.Sprintf("%s belongs to the newest release, so it is left as it is", table.Path),
				"",
			)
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

func (s *syncer) syncTable(table matrix.Table) (Change, error) {
	c := Change{Path: s.m.Path(strings.ReplaceAll(table.Path, "{version}", s.release.String()))}
	if root := projectRoot(s.m); !fileio.IsInside(root, c.Path) {
		return c, diag.Unreadable(
			table.At,
			fmt.Sprintf("table %s lies outside the project, %s", table.Path, root),
			"give a path inside it, or run the command from a folder that holds both",
		)
	}
	var err error
	if _, missing := os.Lstat(c.Path); !errors.Is(missing, fs.ErrNotExist) {
		if c.Before, err = fileio.ReadFS(
			os.DirFS(filepath.Dir(c.Path)),
			filepath.Base(c.Path),
			c.Path,
			fileio.MaxManifestSize,
		); err != nil {
			return c, err
		}
	}
	if table.Format == matrix.TableImages {
		c.After, err = s.imagesTable(table, c)
		return c, err
	}
	old, saved := fileio.Decode(c.Before)
	if len(bytes.TrimSpace(old)) > 0 && !isGenerated(old) {
		return c, notATable(c.Path)
	}
	text, err := encodeTable(s.table, table, c.Path)
	if c.After = saved.Encode(text); bytes.Equal(old, text) {
		c.After = c.Before
	}
	return c, err
}

func notATable(path string) error {
	return diag.Unreadable(
		diag.Position{File: path},
		"the matrix names this file as a table, but it holds something else",
		"remove it if it is to be replaced, or correct selector.tables",
	)
}

// projectRoot bounds where a matrix can make us write: the folder that holds
// compat/, or else the matrix's own, or the current one if that is above it.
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
