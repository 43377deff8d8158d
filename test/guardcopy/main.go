// Command guardcopy writes pkg/guard/internal: as much of the root module as the guard reaches.
//
// That module cannot require the root one, which would raise an operator's
// Kubernetes libraries, and the guard must ask the very judge that check asks.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if err := write(".."); err != nil {
		fmt.Fprintln(os.Stderr, "guardcopy:", err)
		os.Exit(1)
	}
}

func write(root string) error {
	files, err := copies(root)
	if err != nil {
		return err
	}
	folder := filepath.Join(root, copyFolder)
	err = os.RemoveAll(folder)
	for name, text := range files {
		path := filepath.Join(folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644))
	}
	return err
}
