package hub

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Settings is a package's ci.yaml, which belongs to its maintainers.
type Settings struct {
	Path string
	// Root is a mapping. Change it, and then call [Checkout.Save].
	Root *yaml.Node
	// Saved is the file as it was read.
	Saved []byte

	file   *yamledit.File
	exists bool
}

// ReadSettings returns the ci.yaml in a package's folder, or an empty one.
func ReadSettings(folder string) (*Settings, error) {
	s := &Settings{Path: filepath.Join(folder, "ci.yaml"), Root: yamledit.Mapping()}
	_, err := os.Lstat(s.Path)
	if s.exists = err == nil; s.exists {
		if s.Saved, err = fileio.ReadFile(s.Path, fileio.MaxMatrixSize); err != nil {
			return nil, err
		}
	}
	if s.file, err = yamledit.Parse(s.Saved, s.Path); err != nil {
		return nil, err
	}
	for i, root := range s.file.Roots {
		if s.Root = root; i > 0 || root.Kind != yaml.MappingNode {
			return nil, diag.Unreadable(s.At(root), "ci.yaml must be one mapping of keys to values", "")
		}
	}
	return s, nil
}

// At returns the place of a node, or the file for nil.
func (s *Settings) At(node *yaml.Node) diag.Position {
	if node == nil {
		return diag.Position{File: s.Path}
	}
	return diag.Position{File: s.Path, Line: node.Line}
}

func (s *Settings) text() ([]byte, error) {
	if len(s.file.Roots) > 0 {
		return s.file.Bytes()
	}
	// The file holds comments at most.
	comments, saved := fileio.Decode(s.Saved)
	var text bytes.Buffer
	if comments = bytes.TrimSpace(comments); len(comments) == 0 {
		comments = []byte("---")
	}
	fmt.Fprintf(&text, "%s\n", comments)
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(s.Root), encoder.Close())
	return saved.Encode(text.Bytes()), err
}

// Save writes the settings if they have changed.
func (c *Checkout) Save(s *Settings) error {
	after, err := s.text()
	switch {
	case err != nil:
		return fmt.Errorf("cannot edit %s: %w", s.Path, err)
	case bytes.Equal(after, s.Saved):
		return nil
	case s.exists:
		c.batch.Edit(s.Path, s.Saved, after)
	default:
		c.batch.Create(s.Path, after)
	}
	c.Changed = append(c.Changed, s.Path)
	return nil
}
