package matrix

import (
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Embedded is a matrix that came with a catalog.
type Embedded struct {
	*Matrix
	// Releases holds the releases that the matrix was written for. It says nothing about any other.
	Releases version.Set
	// Bundle is the name of the bundle that carries it.
	Bundle string
}

// FromCatalogs returns the matrix that a package's newest release carries, or nil. No release carries one yet.
func FromCatalogs(string, ...*fbc.Catalog) (*Embedded, error) { return nil, nil }
