package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// rejectSharedPlans makes a result not safe if its InstallPlan also installs something that is not safe,
// or that was not evaluated. results[i] belongs to installations[i].
func rejectSharedPlans(results []Subscription, installations []*installation) {
	type namespacedCSV struct{ namespace, name string }
	answers := map[namespacedCSV]upgrade.Answer{}
	for i, in := range installations {
		if len(in.route) > 0 {
			key := namespacedCSV{in.Metadata.Namespace, in.route[0].Name}
			answers[key] = results[i].Answer.And(cmp.Or(answers[key], upgrade.Safe))
		}
	}
	for i := range results {
		s := &results[i]
		for _, name := range s.safePlan.csvNames() {
			answer, evaluated := answers[namespacedCSV{s.Namespace, name}]
			switch {
			case !s.Safe || answer == upgrade.Safe:
			case evaluated:
				s.conclude(
					answer,
					fmt.Sprintf("InstallPlan %s also installs %s, which is not safe", s.InstallPlan, name),
				)
			default:
				const format = "InstallPlan %s also installs %q, which was not checked"
				s.conclude(upgrade.Unknown, fmt.Sprintf(format, s.InstallPlan, name))
				s.Advice = append(s.Advice, "check with that package's matrix too", "approve the plan by hand")
			}
		}
	}
}

// Approve approves each InstallPlan that [Cluster.Check] found safe, and records that in the report.
// A plan that has changed since then is left alone, and becomes not safe.
// A failure to approve one plan does not stop the others.
func (c *Cluster) Approve(ctx context.Context, report *Report) error {
	client, isLive := c.store.(*kube.Client)
	if !isLive {
		return errors.New("a dump cannot be approved")
	}
	var failures []error
	for i := range report.Subscriptions {
		s := &report.Subscriptions[i]
		if s.safePlan == nil || !s.Safe || s.Approved {
			continue
		}
		// Someone has asked for manual approval, and OLM's own checks alone are no reason to overrule them.
		if s.Matrix == "" {
			s.Advice = []string{"approve the plan by hand, as there is no matrix to check it against"}
			continue
		}
		// Several Subscriptions of a namespace may share one plan.
		s.Approved = slices.ContainsFunc(report.Subscriptions, func(other Subscription) bool {
			return other.Approved && other.safePlan.Metadata == s.safePlan.Metadata
		})
		if s.Approved {
			continue
		}
		err := approvePlan(ctx, client, s.safePlan)
		switch {
		case err == nil:
			s.Approved = true
		case errors.Is(err, kube.ErrChanged):
			s.conclude(upgrade.Unknown, fmt.Sprintf("InstallPlan %s changed while it was being checked", s.InstallPlan))
			s.Advice = []string{"check again"}
		default:
			failures = append(failures, fmt.Errorf("approving InstallPlan %s/%s: %w", s.Namespace, s.InstallPlan, err))
		}
	}
	return errors.Join(failures...)
}

func approvePlan(ctx context.Context, client *kube.Client, plan *installPlan) error {
	meta := plan.Metadata
	// OLM writes a plan's steps a moment after it creates the plan. Until then, what it installs is unknown.
	if meta.ResourceVersion == "" || plan.Status.Phase == "" {
		return kube.ErrChanged
	}
	ref := kube.Ref{
		Kind:            planKind,
		Namespace:       meta.Namespace,
		Name:            meta.Name,
		ResourceVersion: string(meta.ResourceVersion),
	}
	return kube.Patch(ctx, client, ref, map[string]bool{"approved": true}, nil)
}
