package streams

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// describe lists a release's streams, with "*" after the default, and then the operand versions that it supports.
func describe(m *matrix.Matrix, release version.Version) string {
	var words []string
	for _, s := range m.StreamsOf(release) {
		word := s.Name
		if s.Default.Contains(release) {
			word += "*"
		}
		if image := s.Images["server"]; image != "" {
			word += "=" + image
		}
		words = append(words, word)
	}
	slices.Sort(words)
	return fmt.Sprint(words, " ", m.Supported(release, m.Operand()))
}

func TestApply(t *testing.T) {
	const mesh = installer + `
support: [{mesh: "1.23", operator: "1.0+"}, {mesh: "1.24", operator: "1.0+"}]
streams: [{name: v1.23.0, operator: "1.0+"}, {name: v1.24.0, operator: "1.0+", default: "1.0+"}]`
	const dashboard = `
support: [{istio: "1.20", operator: "1.0"}, {istio: "1.21", operator: "1.1+"}]
streams:
  - {name: v0.8, operator: "1.0", istio: "1.18", images: {server: "example.com/s:8"}}
  - {name: v0.9, operator: "1.0+", istio: "1.19", images: {server: "example.com/s:9"}}`
	known := versions("1.0.0 1.1.0")
	for _, test := range []struct {
		name, matrix, release, streams string
		listing                        Listing
		want                           string
		unchanged                      bool
	}{
		{name: "nothing listed", matrix: mesh, release: "1.2.0", unchanged: true},
		{name: "the same streams", matrix: mesh, release: "1.2.0", streams: "v1.23.0 v1.24.0", unchanged: true},
		{
			name: "a dangling alias", matrix: mesh, release: "1.2.0", streams: "v1.23.0 v1.24.0 v1.22-latest",
			unchanged: true,
		},
		{
			name: "an installer moves on", matrix: mesh, release: "1.2.0", streams: "v1.24.0 v1.25.0",
			listing: Listing{Default: "v1.25.0"}, want: "[v1.24.0 v1.25.0*] 1.24..1.25",
		},
		{
			name: "a backport", matrix: mesh, release: "1.0.1", streams: "v1.24.0 v1.24.1",
			want: "[v1.24.0* v1.24.1] 1.24",
		},
		{
			name: "a new image gets a new row", matrix: dashboard, release: "1.2.0", streams: "default v0.9",
			listing: Listing{Images: map[string]map[string]string{"v0.9": {"server": "example.com/s:9.1"}}},
			want:    "[v0.9=example.com/s:9.1] 1.21",
		},
		{
			name: "an enum does not bring back a retired stream", matrix: dashboard, release: "1.2.0",
			streams: "v0.8 v0.9", listing: Listing{Enum: true}, unchanged: true,
		},
		{
			name: "a dropdown does", matrix: dashboard, release: "1.2.0", streams: "v0.8 v0.9",
			want: "[v0.8=example.com/s:8 v0.9=example.com/s:9] 1.21",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			m, original := parseMatrix(t, test.matrix), parseMatrix(t, test.matrix)
			l := test.listing
			l.Release = versions(test.release)[0]
			l.ByKind = map[string][]string{"": strings.Fields(test.streams)}
			after := l.Apply(m, known)
			if Differs(m, after) == test.unchanged {
				t.Errorf("Differs is %v", test.unchanged)
			}
			if !test.unchanged {
				expect(t, test.release, describe(after, l.Release), test.want)
			}
			for _, other := range known {
				expect(t, other.String(), describe(after, other), describe(original, other))
			}
			if Differs(original, m) {
				t.Error("the argument was changed")
			}
			if Differs(after, l.Apply(after, known)) {
				t.Error("applying the listing again changed the matrix")
			}
		})
	}
}

func TestAStreamNamedAfterAReleaseInheritsItsSupport(t *testing.T) {
	m := parseMatrix(t, `support: [{istio: "1.20", operator: "1.0"}, {istio: "1.21", operator: "1.1+"}]`)
	l := Listing{Release: versions("1.2.0")[0], ByKind: map[string][]string{"": {"v1.0"}}}
	expect(t, "v1.0", l.Apply(m, versions("1.0.0 1.1.0")).Streams[0].Operand, "1.20")
}

func TestOnlyTheNewestReleaseAddsKinds(t *testing.T) {
	m := parseMatrix(t, installer+`
support: [{mesh: "1.24", operator: "1.0+"}]
streams: [{name: v1.24.0, operator: "1.0+"}]
selector: {kinds: [Mesh]}`)
	for release, want := range map[string]string{"1.2.0": "[Mesh Tunnel]", "1.0.1": "[Mesh]"} {
		l := Listing{
			Release: versions(release)[0],
			ByKind:  map[string][]string{"Mesh": {"v1.24.0"}, "Tunnel": {"v1.24.0"}},
		}
		expect(t, release, l.Apply(m, versions("1.0.0 1.1.0")).Selector.KindNames(), want)
	}
}

func TestEditScope(t *testing.T) {
	for _, test := range []struct{ release, known, inside, outside string }{
		{"1.1.0", "1.0.0", "1.1.0-rc.1 1.1.0 1.1.5 9.0.0", "1.0.0 1.0.9"},
		{"1.0.1", "1.0.0 1.2.0", "1.0.1 1.0.9", "1.0.0 1.1.0 1.2.0"},
		{"1.0.1", "1.0.0 1.0.3", "1.0.1 1.0.2", "1.0.3 1.0.4"},
		{"1.1.0", "1.1.0-rc.1", "1.1.0-rc.2 1.1.0 2.0.0", "1.1.0-rc.1"},
		{"1.1.0-rc.1", "1.1.0", "1.1.0-rc.1", "1.1.0 1.1.1"},
	} {
		scope := EditScope(versions(test.release)[0], versions(test.known))
		for _, v := range versions(test.inside + " " + test.outside) {
			if want := slices.Contains(strings.Fields(test.inside), v.String()); scope.Contains(v) != want {
				t.Errorf("%s beside %s: the scope %v is wrong about %s", test.release, test.known, scope, v)
			}
		}
	}
}

func TestDrift(t *testing.T) {
	const rows = `streams: [{name: v1.0, operator: "1.0+", istio: "1.20"}]` + "\n"
	same := readBundle(t, "1.0.0", bundle.Options{}, "v1.0")
	ahead := readBundle(t, "1.1.0", bundle.Options{}, "v1.0", "v2.0")
	rebuilt := readBundle(t, "1.1.0", bundle.Options{}, "v1.0")
	following := parseMatrix(t, rows+"follow: bundles")

	findings := Drift(following, []*bundle.Bundle{same, ahead})
	if len(findings) != 1 {
		t.Fatalf("got %v", findings)
	}
	expect(t, "versions", findings[0].Versions, "[1.1.0]")
	expect(t, "only the last rebuild counts", Drift(following, []*bundle.Bundle{same, ahead, rebuilt}), "[]")
	expect(t, "not following", Drift(parseMatrix(t, rows), []*bundle.Bundle{same, ahead}), "[]")
}
