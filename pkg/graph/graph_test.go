package graph_test

import (
	"fmt"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

func chain(n int, skipRange func(i int) string) *graph.Package {
	return must(graph.New(chainCatalog(n, skipRange), "demo"))
}

// chainCatalog has the releases 1.0.0 to 1.(n-1).0, each replacing the one before.
func chainCatalog(n int, skipRange func(i int) string) *fbc.Catalog {
	c := &fbc.Catalog{
		Packages: []fbc.Package{{Name: "demo"}},
		Channels: []fbc.Channel{{Package: "demo", Name: "stable"}},
	}
	for i := range n {
		name := fmt.Sprintf("operator.v1.%d.0", i)
		c.Channels[0].Entries = append(
			c.Channels[0].Entries,
			fbc.Entry{Name: name, Replaces: fmt.Sprintf("operator.v1.%d.0", i-1), SkipRange: skipRange(i)},
		)
		c.Bundles = append(c.Bundles, fbc.Bundle{Package: "demo", Name: name, Properties: []fbc.Property{
			{Type: "olm.package", Value: fmt.Appendf(nil, `{"packageName": "demo", "version": "1.%d.0"}`, i)},
		}})
	}
	c.Channels[0].Entries[0].Replaces = "old-name.v0.9.0"
	return c
}

func noRange(int) string { return "" }

func TestEveryEntryOfALongChannelReachesTheHead(t *testing.T) {
	for _, skipRange := range []func(int) string{noRange, func(i int) string { return fmt.Sprintf("<1.%d.0", i) }} {
		p := chain(10_000, skipRange)
		for _, release := range p.Releases() {
			for _, olm := range []graph.OLM{graph.V0, graph.V1} {
				got := p.Outcome(graph.Subscription{OLM: olm, Channel: "stable", Installed: &release})
				if got.End != graph.AtHead || got.Last.String() != "1.9999.0" {
					t.Fatalf("from %s under %s: %+v", release, olm, got)
				}
			}
		}
	}
}

func TestFindNamesReleasesThatTheCatalogLacks(t *testing.T) {
	p := chain(2, noRange)
	for typed, want := range map[string]string{
		"v1.1.0":                "operator.v1.1.0 1.1.0",
		"0.9.0":                 "old-name.v0.9.0 0.9.0", // as an edge has it
		"0.5.0":                 "operator.v0.5.0 0.5.0", // as its neighbours are named
		"k8s-thing.v2.0.0-rc.1": "k8s-thing.v2.0.0-rc.1 2.0.0-rc.1",
	} {
		if got := must(p.Find(typed)); got.Name+" "+got.String() != want {
			t.Errorf("%s: got %s %s, want %s", typed, got.Name, got, want)
		}
	}
}

// The cluster tests show both on the real OLM v0, as range-unmet and range-unreadable.
func TestOLMv0PassesOverAnUnmetRangeAndFailsOnAnUnreadableOne(t *testing.T) {
	for versions, want := range map[string]string{">=1.0.0": "[1.1.0] stuck", ">=v1.0.0": "[] error"} {
		c := chainCatalog(3, func(i int) string { return fmt.Sprintf("<1.%d.0", i) })
		c.Bundles[2].Properties = append(c.Bundles[2].Properties, fbc.Property{
			Type:  "olm.package.required",
			Value: fmt.Appendf(nil, `{"packageName": "base", "versionRange": %q}`, versions),
		})
		p := must(graph.New(c, "demo"))
		path := p.Path(graph.Subscription{Channel: "stable", Installed: &p.Releases()[0], Dependencies: true})
		if got := fmt.Sprint(path.Upgrades, " ", path.End); got != want {
			t.Errorf("%s: got %s (%s), want %s", versions, got, path.Reason, want)
		}
	}
}

func ExamplePackage_Path() {
	catalog, _ := fbc.Load("../../testdata/olm-answers/09-deprecations", "catalog")
	demo, _ := graph.New(catalog, "demo")
	installed, _ := demo.Find("1.0.0")
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		path := demo.Path(graph.Subscription{OLM: olm, Channel: "stable", Installed: &installed})
		fmt.Println(olm, path.Upgrades, path.End)
	}
	// Output:
	// v0 [1.1.0 1.2.0] head
	// v1 [] stuck
}
