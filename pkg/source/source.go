// Package source turns a reference to bundles or a catalog into files to read.
package source

import (
	"context"
	"os"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Tree is a file or folder on disk that holds what a reference names.
type Tree struct {
	// Path is where to read it.
	Path string
	// Label is what messages call it.
	Label string
	// Image is the reference, if it named an image.
	Image string
}

// Options says how references are opened.
type Options struct {
	// Base is the folder that relative paths start from; "" is the current one.
	Base string
}

// Open finds what ref names.
func Open(_ context.Context, ref string, opts Options) (Tree, error) {
	path := localPath(opts.Base, ref)
	if _, err := os.Stat(path); err != nil {
		return Tree{}, diag.Unreadable(diag.Position{File: path}, "no such file or folder", "")
	}
	return Tree{Path: path, Label: path}, nil
}
