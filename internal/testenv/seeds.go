package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// SeedCatalogs adds the catalogs in testdata/olm-answers to a fuzz test's seeds.
// It returns the path of the first, which is valid.
func SeedCatalogs(f *testing.F) string {
	f.Helper()
	paths, err := filepath.Glob(Repo("testdata", "olm-answers", "*", "catalog.yaml"))
	if err != nil || len(paths) == 0 {
		f.Fatalf("found no seed catalogs: %v", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	return paths[0]
}
