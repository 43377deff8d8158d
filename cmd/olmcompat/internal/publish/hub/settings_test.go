package hub

import (
	"path/filepath"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/published"
)

func TestSaveSettingsKeepsTheRestOfTheFile(t *testing.T) {
	tests := []struct{ name, before, want string }{
		{"no file", "", "---\nmode: new\n"},
		{"only comments", "# Ours.\n\n", "# Ours.\nmode: new\n"},
		{"a new key", "reviewers:\n- ann # lead\n", "reviewers:\n- ann # lead\nmode: new\n"},
		{"a changed key", "# Ours.\nmode: 'old' # why\n", "# Ours.\nmode: 'new' # why\n"},
		{"Windows line ends", "merge: true\r\n", "merge: true\r\nmode: new\r\n"},
		{"no change", "mode:   new\n", "mode:   new\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := checkoutWith(t, nil)
			if test.before != "" {
				publishtest.Write(t, filepath.Join(c.Dir, "ci.yaml"), test.before)
			}
			s, err := readSettings(c.Dir)
			publishtest.Must(t, err)
			yamledit.SetText(s.Root, "mode", "new")
			publishtest.Must(t, c.SaveSettings(s))
			publishtest.Must(t, c.Commit(t.Context(), false))
			wantEqual(t, "ci.yaml", publishtest.Tree(t, c.Dir)["ci.yaml"], test.want)
			wantEqual(t, "listed as changed", len(c.Changed) == 1, test.before != test.want)
		})
	}
}

func TestSettingsThatChangedSinceTheyWereReadAreNotReplaced(t *testing.T) {
	c := checkoutWith(t, map[string]string{"ci.yaml": "mode: old\n"})
	s, err := readSettings(c.Dir)
	publishtest.Must(t, err)
	yamledit.SetText(s.Root, "mode", "new")
	publishtest.Must(t, c.SaveSettings(s))
	publishtest.Write(t, s.Path, "mode: theirs\n")
	wantError(t, c.Commit(t.Context(), false), "ci.yaml")
	wantEqual(t, "ci.yaml", publishtest.Tree(t, c.Dir)["ci.yaml"], "mode: theirs\n")
}

func TestUnreadableSettings(t *testing.T) {
	for text, want := range map[string]string{
		"- a list\n":        "must be one mapping",
		"a: 1\n---\nb: 2\n": "ci.yaml:3",
		"a: [\n":            "ci.yaml",
	} {
		_, err := readSettings(checkoutWith(t, map[string]string{"ci.yaml": text}).Dir)
		wantError(t, err, want)
	}
}

func TestIndexMode(t *testing.T) {
	plain := PublishedBundle{Bundle: &bundle.Bundle{}}
	replacing := PublishedBundle{Bundle: &bundle.Bundle{Replaces: "a.v1"}}
	tests := []struct {
		name, settings string
		bundles        []PublishedBundle
		want           published.HubMode
		wantError      string
	}{
		{name: "a new package", want: published.ReplacesMode},
		{name: "one bundle", bundles: []PublishedBundle{plain}, want: published.ReplacesMode},
		{name: "no bundle replaces", bundles: []PublishedBundle{plain, plain}, want: published.SemverMode},
		{name: "a bundle replaces", bundles: []PublishedBundle{plain, replacing}, want: published.ReplacesMode},
		{name: "set", settings: "updateGraph: semver-mode", want: published.SemverMode},
		{name: "set to nothing", settings: "updateGraph:", want: published.ReplacesMode},
		{name: "unknown", settings: "updateGraph: semver-skippatch", wantError: `for updateGraph "semver-skippatch"`},
		{name: "a list", settings: "updateGraph: [semver-mode]", wantError: "must be one word"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			s, err := readSettings(checkoutWith(t, map[string]string{"ci.yaml": test.settings}).Dir)
			publishtest.Must(t, err)
			got, err := Package{Bundles: test.bundles, Settings: s}.indexMode()
			if test.wantError != "" {
				wantError(t, err, test.wantError)
				return
			}
			publishtest.Must(t, err)
			wantEqual(t, "mode", got, test.want)
		})
	}
}
