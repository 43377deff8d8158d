package cluster_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
)

func TestAReleaseThatOLMInstallsWithoutAskingCountsAgainstAMove(t *testing.T) {
	const blocks = "on OpenShift 4.18 OLM upgrades it to 2.0.0 without asking, and 2.0.0 holds the cluster"
	capped := slices.Repeat([]string{demo("stable: 1.0.0 2.0.0/max18")}, 2)
	waiting := subscribed("demo", "stable", "1.0.0", "2.0.0")
	approved := strings.NewReplacer("approved: false", "approved: true", "RequiresApproval", "Installing")
	v1 := func(filter string) string { return strings.ReplaceAll(extension("1.0.0", filter), "lens", "demo") }
	for name, c := range map[string]struct {
		catalogs                     []string
		object, want, reason, advice string
	}{
		"automatic": {
			capped, automatic(onFirstRelease), "unsafe", blocks,
			"stay at 1.0.0, with manual approval, until the cluster runs OpenShift 4.19",
		},
		"manual":         {capped, waiting, "safe", "", ""},
		"approved":       {capped, approved.Replace(waiting), "unsafe", blocks, "check again"},
		"OLM v1":         {capped, v1("channels: [stable]"), "unsafe", blocks, "stay at 1.0.0"},
		"OLM v1, pinned": {capped, v1("version: 1.0.0"), "safe", "", ""},
		"only on the way to the head": {
			slices.Repeat([]string{demo("stable: 1.0.0 2.0.0/max18 3.0.0")}, 2),
			automatic(onFirstRelease), "safe", "", "",
		},
		"stranded": {
			[]string{demo("stable: 1.0.0 2.0.0"), demo("stable: 1.0.0 3.0.0")},
			automatic(onFirstRelease), "unsafe", "ranges over 2.0.0", "stay at 1.0.0",
		},
		"on a later OpenShift": {
			[]string{demo("stable: 1.0.0"), demo("stable: 1.0.0 2.0.0/max19"), demo("stable: 1.0.0 2.0.0/max19")},
			automatic(onFirstRelease), "unsafe", "on OpenShift 4.19 OLM upgrades it to 2.0.0", "OpenShift 4.20",
		},
		"after the move": {
			[]string{demo("stable: 1.0.0"), demo("stable: 1.0.0 2.0.0/max19")},
			automatic(onFirstRelease), "safe", "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			goal := openShift4(uint64(17 + len(c.catalogs)))
			opts := cluster.Options{Catalog: shop(t, c.catalogs...), OpenShift: goal}
			s := checkAll(t, opts, c.object).Subscriptions[0]
			expectEntry(t, s, c.want, c.reason)
			if advice := strings.Join(s.Advice, "; "); !strings.Contains(advice, c.advice) {
				t.Errorf("the advice is %q, want %q", advice, c.advice)
			}
		})
	}
}
