package matrixedit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const head = "schema: olmcompat/v1\npackage: demo\nbundles: b\nimage: i\n# Ours.\nselector: {installsIstio: true}\n"

func randomListing(r *rand.Rand, release version.Version) streams.Listing {
	names := []string{"v1.1.0", "v1.1.1", "v1.2.0", "v1.3.0", "v1.3.4"}
	r.Shuffle(len(names), func(i, k int) { names[i], names[k] = names[k], names[i] })
	names = names[:1+r.IntN(len(names))]
	l := streams.Listing{
		Release: release,
		Default: names[0],
		Images:  map[string]map[string]string{},
		Refs:    map[string]string{},
	}
	for _, name := range names {
		l.Images[name] = map[string]string{"server": fmt.Sprintf("r/s:%s-%d", name, r.IntN(2))}
	}
	target := names[r.IntN(len(names))]
	alias := target[:len("v1.1")] + "-latest"
	l.ByKind, l.Refs[alias] = map[string][]string{"": append(names, alias)}, target
	return l
}

// wanted describes the streams and operand lines of a listing, for comparison with [said].
func wanted(l streams.Listing) (facts []string) {
	for _, name := range l.Names() {
		facts = append(
			facts,
			fmt.Sprintln(
				name,
				l.Refs[name],
				l.Images[name]["server"]+l.Images[l.Refs[name]]["server"],
				name == l.Default,
			),
			name[1:len("v1.1")],
		)
	}
	return slices.Compact(slices.Sorted(slices.Values(facts)))
}

// said describes the streams and operand lines that a matrix gives a release.
func said(m *matrix.Matrix, release version.Version) (facts []string) {
	for _, s := range m.StreamsOf(release) {
		facts = append(facts, fmt.Sprintln(s.Name, s.Ref, s.Images["server"], s.Default.Contains(release)))
	}
	facts = append(facts, version.Strings(axis.Among(m.Lines(), m.Supported(release, m.Operand())))...)
	return slices.Sorted(slices.Values(facts))
}

// Releases come in any order, and some are built again with other streams.
func TestEachReleaseHasWhatWasLastListedForIt(t *testing.T) {
	releases := strings.Fields("1.0.0 1.0.1 1.0.3 1.1.0-rc.1 1.1.0-rc.2 1.1.0 1.1.1 1.3.0-nightly 2.0.0")
	for seed := range uint64(50) {
		r, text := rand.New(rand.NewPCG(seed, 0)), []byte(head)
		var known []version.Version
		listed := map[string]streams.Listing{}
		for range 8 {
			l := randomListing(r, semver.MustParse(releases[r.IntN(len(releases))]))
			if _, again := listed[l.Release.String()]; !again {
				known = slices.SortedFunc(slices.Values(append(known, l.Release)), version.Compare)
			}
			listed[l.Release.String()] = l
			after, m, err := matrixedit.Edit(text, "m.yaml", known, l)
			if err != nil {
				t.Fatalf("seed %d, %s: %v\n%s", seed, l.Release, err, text)
			}
			for _, other := range listed {
				got, want := said(m, other.Release), wanted(other)
				if !slices.Equal(got, want) || streams.Differs(m, other.Apply(m, known)) {
					t.Fatalf("seed %d: after %s, %s has\n%q, want\n%q\n%s\n%s",
						seed, l.Release, other.Release, got, want, text, after)
				}
			}
			text = after
			if !strings.HasPrefix(string(text), head) {
				t.Fatalf("seed %d changes other lines:\n%s", seed, text)
			}
		}
	}
}

func TestAnEnumDoesNotReviveWhatIsRetired(t *testing.T) {
	known := []version.Version{semver.MustParse("1.0.0"), semver.MustParse("1.1.0"), semver.MustParse("1.2.0")}
	l := streams.Listing{Release: known[2], Enum: true, ByKind: map[string][]string{"Demo": {"a", "b", "c"}}}
	_, m, err := matrixedit.Edit(
		[]byte(
			"schema: olmcompat/v1\npackage: demo\nbundles: b\nimage: i\nstreams: [{name: a, operator: 1.0}, {name: b, operator: 1.0..1.1}]\n",
		),
		"m.yaml",
		known,
		l,
	)
	if err != nil {
		t.Fatal(err)
	}
	if got := said(m, known[2]); !slices.Equal(got, []string{"b   false\n", "c   false\n"}) {
		t.Errorf("1.2.0 has %q", got)
	}
}
