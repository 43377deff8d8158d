package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// table is the annotation of a release that has guard=ISTIO.
func (p project) table(release string) string {
	istio := p.setting(release, "guard")
	if istio == "" {
		return ""
	}
	m := must(
		matrix.Parse(
			fmt.Appendf(
				nil,
				`{schema: olmcompat/v1, package: demo, bundles: b, image: "registry.example.com/b:{version}", guard: {runs: operator}, support: [{istio: %q, operator: "*"}]}`,
				istio,
			),
			"m.yaml",
		),
	)
	return fmt.Sprintf("%s: %q, ", matrix.GuardTableAnnotation, matrix.GuardTable(m, must(version.Parse(release))))
}

const guarded = "guard: {runs: operator}\nsupport: [{istio: 1.20..1.21, operator: \"1.0\"}, {istio: 1.21..1.22, operator: 1.1+}]"

func guardFaults() []fault {
	const releases = "1.0.0 guard=1.20..1.21\n1.1.0 guard=1.21..1.22"
	return []fault{
		{
			"Guarded releases have different patches of the one Istio minor that they share",
			project{
				catalog:  "stable: 1.0.0; 1.1.0 <1.0.0",
				releases: "1.0.0 guard=1.20.0..1.21.2\n1.1.0 guard=1.21.3..1.22",
			},
			"1.21.3",
			"1.21.2",
			[]string{"guard-stuck error 1.0.0"},
			"no version of Istio in common",
		},
		{
			"The release after a guarded one has no table",
			project{catalog: "stable: 1.0.0; 1.1.0 <1.0.0", releases: "1.0.0 guard=1.20\n1.1.0 x=1.20"},
			"x=",
			"guard=",
			[]string{"guard-stuck error 1.0.0"},
			"1.1.0 has no table",
		},
		{
			"A release without a guard jumps over the first that has one, to a release that drops an Istio",
			project{
				catalog:  "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 skipRange: \">=1.0.0 <1.2.0\"",
				releases: "1.0.0\n1.1.0 guard=1.20..1.21\n1.2.0 guard=1.21..1.22",
			},
			">=1.0.0",
			">=1.1.0",
			[]string{"guard-bypassed error 1.0.0"},
			"past the guard of 1.1.0 to 1.2.0",
		},
		{
			"The first release with a guard drops an Istio",
			project{matrix: guarded, releases: "1.0.0 x=1.20..1.21\n1.1.0 guard=1.21..1.22"},
			"x=",
			"guard=",
			[]string{"guard-bypassed warning 1.0.0"},
			"first release with a guard",
		},
		{
			"A release drops an Istio, and stores another version of a CRD",
			project{matrix: guarded, releases: releases + " crd=v1,v2*"},
			"v1,v2*",
			"v1*,v2",
			[]string{"guard-harm warning 1.0.0"},
			"v2 becomes the stored version",
		},
		{
			"The matrix no longer gives a release an Istio that its guard table still has",
			project{matrix: guarded, releases: strings.Replace(releases, "1.20", "1.19", 1)},
			"1.19",
			"1.20",
			[]string{"guard-drift warning 1.0.0"},
			"claims more than the matrix",
		},
		{
			"The matrix has a guard, and no release has been synced",
			project{matrix: guarded, releases: "1.0.0 x=1.20..1.21\n1.1.0 x=1.21..1.22"},
			"x=",
			"guard=",
			[]string{"guard-drift warning 1.1.0"},
			"olmcompat sync --operator 1.1.0",
		},
	}
}

func TestOnlyAnUpgradeThatAGuardJudgesCanBeStuck(t *testing.T) {
	apart := project{matrix: strings.Replace(guarded, "1.21..1.22", "1.22", 1)}
	for releases, want := range map[string]string{
		"1.0.0 guard=1.20..1.21\n1.1.0 guard=1.22": "guard-stuck error", "1.0.0\n1.1.0": "guard-stuck warning", "1.0.0\n1.1.0 guard=1.22": "no-shared-stream warning",
	} {
		apart.releases = releases
		var got []string
		for _, f := range apart.lint(t) {
			if f.Rule == "guard-stuck" || f.Rule == "no-shared-stream" {
				got = append(got, fmt.Sprint(f.Rule, " ", f.Severity))
			}
		}
		expectLines(t, got, want)
	}
}

func TestWhatAHeldUpgradeDoesToTheRunningRelease(t *testing.T) {
	for says, edit := range map[string][2]string{
		"error: while the upgrade to 1.1.0 is held, 1.0.0 must run with its CRDs: demos.example.com: v1 is no longer served": {"storage: true, served: true", "storage: true, served: false"},
		"v1 spec.version: removed": {"version: {type: string}", "other: {type: string}"},
		"v1 spec.version: default": {"{type: string}", "{type: string, default: new}"},
	} {
		p := project{matrix: guarded, releases: "1.0.0 guard=1.20..1.21 crd=v1*,v2\n1.1.0 guard=1.21..1.22 crd=v2,v1*"}
		p.files = map[string]string{
			"bundles/1.1.0/manifests/crd.yaml": strings.ReplaceAll(
				string(p.bundle("1.1.0")["manifests/crd.yaml"].Data),
				edit[0],
				edit[1],
			),
		}
		harm := func(p project) (found string) {
			for _, f := range p.lint(t) {
				if f.Rule == "guard-harm" {
					found += fmt.Sprint(f.Severity, ": ", f.Message)
				}
			}
			return found
		}
		if got := harm(p); !strings.Contains(got, says) {
			t.Errorf("got %q, want %q", got, says)
		}
		if got := harm(p.with("1.21..1.22", "1.20..1.22")); got != "" {
			t.Errorf("an upgrade that holds no one has %q", got)
		}
	}
}
