package matrix_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const required = "schema: olmcompat/v1\npackage: demo\nbundles: none\nimage: example.com/demo:{version}\n"

func withRows(t *testing.T, rows string) *matrix.Matrix {
	t.Helper()
	m, err := matrix.Parse([]byte(required+rows), "demo.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// ask puts a question such as "1.0.0 stream kafka=3.9", whose stream may be left out.
func ask(t *testing.T, m *matrix.Matrix, question string) matrix.Answer {
	t.Helper()
	words, given, stream := strings.Fields(question), map[string]string{}, ""
	for _, word := range words[1:] {
		if name, text, isPair := strings.Cut(word, "="); isPair {
			given[name] = text
		} else {
			stream = word
		}
	}
	with, err := m.ParseVersions(given)
	if err != nil {
		t.Fatal(err)
	}
	return m.SupportOf(semver.MustParse(words[0])).Answer(stream, with)
}

func TestVerdicts(t *testing.T) {
	for rows, answers := range map[string]map[string]string{
		`support: [{istio: "1.30.3..1.30.9, 1.31+", operator: "1.0"}]`: {
			"1.0.0 istio=1.30.4":              "supported: 1.0.0 works with Istio 1.30.4",
			"1.0.0 ISTIO=V1.30":               "partial: 1.0.0 supports only a part of Istio 1.30 (it supports 1.30.3..1.30.9, 1.31+)",
			"1.0.0 istio=1.45":                "untested: 1.0.0 is untested with Istio 1.45",
			"1.0.0 istio=1.30.1":              "unsupported: 1.0.0 does not support Istio 1.30.1",
			"1.0.0 istio=1.31.99":             "supported",
			"1.1.0 istio=1.31":                "unsupported: the matrix does not say which Istio works with 1.1.0",
			"1.0.0 v9 istio=1.31":             "unsupported: 1.0.0 does not ship spec.version v9",
			"1.0.0 kubernetes=1.30":           "untested: the matrix says nothing of Kubernetes 1.30",
			"1.0.0 istio=1.31 openshift=4.20": "supported",
		},
		`support: [{istio: "..1.30.4", operator: "1.0"}, {istio: "1.30.5+", operator: "1.0"}]`: {"1.0.0 istio=1.30": "supported"},
		`
axes: [{name: kafka, title: Apache Kafka}]
support:
  - {kafka: "3.8..3.9", operator: "0.45"}
  - {kafka: "3.9, 4.0", operator: "0.46..0.47"}
  - {kubernetes: "1.25..1.33", operator: "0.45..0.46"}
  - {kubernetes: "1.27..1.34", operator: "0.47"}
  - {openshift: "4.14+", operator: "0.45+"}
targets: [v4.21, v5.0]`: {
			"0.46.0 kafka=4.0 kubernetes=1.33": "supported: 0.46.0 works with Apache Kafka 4.0 and Kubernetes 1.33",
			"0.46.0 kafka=3.8 kubernetes=1.33": "unsupported: 0.46.0 does not support Apache Kafka 3.8",
			"0.46.0 kafka=4.0 kubernetes=1.24": "unsupported: 0.46.0 does not support Kubernetes 1.24",
			"0.46.0 kafka=4.1 kubernetes=1.24": "unsupported",
			"0.46.0 kafka=4.1 kubernetes=1.30": "unsupported",
			"0.46.0 openshift=4.21":            "unsupported: 0.46.0 does not support Kubernetes 1.34",
			"0.47.0 openshift=4.21":            "supported",
			"0.47.0 openshift=5.0":             "unsupported",
			"0.45.0 openshift=4.13":            "unsupported: 0.45.0 does not support OpenShift 4.13",
		},
		`
axes: [kafka]
support:
  - {kafka: "3.9", kubernetes: "1.25..1.30", operator: "1.0"}
  - {kafka: "4.0", kubernetes: "1.30.2..1.33", operator: "1.0"}`: {
			"1.0.0 kafka=3.9 kubernetes=1.30": "supported",
			"1.0.0 kafka=4.0 kubernetes=1.30": "partial",
			"1.0.0 kafka=3.9 kubernetes=1.33": "unsupported: 1.0.0 does not support kafka 3.9 together with Kubernetes 1.33 (it supports 4.0 with that)",
			"1.0.0 kafka=4.0":                 "supported",
		},
		`
axes: [{name: pg, by: major, installs: true}]
support: [{pg: "15.3..17", operator: "1.0"}]`: {
			"1.0.0 pg=16": "supported", "1.0.0 pg=15": "partial", "1.0.0 pg=15.2": "unsupported", "1.0.0 pg=18": "unsupported",
			"1.0.0 16.4 pg=16.4": "supported", "1.0.0 16 pg=17": "unsupported", "1.0.0 15.2 pg=15": "unsupported", "1.0.0 14 pg=14": "unsupported",
		},
		`
axes: [{name: kafka, installs: true}]
streams: [3.9.0, {name: 3.8.1, operator: "1.0"}]`: {
			"1.0.0 kafka=3.8": "supported", "1.1.0 kafka=3.8": "unsupported", "1.0.0 3.9.0 kafka=3.9": "supported", "1.0.0 3.9.0 kafka=3.9.1": "unsupported",
		},
	} {
		m := withRows(t, rows)
		for question, want := range answers {
			if a := ask(t, m, question); !strings.HasPrefix(fmt.Sprint(a.Verdict, ": ", a.Reason), want) {
				t.Errorf("%s: got %s: %s, want %s\n%s", question, a.Verdict, a.Reason, want, rows)
			}
		}
	}
}

func TestChannelsOnEveryAxis(t *testing.T) {
	var releases []version.Version
	for _, v := range strings.Fields("1.0.0 2.0.0 2.1.0 2.2.0") {
		releases = append(releases, semver.MustParse(v))
	}
	const narrowing = `support: [{istio: "1.30", operator: "2.0, 2.2"}, {istio: "1.30.3..1.30.9", operator: "2.1"}]` + "\n"
	for rows, want := range map[string]string{
		narrowing + `channels: ["i-{istio}"]`:                                                                               "i-1.30 [2.0.0 2.2.0]",
		narrowing + `channels: [{name: i, istio: "1.30"}]`:                                                                  "i [2.0.0 2.2.0]",
		narrowing + `channels: [{name: i, istio: "1.30.3..1.30.9"}]`:                                                        "i [2.0.0 2.1.0 2.2.0]",
		`support: [{istio: "1.30.3+", operator: "2.0"}, {istio: "1.30", operator: "2.1"}]` + "\nchannels: [\"i-{istio}\"]":  "i-1.30 [2.0.0 2.1.0]",
		`support: [{istio: "1.30.1", operator: "0.9"}, {istio: "1.30.2", operator: "2.0"}]` + "\nchannels: [\"i-{istio}\"]": "",
		`channels: ["stable-v{major}"]`:                                                                                     "stable-v1 [1.0.0]; stable-v2 [2.0.0 2.1.0 2.2.0]",
		`
axes: [{name: pg, by: major}]
support: [{pg: "15..16", operator: "..2.0"}, {pg: "16.2..17", operator: "2.1+"}]
channels: ["pg-{pg}"]`: "pg-15 [1.0.0 2.0.0]; pg-16 [1.0.0 2.0.0]; pg-17 [2.1.0 2.2.0]",
		`
axes: [kafka]
support: [{kafka: "3.9", openshift: "4.18..4.19", operator: "2.0"}, {kafka: "3.9..4.0", openshift: "4.19", operator: "2.1"}]
channels: ["k{kafka}-o{openshift}", {name: "o{openshift}", openshift: "4.19"}]`: "k3.9-o4.18 [2.0.0]; k3.9-o4.19 [2.0.0 2.1.0]; k4.0-o4.19 [2.1.0]; o4.19 [2.0.0 2.1.0]",
	} {
		var got []string
		for _, c := range withRows(t, rows).ChannelsOf(releases) {
			got = append(got, fmt.Sprint(c.Name, " ", c.Members))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("got  %s\nwant %s\n%s", strings.Join(got, "; "), want, rows)
		}
	}
}

func TestPlatformRowsDecideWhatATargetHolds(t *testing.T) {
	m := withRows(t, `
support:
  - {openshift: "4.14..4.18", operator: "1.0"}
  - {openshift: "4.18.5+", operator: "1.1+"}
  - {kubernetes: "1.25..1.35", operator: "1.0..1.1"}
  - {kubernetes: "1.30+", operator: "1.2"}
targets: [catalog-v4.16, v4.18, v4.22, v5.0, {name: edge, kubernetes: "1.26"}, any]`)
	releases := []version.Version{{Major: 1}, {Major: 1, Minor: 1}, {Major: 1, Minor: 2}}
	var got []string
	for _, target := range m.Targets {
		got = append(got, fmt.Sprint(target.Name, m.ReleasesIn(target, releases)))
	}
	if want := "catalog-v4.16[1.0.0] v4.18[1.0.0] v4.22[1.1.0 1.2.0] v5.0[1.2.0] edge[1.0.0 1.1.0] any[1.0.0 1.1.0 1.2.0]"; strings.Join(
		got,
		" ",
	) != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
	for question, want := range map[string]string{"openshift=4.16.3": "catalog-v4.16", "kubernetes=1.32": "v4.18", "kubernetes=1.20": "edge", "openshift=4.17": "no target for OpenShift 4.17"} {
		name, text, _ := strings.Cut(question, "=")
		v, _ := axis.Parse(text)
		target, err := m.TargetFor(axis.Versions{name: v})
		if target != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %q, %v; want %s", question, target, err, want)
		}
	}
}

func TestFaultsInAxesAreNamed(t *testing.T) {
	for rows, want := range map[string]string{
		`support: [{kafka: "3.9", operator: "1.0"}]`:             "axes: [{name: kafka}]",
		"axes: [kafka]\nsupport: [{istio: 1.30, operator: 1.0}]": `unknown key "istio"`,
		"axes: [kafka]\nsupport: [{operator: 1.0}]":              `has no "kafka"`,
		"support: [{pg: 12..18, operator: 1.0}]\naxes: [pg]":     "by: major",
		"axes: [pg]\nsupport: [{pg: [15, 16], operator: 1.0}]":   "by: major",
		"axes: [pg]\nsupport: [{pg: 15+, operator: 1.0}]":        "by: major",
		"support: [{openshift: 4.14..5, operator: 1.0}]":         "5.x",
		"axes: [Kafka]":    "lower-case",
		"axes: [operator]": "rows have that key",
		"axes: [{name: kafka, find: {group: a.io/v1, kind: K, field: a.b}}]": "without its version",
		"axes: [{name: pg, installs: true}]\nselector: {type: integer}":      "which a minor of pg is not",
		"axes: [kafka, kafka]":                                                    "listed twice",
		"axes: [a, b, c, d, e, f, g]":                                             "limit of 6",
		"axes: [kafka, {name: zk, installs: true}]":                               "only its operand",
		"axes: [{name: kubernetes, by: major}]":                                   "a minor at a time",
		"axes: [{name: kafka, step: 0}]":                                          "not a count",
		"axes: [{name: kafka, find: {kind: Kafka}}]":                              "either group, kind and field, or image",
		"axes: [kafka]\nselector: {installsIstio: true}":                          "the operand is kafka",
		"axes: [{name: istio, installs: false}]\nselector: {installsIstio: true}": "contradicts",
		"selector: {field: kafka.version}":                                        "spec.kafka.version",
		"selector: {field: \"spec.brokers[0].version\"}":                          "through a list",
		"selector: {type: integer}\nstreams: [v16]":                               "no whole number",
		"axes: [kafka]\nchannels: [\"stable-{istio}\"]":                           "{kafka}",
		"channels: [{name: stable, kubernetes: 1.30}]":                            "does not have",
		"targets: [{name: v4.20, kubernetes: 1.30}]":                              "has Kubernetes 1.33",
	} {
		_, err := matrix.Parse([]byte(required+rows), "demo.yaml")
		if !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(fmt.Sprint(err), "demo.yaml:") {
			t.Errorf("%s\ngot %v, want %s", rows, err, want)
		}
	}
}

func TestWhetherTheOperatorInstallsItsOperand(t *testing.T) {
	const patches = "streams: [{name: v1.24.3, istio: 1.24.3}]\n"
	for rows, want := range map[string]bool{
		"": false, patches: true, "selector: {installsIstio: true}": true, "selector: {kinds: [Istio]}": true, "axes: [{name: pg, installs: true}]": true,
		patches + "selector: {installsIstio: false}": false, patches + "axes: [{name: istio, installs: false}]": false,
		"streams: [{name: v2.4, istio: 1.24}]": false, "axes: [kafka]\nselector: {kinds: [Istio]}": false,
	} {
		if got := withRows(t, rows).InstallsOperand(); got != want {
			t.Errorf("got %t for\n%s", got, rows)
		}
	}
}
