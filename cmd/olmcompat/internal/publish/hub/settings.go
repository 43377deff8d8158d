package hub

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Settings is a package's ci.yaml. The file belongs to the package's
// maintainers, so edits keep its comments and layout.
type Settings struct {
	Path string
	// Root is the top-level mapping. Change it, and then call [Checkout.SaveSettings].
	Root *yaml.Node
	// Original is the file's content as it was read.
	Original []byte

	file *yamledit.File
}

// readSettings reads the ci.yaml in a package's folder. A missing file gives empty settings.
func readSettings(folder string) (*Settings, error) {
	s := &Settings{Path: filepath.Join(folder, "ci.yaml"), Root: yamledit.Mapping()}
	var err error
	if s.Original, err = ReadIfPresent(s.Path, fileio.MaxMatrixSize); err != nil {
		return nil, err
	}
	if s.file, err = yamledit.Parse(s.Original, s.Path); err != nil {
		return nil, err
	}
	for i, root := range s.file.Roots {
		if i > 0 || root.Kind != yaml.MappingNode {
			return nil, diag.Unreadable(s.At(root), "ci.yaml must be one mapping of keys to values", "")
		}
		s.Root = root
	}
	return s, nil
}

// At returns the position of a node in the file, or of the whole file if node is nil.
func (s *Settings) At(node *yaml.Node) diag.Position {
	if node == nil {
		return diag.Position{File: s.Path}
	}
	return diag.Position{File: s.Path, Line: node.Line}
}

// encode returns the file's content with the changes made to Root.
func (s *Settings) encode() ([]byte, error) {
	if len(s.file.Roots) > 0 {
		return s.file.Bytes()
	}
	// The file is missing or holds only comments, so there is no document to edit.
	comments, encoding := fileio.Decode(s.Original)
	comments = bytes.TrimSpace(comments)
	if len(comments) == 0 {
		comments = []byte("---")
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "%s\n", comments)
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(s.Root), encoder.Close())
	return encoding.Encode(text.Bytes()), err
}

// SaveSettings adds ci.yaml to the changes, if its content has changed.
func (c *Checkout) SaveSettings(s *Settings) error {
	after, err := s.encode()
	switch {
	case err != nil:
		return fmt.Errorf("cannot edit %s: %w", s.Path, err)
	case bytes.Equal(after, s.Original):
		return nil
	case s.Original != nil:
		c.batch.Edit(s.Path, s.Original, after)
	default:
		c.batch.Create(s.Path, after)
	}
	c.Changed = append(c.Changed, s.Path)
	return nil
}
