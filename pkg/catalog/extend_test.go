package catalog_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// published returns a random channel that opm may or may not accept.
func published(random *rand.Rand, count int) *fbc.Catalog {
	c := &fbc.Catalog{
		Packages: []fbc.Package{{Name: "demo", DefaultChannel: "stable", At: diag.Position{File: "hub"}}},
		Channels: []fbc.Channel{{Name: "stable", Package: "demo"}},
	}
	name := func(i int) string { return fmt.Sprintf("demo.v1.%d.0", i) }
	for i := range count {
		e := fbc.Entry{Name: name(i)}
		if i > 0 && random.IntN(6) > 0 {
			e.Replaces = name(max(0, i-1-random.IntN(4)/3))
		}
		for k := range i {
			if name(k) != e.Replaces && (k == i-1 || random.IntN(12) == 0) {
				e.Skips = append(e.Skips, name(k))
			}
		}
		if i > 0 && random.IntN(4) == 0 {
			e.SkipRange = fmt.Sprintf(">=1.%d.0 <1.%d.0", random.IntN(i), i)
		}
		c.Channels[0].Entries = append(c.Channels[0].Entries, e)
		c.Bundles = append(
			c.Bundles,
			fbc.Bundle{
				Name:    e.Name,
				Package: "demo",
				Image:   "registry.example.com/demo:" + e.Name,
				Properties: []fbc.Property{
					{Type: "olm.package", Value: fmt.Appendf(nil, `{"packageName":"demo","version":"1.%d.0"}`, i)},
				},
			},
		)
	}
	return c
}

func opmAccepts(t *testing.T, c *fbc.Catalog) error {
	var text bytes.Buffer
	if err := fbc.Write(&text, c, fbc.JSON); err != nil {
		t.Fatal(err)
	}
	config, err := declcfg.LoadReader(&text)
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	return err
}

func TestWithdrawingKeepsACatalogValidAndEveryRoute(t *testing.T) {
	random, tried := rand.New(rand.NewPCG(7, 13)), 0
	for range 600 {
		count := 3 + random.IntN(6)
		record := published(random, count+1)
		next, adds := record.Bundles[count], random.IntN(2) == 0
		record.Channels[0].Entries, record.Bundles = record.Channels[0].Entries[:count], record.Bundles[:count]
		if opmAccepts(t, record) != nil {
			continue
		}
		tried++
		rows := fmt.Sprintf("avoid: [1.%d.0, 1.%d.0]", random.IntN(count), random.IntN(count))
		m, err := matrix.Parse(
			[]byte("{schema: olmcompat/v1, package: demo, published: hub, image: i, "+rows+"}"),
			"m.yaml",
		)
		if err != nil {
			t.Fatal(err)
		}
		project, bundles := &catalog.Project{
			Matrix:    m,
			Published: map[string]*fbc.Catalog{"": record},
		}, slices.Clone(
			record.Bundles,
		)
		if adds {
			bundles = append(bundles, next)
		}
		for _, rendered := range bundles {
			b, _ := bundle.FromRendered(rendered)
			project.Releases = append(project.Releases, catalog.Release{Bundle: b, Image: rendered.Image})
		}
		built, err := project.BuildTarget("")
		if err = cmp.Or(err, opmAccepts(t, cmp.Or(built.Catalog, record))); err != nil {
			t.Fatalf("%s of %+v: %v", rows, record.Channels, err)
		}
		before, after := graph.Packages(record)[0], graph.Packages(built.Catalog)[0]
		head, _ := after.Channel("stable").Head()
		for _, from := range before.Releases() {
			for _, olm := range []graph.OLM{graph.V0, graph.V1} {
				s := graph.Subscription{OLM: olm, Channel: "stable", Installed: &from}
				if from.Compare(head) < 0 && before.Outcome(s).End == graph.AtHead &&
					after.Outcome(s).End != graph.AtHead {
					t.Fatalf(
						"%s strands %s under OLM %s:\n%+v\n%+v",
						rows,
						from,
						olm,
						record.Channels,
						built.Catalog.Channels,
					)
				}
			}
		}
	}
	if tried < 200 {
		t.Errorf("only %d catalogs were valid", tried)
	}
}
