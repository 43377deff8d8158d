// Package olmcompat holds the example project. The library is under pkg/.
package olmcompat

import (
	"embed"
	"io/fs"
)

// Only a package at the root can embed these folders.
//
//go:embed compat bundles
var example embed.FS

// Example returns the matrix and bundles of MeshLens, a made-up operator.
func Example() fs.FS { return example }
