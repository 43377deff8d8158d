// Package testenv finds what tests need from outside their own folder: files of the repository, the
// corpus of real bundles, and programs. A test that lacks one of these skips, except in CI.
package testenv

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Repo returns a path inside the repository.
func Repo(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elem...)...)
}

// Complete reports whether the machine is meant to have everything that any test needs.
// That is so in CI, if the folder "shared", which holds the corpus, lies beside the repository.
func Complete() bool {
	_, err := os.Stat(Repo("..", "shared"))
	return os.Getenv("CI") == "true" && err == nil
}

// Missing skips a test that lacks what the format describes, or fails it on a [Complete] machine.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if Complete() {
		t.Fatal("CI may not skip this test, which needs " + fmt.Sprintf(format, args...))
	}
	t.Skipf("needs "+format, args...)
}

// CorpusPath returns where the corpus of real bundles and catalogs is expected. It may not exist.
func CorpusPath() string {
	return cmp.Or(os.Getenv("OLMCOMPAT_CORPUS"), Repo("..", "shared", "corpus"))
}

// Corpus returns a path inside the corpus.
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	if _, err := os.Stat(CorpusPath()); err != nil {
		Missing(t, "the corpus of real bundles and catalogs, which is not at %s; set OLMCOMPAT_CORPUS", CorpusPath())
	}
	return filepath.Join(append([]string{CorpusPath()}, elem...)...)
}

// Tool returns the path of a program that "make tools" builds.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path := Repo("bin", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "bin/%s; run make tools", name)
	}
	return path
}

// OPM returns the path of the real opm.
func OPM(t testing.TB) string {
	t.Helper()
	return Tool(t, "opm")
}

// Program returns the path of the first of the named programs that is on the PATH.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "%s on the PATH", names[0])
	return ""
}

// FolderOf returns a temporary folder that holds the files, by their paths in it.
func FolderOf(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
