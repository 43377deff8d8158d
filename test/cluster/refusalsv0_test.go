package cluster

import (
	"errors"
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
type v0Runner struct {
	// neighbour names an empty operator in the catalog.
	neighbour string
}

func startV0Runner(c *cluster, cases []upgradeCase) (upgradeRunner, *cluster) {
	o := startOLMv0(c)
	o.apply(`{apiVersion: operators.coreos.com/v1, kind: OLMConfig, metadata: {name: cluster},
		spec: {features: {disableCopiedCSVs: true}}}`)
	served := c.t.TempDir()
	for _, uc := range cases {
		writeFile(c.t, filepath.Join(served, uc.pkg()+".json"), uc.catalog(c.t, nil))
	}
	writeFile(c.t, filepath.Join(served, "neighbour.yaml"), o.emptyOperator("neighbour", "1.0.0"))
	o.serve(globalNamespace, served)
	cached := o.withCache()
	cached.rollOutDeployments(metav1.NamespaceAll)
	return v0Runner{"neighbour"}, cached.cluster
}

func (r v0Runner) begin(c *cluster, uc upgradeCase) {
	name := uc.pkg()
	c.createNamespace(name)
	group := operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name}}
	if uc.OwnNamespace {
		group.Spec.TargetNamespaces = []string{name}
	}
	c.mustCreate(&group)

	// On automatic approval, OLM would start the upgrade before the old release is up.
	old := name + ".v" + faulty.Old
	c.mustCreate(manualSubscription(name, name, old))
	c.eventually(func() error {
		c.approvePlansFor(name, func(csv string) bool { return csv == old })
		return c.csvHasSucceeded(name, old)
	})
	if uc.bad && uc.PassedOver {
		r.expectSilence(c, name)
		// Without the old release to stay on, OLM has to say why it does not take the new one.
		for _, pkg := range []string{name, r.neighbour} {
			must(c.t, c.Delete(c.t.Context(), manualSubscription(name, pkg, "")))
		}
		csv := v1alpha1.ClusterServiceVersion{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: old}}
		must(c.t, c.Delete(c.t.Context(), &csv))
		sub := manualSubscription(name, name, name+".v"+faulty.New)
		// OLM may yet write the deleted Subscription's status to one of the same name.
		sub.Name = "again"
		c.mustCreate(sub)
	}
}

// expectSilence proves that OLM has considered a package's new release, and has neither planned it nor complained.
// OLM resolves a namespace as a whole, so the upgrade would be planned no later than the neighbour.
func (r v0Runner) expectSilence(c *cluster, name string) {
	var sub v1alpha1.Subscription
	c.eventually(func() error {
		if c.mustGet(name, name, &sub); sub.Status.InstalledCSV == "" {
			return fmt.Errorf("the Subscription does not know its release yet: %+v", sub.Status)
		}
		return nil
	})
	c.mustCreate(manualSubscription(name, r.neighbour, ""))
	c.eventually(func() error {
		if len(c.approvePlansFor(name, func(csv string) bool { return strings.HasPrefix(csv, r.neighbour) })) == 0 {
			return errors.New("the neighbour is not planned")
		}
		return nil
	})
	if plans := c.approvePlansFor(name, func(csv string) bool { return csv == name+".v"+faulty.New }); plans != nil {
		c.t.Fatalf("OLM has planned %s", plans[0].Spec.ClusterServiceVersionNames)
	}
	if failure := c.resolutionFailure(name); failure != "" {
		c.t.Fatalf("want OLM to say nothing, got: %s", failure)
	}
}

// resolutionFailure returns why OLM cannot resolve a namespace, or "".
func (c *cluster) resolutionFailure(namespace string) string {
	var subs v1alpha1.SubscriptionList
	c.mustList(&subs, client.InNamespace(namespace))
	for _, sub := range subs.Items {
		failed := sub.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed)
		if failed.Status == corev1.ConditionTrue {
			return failed.Message
		}
	}
	return ""
}

func manualSubscription(namespace, pkg, startingCSV string) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pkg},
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource:          "catalog",
			CatalogSourceNamespace: globalNamespace,
			Package:                pkg,
			Channel:                "stable",
			StartingCSV:            startingCSV,
			InstallPlanApproval:    v1alpha1.ApprovalManual,
		},
	}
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
	if failure := c.resolutionFailure(name); failure != "" {
		found = append(found, "Subscription: "+failure)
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
	// Until the plan is complete, even a sound CSV lacks its requirements.
	upgraded = planComplete &&
		slices.ContainsFunc(csvs.Items, func(csv v1alpha1.ClusterServiceVersion) bool { return isNew(csv.Name) })
	for _, csv := range csvs.Items {
		// What the new release depends on has to succeed too.
		if planComplete && csv.Name != name+".v"+faulty.Old {
			upgraded = upgraded && csv.Status.Phase == v1alpha1.CSVPhaseSucceeded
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
