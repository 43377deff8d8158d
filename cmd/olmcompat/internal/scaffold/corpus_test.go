package scaffold_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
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
	validate := exec.Command(testenv.OPM(t), "validate", filepath.Join(dir, "catalog"))
	if said, err := validate.CombinedOutput(); err != nil {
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
		life := m.LifecycleOf("istio", version.Minor{Major: 1, Minor: 19}.Set())
		if life.Released.Year() != 2023 || life.Ends.Year() != 2024 || m.AsOf.Year() != 2026 {
			t.Errorf("%s: as of %v, Istio 1.19 has %+v", c.endOfLife, m.AsOf, life)
		}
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
		{Catalog: publishedDir, Relink: true},
	} {
		_, output := generate(t, opts)
		if diff := cmp.Diff(memberships(published, stable), memberships(output.Catalog, stable)); diff != "" {
			t.Error(diff)
		}
		// 1.28 still lists the aliases of Istio 1.24 and 1.25, but cannot install them.
		expectHeads(t, output, map[string]string{
			"stable-istio-1.23": "1.25.2",
			"stable-istio-1.24": "1.27.3",
			"stable-istio-1.25": "1.27.3",
			"stable-istio-1.26": "1.28.3",
			"stable-istio-1.27": "1.29.2",
			"stable-istio-1.28": "1.30.3",
			"stable-istio-1.30": "1.30.3",
		})
	}
}

func TestEveryPublishedPackageComesBackAndGoesOn(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(testenv.Corpus(t, "catalogs"), "*", "*"))
	must(t, err)
	for _, dir := range folders {
		t.Run(filepath.Base(filepath.Dir(dir))+"/"+filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			m, before := generate(t, scaffold.Options{Catalog: dir})
			published, err := os.ReadFile(filepath.Join(dir, "catalog.yaml"))
			must(t, err)
			if text(t, before) != string(published) || !before.Unchanged {
				t.Fatal("the catalog is not the published one")
			}
			old := graph.Packages(before.Catalog)[0]
			newest := old.Releases()[len(old.Releases())-1].Version
			for _, next := range []string{fmt.Sprintf("%d.%d.%d", newest.Major, newest.Minor, newest.Patch+1), fmt.Sprintf("%d.%d.0", newest.Major, newest.Minor+1)} {
				after := withRelease(t, m, next)
				for line := range strings.Lines(textutil.UnifiedDiff("", published, []byte(text(t, after)))) {
					if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
						t.Fatalf("%s takes away %q", next, line)
					}
				}
				expectNoNewJump(t, old, graph.Packages(after.Catalog)[0], next)
			}
		})
	}
}

func text(t *testing.T, output catalog.Output) string {
	var b strings.Builder
	must(t, fbc.Write(&b, output.Catalog, fbc.YAML))
	return b.String()
}

func withRelease(t *testing.T, m *matrix.Matrix, release string) catalog.Output {
	project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{})
	must(t, err)
	b, err := bundle.FromRendered(
		fbc.Bundle{
			Name:    "next.v" + release,
			Package: m.Package,
			Image:   "registry.example.com/next:1",
			Properties: []fbc.Property{
				{Type: "olm.package", Value: fmt.Appendf(nil, `{"packageName":%q,"version":%q}`, m.Package, release)},
			},
		},
	)
	must(t, err)
	project.Releases = append(project.Releases, catalog.Release{Bundle: b, Image: "registry.example.com/next:1"})
	output, err := project.BuildTarget("")
	must(t, err)
	return output
}

// expectNoNewJump checks that the release heads every channel that lists it, and that it can be reached only
// from an earlier head or from a release that could reach that head.
func expectNoNewJump(t *testing.T, old, now *graph.Package, release string) {
	t.Helper()
	name, placed := "next.v"+release, false
	for _, c := range now.Channels() {
		entry, listed := c.Entry(name)
		if !listed {
			continue
		}
		if head, sound := c.Head(); !sound || head.Name != name {
			t.Errorf("%s is not the one head of %s", release, c.Name)
		}
		placed = true
		for _, from := range old.Releases() {
			reached := func(was *graph.Channel) bool {
				head, _ := was.Head()
				return (was.Name == c.Name || old.Channel(c.Name) == nil) && head.Name == entry.Replaces &&
					(from.Name == head.Name || was.Accepts(head.Name, from))
			}
			if c.Accepts(name, from) && !slices.ContainsFunc(old.Channels(), reached) {
				t.Errorf("%s opens a jump from %s: %+v", c.Name, from, entry)
			}
		}
	}
	if !placed {
		t.Errorf("no channel takes %s", release)
	}
}
