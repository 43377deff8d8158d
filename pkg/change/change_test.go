package change_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// channel builds a catalog from entries written as "VERSION [REPLACES [SKIPRANGE]]", with "; " between them.
func channel(text string) *fbc.Catalog {
	var entries []fbc.Entry
	for line := range strings.SplitSeq(text, "; ") {
		own, edges, _ := strings.Cut(line, " ")
		replaces, skipRange, _ := strings.Cut(edges, " ")
		entry := fbc.Entry{Name: "demo.v" + own, SkipRange: skipRange}
		if replaces != "" {
			entry.Replaces = "demo.v" + replaces
		}
		entries = append(entries, entry)
	}
	return demoCatalog(entries...)
}

func pairOf(before, after *fbc.Catalog) change.Pair {
	return change.Pairs([]fbc.Target{{Catalog: before}}, []fbc.Target{{Catalog: after}})[0]
}

func TestPairsMatchTargets(t *testing.T) {
	// "all" stands for a single catalog for all versions of OpenShift.
	targets := func(names string) (all []fbc.Target) {
		for name := range strings.FieldsSeq(names) {
			target := fbc.Target{Catalog: channel("1.0.0")}
			if name != "all" {
				target.Name, target.Platform = name, platform.FromName(name)
			}
			all = append(all, target)
		}
		return all
	}
	nameOf := func(side *change.Side) string {
		switch {
		case side == nil:
			return "none"
		case side.Target.Name == "":
			return "all"
		}
		return side.Target.Name
	}
	for _, c := range []struct{ before, after, want string }{
		{"v4.19 v4.20", "v4.20 v4.21", "v4.19>none v4.20>v4.20 none>v4.21"},
		{"v4.10 v4.9", "v4.10 v4.9", "v4.9>v4.9 v4.10>v4.10"},
		{"4.20", "v4.20", "4.20>v4.20"},
		{"all", "v4.19 v4.20", "all>v4.19 all>v4.20"},
		{"v4.19 v4.20", "all", "v4.19>all v4.20>all"},
		{"", "all", "none>all"},
	} {
		var got []string
		for _, pair := range change.Pairs(targets(c.before), targets(c.after)) {
			got = append(got, nameOf(pair.Old)+">"+nameOf(pair.New))
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestChangesToAChannel(t *testing.T) {
	const chain = "1.0.0; 1.1.0 1.0.0; 1.2.0 1.1.0"
	const ranged = chain + " <1.2.0"
	for _, c := range []struct {
		name, before, after string
		sameEdges           bool
		stranded, jumps     []string
	}{
		{name: "no change", before: chain, after: chain, sameEdges: true},
		{name: "a new head", before: chain, after: chain + "; 1.3.0 1.2.0"},
		{name: "the oldest is pruned but still replaced", before: chain, after: "1.1.0 1.0.0; 1.2.0 1.1.0"},
		{
			name: "the oldest is cut off", before: chain, after: "1.1.0; 1.2.0 1.1.0",
			stranded: []string{"[1.0.0] [v0 v1]"},
		},
		{
			name: "the head is removed", before: chain, after: "1.0.0; 1.1.0 1.0.0",
			stranded: []string{"[1.2.0] [v0 v1]"},
		},
		{
			name: "a published release gains a skipRange", before: chain, after: ranged,
			jumps: []string{"[1.0.0] 1.2.0"},
		},
		{
			name: "a new head reaches further than the old", before: chain, after: chain + "; 1.3.0 1.2.0 <1.3.0",
			jumps: []string{"[1.0.0] 1.3.0"},
		},
		{name: "a new head reaches as far as the old", before: ranged, after: ranged + "; 1.3.0 1.2.0 <1.3.0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pair := pairOf(channel(c.before), channel(c.after))
			if got := pair.SameEdges("stable"); got != c.sameEdges {
				t.Errorf("same edges: got %t, want %t", got, c.sameEdges)
			}
			var stranded, jumps []string
			for _, group := range pair.Stranded("stable", pair.Old.Releases()) {
				stranded = append(stranded, fmt.Sprint(group.Releases, group.OLMs))
			}
			for _, jump := range pair.NewJumps("stable") {
				jumps = append(jumps, fmt.Sprint(jump.From, jump.To))
			}
			if !slices.Equal(stranded, c.stranded) {
				t.Errorf("stranded: got %q, want %q", stranded, c.stranded)
			}
			if !slices.Equal(jumps, c.jumps) {
				t.Errorf("jumps: got %q, want %q", jumps, c.jumps)
			}
		})
	}
}

func TestDifferences(t *testing.T) {
	image := func(name string, related ...string) *fbc.Bundle {
		b := &fbc.Bundle{Image: name}
		for _, r := range related {
			b.RelatedImages = append(b.RelatedImages, fbc.RelatedImage{Image: r})
		}
		return b
	}
	properties := func(kind string, values ...string) *fbc.Bundle {
		b := &fbc.Bundle{}
		for _, value := range values {
			b.Properties = append(b.Properties, fbc.Property{Type: kind, Value: []byte(value)})
		}
		return b
	}
	for _, c := range []struct {
		name string
		a, b *fbc.Bundle
		want string
	}{
		{"another tag", image("r/a:1"), image("r/a:2"), "image"},
		{"another repository", image("r/a:1"), image("r/b:1"), "image"},
		{"another port", image("r:1/a"), image("r:2/a"), "image"},
		{"a tag is pinned", image("r/a:1"), image("r/a@sha256:0"), ""},
		{"a tag is pinned and kept", image("r/a:1@sha256:0"), image("r/a:1"), ""},
		{"another tag is pinned", image("r/a:1"), image("r/a:2@sha256:0"), "image"},
		{"another digest", image("r/a:1@sha256:0"), image("r/a:1@sha256:1"), "image"},
		{"related images are reordered", image("r/a:1", "r/a:1", "x:1", "y:1"), image("r/a:1", "y:1", "x:1"), ""},
		{"a related image changes", image("r/a:1", "x:1"), image("r/a:1", "x:2"), "relatedImages"},
		{"properties are reordered", properties("p", "1", "2"), properties("p", "2", "1"), ""},
		{"empty members", properties("p", `{"a":1,"b":[],"c":{"d":null}}`), properties("p", `{ "a": 1 }`), ""},
		{"another value", properties("p", `{"a":1}`), properties("p", `{"a":2}`), "p"},
		{"a property is added", properties("p"), properties("p", "1"), "p"},
		{"a migration", properties("olm.bundle.object", `{"data":""}`), properties("olm.csv.metadata", `{"a":1}`), ""},
	} {
		if got := change.Differences(c.a, c.b); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOnlyPublishedBundlesCountAsChanged(t *testing.T) {
	after := channel("1.1.0; 1.2.0 1.1.0")
	for i := range after.Bundles {
		after.Bundles[i].Image = "example.com/other:1"
	}
	got := fmt.Sprint(pairOf(channel("1.0.0; 1.1.0 1.0.0"), after).ChangedBundles())
	if want := "[{1.1.0 [image]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
