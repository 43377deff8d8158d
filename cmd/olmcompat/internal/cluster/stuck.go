package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
)

// generatedBy names the plan that made the Subscription of a dependency.
const generatedBy = "olm.generated-by"

type condition struct {
	Type   string
	Status kube.Scalar
}

// isStuck reports a Subscription that waits for a plan which is gone.
//
// OLM resolves nothing for one that is UpgradePending and names a plan. When
// that plan goes, OLM forgets it, but stores this only if it also has a
// condition to remove. In any other state a missing plan is an old one that
// OLM has cleared away, which it marks InstallPlanMissing.
func (c *Cluster) isStuck(ctx context.Context, namespace string, sub subscription) bool {
	status := sub.Status
	has := func(name string) bool {
		return slices.ContainsFunc(
			status.Conditions,
			func(c condition) bool { return c.Type == name && c.Status != "False" },
		)
	}
	if status.State != "UpgradePending" || has("InstallPlanPending") || has("InstallPlanFailed") {
		return false
	}
	// A dump without any plan may have left them out, so there it takes OLM's word.
	if d, isDump := c.store.(*kube.Dump); isDump && len(d.Of(planKind)) == 0 {
		return has("InstallPlanMissing")
	}
	_, err := c.store.Get(ctx, planKind, namespace, status.InstallPlanRef.Name)
	return errors.Is(err, kube.ErrNotFound)
}

// reportStuck puts the missing plan first. Where the upgrade would not be safe either, that is to be mended before it.
func (in *installation) reportStuck(s *Subscription) {
	if in.missingPlan == "" {
		return
	}
	reason := fmt.Sprintf(
		"the Subscription is stuck: it waits for InstallPlan %s, which was deleted, and OLM makes no other",
		in.missingPlan,
	)
	way := "make OLM plan again: " + in.unstick()
	if !s.Safe {
		reason += "; also, " + s.Reason
	}
	for i := range s.Advice {
		s.Advice[i] += ", and then " + way
	}
	if len(s.Advice) == 0 {
		s.Advice = []string{way}
	}
	s.MissingInstallPlan = in.missingPlan
	s.hold(reason)
}

// unstick is the command that clears what OLM would have.
func (in *installation) unstick() string {
	sub := olmobject.SubscriptionAt(in.Metadata.Namespace, in.Metadata.Name)
	command := sub.Patch(
		`{"status":{"installPlanRef":null,"installplan":null,"currentCSV":null,"state":null}}`,
	) + " --subresource=status"
	// With no reference, OLM looks for the annotation's plan, and fails the whole namespace if that is gone.
	if _, generated := in.Metadata.Annotations[generatedBy]; generated {
		return kubectl.In(sub.Namespace, "annotate", sub.Name, generatedBy+"-") + " && " + command
	}
	return command
}
