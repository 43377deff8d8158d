package catalog_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var bothOLMs = []graph.OLM{graph.V0, graph.V1}

func TestGuaranteesHoldForRandomMatrices(t *testing.T) {
	built, refused := 0, 0
	for seed := range uint64(400) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			w := newModel(random)
			outputs, err := w.build(t, random)
			if _, isRefusal := errors.AsType[*diag.RefusedError](err); isRefusal != w.mustBeRefused() {
				t.Fatalf("got %v for %v and\n%s", err, w.releases, w.matrix(random))
			}
			if err != nil {
				refused++
				return
			}
			built++
			again, _ := w.build(t, random)
			for i, output := range outputs {
				checkValid(t, output)
				w.checkRoutes(t, output)
				if !bytes.Equal(written(t, output), written(t, again[i])) {
					t.Error("not reproducible: another order of rows and releases gives other bytes")
				}
			}
			w.checkAdditive(t, random, outputs[0])
		})
	}
	if built+refused == 400 && (built < 200 || refused < 40) {
		t.Errorf("%d built and %d refused: the matrices no longer try both", built, refused)
	}
}

func (w model) build(t *testing.T, random *rand.Rand) ([]catalog.Output, error) {
	t.Helper()
	return project(t, w.matrix(random), version.Strings(shuffled(random, w.releases))...).Build()
}

// checkValid runs what opm validate runs.
func checkValid(t *testing.T, output catalog.Output) {
	t.Helper()
	var text bytes.Buffer
	if err := fbc.Write(&text, output.Catalog, fbc.JSON); err != nil {
		t.Fatal(err)
	}
	config, err := declcfg.LoadReader(&text)
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	if err != nil {
		t.Errorf("not valid: %v", err)
	}
}

func (w model) checkRoutes(t *testing.T, output catalog.Output) {
	t.Helper()
	g, want := graphOf(t, output), w.channels(output.Target)
	if len(g.Channels()) != len(want) {
		t.Errorf("got %d channels, want %d", len(g.Channels()), len(want))
	}
	for name, members := range want {
		head := members[len(members)-1]
		for _, olm := range bothOLMs {
			if fresh := g.Path(
				graph.Subscription{OLM: olm, Channel: name},
			); fresh.Last == nil ||
				fresh.Last.Version.NE(head) {
				t.Errorf("%s %s: a fresh install ends at %v, not %s", olm, name, fresh.Last, head)
			}
			for _, from := range w.releases {
				at := from
				for _, release := range path(g, olm, name, from).Upgrades {
					// Safe, gated and never down.
					if to := slices.IndexFunc(members, release.Version.EQ); to < 0 || !w.allows(at, members, to) {
						t.Errorf("%s %s: the upgrade from %s to %s is not allowed", olm, name, at, release.Version)
					}
					at = release.Version
				}
				// Live and switchable.
				for to := range members {
					if w.allows(from, members, to) && at.NE(head) {
						t.Errorf("%s %s: %s stops at %s, short of %s", olm, name, from, at, head)
					}
				}
			}
		}
		for _, from := range w.releases {
			if v0, v1 := route(g, graph.V0, name, from.String()), route(g, graph.V1, name, from.String()); v0 != v1 {
				t.Errorf("%s from %s: OLM v0 goes %s and v1 %s", name, from, v0, v1)
			}
		}
	}
}

// checkAdditive takes each release as the new one, so most are backports.
func (w model) checkAdditive(t *testing.T, random *rand.Rand, now catalog.Output) {
	t.Helper()
	after := graphOf(t, now)
	for _, added := range shuffled(random, w.releases)[:min(3, len(w.releases))] {
		earlier := w
		earlier.releases = slices.DeleteFunc(slices.Clone(w.releases), added.EQ)
		outputs, err := earlier.build(t, random)
		if err != nil {
			continue
		}
		before := graphOf(t, outputs[0])
		for _, channel := range before.Channels() {
			for _, from := range earlier.releases {
				for _, olm := range bothOLMs {
					if path(before, olm, channel.Name, from).End == graph.AtHead &&
						path(after, olm, channel.Name, from).End != graph.AtHead {
						t.Errorf("%s %s: adding %s takes the route from %s away", olm, channel.Name, added, from)
					}
				}
			}
		}
	}
}

func path(g *graph.Package, olm graph.OLM, channel string, from semver.Version) graph.Path {
	return g.Path(
		graph.Subscription{
			OLM:       olm,
			Channel:   channel,
			Installed: &graph.Release{Name: "demo.v" + from.String(), Version: from},
		},
	)
}
