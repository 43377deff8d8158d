package cluster

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmcompat/olmcompat/internal/faulty"
)

// v0Runner is the upgradeRunner for OLM v0. It gives each case a namespace, because OLM v0 plans for
// a namespace as a whole.
type v0Runner struct{}

func startV0Runner(c *cluster, cases []upgradeCase) (upgradeRunner, *cluster) {
	o := startOLMv0(c)
	o.apply(`{apiVersion: operators.coreos.com/v1, kind: OLMConfig, metadata: {name: cluster},
		spec: {features: {disableCopiedCSVs: true}}}`)
	served := c.t.TempDir()
	for _, uc := range cases {
		writeFile(c.t, filepath.Join(served, uc.pkg()+".json"), uc.catalog(c.t, nil))
	}
	o.serve(globalNamespace, served)
	cached := c.withCache()
	cached.rollOutDeployments(metav1.NamespaceAll)
	return v0Runner{}, cached
}

func (v0Runner) begin(c *cluster, uc upgradeCase) {
	name := uc.pkg()
	c.createNamespace(name)
	meta := metav1.ObjectMeta{Namespace: name, Name: name}
	group := operatorsv1.OperatorGroup{ObjectMeta: meta}
	if uc.OwnNamespace {
		group.Spec.TargetNamespaces = []string{name}
	}
	c.mustCreate(&group)

	// On automatic approval, OLM would start the upgrade before the old release is up.
	old := name + ".v" + faulty.Old
	c.mustCreate(&v1alpha1.Subscription{ObjectMeta: meta, Spec: &v1alpha1.SubscriptionSpec{
		CatalogSource:          "catalog",
		CatalogSourceNamespace: globalNamespace,
		Package:                name,
		Channel:                "stable",
		StartingCSV:            old,
		InstallPlanApproval:    v1alpha1.ApprovalManual,
	}})
	c.eventually(func() error {
		c.approvePlansFor(name, func(csv string) bool { return csv == old })
		return c.csvHasSucceeded(name, old)
	})
}

// approvePlansFor approves the waiting InstallPlans for the wanted CSVs, and returns all plans for those.
func (c *cluster) approvePlansFor(namespace string, wanted func(csv string) bool) (plans []v1alpha1.InstallPlan) {
	var all v1alpha1.InstallPlanList
	c.mustList(&all, client.InNamespace(namespace))
	for _, plan := range all.Items {
		if !slices.ContainsFunc(plan.Spec.ClusterServiceVersionNames, wanted) {
			continue
		}
		if !plan.Spec.Approved && plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval {
			c.approve(&plan)
		}
		plans = append(plans, plan)
	}
	return plans
}

func (v0Runner) progress(c *cluster, uc upgradeCase) (upgraded bool, messages string) {
	name := uc.pkg()
	isNew := func(csv string) bool { return strings.HasPrefix(csv, name+".v"+faulty.New) }
	var found []string

	var sub v1alpha1.Subscription
	c.mustGet(name, name, &sub)
	if failed := sub.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed); failed.Status == corev1.ConditionTrue {
		found = append(found, "Subscription: "+failed.Message)
	}

	planComplete := false
	for _, plan := range c.approvePlansFor(name, isNew) {
		planComplete = planComplete || plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete
		if plan.Status.Message != "" {
			found = append(found, fmt.Sprintf("InstallPlan %s: %s", plan.Status.Phase, plan.Status.Message))
		}
	}

	var csvs v1alpha1.ClusterServiceVersionList
	c.mustList(&csvs, client.InNamespace(name))
	for _, csv := range csvs.Items {
		// Until the plan is complete, even a sound CSV lacks its requirements.
		if planComplete && isNew(csv.Name) {
			upgraded = csv.Status.Phase == v1alpha1.CSVPhaseSucceeded
			found = append(found, csvMessages(csv.Status)...)
		}
	}
	return upgraded, strings.Join(found, "; ")
}

// csvMessages returns a CSV's latest condition, its earlier failures and its unmet requirements.
func csvMessages(status v1alpha1.ClusterServiceVersionStatus) (messages []string) {
	// OLM takes a failed CSV through its phases again and again, so the failure may be in the past.
	for i, c := range status.Conditions {
		isFailure := c.Phase == v1alpha1.CSVPhaseFailed || c.Reason == v1alpha1.CSVReasonNeedsReinstall
		isLatest := i == len(status.Conditions)-1
		message := fmt.Sprintf("CSV %s, %s: %s", c.Phase, c.Reason, c.Message)
		if (isFailure || isLatest) && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	for _, need := range status.RequirementStatus {
		if need.Status != v1alpha1.RequirementStatusReasonPresent {
			messages = append(messages, fmt.Sprintf("%s %s: %s", need.Kind, need.Status, need.Message))
		}
	}
	return messages
}

func (v0Runner) end(c *cluster, uc upgradeCase) {
	for _, kind := range []client.Object{
		&v1alpha1.Subscription{},
		&v1alpha1.InstallPlan{},
		&v1alpha1.ClusterServiceVersion{},
		&operatorsv1.OperatorGroup{},
	} {
		must(c.t, c.DeleteAllOf(c.t.Context(), kind, client.InNamespace(uc.pkg())))
	}
}
