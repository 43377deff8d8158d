package cluster_test

import (
	"strings"
	"testing"
)

// orphaned is a Subscription on its way from 1.1.0 to 1.3.0, without its plan.
func orphaned(state, condition string) string {
	subscription, _, _ := strings.Cut(subscribed("lens", "stable", "1.1.0", "1.3.0"), "\n---\n")
	return strings.Replace(
		subscription,
		"status: {",
		"status: {state: "+state+", conditions: [{type: "+condition+`, status: "True"}], `,
		1,
	)
}

func TestADumpShowsASubscriptionThatIsStuckOnADeletedPlan(t *testing.T) {
	const (
		oldPlan = `{apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan, metadata: {namespace: ops, name: old}, spec: {approved: true}, status: {phase: Complete}}`
		stuck   = "waits for InstallPlan plan, which was deleted"
		way     = `make OLM plan again: kubectl -n ops patch subscriptions.operators.coreos.com/lens --type=merge -p '{"status":{"installPlanRef":null,`
	)
	waiting, missing, istio := orphaned(
		"UpgradePending",
		"CatalogSourcesUnhealthy",
	), orphaned(
		"UpgradePending",
		"InstallPlanMissing",
	), istiod(
		"1.21.0",
	)
	_, itsPlan, _ := strings.Cut(subscribed("lens", "stable", "1.1.0", "1.3.0"), "\n---\n")
	settled := strings.Replace(orphaned("AtLatestKnown", "InstallPlanMissing"), "v1.1.0", "v1.3.0", 1)
	dependency := strings.Replace(waiting, "name: lens}", "name: lens, annotations: {olm.generated-by: plan}}", 1)
	expect(t, map[string]scenario{
		"other plans are listed":         {objects(waiting, oldPlan, istio), "1.3.0", stuck, way},
		"no plan is listed":              {objects(waiting, istio), "1.3.0", "", ""},
		"none is, but OLM says so":       {objects(missing, istio), "1.3.0", stuck, way},
		"the condition is of an old one": {objects(missing, itsPlan, istio), "1.3.0", "", ""},
		"OLM cleared a finished plan":    {objects(settled, oldPlan, istio), "", "", ""},
		"OLM is about to plan again": {
			objects(orphaned("UpgradePending", "InstallPlanPending"), oldPlan, istio),
			"1.3.0",
			"",
			"",
		},
		"the upgrade is not safe either": {
			objects(waiting, oldPlan, istiod("1.20.4")),
			"1.3.0",
			"makes no other; also, 1.3.0 does not support",
			"to v1.0, and then " + way,
		},
		"a dependency": {
			objects(dependency, oldPlan, istio),
			"1.3.0",
			stuck,
			"olm.generated-by- && kubectl",
		},
	}, bare(t, lensMatrix))
}

func TestALiveSubscriptionIsStuckOnlyIfItsPlanIsNotFound(t *testing.T) {
	for answer, want := range map[string]string{"404": "plan", "403": ""} {
		s := safeServer()
		s.answers[olmAPI+"/subscriptions"] = `{apiVersion: operators.coreos.com/v1alpha1, kind: SubscriptionList, items: [` + orphaned(
			"UpgradePending",
			"CatalogSourcesUnhealthy",
		) + `]}`
		s.answers[planPath] = answer
		report, err := s.checkAndApprove(t)
		must(t, err)
		if got := report.Subscriptions[0]; got.MissingInstallPlan != want || got.Safe || len(s.writes) > 0 {
			t.Errorf("status %s: missing %q, wrote %q\n%s", answer, got.MissingInstallPlan, s.writes, report)
		}
	}
}
