package testenv

import (
	"os"
	"testing"
)

// recordingTB records whether a test would first have failed or skipped.
type recordingTB struct {
	testing.TB
	first string
}

func (r *recordingTB) record(what string) {
	if r.first == "" {
		r.first = what
	}
}

func (r *recordingTB) Fatal(...any)         { r.record("fail") }
func (r *recordingTB) Skipf(string, ...any) { r.record("skip") }

func TestWhatIsMissingFailsOnlyInCI(t *testing.T) {
	inCI := "skip"
	if _, err := os.Stat(Repo("..", "shared")); err == nil {
		inCI = "fail"
	}
	t.Setenv("OLMCOMPAT_CORPUS", t.TempDir()+"/none")
	for ci, want := range map[string]string{"": "skip", "true": inCI} {
		t.Setenv("CI", ci)
		for name, need := range map[string]func(testing.TB){
			"corpus":  func(t testing.TB) { Corpus(t) },
			"tool":    func(t testing.TB) { Tool(t, "none") },
			"program": func(t testing.TB) { Program(t, "no-such-program") },
		} {
			got := &recordingTB{TB: t}
			need(got)
			if got.first != want {
				t.Errorf("a missing %s with CI=%s: got %q, want %s", name, ci, got.first, want)
			}
		}
	}
}
