// Package repo finds the files that the tests of this module read.
package repo

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns a path inside the repository.
func Path(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(file), "..", "..", "..")
	return filepath.Join(root, filepath.Join(elem...))
}

// Corpus returns a path inside the corpus of real bundles, or skips the test.
func Corpus(t *testing.T, elem ...string) string {
	t.Helper()
	for _, root := range []string{os.Getenv("OLMCOMPAT_CORPUS"), Path("..", "shared", "corpus")} {
		if _, err := os.Stat(root); err == nil {
			return filepath.Join(root, filepath.Join(elem...))
		}
	}
	t.Skip("needs the corpus of real bundles; set OLMCOMPAT_CORPUS")
	return ""
}
