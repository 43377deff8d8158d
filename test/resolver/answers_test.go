package resolver

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

// recording is an expect.json of testdata/olm-answers: what a real OLM did with the catalog beside it.
type recording struct {
	Package   string
	Scenarios []struct {
		Channel, StartingCSV, Installed, InstalledName string
		V0                                             *upgradePath
	}
}

// The recorded answers were confirmed on an API server, so this shows that the
// wiring in olm_test.go behaves as the catalog operator does.
func TestTheResolverGivesTheRecordedAnswers(t *testing.T) {
	files, err := filepath.Glob(testenv.Repo("testdata", "olm-answers", "*", "expect.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no recorded answers: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			var recorded recording
			must(t, json.Unmarshal(readFile(t, file), &recorded))
			catalog := readFile(t, filepath.Join(filepath.Dir(file), "catalog.yaml"))
			olm, rejection := startResolver(t, fstest.MapFS{"catalog.yaml": {Data: catalog}})
			for _, s := range recorded.Scenarios {
				if s.V0 == nil {
					continue
				}
				if (rejection != nil) != (s.V0.End == endRejected) {
					t.Fatalf("recorded end %s, but serving the catalog gave: %v", s.V0.End, rejection)
				}
				if rejection != nil {
					continue
				}
				installed := installedCSV{s.InstalledName, s.Installed}
				from := subscriber{recorded.Package, s.Channel, s.StartingCSV, installed}
				if diff := cmp.Diff(*s.V0, olm.follow(from)); diff != "" {
					t.Errorf("%+v (-recorded +resolved):\n%s", from, diff)
				}
			}
		})
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}
