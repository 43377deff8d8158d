package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// reportNeighbours names the Subscriptions whose upgrades another one stops. OLM v0 resolves a namespace as a
// whole, so one Subscription that it cannot resolve stops them all.
func (s *survey) reportNeighbours(entries []Subscription) {
	// culprits holds those that do so on any step, and culpritsToday those that do so already, by namespace.
	culprits, culpritsToday := map[string][]string{}, map[string][]string{}
	for e := range entries {
		entry := &entries[e]
		i := slices.IndexFunc(entry.Problems, func(p Problem) bool { return p.breaksNamespace })
		if i < 0 {
			continue
		}
		p := &entry.Problems[i]
		if p.Blocks = without(s.subscriptionsIn[entry.Namespace], entry.Name); len(p.Blocks) > 0 {
			const format = ", so OLM resolves nothing in namespace %s, which also stops the upgrades of %s"
			reason := p.Reason + fmt.Sprintf(format, entry.Namespace, textutil.List(p.Blocks))
			if s.opts.All {
				entry.Reason = strings.Replace(entry.Reason, p.Reason, reason, 1)
			}
			p.Reason = reason
		}
		culprits[entry.Namespace] = append(culprits[entry.Namespace], entry.Name)
		if p.step == 0 {
			culpritsToday[entry.Namespace] = append(culpritsToday[entry.Namespace], entry.Name)
		}
	}
	for i := range entries {
		entry := &entries[i]
		if entry.Kind != installed.SubscriptionKind.Name {
			continue
		}
		entry.BlockedBy = without(culprits[entry.Namespace], entry.Name)
		if today := culpritsToday[entry.Namespace]; s.opts.All && len(today) > 0 &&
			!slices.Contains(today, entry.Name) {
			entry.reportBlockedToday(today, s.opts.asksAboutMove())
		}
	}
}

// reportBlockedToday points from an entry to the neighbours that keep OLM from resolving its namespace.
func (s *Subscription) reportBlockedToday(culprits []string, isAboutMove bool) {
	mend := "mend " + textutil.Plural(
		len(culprits),
		"the Subscription ",
		"the Subscriptions ",
	) + textutil.List(
		culprits,
	)
	for i := range s.Problems {
		if p := &s.Problems[i]; p.isFailure && slices.Equal(p.Advice, []string{failureAdvice}) {
			p.Advice = []string{mend}
			s.Advice = adviceOf(s.Problems)
		}
	}
	// A plan that OLM has already made can still be carried out.
	if s.Safe && s.Next != "" && s.InstallPlan == "" && !isAboutMove {
		s.conclude(upgrade.Unsafe, "OLM resolves nothing in the namespace, because of "+textutil.List(culprits))
		s.Advice = []string{mend}
	}
}

// without returns a copy of some names that lacks one of them. It is not nil.
func without(names []string, name string) []string {
	return slices.DeleteFunc(append([]string{}, names...), func(other string) bool { return other == name })
}
