package streams

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var istio = axis.Builtin("istio")

func TestWhatANameImplies(t *testing.T) {
	for name, want := range map[string]string{
		"v1.24.3":       "1.24.3||",
		"v1.25.0-rc.1":  "1.25.0-rc.1||rc",
		"v1.25.0-dev.1": "||",
		"v1.24-latest":  "|1.24|",
		"master":        "|*|",
		"nightly":       "||",
	} {
		installs, latest, maturity := ParseName(istio, name)
		expect(t, name, installs+"|"+latest+"|"+maturity, want)
	}
}

func TestLines(t *testing.T) {
	for names, want := range map[string]string{
		"v1.24.3 v1.9.0 v1.24.1":    "[1.9 1.24]",
		"v1.24-latest master":       "[]",
		"v1.25.0-rc.1":              "[]",
		"v1.25.0-rc.1 v1.25-latest": "[1.25]",
	} {
		expect(t, names, Lines(istio, strings.Fields(names)), want)
	}
}

func TestDropDangling(t *testing.T) {
	l := Listing{ByKind: map[string][]string{
		"Gateway": {"v1.24-latest"},
		"Mesh":    {"master", "v1.24.1", "v1.23-latest"},
	}}
	var dropped []string
	l.DropDanglingAliases(istio, func(kind, alias, line string) { dropped = append(dropped, kind, alias, line) })
	expect(t, "dropped", dropped, "[Mesh v1.23-latest 1.23]")
	expect(t, "left", l.Names(), "[v1.24-latest master v1.24.1]")
}

func TestKinds(t *testing.T) {
	kinds := InferKinds(istio, Listing{ByKind: map[string][]string{
		"Mesh":     {"v1.24-latest", "v1.24.1", "v1.23.0"},
		"Revision": {"v1.24.1", "v1.23.0"},
		"Tunnel":   {"v1.24-latest", "v1.24.1"},
		"":         {"v1.24.1"},
	}})
	var got []string
	for _, kind := range kinds {
		got = append(got, fmt.Sprint(kind.Name, " ", kind.Operand, " ", kind.Aliases))
	}
	expect(t, "kinds", strings.Join(got, ", "), "Mesh * true, Revision * false, Tunnel 1.24+ true")
}

func TestListFromBuiltBundle(t *testing.T) {
	m := parseMatrix(t, "follow: bundles\n")
	with, without := readBundle(t, "1.0.0", bundle.Options{}, "v2.0"), readBundle(t, "1.1.0", bundle.Options{})
	for name, test := range map[string]struct {
		bundle *bundle.Bundle
		enums  bool
		want   string
	}{
		"a dropdown wins":      {with, true, "map[Server:[v2.0]] v2.0 false"},
		"an enum":              {without, true, "map[Server:[v1.0 v2.0]] v2.0 true"},
		"enums are not wanted": {without, false, "map[] v2.0 false"},
	} {
		l, err := ListFromBuiltBundle(m, test.bundle, test.enums)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, name, fmt.Sprintf("%v %s %v", l.ByKind, l.Default, l.Enum), test.want)
	}
	expect(t, "no dropdown at all", UsesEnums(m, []*bundle.Bundle{without}), "true")
	expect(t, "one dropdown", UsesEnums(m, []*bundle.Bundle{with, without}), "false")
	expect(t, "not following", UsesEnums(parseMatrix(t, ""), []*bundle.Bundle{without}), "false")
}

func TestListFromFiles(t *testing.T) {
	const rows = `follow: [list.yaml]
streams: [{name: v1.0, operator: "1.0", istio: "1.20", images: {server: "example.com:5000/known:v1"}}]`
	for _, test := range []struct{ name, file, want, warning, err string }{
		{
			name: "versions",
			file: "versions: [{name: v1.24-latest, ref: v1.24.1}, {name: v1.24.1}, {name: v1.23.0, eol: true}]",
			want: `[v1.24-latest v1.24.1] "v1.24.1" [v1.23.0] map[]`,
		},
		{
			name: "a name that is not a version", file: "versions: [{name: nightly}, {name: v1.24.1}]",
			want: `[v1.24.1] "v1.24.1" [] map[]`, warning: "nightly is neither",
		},
		{
			name: "images of a known component",
			file: `default: {image_name: "example.com:5000/known", image_version: operator_version}`,
			want: `[default] "" [] map[default:map[server:example.com:5000/known:v{version}]]`,
		},
		{
			name: "images in camel case", file: "v2.0: {imageName: example.com/plugin, imageVersion: v2.0.1}",
			want: `[v2.0] "" [] map[v2.0:map[plugin:example.com/plugin:v2.0.1]]`,
		},
		{name: "no name", file: "versions:\n  - {ref: v1.24.1}", err: "list.yaml:2: error: this version has no name"},
		{name: "a wrong ref", file: "versions: [{name: v1.24-latest, ref: v1.24.9}]", err: "which is not in the list"},
		{name: "no tag", file: "v2.0: {image_name: example.com/a}", err: "v2.0 lacks image_name or image_version"},
		{name: "no streams", file: "versions: []", err: "it lists no streams"},
		{name: "only a comment", file: "# nothing", err: "it lists no streams"},
		{name: "no file", err: "follow: "},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := parseMatrix(t, rows)
			if test.file != "" {
				if err := os.WriteFile(m.Path("list.yaml"), []byte(test.file), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			l, warnings, err := ListFromFiles(m, version.Version{Major: 2})
			if test.err != "" {
				if err == nil || !strings.Contains(err.Error(), test.err) {
					t.Errorf("got %v, want %q", err, test.err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			expect(t, "listing", fmt.Sprintf("%v %q %v %v", l.Names(), l.Default, l.Retired, l.Images), test.want)
			if !strings.Contains(fmt.Sprint(warnings), test.warning) || test.warning == "" && len(warnings) > 0 {
				t.Errorf("got the warnings %v, want %q", warnings, test.warning)
			}
		})
	}
}

func TestAStrayPrereleaseDoesNotGiveAKindAliases(t *testing.T) {
	full := Listing{Release: version.Version{Major: 1}, ByKind: map[string][]string{
		"Mesh": {"v1.24-latest", "v1.24.1"}, "Revision": {"v1.24.1"},
	}}
	preview := Listing{ByKind: map[string][]string{"Mesh": {"latest"}, "Revision": {"latest"}}}
	preview.Release, _ = version.Parse("3.0.0-dp1")
	expect(t, "beside a full release", InferKinds(istio, full, preview)[1].Aliases, "false")
	expect(t, "alone", InferKinds(istio, preview)[1].Aliases, "true")
}

func TestAnObjectThatCannotBeDecodedIsAnError(t *testing.T) {
	b := &fbc.Bundle{Name: "demo.v1.0.0", Properties: []fbc.Property{
		{Type: "olm.bundle.object", Value: []byte(`{"data": "not base64"}`)},
	}}
	if err := new(FieldReader).Read(b, nil).Err; err == nil || !strings.Contains(err.Error(), "demo.v1.0.0") {
		t.Errorf("got %v", err)
	}
}

func TestEndOfLifeAsPeopleWriteIt(t *testing.T) {
	file, err := yamledit.Parse(
		[]byte("[{name: v1.3.0, eol: no}, {name: v1.2.0, eol: Yes}, {name: v1.1.0, eol: soon}]"),
		"f",
	)
	if err != nil {
		t.Fatal(err)
	}
	var l Listing
	findings := l.AddVersions(istio, "f", file.Roots[0].Content)
	expect(t, "listing", fmt.Sprint(l.Names(), l.Retired, len(findings)), "[v1.3.0] [v1.2.0] 1")
}
