package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// model is a random matrix held as plain numbers, so that what it should give
// can be worked out with none of the product's code. Every release is 1.minor.patch.
type model struct {
	releases []semver.Version
	// support[istio][minor] says whether 1.minor works with Istio 1.istio.
	support  [istioMinors][operatorMinors]bool
	avoided  map[[2]uint64]bool
	gates    []gate
	jumps    string
	lastKept uint64 // the newest minor in target v4.17
}

const istioMinors, operatorMinors = 4, 8

// gate allows an upgrade from below minor version to, into it or a later one, only from from..fromLast.
type gate struct{ to, from, fromLast uint64 }

func newModel(random *rand.Rand) model {
	w := model{
		avoided:  map[[2]uint64]bool{},
		jumps:    []string{"any", "shared", "none"}[random.IntN(3)],
		lastKept: 4 + random.Uint64N(4),
	}
	for minor := range uint64(operatorMinors) {
		for patch := range uint64(3) {
			for suffix, chance := range []float64{0.05, 0.1, 0.5} {
				if random.Float64() < chance {
					w.releases = append(
						w.releases,
						semver.MustParse(fmt.Sprintf("1.%d.%d%s", minor, patch, []string{"-fix", "-rc.1", ""}[suffix])),
					)
				}
			}
			w.avoided[[2]uint64{minor, patch}] = random.Float64() < 0.1
		}
	}
	for istio := range istioMinors {
		first := random.IntN(operatorMinors)
		for minor := first; minor < min(operatorMinors, first+1+random.IntN(7)); minor++ {
			w.support[istio][minor] = random.Float64() < 0.85
		}
	}
	for range random.IntN(3) {
		to := 2 + random.Uint64N(operatorMinors-2)
		w.gates = append(w.gates, gate{to: to, from: to - 2 + random.Uint64N(2), fromLast: to - 1})
		if random.IntN(8) == 0 {
			w.gates[len(w.gates)-1] = gate{to: to, from: to - 2, fromLast: to - 2}
		}
	}
	return w
}

func (w model) matrix(random *rand.Rand) string {
	var support, avoid, gates []string
	for istio, minors := range w.support {
		for minor, works := range minors {
			if works {
				support = append(support, fmt.Sprintf("{istio: 1.%d, operator: 1.%d}", istio, minor))
			}
		}
	}
	for release, avoided := range w.avoided {
		if avoided {
			avoid = append(avoid, fmt.Sprintf("{operator: 1.%d.%d}", release[0], release[1]))
		}
	}
	for _, g := range w.gates {
		gates = append(gates, fmt.Sprintf("{to: 1.%d+, from: 1.%d..1.%d}", g.to, g.from, g.fromLast))
	}
	channels := []string{"stable", `"istio-{istio}"`, `"minor-{operator}"`, "{name: candidate, prereleases: true}"}
	list := func(rows []string) string { return "[" + strings.Join(shuffled(random, rows), ", ") + "]" }
	return fmt.Sprintf(
		"support: %s\navoid: %s\ngates: %s\nchannels: %s\ndefaultChannel: stable\njumps: %s\neol: ..1.1\ntargets: [v4.20, {name: v4.17, operator: ..1.%d}]\n",
		list(support),
		list(avoid),
		list(gates),
		list(channels),
		w.jumps,
		w.lastKept,
	)
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// channels returns the members that each channel should have.
func (w model) channels(target string) map[string][]semver.Version {
	channels := map[string][]semver.Version{}
	for _, v := range w.releases {
		if w.avoided[[2]uint64{v.Minor, v.Patch}] || target == "v4.17" && v.Minor > w.lastKept {
			continue
		}
		names := []string{"candidate"}
		if len(v.Pre) == 0 {
			names = append(names, "stable", fmt.Sprintf("minor-1.%d", v.Minor))
			for istio := range istioMinors {
				if w.support[istio][v.Minor] {
					names = append(names, fmt.Sprintf("istio-1.%d", istio))
				}
			}
		}
		for _, name := range names {
			channels[name] = append(channels[name], v)
		}
	}
	return channels
}

func (w model) gateBars(from, to semver.Version) bool {
	return slices.ContainsFunc(w.gates, func(g gate) bool {
		return to.Minor >= g.to && from.Minor < g.to && (from.Minor < g.from || from.Minor > g.fromLast)
	})
}

// allows reports whether from may reach members[to] in one upgrade.
func (w model) allows(from semver.Version, members []semver.Version, to int) bool {
	shares := slices.ContainsFunc(
		w.support[:],
		func(minors [operatorMinors]bool) bool { return minors[from.Minor] && minors[members[to].Minor] },
	)
	near := to > 0 && from.GTE(members[to-1])
	return from.LT(members[to]) && !w.gateBars(from, members[to]) &&
		(near || w.jumps == "any" || w.jumps == "shared" && shares)
}

func (w model) mustBeRefused() bool {
	for _, target := range []string{"v4.17", "v4.20"} {
		channels := w.channels(target)
		if len(channels["stable"]) == 0 {
			return true
		}
		for _, members := range channels {
			for i := 1; i < len(members); i++ {
				if w.gateBars(members[i-1], members[i]) {
					return true
				}
			}
		}
	}
	return false
}
