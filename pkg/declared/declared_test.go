package declared_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type values = map[string]string

func parse(t *testing.T, text string) *matrix.Matrix {
	t.Helper()
	m, err := matrix.Parse([]byte(header+text), "demo.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var digest = "example.com/kafka@sha256:" + strings.Repeat("1", 64)

func TestFormsOfAValue(t *testing.T) {
	m := parse(t, `supportFrom: [{kafka: "env:V"}]`)
	for value, want := range (values{
		"3.8.1=" + digest + "\n3.9.0 = " + digest + "\n": "3.8.1, 3.9.0",
		"3.8.1, v3.10.0;4.0":                             "3.8.1, 3.10.0, 4.0",
		`["3.9.0", 3.10]`:                                "3.9.0, 3.10",
		`{"versions": ["3.9.0"]}`:                        "3.9.0",
		`{"3.9.0": {"image": "a/b:1.0"}}`:                "3.9.0",
		"3.9.0: a/b:1.0\n4.0.0: a/b:2.0":                 "3.9.0, 4.0.0",
		`[{"upstream-version": "14.0.1", "image": "a/b:1.0"}, {"image": "a/b:15.0.0.Final"}]`: "14.0.1, 15.0.0",
		"example.com/kafka:0.45.0-kafka-3.9.0":                                                "3.9.0",
		"example.com:5000/kafka:ubi8-3.9.1-1":                                                 "3.9.1",
		"":                                                                                    "it is empty",
		"3.9.0, latest":                                                                       `"latest" names no version`,
		"3.7..3.9":                                                                            "names no version",
		"example.com/kafka:20260101":                                                          "names no version",
		digest:                                                                                "names no version",
		`[{"version": "3.9.0"}`:                                                               "neither JSON nor YAML",
		"16":                                                                                  "by: major",
	}) {
		readings, problems := declared.Read(
			m,
			[]*bundle.Bundle{newBundle("1.0.0", fixture{env: values{"V": value}})},
			nil,
		)
		switch {
		case len(readings) == 1 && readings[0].Versions.String() == want:
		case len(readings) == 0 && len(problems) == 1 && strings.Contains(problems[0].Message, want):
		default:
			t.Errorf("%q gives %v and %v, not %s", value, readings, problems, want)
		}
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		fixture
		want string
	}{
		{
			fixture{env: values{"DEMO_KAFKA_IMAGES": "3.9.0=" + digest, "KAFKA_TIMEOUT": "1.5", "VERSION": "1.0.0"}},
			"env:DEMO_KAFKA_IMAGES true [3.9.0]",
		},
		{fixture{env: values{"OPERAND_VERSIONS": "3.8 3.9"}}, "env:OPERAND_VERSIONS true [3.8 3.9]"},
		{fixture{env: values{"KAFKA_BRIDGE_VERSION": "0.31.1"}}, "env:KAFKA_BRIDGE_VERSION false [0.31.1]"},
		{
			fixture{env: values{"RELATED_IMAGE_KAFKA_3_8_1": digest, "RELATED_IMAGE_KAFKA_3_9_0": digest}},
			"env:RELATED_IMAGE_KAFKA_* true [3.8.1 3.9.0]",
		},
		{fixture{env: values{"RELATED_IMAGE_KAFKA_390": digest}}, ""},
		{fixture{related: values{"kafka-3.8.1": digest, "kafka-3.9.0-ubi9": digest}}, "related:kafka-* true [3.8.1 3.9.0]"},
		{
			fixture{related: values{"a": "example.com/kafka/server:3.9.0", "proxy": "example.com/proxy:0.8.0"}},
			"image:kafka/server true [3.9.0]",
		},
	} {
		candidates, err := declared.Find(
			[]*bundle.Bundle{newBundle("1.0.0", c.fixture)},
			axis.Builtin("kafka"),
			"spec.version",
		)
		var got []string
		for _, found := range candidates {
			got = append(got, fmt.Sprint(found.Place, " ", found.Likely, " ", found.Versions[0]))
		}
		if err != nil || strings.Join(got, "; ") != c.want {
			t.Errorf("%v: got %q and %v, want %s", c.fixture, got, err, c.want)
		}
	}
}

func TestOpenShift(t *testing.T) {
	m := parse(t, "supportFrom: [{openshift: metadata}]")
	holds := &fbc.Catalog{Bundles: []fbc.Bundle{{Name: "demo.v1.0.0"}}}
	lacks := &fbc.Catalog{}
	dated := &fbc.Catalog{Bundles: holds.Bundles, Others: []fbc.Other{{
		Schema:  fbc.SchemaLifecycle,
		Package: "demo",
		JSON: []byte(`{"versions": [{"name": "1.0",
			"platformCompatibility": [{"name": "openshift", "versions": ["4.19", "4.20"]}]}]}`),
	}}}
	type catalogs = map[string]*fbc.Catalog
	for _, c := range []struct {
		fixture
		catalogs
		want string
	}{
		{fixture{}, nil, "*"},
		{fixture{openShift: "v4.12", maxOpenShift: "4.20"}, nil, "4.12..4.20"},
		{fixture{openShift: "v4.12"}, catalogs{"v4.17": holds, "v4.18": holds}, "4.12+"},
		{fixture{openShift: "v4.12"}, catalogs{"v4.17": lacks, "v4.18": holds, "v4.19": lacks}, "4.18"},
		{fixture{openShift: "v4.12-v4.16"}, catalogs{"v4.17": holds}, "4.12..4.17"},
		{fixture{openShift: "v4.12"}, catalogs{"v4.17": lacks}, "4.12+"},
		{fixture{}, catalogs{"v4.20": dated}, "4.19..4.20"},
	} {
		readings, problems := declared.Read(m, []*bundle.Bundle{newBundle("1.0.0", c.fixture)}, c.catalogs)
		if len(problems) > 0 || readings[0].Versions.String() != c.want {
			t.Errorf("%v: got %v and %v, want %s", c.fixture, readings, problems, c.want)
		}
	}
}

// Releases arrive in any order, as backports and prereleases do. Each must end up with just its own versions.
func TestRowsStayExact(t *testing.T) {
	releases := strings.Fields("1.0.0 1.0.1 1.0.3 1.1.0-rc.1 1.1.0-rc.2 1.1.0 1.1.1 1.2.0 2.0.0-beta.1 2.0.0")
	pool := strings.Fields("3.8.0 3.8.1 3.8.2 3.9.0 4.0.0")
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := parse(t, `supportFrom: [{kafka: "env:V", openshift: metadata}]`)
		var bundles []*bundle.Bundle
		var known []version.Version
		listed := map[string][]string{}
		for _, i := range random.Perm(len(releases)) {
			own := slices.DeleteFunc(
				slices.Clone(pool),
				func(v string) bool { return v != "3.9.0" && random.IntN(2) == 0 },
			)
			listed[releases[i]] = own
			f := fixture{env: values{"V": strings.Join(own, ",")}, openShift: fmt.Sprint("v4.1", random.IntN(2))}
			bundles = append(bundles, newBundle(releases[i], f))
			slices.SortFunc(bundles, func(a, b *bundle.Bundle) int { return version.Compare(a.Version, b.Version) })
			if random.IntN(2) == 0 && len(bundles) < len(releases) {
				continue
			}
			readings, _ := declared.Read(m, bundles, nil)
			m = declared.Apply(m, known, readings)
			for k, row := range m.Support {
				// A row is stored as text. An empty one gives an error, and stays empty.
				m.Support[k].Operator, _ = version.ParseSet(row.Operator.String())
			}
			if drift := declared.Drift(m, bundles, nil); len(drift) > 0 {
				t.Fatalf("seed %d: %v", seed, drift)
			}
		}
		for _, b := range bundles {
			var names []string
			for _, s := range slices.Backward(m.StreamsOf(b.Version)) {
				names = append(names, s.Name)
			}
			if want := listed[b.Version.String()]; !slices.Equal(names, want) {
				t.Fatalf("seed %d: %s installs %v, not %v", seed, b.Version, names, want)
			}
		}
	}
}

func TestANewBundleGoesWhereTheLastPublishedOneWent(t *testing.T) {
	m := parse(t, "supportFrom: [{openshift: metadata}]")
	catalogs := map[string]*fbc.Catalog{"v4.17": {}, "v4.18": {Bundles: []fbc.Bundle{{Name: "demo.v1.0.0"}}}}
	for _, c := range []struct{ published, added, want string }{
		{"", "", "4.18+"},
		{"v4.12", "v4.12", "4.18+"},
		{"v4.12", "v4.16", "4.16+"},
	} {
		all := []*bundle.Bundle{
			newBundle("1.0.0", fixture{openShift: c.published}),
			newBundle("1.1.0", fixture{openShift: c.added}),
			newBundle("1.2.0", fixture{openShift: c.added}),
		}
		readings, problems := declared.ReadAmong(m, all[2:], all, catalogs)
		if len(problems) > 0 || readings[0].Versions.String() != c.want {
			t.Errorf("%v: got %v and %v", c, readings, problems)
		}
	}
}
