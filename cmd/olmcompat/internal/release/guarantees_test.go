package release_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var historySeeds = flag.Uint64("seeds", 4, "how many random histories to try for each kind of record")

func TestGuaranteesHoldAfterEachStepOfRandomHistories(t *testing.T) {
	for i, kind := range recordKinds {
		for seed := range *historySeeds {
			t.Run(fmt.Sprint(kind.name, "/", seed), func(t *testing.T) {
				t.Parallel()
				h := newHistory(t, kind, rand.New(rand.NewPCG(seed, uint64(i))))
				checkHistory(h, kind.publish != nil && seed%2 == 0)
			})
		}
	}
}

func TestGuaranteesHoldOnceTheGuardIsTurnedOn(t *testing.T) {
	for i, kind := range append(slices.Clone(recordKinds), recordKind{name: "generated"}) {
		for seed := range *historySeeds {
			t.Run(fmt.Sprint(kind.name, "/", seed), func(t *testing.T) {
				t.Parallel()
				h := newHistory(t, kind, rand.New(rand.NewPCG(seed, uint64(100+i))))
				h.guarded = map[string]int{}
				const key = "guard: {image: registry.example.com/olmcompat:v1, marker: true}\n"
				h.Write(projecttest.MatrixFile, h.Read(projecttest.MatrixFile)+key)
				checkHistory(h, kind.publish != nil && seed%2 == 0)
			})
		}
	}
}

func checkHistory(h *history, publishes bool) {
	g := &guarantees{
		history: h,
		reached: map[route]bool{},
		isOut:   publishes || h.kind.publish == nil && h.kind.keys != "",
	}
	outputs, err := h.Load().Build()
	h.Must(err)
	if publishes {
		h.kind.publish(h, outputs)
	}
	g.check(outputs)
	for range 8 {
		files := h.Files()
		isWithdrawal, err := h.step()
		if refusal, refused := errors.AsType[*diag.RefusedError](err); refused {
			// Only a gate, or the loss of the default channel, may stand in the way.
			if !h.hasGate && refusal.Findings[0].Rule != diag.RuleDefaultChannel || !maps.Equal(files, h.Files()) {
				g.fail("refused, or written all the same: %v", err)
			}
			h.log[len(h.log)-1] += " (refused)"
			continue
		} else if err != nil {
			g.fail("%v", err)
		}
		before := outputs
		outputs, err = h.Load().Build()
		h.Must(err)
		if drift, err := catalog.Drift(h.Path("catalog"), fbc.YAML, outputs); drift != "" || err != nil {
			g.fail("generate --check fails: %v\n%s", err, drift)
		}
		g.check(outputs)
		if !isWithdrawal && g.isOut {
			g.checkOnlyAdded(before[0], outputs[0])
		}
		if publishes {
			h.kind.publish(h, outputs)
			h.log = append(h.log, "publish")
			// A channel that is new to a hub in semver-mode starts with the first bundle that names it. And in
			// either mode, the hub has only the edges in the bundles, none of which is from a nightly.
			maps.DeleteFunc(g.reached, func(r route, _ bool) bool {
				return h.kind.mode == "semver-mode" && r.channel != "stable" ||
					h.kind.mode != "" && r.channel == "stable" && strings.Contains(r.from, "nightly")
			})
			outputs, err = h.Load().Build()
			h.Must(err)
			g.check(outputs)
		}
	}
}

// guarantees checks those of docs/reference/catalogs.md, with what it knows of the history and not with the matrix.
type guarantees struct {
	*history
	// reached holds the routes that have ever ended at their channel's head.
	reached map[route]bool
	// isOut is true if each step is published before the next.
	isOut bool
	// shown is the catalog that a failure prints.
	shown *fbc.Catalog
}

type route struct {
	target, channel, from string
	olm                   graph.OLM
}

func (g *guarantees) fail(format string, args ...any) {
	g.T.Helper()
	var channels bytes.Buffer
	g.Must(fbc.Write(&channels, &fbc.Catalog{Channels: g.shown.Channels}, fbc.YAML))
	g.T.Fatalf("%s\nafter %s, with ranges %t and a gate %t\n%s",
		fmt.Sprintf(format, args...), strings.Join(g.log, "; "), g.hasRanges, g.hasGate, &channels)
}

func (g *guarantees) check(outputs []catalog.Output) {
	for _, o := range outputs {
		g.shown = o.Catalog
		var text bytes.Buffer
		g.Must(fbc.Write(&text, o.Catalog, fbc.JSON))
		config, err := declcfg.LoadReader(&text)
		if err == nil {
			_, err = declcfg.ConvertToModel(*config)
		}
		if err != nil {
			g.fail("not valid: %v", err)
		}
		upgrades := graph.Packages(o.Catalog)[0]
		// A channel that a withdrawal has emptied has no subscribers left.
		maps.DeleteFunc(g.reached, func(r route, _ bool) bool {
			return r.target == o.Target && upgrades.Channel(r.channel) == nil
		})
		for _, c := range upgrades.Channels() {
			g.checkSafe(c)
			for _, from := range g.releases {
				g.checkRoute(upgrades, c, route{o.Target, c.Name, from.String(), graph.V0}, from)
				g.checkRoute(upgrades, c, route{o.Target, c.Name, from.String(), graph.V1}, from)
			}
		}
	}
}

func (g *guarantees) checkSafe(c *graph.Channel) {
	line, isForIstio := strings.CutPrefix(c.Name, "istio-1.")
	istio, _ := strconv.ParseUint(line, 10, 64)
	for _, member := range c.Members() {
		if version.Of(g.withdrawn...).Contains(member.Version) {
			g.fail("not safe: %s has the withdrawn %s", c.Name, member)
		}
		if minor := member.Version.Minor; isForIstio && (istio < minor || istio > minor+2) {
			g.fail("not safe: %s has %s", c.Name, member)
		}
	}
}

func (g *guarantees) checkRoute(upgrades *graph.Package, c *graph.Channel, r route, from version.Version) {
	installed := graph.Release{Name: "demo.v" + r.from, Version: from}
	path := upgrades.Path(graph.Subscription{OLM: r.olm, Channel: c.Name, Installed: &installed})
	at := from
	for _, to := range path.Upgrades {
		if to.Version.LTE(at) {
			g.fail("not live: %v goes from %s down to %s", r, at, to.Version)
		}
		if g.hasGate && at.Minor < gatedMinor-1 && to.Version.Minor >= gatedMinor {
			g.fail("not gated: %v goes from %s to %s", r, at, to.Version)
		}
		g.checkGuarded(c, r, at, to)
		at = to.Version
	}
	head, _ := c.Head()
	_, isMember := c.Entry(installed.Name)
	// Published ranges let every full release jump to the head of a channel that continues them.
	isRegular := !version.IsPrerelease(from) && !slices.ContainsFunc(g.withdrawn, from.EQ)
	mayJump := g.hasRanges && !g.hasGate && g.guarded == nil && isRegular && c.Name != "nightly"
	// A withdrawal may take away the only release through which a gate lets a subscriber into the channel.
	isBarred := g.hasGate && from.Minor < gatedMinor-1 && c.Members()[0].Version.Minor >= gatedMinor
	switch {
	case at.EQ(head.Version):
		// Until a channel is published, only its members count as subscribers. A hub has few of our channels.
		isOut := g.isOut && (g.kind.mode == "" || g.kind.publish == nil || c.Name == "stable")
		g.reached[r] = g.reached[r] || isMember || isOut
	case isMember || len(path.Upgrades) > 0:
		g.fail("not live: %v ends at %s", r, at)
	case from.GT(head.Version):
	case mayJump:
		g.fail("not switchable: %v has no upgrade", r)
	case g.reached[r] && !isBarred:
		g.fail("not additive: %v has lost its upgrade", r)
	}
}

// checkGuarded checks that an upgrade jumps over no guard that was there before, and that no guard holds it for good.
func (g *guarantees) checkGuarded(c *graph.Channel, r route, from version.Version, to graph.Release) {
	_, fromHasGuard := g.guarded["demo.v"+from.String()]
	place, toHasGuard := g.guarded[to.Name]
	if fromHasGuard {
		if _, isMember := c.Entry("demo.v" + from.String()); isMember && to.Version.Minor > from.Minor+2 &&
			len(g.withdrawn) == 0 {
			g.fail("%v goes from %s to %s, with which its guard finds no Istio in common", r, from, to)
		}
		if !toHasGuard && slices.IndexFunc(g.releases, to.Version.EQ) < firstReleases {
			g.fail("%v goes from %s, which has a guard, to %s, which has no table", r, from, to)
		}
		return
	}
	for _, member := range c.Members() {
		earlier, hasGuard := g.guarded[member.Name]
		if hasGuard && earlier < place && from.LT(member.Version) && member.Version.LT(to.Version) {
			g.fail("not guarded: %v goes from %s past %s to %s", r, from, member, to)
		}
	}
}

// checkOnlyAdded checks that the entries which may be on a hub are as they were.
func (g *guarantees) checkOnlyAdded(before, after catalog.Output) {
	upgrades := graph.Packages(after.Catalog)[0]
	for _, c := range before.Catalog.Channels {
		if c.Name == "nightly" || g.kind.mode != "" && c.Name != "stable" {
			continue
		}
		for _, old := range c.Entries {
			now, _ := upgrades.Channel(c.Name).Entry(old.Name)
			if now.Replaces != old.Replaces || now.SkipRange != old.SkipRange || !slices.Equal(now.Skips, old.Skips) {
				g.fail("in %s, the entry %+v has become %+v", c.Name, old, now)
			}
		}
	}
}
