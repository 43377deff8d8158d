// Package testenv finds what tests need from outside their own folder.
package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Repo returns a path inside the repository.
func Repo(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", "..", ".."}, elem...)...)
}

// Corpus returns a path inside the real-world corpus, which lies beside the
// repository or at $OLMCOMPAT_CORPUS. It skips the test where there is none.
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("OLMCOMPAT_CORPUS")
	if root == "" {
		root = Repo("..", "shared", "corpus")
	}
	if _, err := os.Stat(root); err != nil {
		t.Skipf("needs the corpus of real bundles and catalogs, which is not at %s; set OLMCOMPAT_CORPUS", root)
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// OPM returns the path of the real opm. It skips the test if that is not built.
func OPM(t testing.TB) string {
	t.Helper()
	path := Repo("bin", "opm")
	if _, err := os.Stat(path); err != nil {
		t.Skip("needs bin/opm; run make tools")
	}
	return path
}
