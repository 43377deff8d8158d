package diff

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// FuzzDiff compares any catalog that the reader accepts with a valid one, in both directions, and with itself.
func FuzzDiff(f *testing.F) {
	valid, err := fbc.Load(testenv.SeedCatalogs(f), "valid")
	if err != nil {
		f.Fatal(err)
	}
	path := filepath.Join(f.TempDir(), "catalog.yaml")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		fuzzed, _, err := fbc.Read(path, "catalog.yaml")
		if err != nil {
			t.Fatal(err)
		}
		for _, report := range []Report{compareCatalogs(valid, fuzzed), compareCatalogs(fuzzed, valid)} {
			_, jsonErr := json.Marshal(report)
			err := errors.Join(jsonErr, report.WriteText(io.Discard, true), report.WriteMarkdown(io.Discard))
			if err != nil {
				t.Error(err)
			}
		}
		if report := compareCatalogs(fuzzed, fuzzed); len(report.Packages) > 0 {
			t.Errorf("a catalog differs from itself:\n%s", text(t, report))
		}
	})
}
