package cluster

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmcompat/olmcompat/internal/faulty"
)

// judgeV0 gives each trial a namespace, as OLM v0 plans for a namespace as a whole.
type judgeV0 struct{ *cluster }

func startJudgeV0(c *cluster, trials []trial) judge {
	o := startOLM(c)
	o.apply(
		`{apiVersion: operators.coreos.com/v1, kind: OLMConfig, metadata: {name: cluster}, spec: {features: {disableCopiedCSVs: true}}}`,
	)
	served := c.t.TempDir()
	for _, tr := range trials {
		writeFile(c.t, filepath.Join(served, tr.pkg()+".json"), tr.catalog(c.t, nil))
	}
	o.serve(globalNamespace, served)
	j := judgeV0{c.watched()}
	j.rollOutDeployments(metav1.NamespaceAll)
	return j
}

func (j judgeV0) begin(t *testing.T, tr trial) {
	c, name := j.in(t), tr.pkg()
	c.createNamespace(name)
	group := operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name}}
	if tr.OwnNamespace {
		group.Spec.TargetNamespaces = []string{name}
	}
	must(t, c.Create(t.Context(), &group))
	old := name + ".v" + faulty.Old
	// Left to itself, OLM starts on the hop before the old release is up.
	must(t, c.Create(t.Context(), &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name},
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: "catalog", CatalogSourceNamespace: globalNamespace,
			Package: name, Channel: "stable", StartingCSV: old, InstallPlanApproval: v1alpha1.ApprovalManual,
		},
	}))
	eventually(t, func() error {
		j.approve(t, tr, func(csv string) bool { return csv == old })
		var csv v1alpha1.ClusterServiceVersion
		if err := c.Get(t.Context(), client.ObjectKey{Namespace: name, Name: old}, &csv); err != nil {
			return err
		}
		if csv.Status.Phase != v1alpha1.CSVPhaseSucceeded {
			return fmt.Errorf("%s is %s: %s", old, csv.Status.Phase, csv.Status.Message)
		}
		return nil
	})
}

// approve lets the waiting plans for some CSVs go ahead, and returns all plans for those.
func (j judgeV0) approve(t *testing.T, tr trial, wanted func(csv string) bool) (plans []v1alpha1.InstallPlan) {
	var all v1alpha1.InstallPlanList
	must(t, j.List(t.Context(), &all, client.InNamespace(tr.pkg())))
	for _, plan := range all.Items {
		if !slices.ContainsFunc(plan.Spec.ClusterServiceVersionNames, wanted) {
			continue
		}
		if !plan.Spec.Approved && plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval {
			must(
				t,
				j.Patch(
					t.Context(),
					&plan,
					client.RawPatch(types.MergePatchType, []byte(`{"spec":{"approved":true}}`)),
				),
			)
		}
		plans = append(plans, plan)
	}
	return plans
}

func (j judgeV0) verdict(t *testing.T, tr trial) (made bool, complaints string) {
	isNew := func(csv string) bool { return strings.HasPrefix(csv, tr.pkg()+".v"+faulty.New) }
	var said []string
	var sub v1alpha1.Subscription
	must(t, j.Get(t.Context(), client.ObjectKey{Namespace: tr.pkg(), Name: tr.pkg()}, &sub))
	if failed := sub.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed); failed.Status == corev1.ConditionTrue {
		said = append(said, "Subscription: "+failed.Message)
	}
	applied := false
	for _, plan := range j.approve(t, tr, isNew) {
		applied = applied || plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete
		if plan.Status.Message != "" {
			said = append(said, fmt.Sprintf("InstallPlan %s: %s", plan.Status.Phase, plan.Status.Message))
		}
	}
	var csvs v1alpha1.ClusterServiceVersionList
	must(t, j.List(t.Context(), &csvs, client.InNamespace(tr.pkg())))
	for _, csv := range csvs.Items {
		// Until the plan is complete, even a sound CSV lacks its requirements.
		if applied && isNew(csv.Name) {
			made = csv.Status.Phase == v1alpha1.CSVPhaseSucceeded
			said = append(said, complaintsOf(csv.Status)...)
		}
	}
	return made, strings.Join(said, "; ")
}

func complaintsOf(status v1alpha1.ClusterServiceVersionStatus) (said []string) {
	// OLM takes a failed CSV round its phases again and again, so the setback may be in the past.
	for i, c := range status.Conditions {
		setback := c.Phase == v1alpha1.CSVPhaseFailed || c.Reason == v1alpha1.CSVReasonNeedsReinstall
		if line := fmt.Sprintf(
			"CSV %s, %s: %s",
			c.Phase,
			c.Reason,
			c.Message,
		); (setback || i == len(status.Conditions)-1) &&
			!slices.Contains(said, line) {
			said = append(said, line)
		}
	}
	for _, need := range status.RequirementStatus {
		if need.Status != v1alpha1.RequirementStatusReasonPresent {
			said = append(said, fmt.Sprintf("%s %s: %s", need.Kind, need.Status, need.Message))
		}
	}
	return said
}

func (j judgeV0) end(t *testing.T, tr trial) {
	for _, kind := range []client.Object{&v1alpha1.Subscription{}, &v1alpha1.InstallPlan{}, &v1alpha1.ClusterServiceVersion{}, &operatorsv1.OperatorGroup{}} {
		must(t, j.DeleteAllOf(t.Context(), kind, client.InNamespace(tr.pkg())))
	}
}
