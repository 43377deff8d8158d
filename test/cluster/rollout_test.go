package cluster

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// rollOutDeployments stands in for the kubelet and the Deployment controller in a namespace: it keeps
// marking each Deployment as available. A request that fails is made again in the next round.
func (o *olmV0) rollOutDeployments(namespace string) {
	ctx := o.t.Context()
	var loop sync.WaitGroup
	o.t.Cleanup(loop.Wait)
	loop.Go(func() {
		for ctx.Err() == nil {
			var deployments appsv1.DeploymentList
			_ = o.List(ctx, &deployments, client.InNamespace(namespace))
			for _, d := range deployments.Items {
				if d.Status.ObservedGeneration != d.Generation {
					_ = o.rollOut(&d)
				}
			}
			time.Sleep(pollInterval)
		}
	})
}

// rollOut finishes a Deployment's rollout, unless OLM may still run the InstallPlan of the release that it replaces.
//
// The catalog operator runs a whole plan again if the plan has changed meanwhile, and the OLM operator changes its
// labels twice. With several namespaces, that run may wait long for its turn, and here pods start at once. If the
// plan's CSV were replaced and deleted by then, the plan would fail for good, or bring the old release back.
func (o *olmV0) rollOut(d *appsv1.Deployment) error {
	if owner := d.Labels["olm.owner"]; owner != "" {
		var csv v1alpha1.ClusterServiceVersion
		if err := o.get(d.Namespace, owner, &csv); err != nil {
			return err
		}
		if err := o.plansHaveEnded(d.Namespace, csv.Spec.Replaces); err != nil {
			return err
		}
	}
	return o.markRolledOut(d)
}

// plansHaveEnded returns an error while the catalog operator may still run an InstallPlan for a CSV.
func (o *olmV0) plansHaveEnded(namespace, csv string) error {
	var plans v1alpha1.InstallPlanList
	if err := o.List(o.t.Context(), &plans, client.InNamespace(namespace)); err != nil {
		return err
	}
	for _, plan := range plans.Items {
		phase := plan.Status.Phase
		hasRun := phase == v1alpha1.InstallPlanPhaseInstalling || phase == v1alpha1.InstallPlanPhaseComplete
		if hasRun && slices.Contains(plan.Spec.ClusterServiceVersionNames, csv) {
			if err := o.planIsComplete(plan); err != nil {
				return err
			}
		}
	}
	return nil
}

// planIsComplete returns an error unless an InstallPlan is complete, and the catalog operator will not run it again.
func (o *olmV0) planIsComplete(plan v1alpha1.InstallPlan) error {
	if status := plan.Status; status.Phase != v1alpha1.InstallPlanPhaseComplete {
		return fmt.Errorf("InstallPlan %s/%s is %s: %s", plan.Namespace, plan.Name, status.Phase, status.Message)
	}
	// After it has written that phase, the catalog operator may run the whole plan once more, from
	// a stale copy. Only its log shows that its own cache has caught up.
	logged, err := os.ReadFile(o.catalogOperator.logPath)
	if err != nil {
		return err
	}
	seen := fmt.Sprintf("ip=%s namespace=%s phase=Complete", plan.Name, plan.Namespace)
	if !strings.Contains(string(logged), seen) {
		return fmt.Errorf("the catalog operator has not logged %q", seen)
	}
	return nil
}

// markRolledOut gives a Deployment the status of a finished rollout.
func (c *cluster) markRolledOut(d *appsv1.Deployment) error {
	n := *d.Spec.Replicas
	d.Status = appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
		Conditions: []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}},
	}
	return c.Status().Update(c.t.Context(), d)
}
