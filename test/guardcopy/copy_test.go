package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestTheCopyIsCurrent(t *testing.T) {
	const root = "../.."
	files, err := copies(root)
	if err != nil {
		t.Fatal(err)
	}
	there, _ := filepath.Glob(filepath.Join(root, copyFolder, "*", "*"))
	stale := len(there) != len(files)
	for name, want := range files {
		have, err := os.ReadFile(filepath.Join(root, copyFolder, name))
		stale = stale || err != nil || !bytes.Equal(have, want)
	}
	if stale {
		t.Error(copyFolder + " is stale; run: go generate -C pkg/guard .")
	}
}
