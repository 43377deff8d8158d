package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// holdSharedPlans takes back "safe" where the plan would also install
// something that is not safe, or that was not judged.
func holdSharedPlans(verdicts []Subscription, installations []*installation) {
	type namespacedCSV struct{ namespace, name string }
	safe := map[namespacedCSV]bool{}
	for i, in := range installations {
		if len(in.route) > 0 {
			key := namespacedCSV{in.Metadata.Namespace, in.route[0].Name}
			others, seen := safe[key]
			safe[key] = verdicts[i].Safe && (others || !seen)
		}
	}
	for i := range verdicts {
		s := &verdicts[i]
		for _, name := range s.plan.csvNames() {
			switch isSafe, judged := safe[namespacedCSV{s.Namespace, name}]; {
			case !s.Safe || isSafe:
			case judged:
				s.hold(fmt.Sprintf("InstallPlan %s also installs %s, which is not safe", s.InstallPlan, name))
			default:
				s.hold(fmt.Sprintf("InstallPlan %s also installs %q, which was not judged", s.InstallPlan, name))
				s.Advice = append(s.Advice, "check with that package's matrix too", "approve the plan by hand")
			}
		}
	}
}

func (s *Subscription) hold(reason string) {
	s.Safe, s.Reason, s.plan = false, reason, nil
}

// Approve approves each InstallPlan that [Cluster.Check] found safe, and notes
// that in the report. A plan that has changed since then is left alone, and
// turns not safe. A failure to approve one plan does not stop the others.
func (c *Cluster) Approve(ctx context.Context, report *Report) error {
	server, isLive := c.store.(*kube.Live)
	if !isLive {
		return errors.New("a dump cannot be approved")
	}
	var failures []error
	for i := range report.Subscriptions {
		s := &report.Subscriptions[i]
		if s.plan == nil || !s.Safe || s.Approved {
			continue
		}
		s.Approved = slices.ContainsFunc(report.Subscriptions, func(other Subscription) bool {
			return other.Approved && other.plan.Metadata == s.plan.Metadata
		})
		if s.Approved {
			continue
		}
		switch err := approve(ctx, server, s.plan); {
		case err == nil:
			s.Approved = true
		case errors.Is(err, kube.ErrChanged):
			s.hold(fmt.Sprintf("InstallPlan %s changed while it was being judged", s.InstallPlan))
			s.Advice = []string{"check again"}
		default:
			failures = append(failures, fmt.Errorf("approving InstallPlan %s/%s: %w", s.Namespace, s.InstallPlan, err))
		}
	}
	return errors.Join(failures...)
}

func approve(ctx context.Context, server *kube.Live, plan *installPlan) error {
	meta := plan.Metadata
	// OLM writes a plan's steps a moment after it creates the plan.
	if meta.ResourceVersion == "" || plan.Status.Phase == "" {
		return kube.ErrChanged
	}
	return kube.Patch(
		ctx,
		server,
		planKind,
		kube.Metadata{Name: meta.Name, Namespace: meta.Namespace, ResourceVersion: string(meta.ResourceVersion)},
		map[string]bool{"approved": true},
	)
}
