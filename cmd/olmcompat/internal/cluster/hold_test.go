package cluster_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// withGuards is the lens package with a table in each release, and every upgrade made singly.
func withGuards(t *testing.T, rows string) cluster.Package {
	tables := bare(
		t,
		strings.Replace(lensMatrix, `{istio: "1.20", operator: "1.0..1.1"}`, rows, 1)+"guard: {runs: operator}",
	).Matrix
	p := withAnnotatedBundles(t, func(release string) string {
		v, err := version.Parse(release)
		must(t, err)
		return fmt.Sprintf("%s: %q", matrix.GuardTableAnnotation, matrix.GuardTable(tables, v))
	})
	for _, channel := range p.Catalog.Channels {
		for i := range channel.Entries {
			channel.Entries[i].SkipRange = ""
		}
	}
	return p
}

func TestAnUpgradeThatAGuardWillHoldIsNotMade(t *testing.T) {
	truthful, bold := withGuards(
		t,
		`{istio: "1.20", operator: "1.0..1.1"}`,
	), withGuards(
		t,
		`{istio: "1.20", operator: "*"}`,
	)
	for _, c := range []struct {
		p               cluster.Package
		installed, says string
		safe            bool
	}{
		{truthful, "1.0.0", "1.1.0 works with Istio 1.20.3; the guard of 1.1.0 will hold the upgrade to 1.2.0", true},
		{truthful, "1.1.0", "1.2.0 does not support Istio 1.20.3 (it supports 1.21); the guard will hold it", false},
		{bold, "1.0.0", "OLM goes on to 1.2.0 without asking, and 1.2.0 does not support Istio 1.20.3 (it supports 1.21)", false},
	} {
		s := check(t, []cluster.Package{c.p}, automatic(subscribed("lens", "stable", c.installed, "")), istiod("1.20.3"), lens("main", "")).Subscriptions[0]
		if s.Safe != c.safe || s.Reason != c.says || !s.Guarded || s.Hold != "" {
			t.Errorf("from %s: %+v", c.installed, s)
		}
	}
}

func TestAHeldReleaseIsNotTheInstalledOne(t *testing.T) {
	const held = `{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {namespace: ops, name: lens.v1.2.0}, spec: {version: 1.2.0, replaces: lens.v1.0.0},
  status: {phase: Pending, reason: OperatorConditionNotUpgradeable, message: "operator is not upgradeable: the operator is not upgradeable: It waits."}}`
	for istio, advice := range map[string][]string{
		"1.20.3": {"take 1.1.0, which OLM does not offer while it is held: kubectl", "set spec.version", "switch to channel istio-1.20, which ends at 1.1.0: kubectl", "upgrade Istio to 1.21"},
		"1.21.0": {"or lift it: kubectl -n ops patch operatorcondition/lens.v1.0.0"},
	} {
		report := check(
			t,
			[]cluster.Package{withBundles(t)},
			automatic(subscribed("lens", "stable", "1.2.0", "")),
			held,
			istiod(istio),
			lens("main", ""),
		)
		s := report.Subscriptions[0]
		if s.Installed != "1.0.0" || s.Next != "1.2.0" || s.Safe != (istio == "1.21.0") ||
			!strings.Contains(report.String(), "held       It waits.\n") {
			t.Errorf("with %s:\n%s", istio, report)
		}
		for _, want := range advice {
			if !slices.ContainsFunc(s.Advice, func(way string) bool { return strings.Contains(way, want) }) {
				t.Errorf("with %s, no advice has %q:\n%s", istio, want, report)
			}
		}
	}
}

func TestCheckBelievesWhatASubscriptionTellsTheGuard(t *testing.T) {
	stating := strings.Replace(
		subscribed("lens", "stable", "1.1.0", "1.3.0"),
		"name: lens}",
		"name: lens, annotations: {olmcompat.guard.with: istio=1.21}}",
		1,
	)
	if report := check(t, []cluster.Package{withBundles(t)}, stating, lens("main", "")); !report.Safe() {
		t.Error(report)
	}
}

func TestCapKeepsTheOwnersRange(t *testing.T) {
	const api, path = "/apis/olm.operatorframework.io/v1", "/apis/olm.operatorframework.io/v1/clusterextensions"
	for _, c := range []struct{ istio, stated, mark, want string }{
		{"1.20.0", "", "", "<=1.1.0"},
		{"1.21.0", "<=1.1.0", "1.1.0", "<=1.3.0"},
		{"1.21.0", "<=1.1.0", "", "<=1.1.0, <=1.1.0"},
		{"1.21.0", "1.0.x, <=1.1.0 || >=1.1, <=1.1.0", "1.1.0", "1.0.x, <=1.3.0 || >=1.1, <=1.3.0"},
		{"unknown", "<=1.3.0", "1.3.0", "<=1.0.0"},
		{"1.20.0", "<=1.1.0", "1.1.0", ""},
		{"1.20.0", "1.0.0", "", ""},
	} {
		s := safeServer()
		s.answers["/apis"] = strings.Replace(
			s.answers["/apis"],
			"groups: [",
			"groups: [{name: olm.operatorframework.io, versions: [{version: v1}]}, ",
			1,
		)
		s.answers[api] = `{kind: APIResourceList, resources: [{name: clusterextensions, kind: ClusterExtension}]}`
		marked := func(versionRange, mark string) string {
			metadata := fmt.Sprintf("{name: lens, annotations: {olmcompat.cap: %q}}", mark)
			return strings.Replace(
				extension("1.0.0", fmt.Sprintf("version: %q", versionRange)),
				"{name: lens}",
				metadata,
				1,
			)
		}
		s.answers[path] = `{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtensionList, items: [` +
			marked(c.stated, c.mark) + `]}`
		s.answers[http.MethodPatch+path+"/lens"] = marked(c.want, c.want[strings.LastIndex(c.want, "=")+1:])
		s.answers[olmAPI+"/subscriptions"] = "{apiVersion: operators.coreos.com/v1alpha1, kind: SubscriptionList}"
		s.answers["/apis/apps/v1/deployments?more"] = `{apiVersion: apps/v1, kind: DeploymentList, items: [` + istiod(
			c.istio,
		) + `]}`
		s.answers["/version"] = "{gitVersion: v1.34.0}"
		live := s.connect(t)
		report, err := live.Check(t.Context(), []cluster.Package{withBundles(t)}, cluster.Options{Cap: true})
		must(t, err)
		must(t, live.Cap(t.Context(), report))
		got := report.Subscriptions[0]
		if wrote := c.want != ""; got.Capped != wrote || len(s.writes) != map[bool]int{true: 1}[wrote] ||
			wrote && got.Range != c.want ||
			got.Safe == (c.istio == "unknown") {
			t.Errorf("%+v: wrote %q\n%s", c, s.writes, report)
		}
	}
}
