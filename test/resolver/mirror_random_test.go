package resolver

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

func TestMirrorOfRandomCatalogs(t *testing.T) {
	t.Parallel()
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
			const packages = 30
			for i := range packages {
				for _, target := range []string{"v4.18", "v4.19"} {
					writePackage(t, filepath.Join(dir, target), randomPackage(random, i))
				}
			}
			wholes := readWholeCatalogs(t, dir)
			subscribers := randomSubscribers(random, wholes[0])
			run := runMirror(t, dir, wholes[:1], subscribers)
			if run.config.Mirror.Operators[0].Full {
				t.Error("oc-mirror is asked for whole channels")
			}
			whole, err := startResolver(t, os.DirFS(filepath.Join(dir, "v4.18")))
			must(t, err)
			pruned, err := startResolver(t, os.DirFS(filepath.Join(run.pruned, "v4.18")))
			must(t, err)
			for _, s := range subscribers {
				run.expectSameUpgrades(t, wholes[0], s)
				path := s.path(wholes[0].graphs, wholes[0].target, true)
				isNamed := strings.Contains(run.stderr, s.name+":")
				if path.End == graph.AtHead && isNamed || path.End == graph.Failed && !isNamed {
					t.Errorf("%+v ends with %q, and mirror says:\n%s", s, path.Reason, run.stderr)
				}
				if s.olm == graph.V0 {
					asked := subscriber{Package: s.pkg, Channel: s.channel}
					asked.Installed = installedCSV{s.installed.Name, s.installed.String()}
					if got, want := pruned.follow(asked), whole.follow(asked); !slices.Equal(got.Names, want.Names) {
						t.Errorf("%+v: OLM installs %v from the pruned catalog, and %v from the whole", s, got, want)
					}
				}
			}
			runMirror(t, dir, wholes, subscribers).expectPlanWorks(t, wholes, subscribers)
		})
	}
}

func randomSubscribers(random *rand.Rand, whole wholeCatalog) (subscribers []mirrored) {
	for _, p := range slices.Sorted(maps.Keys(whole.graphs)) {
		for range random.IntN(3) {
			channels, releases := whole.graphs[p].Channels(), whole.graphs[p].Releases()
			s := mirrored{name: fmt.Sprint("s", len(subscribers)), pkg: p, olm: graph.V0}
			s.installed = releases[random.IntN(len(releases))]
			if random.IntN(6) > 0 {
				s.channel = channels[random.IntN(len(channels))].Name
			}
			// OLM v1 cannot have installed a release that has dependencies.
			if random.IntN(3) == 0 && len(whole.graphs[p].Requires(s.installed.Name)) == 0 {
				s.olm = graph.V1
			}
			subscribers = append(subscribers, s)
		}
	}
	return subscribers
}

// randomPackage returns a package that opm accepts, with the forms that make pruning hard: skipRanges, skipped
// entries, edges to other channels' bundles, prereleases, deprecations, and dependencies on earlier packages.
func randomPackage(random *rand.Rand, number int) *fbc.Catalog {
	pkg := fmt.Sprint("p", number)
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	versions := []string{
		"1.0.0", "1.1.0", "1.2.0-rc.1", "1.2.0", "1.3.0+2", "2.0.0", "2.1.0", "2.2.0", "3.0.0", "3.1.0-rc.1",
	}
	name := func(i int) string { return pkg + ".v" + strings.ReplaceAll(versions[i], "+", "-") }
	c := &fbc.Catalog{}
	listed := map[int]bool{}
	for _, channel := range []string{"stable", "fast", "1.10"}[:1+random.IntN(3)] {
		var entries []fbc.Entry
		var previous string
		var skipped []string
		last := len(versions) - 1 - random.IntN(3)
		for i := random.IntN(3); i <= last; i++ {
			e := fbc.Entry{Name: name(i), Replaces: previous}
			switch {
			case i < last && oneIn(5):
				// The bundle is in another channel or in none, and may still be named in this one.
				if previous == "" {
					previous = e.Name
				} else if oneIn(2) {
					skipped = append(skipped, e.Name)
				}
				continue
			case i < last && oneIn(6):
				skipped = append(skipped, e.Name)
			default:
				e.Skips, skipped, previous = skipped, nil, e.Name
			}
			if i > 0 && oneIn(2) {
				e.SkipRange = fmt.Sprintf(">=%s <%s", versions[max(0, i-1-random.IntN(4))], versions[i])
			}
			entries, listed[i] = append(entries, e), true
		}
		c.Channels = append(c.Channels, fbc.Channel{Package: pkg, Name: channel, Entries: entries})
	}
	c.Packages = []fbc.Package{{Name: pkg, DefaultChannel: c.Channels[random.IntN(len(c.Channels))].Name}}
	deprecations := fbc.Deprecations{Package: pkg}
	deprecate := func(schema, name string) {
		reference := fbc.Reference{Schema: schema, Name: name}
		deprecations.Entries = append(deprecations.Entries, fbc.Deprecation{Reference: reference, Message: "Move on."})
	}
	deprecate(fbc.SchemaChannel, c.Channels[0].Name)
	for _, i := range slices.Sorted(maps.Keys(listed)) {
		b := fbc.Bundle{Package: pkg, Name: name(i), Image: fmt.Sprintf("registry.example.com/%s:%d", pkg, i)}
		add := func(kind, format string, args ...any) {
			value := json.RawMessage(fmt.Sprintf(format, args...))
			b.Properties = append(b.Properties, fbc.Property{Type: kind, Value: value})
		}
		const api = `{"group": "example.com", "version": "v1", "kind": "Kind%d"}`
		add("olm.package", `{"packageName": %q, "version": %q}`, pkg, versions[i])
		add("olm.gvk", api, number)
		if number > 0 && number%3 == 0 && oneIn(2) {
			add("olm.gvk.required", api, random.IntN(number))
		}
		if number > 0 && number%4 == 0 && oneIn(2) {
			add(
				"olm.package.required",
				`{"packageName": "p%d", "versionRange": "<=%s"}`,
				random.IntN(number),
				versions[i],
			)
		}
		if oneIn(10) {
			deprecate(fbc.SchemaBundle, b.Name)
		}
		c.Bundles = append(c.Bundles, b)
	}
	c.Deprecations = []fbc.Deprecations{deprecations}
	return c
}
