package testenv

import (
	"os"
	"testing"
)

type outcome struct {
	testing.TB
	first string
}

func (o *outcome) note(what string) {
	if o.first == "" {
		o.first = what
	}
}

func (o *outcome) Fatal(...any)         { o.note("fail") }
func (o *outcome) Skipf(string, ...any) { o.note("skip") }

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
			got := &outcome{TB: t}
			if need(got); got.first != want {
				t.Errorf("a missing %s with CI=%s: got %q, want %s", name, ci, got.first, want)
			}
		}
	}
}
