package catalog_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func release(t *testing.T, name, v, rebuild string, more ...fbc.Property) catalog.Release {
	t.Helper()
	identity := fbc.Property{
		Type:  "olm.package",
		Value: fmt.Appendf(nil, `{"packageName":"demo","version":%q,"release":%q}`, v, rebuild),
	}
	image := "registry.example.com/demo:" + strings.ReplaceAll(name, "+", "_")
	b, err := bundle.FromRendered(
		fbc.Bundle{Name: name, Package: "demo", Image: image, Properties: append(more, identity)},
	)
	if err != nil {
		t.Fatal(err)
	}
	return catalog.Release{Bundle: b, Image: image}
}

func project(t *testing.T, rules string, versions ...string) *catalog.Project {
	t.Helper()
	m, err := matrix.Parse([]byte("schema: olmcompat/v1\npackage: demo\nbundles: b\nimage: i\n"+rules), "m.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p := &catalog.Project{Matrix: m}
	for _, v := range versions {
		p.Releases = append(p.Releases, release(t, "demo.v"+v, v, ""))
	}
	return p
}

func build(t *testing.T, p *catalog.Project) catalog.Output {
	t.Helper()
	outputs, err := p.Build()
	if err != nil {
		t.Fatal(err)
	}
	checkValid(t, outputs[0])
	return outputs[0]
}

func written(t *testing.T, output catalog.Output) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := fbc.Write(&text, output.Catalog, fbc.JSON); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func graphOf(t *testing.T, output catalog.Output) *graph.Package {
	t.Helper()
	g, err := graph.New(output.Catalog, "demo")
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func route(g *graph.Package, olm graph.OLM, channel, from string) string {
	var versions []string
	for _, release := range path(g, olm, channel, semver.MustParse(from)).Upgrades {
		versions = append(versions, release.Version.String())
	}
	return strings.Join(versions, " ")
}

func expectRoutes(t *testing.T, p *catalog.Project, want map[[2]string]string) {
	t.Helper()
	g := graphOf(t, build(t, p))
	for start, wanted := range want {
		for _, olm := range bothOLMs {
			if got := route(g, olm, start[0], start[1]); got != wanted {
				t.Errorf("OLM %s on %s from %s goes to %q, want %q", olm, start[0], start[1], got, wanted)
			}
		}
	}
}

func TestSubscribersStopWhereTheirIstioEndsAndCanSwitch(t *testing.T) {
	var versions []string
	for minor := range 20 {
		versions = append(versions, fmt.Sprintf("1.%d.0", minor))
	}
	expectRoutes(t, project(t, `
support:
  - {istio: "1.0, 1.1", operator: "1.0..1.9"}
  - {istio: "1.1, 1.2", operator: "1.10..1.19"}
channels: ["istio-{istio}"]`, versions...), map[[2]string]string{
		{"istio-1.0", "1.0.0"}: "1.9.0",
		{"istio-1.0", "1.9.0"}: "",
		{"istio-1.1", "1.0.0"}: "1.19.0",
		{"istio-1.1", "1.9.0"}: "1.19.0",
		{"istio-1.2", "1.9.0"}: "1.19.0",
	})
}

func TestAWithdrawnReleaseAndTheOneBeforeItMoveOn(t *testing.T) {
	expectRoutes(t, project(t, "avoid: 2.0.1\njumps: none", "2.0.0", "2.0.1", "2.0.2"),
		map[[2]string]string{{"stable", "2.0.0"}: "2.0.2", {"stable", "2.0.1"}: "2.0.2"})
}

func TestALateBackportReachesTheHead(t *testing.T) {
	expectRoutes(t, project(t, "jumps: none", "2.0.3", "2.1.0", "2.0.4"),
		map[[2]string]string{{"stable", "2.0.4"}: "2.1.0", {"stable", "2.0.3"}: "2.0.4 2.1.0"})
}

func TestSharedJumpsKeepAnIstioInCommon(t *testing.T) {
	expectRoutes(t, project(t, `
jumps: shared
support:
  - {istio: "1.22..1.23", operator: "1.0"}
  - {istio: "1.23..1.24", operator: "1.1..1.2"}
  - {istio: "1.24..1.25", operator: "1.3"}`, "1.0.0", "1.1.0", "1.2.0", "1.3.0"),
		map[[2]string]string{{"stable", "1.0.0"}: "1.2.0 1.3.0", {"stable", "1.1.0"}: "1.3.0"})
}

func TestOddVersionsAreLinked(t *testing.T) {
	expectRoutes(
		t,
		project(
			t,
			"channels: [{name: all, prereleases: true}]\navoid: 1.2.0-a",
			"0.0.0-dev",
			"1.0.0+2",
			"1.0.0+10",
			"1.2.0-a",
			"1.2.0-fix",
		),
		map[[2]string]string{
			{"all", "0.0.0-dev"}: "1.2.0-fix",
			{"all", "1.0.0+2"}:   "1.2.0-fix",
			{"all", "1.2.0-a"}:   "1.2.0-fix",
		},
	)
	expectRoutes(
		t,
		project(t, "", "1.0.0", "1.0.0+2", "1.0.0+10"),
		map[[2]string]string{{"stable", "1.0.0"}: "1.0.0+2 1.0.0+10"},
	)
}

func TestARebuildAtTheHeadIsWarnedOf(t *testing.T) {
	p := project(t, "", "1.0.0")
	p.Releases = append(p.Releases, release(t, "demo-v1.0.0-1", "1.0.0", "1"))
	output := build(t, p)
	if entry := output.Catalog.Channels[0].Entries[1]; entry.Replaces != "demo.v1.0.0" || len(output.Warnings) != 1 {
		t.Errorf("got %+v and %v", entry, output.Warnings)
	}
}

func TestDeprecationsSayWhereToGo(t *testing.T) {
	output := build(t, project(t, `
support: [{istio: "1.20..1.22", operator: "1.0"}]
eol: ..1.21
deprecated: Move to the Sail operator.
channels: [{name: stable, deprecated: Choose an Istio channel.}, "istio-{istio}"]`, "1.0.0"))
	got := map[string]string{}
	for _, entry := range output.Catalog.Deprecations[0].Entries {
		got[entry.Reference.Schema+" "+entry.Reference.Name] = entry.Message
	}
	want := map[string]string{
		"olm.package ":           "Move to the Sail operator.",
		"olm.channel stable":     "Choose an Istio channel.",
		"olm.channel istio-1.20": "Istio 1.20 has reached its end of life. Upgrade Istio to 1.21 and switch to channel istio-1.21. Go on in the same way to channel istio-1.22, the oldest that is maintained.",
		"olm.channel istio-1.21": "Istio 1.21 has reached its end of life. Upgrade Istio to 1.22 and switch to channel istio-1.22.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestADeprecationWarnsOfAGap(t *testing.T) {
	output := build(t, project(t, `
support: [{istio: "1.20", operator: "1.0"}, {istio: "1.21", operator: "1.1"}]
eol: ..1.20
channels: ["istio-{istio}"]`, "1.0.0", "1.1.0"))
	if got := output.Catalog.Deprecations[0].Entries[0].Message; !strings.HasSuffix(
		got,
		"Do both together: 1.0.0, where this channel ends, does not support Istio 1.21.",
	) {
		t.Errorf("got %q", got)
	}
}

func TestWhatBreaksAGuaranteeIsRefused(t *testing.T) {
	for want, c := range map[string]struct {
		rules string
		extra []catalog.Release
	}{
		"m.yaml:5: error: channel stable goes from 1.0.0 to 2.0.0 with no release in between": {rules: "gates: [{to: 2.0+, from: 1.5+}]\navoid: 1.5"},
		"m.yaml:6: error: the default channel new has no release in target v4.16":             {rules: "channels: [{name: new, operator: 2.0+}, old]\ntargets: [{name: v4.16, operator: ..1.9}, v4.20]"},
		`did you mean "stable"`:           {rules: "defaultChannel: stabel"},
		"both make a channel named v1.0":  {rules: "support: [{istio: 1.0, operator: 1.0}]\nchannels: ['v{istio}', 'v{operator}']"},
		"both have version 2.0.0":         {extra: []catalog.Release{release(t, "other.v2.0.0", "2.0.0", "")}},
		"are both named demo.v2.0.0":      {extra: []catalog.Release{release(t, "demo.v2.0.0", "2.0.1", "")}},
		"requires the name demo-v3.0.0-1": {extra: []catalog.Release{release(t, "demo.v3.0.0", "3.0.0", "1")}},
		"is not an image name":            {extra: []catalog.Release{release(t, "demo v3", "3.0.0", "")}},
		"OLM v0 will not upgrade to it":   {extra: []catalog.Release{release(t, "demo.v3.0.0", "3.0.0", "", fbc.Property{Type: "olm.deprecated", Value: []byte("{}")})}},
	} {
		p := project(t, c.rules, "1.0.0", "1.5.0", "2.0.0")
		p.Releases = append(p.Releases, c.extra...)
		_, err := p.Build()
		if _, refused := errors.AsType[*diag.RefusedError](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}
