package hub

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestNoIndexIsUnsafe(t *testing.T) {
	example := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), "")[0]
	releases := example.Versions()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() version.Version { return releases[random.IntN(len(releases))] }
	istioChannels := 0
	for range 400 {
		text := "schema: olmcompat/v1\npackage: meshlens\nbundles: .\nimage: registry.example.com/b:{version}\nsupport:\n"
		for minor := range 3 {
			text += fmt.Sprintf(
				"  - {istio: '1.%d', operator: '%s, %s, %s'}\n",
				28+minor,
				version.MinorOf(pick()),
				version.MinorOf(pick()),
				pick(),
			)
		}
		text += fmt.Sprintf(
			"avoid: [{operator: %s}]\nchannels: [{name: stable, operator: '%s+, 2.0+'}, {name: 'i-{istio}', jumps: %s}, {name: 'o-{operator}'}]\n",
			pick(),
			pick(),
			[]string{"any", "shared", "none"}[random.IntN(3)],
		)
		m, err := matrix.Parse([]byte(text), "matrix.yaml")
		publishtest.Must(t, err)
		// The releases reach the hub in two lots.
		modes := []published.HubMode{published.ReplacesMode, published.SemverMode}
		x := published.HubIndex{Mode: modes[random.IntN(2)]}
		first := version.Of(pick(), pick(), pick(), pick())
		if random.IntN(2) == 0 {
			first = version.Set{}
		}
		var existing []PublishedBundle
		for _, lot := range []version.Set{first, {}} {
			project := publish.CopyProject(example)
			project.Matrix = m
			p, err := newIndexPlan(project, x, existing, lot)
			if err != nil {
				continue // the lot has nothing for the default channel
			}
			x = p.index
			istioChannels += checkIndex(t, p, text)
			for _, a := range p.added {
				existing = append(existing, PublishedBundle{Bundle: a.release.Bundle})
			}
		}
	}
	if istioChannels == 0 {
		t.Error("no Istio channel was ever published")
	}
}

func TestTheNextBundleTakesAReleaseThatMendNames(t *testing.T) {
	project := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), "")[0]
	m, err := matrix.Parse([]byte("schema: olmcompat/v1\npackage: meshlens\npublished: hub\n"+
		"image: registry.example.com/b:{version}\nchannels: [{name: stable, mend: 1.1.1, jumps: none}]\n"), "matrix.yaml")
	publishtest.Must(t, err)
	project.Matrix = m
	// The hub has 1.1.0 and 1.2.0 in stable, and the backport 1.1.1 in a channel of its own.
	project.Releases = project.Releases[1:5]
	for _, mode := range []published.HubMode{published.ReplacesMode, published.SemverMode} {
		x := published.HubIndex{Mode: mode}
		var existing []PublishedBundle
		for i, channel := range []string{"stable", "stable-1.1", "stable"} {
			r := project.Releases[i]
			e := published.HubEntry{Name: r.Name, Version: r.Version, Channels: []string{channel}}
			if i > 0 {
				e.Replaces = project.Releases[0].Name
			}
			x = x.With(e)
			existing = append(existing, PublishedBundle{Bundle: r.Bundle})
		}
		p, err := newIndexPlan(publish.CopyProject(project), x, existing, version.Set{})
		publishtest.Must(t, err)
		backport, _ := x.Find("meshlens.v1.1.1")
		if len(p.added) != 1 || !p.added[0].Accepts(backport) {
			t.Errorf("%s adds %+v", mode, p.added)
		}
	}
}

// checkIndex returns how many promises of an Istio channel it has checked.
func checkIndex(t *testing.T, p *indexPlan, text string) (promises int) {
	m := p.project.Matrix
	for _, channel := range p.ideal.Channels {
		for _, member := range p.index.Members(channel.Name) {
			promises += len(channel.Lines)
			_, withdrawn := m.Withdrawn(member.Version)
			if withdrawn ||
				slices.ContainsFunc(
					channel.Lines,
					func(line axis.Version) bool { return !line.In(m.Supported(member.Version, m.Operand())) },
				) {
				t.Fatalf("%s holds %s:\n%s", channel.Name, member.Version, text)
			}
		}
	}
	for _, e := range p.index.Entries {
		_, found := p.index.Find(e.Replaces)
		pruned := slices.ContainsFunc(
			e.Channels,
			func(name string) bool { return !containsEntry(p.index.Members(name), e) },
		)
		if pruned || len(e.Channels) == 0 || e.Replaces != "" && !found ||
			!slices.Contains(p.index.Channels(), e.DefaultChannel) {
			t.Fatalf("opm would fail on %+v of %+v:\n%s", e, p.index, text)
		}
	}
	return promises
}
