package hub

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// example is a copy of the example's bundles, which a test may edit before it loads them.
type example struct {
	t   *testing.T
	dir string
}

func newExample(t *testing.T) example { return example{t, publishtest.Bundles(t, "meshlens")} }

func (e example) editCSV(release, old, with string) {
	e.t.Helper()
	publishtest.Replace(e.t, publishtest.CSV(e.t, e.dir, release), old, with)
}

func (e example) project(rest string) *catalog.Project {
	e.t.Helper()
	return publishtest.Load(e.t, "meshlens", e.dir, rest)[0]
}

func (e example) candidates(releases ...string) []Candidate {
	e.t.Helper()
	var candidates []Candidate
	for _, release := range e.project("").Releases {
		if slices.Contains(releases, release.Version.String()) {
			c, err := NewCandidate(release)
			publishtest.Must(e.t, err)
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// checkoutWith returns a checkout that has the files.
func checkoutWith(t *testing.T, files map[string]string) *Checkout {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		publishtest.Write(t, filepath.Join(dir, name), text)
	}
	return &Checkout{Dir: dir}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func TestCommitWritesOnlyWhatChanged(t *testing.T) {
	before := map[string]string{"same": "1", "edited": "1", "removed": "1"}
	c := checkoutWith(t, before)
	in := func(name string) string { return filepath.Join(c.Dir, name) }
	publishtest.Must(t, c.Write(in("same"), []byte("1")))
	publishtest.Must(t, c.Write(in("edited"), []byte("2")))
	publishtest.Must(t, c.Write(in("new/file"), []byte("3")))
	c.Remove(in("removed"))
	c.Findings = []diag.Finding{{Severity: diag.Warning, Message: "a warning stops nothing"}}
	wantEqual(t, "changed", c.Changed, []string{in("edited"), in("new/file"), in("removed")})

	publishtest.Must(t, c.Commit(t.Context(), true))
	wantEqual(t, "files after a dry run", publishtest.Tree(t, c.Dir), before)
	publishtest.Must(t, c.Commit(t.Context(), false))
	wantEqual(t, "files", publishtest.Tree(t, c.Dir), map[string]string{"same": "1", "edited": "2", "new/file": "3"})
}

func TestCommitWritesNothingAfterAnError(t *testing.T) {
	tests := []struct {
		rules      []string
		offersFlag bool
	}{
		{[]string{diag.RuleHubCheck, diag.RuleHubValidator}, true},
		{[]string{diag.RuleNotPublished}, false},
		{[]string{diag.RuleNotPublished, diag.RuleHubCheck}, false},
	}
	for _, test := range tests {
		t.Run(strings.Join(test.rules, ","), func(t *testing.T) {
			c := checkoutWith(t, nil)
			publishtest.Must(t, c.Write(filepath.Join(c.Dir, "file"), []byte("text")))
			c.Findings = []diag.Finding{{Severity: diag.Warning, Rule: diag.RuleBundleChanged, Message: "harmless"}}
			for _, rule := range test.rules {
				c.Findings = append(c.Findings, diag.Finding{Severity: diag.Error, Rule: rule, Message: "broken"})
			}
			err := c.Commit(t.Context(), false)
			publishtest.WantRefusal(t, err, "broken")
			wantEqual(t, "mentions the warning", strings.Contains(err.Error(), "harmless"), false)
			wantEqual(t, "mentions --ignore-checks", strings.Contains(err.Error(), "--ignore-checks"), test.offersFlag)
			wantEqual(t, "files", publishtest.Tree(t, c.Dir), map[string]string{})
		})
	}
}

func TestAddBundle(t *testing.T) {
	e := newExample(t)
	candidate := e.candidates("2.1.0")[0]

	t.Run("copies the files", func(t *testing.T) {
		c := checkoutWith(t, nil)
		publishtest.Must(t, c.AddBundle(c.Dir, candidate))
		publishtest.Must(t, c.Commit(t.Context(), false))
		dir := filepath.Join(c.Dir, "2.1.0")
		wantEqual(t, "changed", c.Changed, []string{dir})
		wantEqual(t, "files", publishtest.Tree(t, dir), publishtest.Tree(t, candidate.Dir))
	})
	t.Run("refuses a second bundle of one version", func(t *testing.T) {
		c := checkoutWith(t, nil)
		publishtest.Must(t, c.AddBundle(c.Dir, candidate))
		publishtest.WantRefusal(t, c.AddBundle(c.Dir, candidate), "one folder for each version")
	})
	t.Run("never replaces a file", func(t *testing.T) {
		before := map[string]string{"2.1.0/" + publish.AnnotationsPath: "theirs"}
		c := checkoutWith(t, before)
		publishtest.Must(t, c.AddBundle(c.Dir, candidate))
		wantError(t, c.Commit(t.Context(), false), "annotations.yaml")
		wantEqual(t, "files", publishtest.Tree(t, c.Dir), before)
	})
	t.Run("does not copy a bundle that was made in place", func(t *testing.T) {
		c := checkoutWith(t, nil)
		inPlace := candidate
		inPlace.InPlace = true
		publishtest.Must(t, c.AddBundle(c.Dir, inPlace))
		wantEqual(t, "changed", c.Changed, nil)
	})
}
