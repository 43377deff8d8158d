package matrix_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const header = "schema: olmcompat/v1\npackage: demo\nbundles: ../bundles\nimage: registry.example.com/demo:v{version}\n"

const everyKey = header + `description: Demo.
icon: icon.svg
deprecated: Move to demo2.
jumps: shared
support:
  - {istio: 1.3, operator: [1.87, 2.4..2.8], note: Old.}
  - {istio: 1.30, operator: 2.6+}
streams:
  - {name: v2.4, operator: 2.5..2.17, istio: 1.22..1.24, images: {app: "registry.example.com/app:v2.4"}, maturity: alpha, note: Pinned.}
  - {name: v1.24.1, istio: 1.24.1, default: 2.7}
  - {name: v1.24.2, istio: 1.24.2, operator: 2.8+}
  - {name: v1.24-latest, latest: 1.24}
  - {name: lts, ref: v2.4}
  - {name: v1.0, retired: true}
selector:
  installsIstio: false
  images: {app: "registry.example.com/app:v{version}"}
  kinds: [App, {name: Agent, istio: 1.24+, aliases: false}]
avoid: [{operator: 2.5.0, note: Broken.}]
gates: [{to: 2.20+, from: 2.13+, note: Migrates.}]
eol: ..1.27
channels:
  - {name: stable, covers: 3}
  - name: stable-istio-{istio}
  - {name: "v{operator}", operator: 2.7+, jumps: none}
  - {name: candidate, operator: 2.8+, prereleases: true, deprecated: Use stable.}
  - {name: both, istio: [1.3, 1.30]}
  - {name: never, istio: 1.29..1.31}
defaultChannel: stable-istio-{istio}
targets: [{name: v4.16, operator: ..2.20}, v4.20, {name: v4.9, metadata: csv}]
`

func parse(t *testing.T, text string) *matrix.Matrix {
	t.Helper()
	m, err := matrix.Parse([]byte(text), "m.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func releases(text string) []version.Version {
	var versions []version.Version
	for v := range strings.FieldsSeq(text) {
		versions = append(versions, semver.MustParse(v))
	}
	return versions
}

func TestChannelRules(t *testing.T) {
	m := parse(t, everyKey)
	channels := m.ChannelsOf(releases("2.9.0-rc.1 2.8.1 2.8.0 2.7.0 2.5.0 2.4.0 2.0.0 1.87.0"))
	var got []string
	for _, c := range channels {
		got = append(got, fmt.Sprint(c.Name, " ", c.Rule.Jumps, " ", c.Members))
	}
	want := []string{
		"stable shared [1.87.0 2.0.0 2.4.0 2.7.0 2.8.0 2.8.1]",
		"stable-istio-1.3 shared [1.87.0 2.4.0 2.7.0 2.8.0 2.8.1]",
		"stable-istio-1.30 shared [2.7.0 2.8.0 2.8.1]",
		"v2.7 none [2.7.0]",
		"v2.8 none [2.8.0 2.8.1]",
		"candidate shared [2.8.0 2.8.1 2.9.0-rc.1]",
		"both shared [2.7.0 2.8.0 2.8.1]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if channel, _ := m.DefaultChannelOf(channels); channel.Name != "stable-istio-1.30" {
		t.Errorf("the default is %s, want the rule's newest channel", channel.Name)
	}
	forms := fmt.Sprint(m.Targets[0].Metadata, " ", m.Targets[1].Metadata, " ", m.Targets[2].Metadata)
	if forms != "object csv csv" {
		t.Errorf("the targets' forms are %s", forms)
	}
}

func TestStreamsResolveByRelease(t *testing.T) {
	m := parse(t, everyKey)
	for query, want := range map[[2]string]string{
		{"2.7.0", "v1.24-latest"}: "v1.24-latest v1.24.1 1.24.1",
		{"2.8.0", "v1.24-latest"}: "v1.24-latest v1.24.2 1.24.2",
		{"2.8.0", "lts"}:          "lts v2.4 1.22..1.24",
		{"2.18.0", "lts"}:         "",
		{"2.8.0", "v1.0"}:         "",
		{"2.7.0", ""}:             "v1.24.1  1.24.1",
		{"2.8.0", "default"}:      "default  1.3, 1.30",
	} {
		got := ""
		if s, ok := m.StreamOf(semver.MustParse(query[0]), query[1]); ok {
			got = fmt.Sprint(s.Name, " ", s.Ref, " ", s.Operand)
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", query, got, want)
		}
	}
}

func TestOpenIstioRangesEndAtTheNewestMinorNamed(t *testing.T) {
	m := parse(
		t,
		header+"support: [{istio: 1.22+, operator: 2.0+}, {istio: 1.24, operator: 1.0}, {istio: ..1.20, operator: 1.0}]",
	)
	if got := fmt.Sprint(m.Lines()); got != "[1.20 1.22 1.23 1.24]" {
		t.Errorf("got %s", got)
	}
}

func TestAnIstioRangeThatCrossesAMajorHoldsItsFirstMinors(t *testing.T) {
	m := parse(t, header+"support: [{istio: 1.29..2.2, operator: 2.0+}, {istio: 1.30, operator: 1.0}]")
	if got := fmt.Sprint(m.Lines()); got != "[1.29 1.30 2.0 2.1 2.2]" {
		t.Errorf("got %s", got)
	}
}

func TestAnchorsAndMergesAreRead(t *testing.T) {
	m := parse(
		t,
		header+"x-row: &row {istio: 1.24, operator: &all 1.0+}\nsupport:\n  - *row\n  - {<<: *row, istio: 1.25}\neol: *all",
	)
	if got := fmt.Sprint(m.Support[1].Operand, m.Support[1].Operator, m.EOL); got != "1.25 1.0+ 1.0+" {
		t.Errorf("got %s", got)
	}
}

func TestEveryProblemIsReportedInOneRunWithLineAndFix(t *testing.T) {
	lines := []struct{ text, want string }{
		{"schema: olmcompat/v2", "unknown schema"},
		{"package: ../up", "cannot be a package's name"},
		{"bundles: []", "bundles is empty"},
		{"image: x:{Version}", "{Version} in"},
		{"supprot: []", `did you mean "support"`},
		{"jumps: far", "write one of"},
		{"jumps: any", "given twice; the first is on line 6"},
		{"eol: 1.27..1.2", "runs backwards"},
		{"deprecated: true", "say where to go"},
		{"gates: [{to: 2.0+}]", `a gate has no "from"`},
		{"avoid: [{operator: 1.87, 2.4}]", "put quotes around a value that has a comma"},
		{"targets: [../x]", "becomes a folder"},
		{"support: [{istio: 1.0..1.9999999999, operator: 1.0}]", "wider than the limit"},
		{"channels:", ""},
		{"  - {name: a/b}", "has a /"},
		{"  - {name: c, prereleases: maybe}", "neither true nor false"},
		{"  - {name: c}", "already on line 16"},
		{"  - {name: d, covers: 0}", "not a count"},
		{"streams:", ""},
		{"  - {name: v1, default: 1.0+}", ""},
		{"  - {name: v1, operator: 1.5}", "listed twice for releases 1.5"},
		{"  - {name: v2, default: 2.0}", "two default streams"},
		{"  - {name: lts, ref: v22}", `did you mean "v2"`},
		{"  - {name: default}", "not listed in streams"},
		{"  - {name: v3, retired: true, operator: 1.0}", "remove retired"},
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.text + "\n")
	}
	_, err := matrix.Parse([]byte(text.String()), "m.yaml")
	bad, ok := errors.AsType[*diag.InputError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	said := make([]string, len(lines)+1)
	for _, f := range bad.Findings {
		if f.File != "m.yaml" || f.Hint == "" {
			t.Errorf("no file or fix in: %s", f)
		}
		said[f.Line] += f.String()
	}
	for i, line := range lines {
		if got := said[i+1]; !strings.Contains(got, line.want) || line.want == "" && got != "" {
			t.Errorf("line %d, %q: got %q, want %q", i+1, line.text, got, line.want)
		}
	}
}

func TestLongListsAreRefused(t *testing.T) {
	_, err := matrix.Parse([]byte(header+"streams: ["+strings.Repeat("a,", 2001)+"]"), "m.yaml")
	if err == nil ||
		!strings.HasPrefix(err.Error(), "m.yaml:5: error: streams has 2001 rows, more than the limit of 2000") {
		t.Errorf("got %v", err)
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	schema := compileSchema(t)
	for text, valid := range map[string]bool{
		header: true, everyKey: true,
		"schema: olmcompat/v1\n": false, header + "supprot: []": false, header + "jumps: far": false,
		header + "axes: [{name: pg, by: major, find: {image: postgres}}]\nsupport: [{pg: 15..17, kubernetes: 1.30+, operator: 1.0}]\nselector: {field: spec.a.b, type: integer}": true,
		header + "support: [{openshift: 4.14+, operator: 1.0}]": true, header + "support: [{kafka: 3.9, operator: 1.0}]": false, header + "axes: [{name: pg, by: patch}]": false,
		header + "asOf: Dec 1, 2026\nlifecycle: [{istio: 1.24, ends: '2025-06-19'}, {operator: 2.4, released: 2025/01/20}]\ntargets: [{name: v4.22, lifecycle: true}]": true,
		header + "lifecycle: [{istio: 1.24}]": false, header + "lifecycle: [{ends: 2025/06/19}]": false, header + "asOf: [2026]": false, header + "lifecycle: [{kafka: 3.9, ends: 2025/06/19}]": false,
		header + "support: [{istio: 1.2}]": false, header + "channels: [{name: a, cover: 1}]": false,
		header + "published: p\nchannels: [{name: a, keep: 2, mend: 1.0.1, relink: true}]": true,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		_, parseErr := matrix.Parse([]byte(text), "m.yaml")
		if schemaErr := schema.Validate(value); (schemaErr == nil) != valid || (parseErr == nil) != valid {
			t.Errorf("%s\nschema: %v\nparser: %v", text, schemaErr, parseErr)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	f.Add(
		header + "asOf: 1 Dec 2026\nlifecycle: [{istio: 1.2+, ends: 2025-06-19}, {istio: 1.3, released: 2024-01-01T10:00:00Z}]",
	)
	f.Add(header + "x-a: &a {istio: 1.2+}\nsupport: {<<: [*a], operator: '*'}")
	f.Add(
		header + "axes: [{name: pg, by: major, installs: true}, b]\nsupport: [{pg: 15.2..17, b: 1.0+, operator: 1.0+}]\nchannels: ['{pg}-{b}']",
	)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := matrix.Parse([]byte(text), "m.yaml")
		if err != nil {
			if !strings.HasPrefix(err.Error(), "m.yaml") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for _, channel := range m.ChannelsOf(releases("1.0.0 2.7.0 2.8.0")) {
			for _, istio := range channel.Lines {
				if !istio.In(m.Supported(channel.Head(), m.Operand())) {
					t.Errorf("the head of %s does not support %s", channel.Name, istio)
				}
			}
		}
	})
}

func ExampleMatrix_ChannelsOf() {
	m, _ := matrix.Parse([]byte(`
schema: olmcompat/v1
package: demo
bundles: ../bundles
image: registry.example.com/demo-bundle:v{version}
support:
  - {istio: "1.29", operator: "1.0..1.1"}
  - {istio: "1.30", operator: "1.1+"}
channels:
  - name: stable-istio-{istio}
`), "demo.yaml")
	for _, channel := range m.ChannelsOf([]version.Version{{Major: 1}, {Major: 1, Minor: 1}, {Major: 1, Minor: 2}}) {
		fmt.Println(channel.Name, channel.Members)
	}
	// Output:
	// stable-istio-1.29 [1.0.0 1.1.0]
	// stable-istio-1.30 [1.1.0 1.2.0]
}
