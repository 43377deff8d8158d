package cluster

import (
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// generatedByAnnotation names the InstallPlan that created the Subscription of a dependency.
const generatedByAnnotation = "olm.generated-by"

// isStuckWithoutPlan reports whether a Subscription whose InstallPlan is gone will wait for it for ever.
//
// OLM resolves nothing for a Subscription that is UpgradePending and refers to a plan. When that plan is
// deleted, OLM drops the reference, but it saves that change only if it also has a condition to remove.
// In any other state, a missing plan is just an old one that OLM has cleaned up.
func (c *Cluster) isStuckWithoutPlan(sub subscriptionObject) bool {
	willPlanAgain := sub.hasCondition("InstallPlanPending") || sub.hasCondition("InstallPlanFailed")
	if sub.Status.State != "UpgradePending" || willPlanAgain {
		return false
	}
	// A dump without any plans may have left them out, so only OLM's own condition counts there.
	if dump, isDump := c.store.(*kube.Dump); isDump && len(dump.Objects(planKind)) == 0 {
		return sub.hasCondition("InstallPlanMissing")
	}
	return true
}

// reportStuck makes a stuck Subscription not safe. If its upgrade would not be safe either, the advice
// is to fix that first, and only then to make OLM plan again.
func (in *installation) reportStuck(s *Subscription) {
	if in.missingPlan == "" {
		return
	}
	reason := in.missingPlanReason()
	if !s.Safe {
		reason += "; also, " + s.Reason
	}
	s.Advice = installed.AdviseAfterwards(s.Advice, "make OLM plan again: "+in.clearPlanCommand())
	s.MissingInstallPlan = in.missingPlan
	s.conclude(upgrade.Unsafe, reason)
}

func (in *installation) missingPlanReason() string {
	return "the Subscription is stuck: it waits for InstallPlan " + in.missingPlan +
		", which was deleted, and OLM makes no other"
}

// clearPlanCommand returns the command that removes the Subscription's references to its deleted plan.
func (in *installation) clearPlanCommand() string {
	sub := olmobject.SubscriptionAt(in.Metadata.Namespace, in.Metadata.Name)
	command := sub.Patch(olmobject.ForgetInstallPlan) + " --subresource=status"
	// Without a reference, OLM looks for the plan in this annotation, and fails the whole namespace if that is gone.
	if _, generated := in.Metadata.Annotations[generatedByAnnotation]; generated {
		return kubectl.Command(sub.Namespace, "annotate", sub.Name, generatedByAnnotation+"-") + " && " + command
	}
	return command
}
