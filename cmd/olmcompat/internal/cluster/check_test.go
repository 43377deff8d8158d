package cluster_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
)

// scenario expects the first verdict to be safe unless it gives a reason.
type scenario struct {
	objects              []string
	next, reason, advice string
}

func expect(t *testing.T, scenarios map[string]scenario, packages ...cluster.Package) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			report := check(t, packages, s.objects...)
			got := report.Subscriptions[0]
			advised := s.advice == "" ||
				slices.ContainsFunc(got.Advice, func(way string) bool { return strings.Contains(way, s.advice) })
			if got.Next != s.next || got.Safe != (s.reason == "") || !strings.Contains(got.Reason, s.reason) ||
				!advised {
				t.Errorf("want next %q, reason %q and advice %q, got\n%s", s.next, s.reason, s.advice, report)
			}
		})
	}
}

func objects(list ...string) []string { return list }

func TestAPlannedUpgradeIsJudgedAlikeWithAndWithoutBundles(t *testing.T) {
	to13 := subscribed("lens", "stable", "1.1.0", "1.3.0")
	to20 := subscribed("lens", "stable", "1.3.0", "2.0.0")
	unreferenced := strings.Replace(to13, ", currentCSV: lens.v1.3.0, installPlanRef: {name: plan}", "", 1)
	scenarios := map[string]scenario{
		"only a plan": {
			objects(strings.Replace(unreferenced, "[lens.v1.3.0]", "[lens.v1.2.0]", 1), istiod("1.22.2")),
			"1.2.0",
			"does not support",
			"",
		},
		"only a plan, with a stranger": {
			objects(strings.Replace(unreferenced, "[lens.v1.3.0]", "[a.v1.0.0, lens.v1.3.0]", 1), istiod("1.21.0")),
			"1.3.0",
			"also installs",
			"",
		},
		"only a plan, under another name": {
			objects(
				strings.NewReplacer("lens.v1.3.0", "lens-operator.v3.0.0", "lens.v", "lens-operator.v").
					Replace(unreferenced),
				istiod("1.21.0"),
			),
			"3.0.0",
			"does not know release 3.0.0",
			"",
		},
		"a plan under way": {
			objects(
				strings.NewReplacer("currentCSV: lens.v1.3.0, ", "", "v1.3.0", "v1.2.0", "RequiresApproval", "Installing").
					Replace(to13),
				istiod("1.22.2"),
			),
			"1.2.0",
			"does not support",
			"",
		},
		"no resource in sight": {
			objects(to13, istiod("1.20.4")),
			"1.3.0",
			"found none of the operator's resources",
			"",
		},
		"supported":                {objects(to13, istiod("1.21.0")), "1.3.0", "", ""},
		"Istio was upgraded first": {objects(to13, istiod("1.22.2")), "1.3.0", "", ""},
		"first install": {
			objects(subscribed("lens", "stable", "", "1.3.0"), istiod("1.21.0")),
			"1.3.0",
			"",
			"",
		},
		"old Istio": {
			objects(to13, istiod("1.20.4")),
			"1.3.0",
			"does not support Istio 1.20.4",
			"switch to channel istio-1.20",
		},
		"old patch": {
			objects(to20, istiod("1.22.1")),
			"2.0.0",
			"does not support Istio 1.22.1",
			"upgrade Istio to 1.22",
		},
		"old revision beside a new": {
			objects(to13, istiod("1.20.4"), istiod("1.21.0")),
			"1.3.0",
			"Istio 1.20.4 (",
			"remove older revisions",
		},
		"Istio newer than all": {objects(to13, istiod("1.23.0")), "1.3.0", "does not support Istio 1.23.0", ""},
		"no Istio":             {objects(to13), "1.3.0", "cannot tell which Istio runs", "--istio"},
		"one Istio unknown": {
			objects(to13, istiod("1.21.0"), istiod("latest")),
			"1.3.0",
			"cannot tell which Istio runs",
			"--istio",
		},
		"Sail only says which Istio runs": {
			objects(
				to13,
				`{apiVersion: sailoperator.io/v1, kind: Istio, metadata: {name: a}, spec: {version: v1.21.2}}`,
			),
			"1.3.0",
			"",
			"",
		},
		"pinned": {
			objects(to13, istiod("1.20.4"), lens("a", "version: v1.0")),
			"1.3.0",
			"",
			"",
		},
		"pinned, Istio unknown": {objects(to13, lens("a", "version: v1.0")), "1.3.0", "cannot tell", ""},
		"one of two pinned": {
			objects(to13, istiod("1.20.4"), lens("a", "version: v1.0"), lens("b", "version: default")),
			"1.3.0",
			"does not support",
			"set spec.version of Lens app/b to v1.0",
		},
		"a miscased key is no pin": {
			objects(to13, istiod("1.20.4"), lens("a", "Version: v1.0")),
			"1.3.0",
			"does not support",
			"",
		},
		"pin too old for Istio": {
			objects(to13, istiod("1.22.2"), lens("a", "version: v1.0")),
			"1.3.0",
			"with spec.version v1.0 does not",
			"to default",
		},
		"pin is dropped": {
			objects(to20, istiod("1.21.0"), lens("a", "version: v1.0")),
			"2.0.0",
			"does not ship v1.0",
			"v1.3, which 1.3.0 cannot run",
		},
		"pin is mistyped": {
			objects(to13, istiod("1.21.0"), lens("a", "version: v1.00")),
			"1.3.0",
			"did you mean v1.0?",
			"",
		},
		"pin is not text": {
			objects(to13, istiod("1.21.0"), lens("a", "version: [v1.0]")),
			"1.3.0",
			"is not text",
			"",
		},
		"withdrawn": {
			objects(subscribed("lens", "stable", "1.1.0", "1.3.1"), istiod("1.21.0")),
			"1.3.1",
			"withdrawn (Loses data)",
			"delete InstallPlan plan once the Subscription shows InstallPlanPending",
		},
		"over a gate": {
			objects(subscribed("lens", "stable", "1.1.0", "2.0.0"), istiod("1.22.2")),
			"2.0.0",
			"only from 1.3+",
			"",
		},
		"downgrade": {
			objects(subscribed("lens", "stable", "1.3.0", "1.2.0"), istiod("1.21.0")),
			"1.2.0",
			"downgrade",
			"",
		},
		"past an open range's sight": {objects(subscribed("lens", "stable", "2.0.0", "2.1.0"), istiod("1.22.2")),
			"2.1.0", "does not know release 2.1.0", "--releases"},
		"plan from another channel": {objects(subscribed("lens", "istio-1.20", "1.1.0", "1.3.0"), istiod("1.21.0")),
			"1.3.0", "not in channel istio-1.20", "delete InstallPlan plan"},
		"plan with a stranger": {
			objects(subscribed("lens", "stable", "1.1.0", "1.3.0", "other.v1.3.0"), istiod("1.21.0")),
			"1.3.0",
			`also installs "other.v1.3.0"`,
			"",
		},
		"stranger only in the steps": {
			objects(
				strings.Replace(to13, "{phase:", "{plan: [{resolving: other.v1.0.0}], phase:", 1),
				istiod("1.21.0"),
			),
			"1.3.0",
			"also installs",
			"",
		},
		"plan for something else": {
			objects(strings.Replace(to13, "[lens.v1.3.0]", "[]", 1), istiod("1.21.0")),
			"1.3.0",
			"does not install what",
			"",
		},
		"the plan's version beats the name": {objects(istiod("1.21.0"), strings.Replace(
			to13,
			"{phase:",
			`{bundleLookups: [{identifier: lens.v1.3.0, properties: '{"properties":[{"type":"olm.package","value":{"version":"9.0.0"}}]}'}], phase:`,
			1,
		)),
			"9.0.0", "does not know release 9.0.0", ""},
		"no version in the name": {
			objects(subscribed("lens", "stable", "1.1.0", "next"), istiod("1.21.0")),
			"",
			"cannot tell which release",
			"",
		},
		"at the end": {
			objects(subscribed("lens", "istio-1.20", "1.1.0", ""), istiod("1.20.0")),
			"",
			"",
			"",
		},
		"at the end, Istio went on": {
			objects(subscribed("lens", "istio-1.20", "1.1.0", ""), istiod("1.22.2")),
			"",
			"1.1.0 does not support",
			"",
		},
	}
	t.Run("bare", func(t *testing.T) { expect(t, scenarios, bare(t, lensMatrix)) })
	t.Run("bundles", func(t *testing.T) { expect(t, scenarios, withBundles(t)) })
}

func TestTheCatalogPredictsWhatIsNotPlanned(t *testing.T) {
	idle := subscribed("lens", "stable", "1.1.0", "")
	stranger := `{apiVersion: other.example.com/v1, kind: Other, metadata: {name: a}, spec: {version: "9"}}`
	expect(t, map[string]scenario{
		"manual stops after an upgrade": {objects(idle, istiod("1.21.0"), stranger), "1.3.0", "", ""},
		"automatic goes on": {
			objects(automatic(idle), istiod("1.21.0")),
			"1.3.0",
			"OLM goes on to 2.0.0 without asking",
			"channel istio-1.21, which ends at 1.3.0",
		},
		"automatic goes on after a plan that still waits": {
			objects(automatic(subscribed("lens", "stable", "1.1.0", "1.3.0")), istiod("1.21.0")),
			"1.3.0", "OLM goes on to 2.0.0 without asking", "channel istio-1.21, which ends at 1.3.0",
		},
		"a manual neighbour makes OLM ask again": {
			objects(
				automatic(subscribed("lens", "stable", "1.1.0", "1.3.0")),
				subscribed("scope", "stable", "1.0.0", ""),
				istiod("1.21.0"),
			),
			"1.3.0", "", "",
		},
		"a better plan is to be had": {objects(subscribed("lens", "stable", "1.1.0", "1.2.0"), istiod("1.22.2")),
			"1.2.0", "does not support", "delete InstallPlan plan"},
		"a channel of another catalog": {
			objects(subscribed("lens", "fast", "1.1.0", ""), istiod("1.21.0")),
			"",
			`no channel "fast"`,
			"",
		},
		"v1, a channel of another catalog": {
			objects(extension("1.3.0", "channels: [fast]"), istiod("1.21.0")),
			"",
			`no channel "fast"`,
			"",
		},
		"v1, every channel": {
			objects(extension("1.3.0", ""), istiod("1.21.0")),
			"2.0.0",
			"does not support",
			"",
		},
		"v1, two channels": {
			objects(extension("1.0.0", "channels: [istio-1.20, istio-1.21]"), istiod("1.21.0")),
			"1.3.0",
			"",
			"",
		},
		"v1, a range": {
			objects(extension("1.0.0", `version: "~1.1 || >=1.2, <1.3"`), istiod("1.21.0")),
			"1.2.0",
			"",
			"",
		},
		"v1, held by its range": {
			objects(extension("1.3.0", `version: "^1"`), istiod("1.21.0")),
			"",
			"",
			"",
		},
		"v1, a version to come": {
			objects(extension("1.3.0", `version: 3.0.0`), istiod("1.21.0")),
			"",
			"nothing within reach",
			"",
		},
		"v1, a bad range": {
			objects(extension("1.3.0", `version: soon`), istiod("1.21.0")),
			"",
			"cannot read the version range",
			"",
		},
		"v1, self-certified": {
			objects(extension("1.0.0", "upgradeConstraintPolicy: SelfCertified"), istiod("1.22.2")),
			"2.0.0",
			"only from 1.3+",
			"",
		},
		"v1, certified at head": {
			objects(extension("2.0.0", "upgradeConstraintPolicy: SelfCertified"), istiod("1.22.2")),
			"",
			"",
			"",
		},
	}, withBundles(t))
	expect(t, map[string]scenario{
		"v1, no catalog": {
			objects(extension("1.3.0", ""), istiod("1.21.0")),
			"",
			"cannot tell what OLM v1 installs next",
			"",
		},
		"v1, exactly one version": {objects(extension("1.3.0", "version: 1.3.0"), istiod("1.21.0")), "", "", ""},
	}, bare(t, lensMatrix))
}

func TestAPlanIsSafeOnlyIfEveryPackageInItIs(t *testing.T) {
	packages := []cluster.Package{
		bare(t, lensMatrix),
		bare(t, strings.Replace(lensMatrix, "package: lens", "package: scope", 1)),
	}
	both := func(scope string) []string {
		return objects(
			istiod("1.21.0"),
			subscribed(
				"lens",
				"stable",
				"1.1.0",
				"1.3.0",
				"scope.v"+scope,
			),
			subscribed("scope", "stable", "1.3.0", scope, "lens.v1.3.0"),
		)
	}
	expect(t, map[string]scenario{
		"both safe":    {both("1.3.2"), "1.3.0", "", ""},
		"one not safe": {both("2.0.0"), "1.3.0", "also installs scope.v2.0.0, which is not safe", ""},
	}, packages...)
}

func TestTheCSVSaysWhichResourcesCount(t *testing.T) {
	csv := func(targets string) string {
		return `{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion,
  metadata: {namespace: ops, name: lens.v1.1.0, annotations: {olm.targetNamespaces: "` + targets + `"}},
  spec: {version: 1.1.0, customresourcedefinitions: {owned: [
    {name: lenses.lens.example.com, kind: Lens, specDescriptors: [{path: version}]}, {name: notes.lens.example.com, kind: Note}]}}}`
	}
	common := objects(subscribed("lens", "stable", "1.1.0", "1.3.0"), istiod("1.20.0"), lens("a", "version: v1.0"),
		`{apiVersion: lens.example.com/v1, kind: Note, metadata: {namespace: app, name: a}}`,
		strings.Replace(lens("unpinned", ""), "app", "elsewhere", 1))
	expect(t, map[string]scenario{
		"some namespaces": {append(objects(csv("app,ops")), common...), "1.3.0", "", ""},
		"all namespaces": {
			append(objects(csv("")), common...),
			"1.3.0",
			"does not support",
			"Lens elsewhere/unpinned",
		},
	}, bare(t, lensMatrix))
}

func TestEachOfSailsRevisionsMustStayInstallable(t *testing.T) {
	revision := func(v string) string { return sail("IstioRevision", v) }
	upgrade := subscribed("sail", "stable", "1.21.0", "1.22.0")
	expect(t, map[string]scenario{
		"a canary": {objects(upgrade, revision("v1.21.1"), revision("v1.22.0")), "1.22.0", "", ""},
		"a dropped patch": {
			objects(upgrade, revision("v1.21.0"), revision("v1.22.0")),
			"1.22.0",
			"does not ship v1.21.0",
			"IstioRevision v1.21.0 to v1.21.1",
		},
	}, bare(t, `
schema: olmcompat/v1
package: sail
bundles: absent
image: registry.example.com/sail:v{version}
support: [{istio: "1.21..1.22", operator: "1.21..1.22"}]
streams:
  - {name: v1.21.0, istio: 1.21.0, operator: "1.21"}
  - {name: v1.21.1, istio: 1.21.1, operator: "1.21..1.22"}
  - {name: v1.22.0, istio: 1.22.0, operator: "1.22"}
`))
}

func TestAMatrixWithoutStreams(t *testing.T) {
	p := bare(t, `{schema: olmcompat/v1, package: lens, bundles: absent, image: "registry.example.com/lens:v{version}",
  support: [{istio: "1.21", operator: "1.1..1.3"}]}`)
	upgrade := subscribed("lens", "stable", "1.1.0", "1.3.0")
	expect(t, map[string]scenario{
		"a pin is unknown": {
			objects(upgrade, istiod("1.21.0"), lens("a", "version: v1.0")),
			"1.3.0",
			`does not know "v1.0"`,
			"list v1.0 under streams",
		},
	}, p)
	p.Matrix.Selector.InstallsOperand = true
	expect(t, map[string]scenario{
		"a supported Istio": {objects(upgrade, sail("Istio", "v1.21.4")), "1.3.0", "", ""},
		"another Istio":     {objects(upgrade, sail("Istio", "v1.20.4")), "1.3.0", "does not support Istio 1.20.4", ""},
	}, p)
}

func TestAdviceNeitherLeapsOverIstioMinorsNorGoesBack(t *testing.T) {
	report := check(
		t,
		[]cluster.Package{
			bare(
				t,
				`{schema: olmcompat/v1, package: sail, bundles: absent, image: "registry.example.com/sail:v{version}",
  streams: [{name: v1.24.0, istio: 1.24.0, operator: "1.0..2.0"}, {name: v1.22.0, istio: 1.22.0, operator: "1.0..2.0"},
    {name: v1.21.0, istio: 1.21.0, operator: "1.0"}, {name: v1.20.0, istio: 1.20.0, operator: "1.0..2.0"}]}`,
			),
		},
		subscribed("sail", "stable", "1.0.0", "2.0.0"),
		sail("Istio", "v1.21.0"),
	)
	if want := []string{
		"set spec.version of Istio v1.21.0 to v1.22.0",
	}; !slices.Equal(
		report.Subscriptions[0].Advice,
		want,
	) {
		t.Errorf("want advice %q, got\n%s", want, report)
	}
}

func TestAnUnsetVersionKeepsItsStream(t *testing.T) {
	running := func(status string) string {
		return strings.TrimSuffix(lens("a", ""), "}") + ", status: {" + status + "}}"
	}
	to13, to20 := subscribed("lens", "stable", "1.1.0", "1.3.0"), subscribed("lens", "stable", "1.3.0", "2.0.0")
	p := withBundles(t)
	p.Matrix.Selector.KeepRunning = true
	expect(t, map[string]scenario{
		"it works": {objects(to13, istiod("1.20.0"), running("stream: v1.0")), "1.3.0", "", ""},
		"it is dropped": {
			objects(to20, istiod("1.22.2"), running("stream: v1.0")),
			"2.0.0",
			"does not ship v1.0",
			"to default",
		},
		"a default is forked": {
			objects(to20, istiod("1.21.0"), running("stream: default, installedBy: 1.3.0")),
			"2.0.0",
			"",
			"",
		},
		"a default is not": {
			objects(to13, istiod("1.20.0"), running("stream: default, installedBy: 1.1.0")),
			"1.3.0",
			"1.3.0 does not support",
			"",
		},
		"forked at a later upgrade": {
			objects(
				automatic(subscribed("lens", "stable", "1.1.0", "")),
				istiod("1.21.0"),
				running("stream: default, installedBy: 1.1.0"),
			),
			"1.3.0",
			"",
			"",
		},
		"it does not say": {
			objects(to13, istiod("1.21.0"), running("")),
			"1.3.0",
			"cannot tell which stream Lens app/a keeps",
			"",
		},
		"default is set": {objects(to13, istiod("1.21.0"), lens("a", "version: default")), "1.3.0", "", ""},
	}, p)
}

func TestAnUnsetFieldTakesTheOperandToEachDefault(t *testing.T) {
	const rows = `{schema: olmcompat/v1, package: lens, bundles: absent, image: "registry.example.com/lens:v{version}",
  selector: {defaultFrom: selector}, axes: [{name: pg, by: major, installs: true%s}],
  streams: [{name: "14", operator: "1.0"}, {name: "15", operator: "1.1..1.2"}, {name: "16", operator: "1.2"}, {name: "17", operator: "1.2"}]}`
	to11, to12 := subscribed("lens", "stable", "1.0.0", "1.1.0"), subscribed("lens", "stable", "1.1.0", "1.2.0")
	for _, find := range []string{"", ", find: {group: lens.example.com, kind: Lens, field: spec.version}"} {
		p := bare(t, fmt.Sprintf(rows, find))
		expect(t, map[string]scenario{
			"off a major that is dropped": {objects(to11, lens("a", "")), "1.1.0", "", ""},
			"a pinned one stays there": {
				objects(to11, lens("a", ""), lens("b", "version: 14")),
				"1.1.0",
				"does not ship 14",
				"Lens app/b to 15",
			},
			"over a major": {
				objects(to12, lens("a", "")),
				"1.2.0",
				"takes pg from 15 to 17 where spec.version is unset",
				"Lens app/a to 15",
			},
			"pinned before that": {objects(to12, lens("a", "version: 15")), "1.2.0", "", ""},
		}, p)
		if report := check(
			t,
			[]cluster.Package{p},
			to11,
			lens("a", ""),
		); !strings.Contains(
			report.Subscriptions[0].Reason,
			"takes pg from 14 to 15",
		) {
			t.Errorf("a safe upgrade does not say that it moves the operand:\n%s", report)
		}
	}
}

func TestAnIstioWithoutAVersionRunsThatOfItsRevision(t *testing.T) {
	upgrade, unset := subscribed(
		"lens",
		"stable",
		"1.1.0",
		"1.3.0",
	), `{apiVersion: sailoperator.io/v1, kind: Istio, metadata: {name: a}, spec: {}}`
	expect(t, map[string]scenario{
		"with a revision": {objects(upgrade, unset, sail("IstioRevision", "v1.21.0")), "1.3.0", "", ""},
		"without":         {objects(upgrade, unset), "1.3.0", "Istio a shows no version", ""},
	}, bare(t, lensMatrix))
}
