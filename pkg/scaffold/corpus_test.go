package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/scaffold"
)

// generate runs init and generate, and has the real opm validate the result.
func generate(t *testing.T, opts scaffold.Options) (*matrix.Matrix, catalog.Output) {
	t.Helper()
	dir := t.TempDir()
	opts.File, opts.Today = filepath.Join(dir, "compat", "m.yaml"), time.Date(2026, 8, 1, 0, 0, 0, 0, time.UTC)
	made, err := scaffold.New(t.Context(), opts)
	must(t, err)
	must(t, made.Write(t.Context()))
	m, err := matrix.Load(made.File)
	must(t, err)
	project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{})
	must(t, err)
	outputs, err := project.Build()
	must(t, err)
	_, err = catalog.Write(t.Context(), filepath.Join(dir, "catalog"), fbc.YAML, outputs)
	must(t, err)
	if said, err := exec.Command(testenv.OPM(t), "validate", filepath.Join(dir, "catalog")).CombinedOutput(); err != nil {
		t.Fatalf("opm validate: %v\n%s", err, said)
	}
	return m, outputs[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectHeads(t *testing.T, output catalog.Output, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, channel := range output.Channels {
		if _, asked := want[channel.Name]; asked {
			got[channel.Name] = channel.Head().String()
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func memberships(c *fbc.Catalog, keep func(channel string) bool) map[string][]string {
	members := map[string][]string{}
	for _, channel := range c.Channels {
		for _, entry := range channel.Entries {
			if keep(channel.Name) {
				members[channel.Name] = append(members[channel.Name], entry.Name)
			}
		}
		slices.Sort(members[channel.Name])
	}
	return members
}

func TestKialiFromEitherTable(t *testing.T) {
	for _, c := range []struct {
		table, endOfLife, eol string
		heads                 map[string]string
	}{
		{"istio-support.2024.yaml", "supportStatus.yml", "..1.20", map[string]string{"stable-istio-1.14": "1.54.0", "stable-istio-1.23": "2.0.0", "stable-istio-1.24": "2.30.0"}},
		{"istio-support.2026.yaml", "endoflife.md", "..1.28", map[string]string{"stable-istio-1.23": "2.8.0", "stable-istio-1.24": "2.13.0", "stable-istio-1.30": "2.30.0"}},
	} {
		m, output := generate(t, scaffold.Options{
			Bundles: []string{testenv.Corpus(t, "kiali", "bundles")},
			Imports: []string{testenv.Corpus(t, "kiali", c.table), testenv.Corpus(t, "istio", c.endOfLife)},
		})
		expectHeads(t, output, c.heads)
		if len(output.Catalog.Bundles) != 75 || m.EOL.String() != c.eol || output.Catalog.Packages[0].Icon == nil {
			t.Errorf("%s: %d bundles, eol %s", c.table, len(output.Catalog.Bundles), m.EOL)
		}
	}
}

func TestSailKeepsItsChannelsAndGainsOneForEachIstio(t *testing.T) {
	publishedDir := testenv.Corpus(t, "catalogs", "v4.20", "sailoperator")
	published, err := fbc.Load(publishedDir, publishedDir)
	must(t, err)
	stable := func(name string) bool { return name == "stable" || strings.HasPrefix(name, "stable-1.") }
	for _, opts := range []scaffold.Options{
		{Bundles: []string{testenv.Corpus(t, "sail", "bundles")}, Imports: []string{testenv.Corpus(t, "sail", "versions.yaml")}},
		{Catalog: publishedDir},
	} {
		_, output := generate(t, opts)
		if diff := cmp.Diff(memberships(published, stable), memberships(output.Catalog, stable)); diff != "" {
			t.Error(diff)
		}
		// 1.28 still lists the aliases of Istio 1.24 and 1.25, but cannot install them.
		expectHeads(t, output, map[string]string{
			"stable-istio-1.23": "1.25.2", "stable-istio-1.24": "1.27.3", "stable-istio-1.25": "1.27.3", "stable-istio-1.26": "1.28.3",
			"stable-istio-1.27": "1.29.2", "stable-istio-1.28": "1.30.3", "stable-istio-1.30": "1.30.3",
		})
	}
}

func TestEveryPublishedPackageKeepsItsChannels(t *testing.T) {
	root := testenv.Corpus(t, "catalogs", "v4.20")
	packages, err := os.ReadDir(root)
	must(t, err)
	for _, pkg := range packages {
		t.Run(pkg.Name(), func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(root, pkg.Name())
			published, err := fbc.Load(dir, dir)
			must(t, err)
			want := memberships(published, func(string) bool { return true })
			_, output := generate(t, scaffold.Options{Catalog: dir})
			if diff := cmp.Diff(want, memberships(output.Catalog, func(name string) bool { return want[name] != nil })); diff != "" {
				t.Error(diff)
			}
		})
	}
}
