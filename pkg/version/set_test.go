package version_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/version"
)

func mustSet(t *testing.T, text string) version.Set {
	t.Helper()
	set, err := version.ParseSet(text)
	if err != nil {
		t.Fatalf("ParseSet(%q): %v", text, err)
	}
	return set
}

func TestSetsMeanWhatTheySay(t *testing.T) {
	for _, c := range []struct{ text, canonical, in, out string }{
		{"1.54", "1.54", "1.54.0 1.54.7 1.54.0-rc.1", "1.53.9 1.55.0 1.55.0-rc.1 1.5.4"},
		{"..1.54", "..1.54", "0.0.0-dev 1.54.7", "1.55.0-0"},
		{"..1.89", "..1.89", "1.89.3", "2.0.0-rc.1"},
		{"2.0+", "2.0+", "2.0.0-rc.1 30.0.0", "1.99.0"},
		{"1.87, 2.4..2.8", "1.87, 2.4..2.8", "1.87.1 2.4.0 2.8.9", "1.88.0 2.9.0"},
		{"1.62.0, 1.63.0..1.63.1", "1.62.0, 1.63.0..1.63.1", "1.62.0 1.63.1 1.63.1+2", "1.62.1 1.63.2"},
		{"v1.24", "1.24", "1.24.1", "1.25.0"},
		{"1.24.x", "1.24", "1.24.1", "1.25.0"},
		{"1.30", "1.30", "1.30.0", "1.3.0"},
		{"2.x", "2.x", "2.0.0 2.99.0", "3.0.0"},
		{">=1.10.0 <1.20.0", "1.10..1.19", "1.10.0-rc.1 1.19.9", "1.9.9 1.20.0-rc.1"},
		{"> 1.10 <= 1.12", "1.11..1.12", "1.11.0 1.12.5", "1.10.5 1.13.0"},
		{"<1.2.0 || >=2.0.0", "..1.1, 2.0+", "1.1.0 2.0.0", "1.2.0"},
		{"2.21-2.33", "2.21..2.33", "2.21.0 2.33.1", "2.34.0"},
		{"1.2.0-1.4.0", "1.2.0..1.4.0", "1.3.0", "1.4.1"},
		{"2.21 – 2.33", "2.21..2.33", "2.30.0", "2.34.0"},
		{"2.26 and higher", "2.26+", "3.0.0", "2.25.9"},
		{"2.0.0-rc.1", "2.0.0-rc.1", "2.0.0-rc.1", "2.0.0 2.0.0-rc.2 2.0.0-rc.1.1"},
		{"2.0.0-1", "2.0.0-1", "2.0.0-1", "2.0.0"},
		{"1.22, 1.23,1.24", "1.22..1.24", "1.23.0", "1.25.0"},
		{"*", "*", "0.0.0-0 9.9.9", ""},
	} {
		set := mustSet(t, c.text)
		if set.String() != c.canonical {
			t.Errorf("%q prints as %q, want %q", c.text, set, c.canonical)
		}
		for want, versions := range map[bool]string{true: c.in, false: c.out} {
			for v := range strings.FieldsSeq(versions) {
				if set.Contains(semver.MustParse(v)) != want {
					t.Errorf("%q holds %s: got %t", c.text, v, !want)
				}
			}
		}
	}
}

func TestAmbiguousSetsAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"":                          "empty",
		"1.2,":                      "comma",
		"..":                        "either end",
		"2.8..2.4":                  "backwards",
		"2.33-2.21":                 "backwards",
		">=1.10, <1.20":             `write ">=1.10 <1.20"`,
		">2.0 <1.0":                 "no version satisfies",
		"^1.2":                      "tools disagree",
		"1.0.0+abc":                 "build metadata",
		"1.02":                      "leading zero",
		"1.99999999999999999999999": "too large",
		"1.x.3":                     "not a version",
		"1.2 1.3":                   "not a version",
		"latest":                    "not a version",
	} {
		if _, err := version.ParseSet(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("ParseSet(%q) = %v, want an error about %q", text, err, cause)
		}
	}
}

func grid() []version.Version {
	var versions []version.Version
	for n := range 27 {
		for _, suffix := range []string{"", "-0", "-fix", "-rc.1", "-rc.2"} {
			versions = append(versions, semver.MustParse(fmt.Sprintf("%d.%d.%d%s", n/9, n/3%3, n%3, suffix)))
		}
	}
	return versions
}

func TestAlgebraPrintingAndRangesAgreeWithMembership(t *testing.T) {
	random, versions := rand.New(rand.NewPCG(1, 2)), grid()
	pick := func() version.Version { return versions[random.IntN(len(versions))] }
	randomSet := func() version.Set {
		return version.AtLeast(pick()).
			Intersect(version.Below(pick())).
			Union(version.Of(pick()), version.MinorOf(pick()).Set())
	}
	for range 300 {
		a, b := randomSet(), randomSet()
		text, lost := a.SkipRange()
		olm := semver.MustParseRange(text)
		for _, v := range versions {
			inA, inB := a.Contains(v), b.Contains(v)
			if a.Union(b).Contains(v) != (inA || inB) || a.Intersect(b).Contains(v) != (inA && inB) ||
				a.Without(b).Contains(v) != (inA && !inB) {
				t.Fatalf("the algebra of %q and %q is wrong at %s", a, b, v)
			}
			if olm(v) != (inA && !lost.Contains(v)) {
				t.Fatalf("OLM reads %q, from %q less %q, wrongly at %s", text, a, lost, v)
			}
			if lost.Contains(v) && !version.IsPrerelease(v) {
				t.Fatalf("%q loses the release %s", text, v)
			}
		}
	}
}

func TestRebuildsSortByTheirMetadata(t *testing.T) {
	order := strings.Fields("1.0.0-1 1.0.0 1.0.0+2 1.0.0+10 1.0.0+10.1 1.0.0+abc 1.0.1")
	for i := 1; i < len(order); i++ {
		if version.Compare(semver.MustParse(order[i-1]), semver.MustParse(order[i])) >= 0 {
			t.Errorf("%s does not sort below %s", order[i-1], order[i])
		}
	}
}

func FuzzSetsPrintAsTheyParse(f *testing.F) {
	for _, seed := range []string{"1.87, 2.4..2.8", ">=1.0.0-rc.1 <2.0.0-rc.2", "2.21-2.33", "..1", "0.0.0-0+", "1.0.0-0", ">=1.0.0-0.0", "1.0.0-0.0..1.0.0-1.1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := version.ParseSet(text)
		if err != nil {
			return
		}
		if again := mustSet(t, set.String()); !again.Without(set).IsEmpty() || !set.Without(again).IsEmpty() {
			t.Errorf("%q prints as %q, which reads as %q", text, set, again)
		}
	})
}

func ExampleParseSet() {
	set, _ := version.ParseSet("1.87, 2.4-2.8")
	fmt.Println(set, set.Contains(version.Version{Major: 2, Minor: 8, Patch: 3}))
	// Output: 1.87, 2.4..2.8 true
}

func TestCoversAndOverlapsAgreeWithTheSetOperations(t *testing.T) {
	sets := []version.Set{{}}
	for _, text := range []string{"*", "1.2", "1.2.3", "1.2.0-rc.1", "..1.2", "1.2+", "1.1, 1.3", "1.2.4..1.3, 2.x", "1.3+", "1.1..1.3"} {
		set, err := version.ParseSet(text)
		if err != nil {
			t.Fatal(err)
		}
		sets = append(sets, set)
	}
	for _, a := range sets {
		for _, b := range sets {
			if a.Covers(b) != b.Without(a).IsEmpty() || a.Overlaps(b) == a.Intersect(b).IsEmpty() {
				t.Errorf("%q and %q: covers %t, overlaps %t", a, b, a.Covers(b), a.Overlaps(b))
			}
		}
	}
}
