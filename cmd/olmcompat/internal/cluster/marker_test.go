package cluster_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// withMarkers is the lens package with a guard that keeps a marker in each release.
func withMarkers(t *testing.T) cluster.Package {
	m := bare(t, lensMatrix+`guard: {image: "example.com/guard:v1", marker: true}`).Matrix
	p := withAnnotatedBundles(t, func(release string) string {
		v, err := version.Parse(release)
		must(t, err)
		return fmt.Sprintf("%s: %q", matrix.GuardTableAnnotation, matrix.GuardTable(m, v))
	})
	var earlier []version.Version
	for i, b := range p.Catalog.Bundles {
		v, err := version.Parse(strings.TrimPrefix(b.Name, "lens.v"))
		must(t, err)
		for _, kind := range upgrade.NewAssessor(m, nil).ReleaseKinds(v, earlier, earlier) {
			api := fbc.MarkerAPI("lens", kind)
			value, err := json.Marshal(map[string]string{"group": api.Group, "version": api.Version, "kind": kind})
			must(t, err)
			b.Properties = append(b.Properties, fbc.Property{Type: "olm.gvk", Value: value})
		}
		p.Catalog.Bundles[i], earlier = b, append(earlier, v)
	}
	return p
}

func TestCheckPredictsWhatOLMTakesUnderAMarker(t *testing.T) {
	packages := []cluster.Package{withMarkers(t)}
	for _, c := range []struct {
		installed, istio, next string
		safe                   bool
	}{
		{"1.0.0", "1.20.3", "1.1.0", true},
		{"1.1.0", "1.20.3", "1.3.0", false},
		{"1.1.0", "1.21.0", "1.3.0", true},
	} {
		subscription := automatic(subscribed("lens", "stable", c.installed, ""))
		report := check(t, packages, subscription, istiod(c.istio), lens("main", ""))
		if s := report.Subscriptions[0]; s.Next != c.next || s.Safe != c.safe || !s.Guarded {
			t.Errorf("%+v:\n%s", c, report)
		}
	}
}

func TestCheckRepeatsWhatTheGuardSaysOnTheSubscription(t *testing.T) {
	for status, want := range map[string]string{"True": "It waits.", "False": ""} {
		condition := fmt.Sprintf(`status: {conditions: [{type: UpgradeHeld, status: %q, message: It waits.}], `, status)
		subscription := strings.Replace(subscribed("lens", "stable", "1.1.0", ""), "status: {", condition, 1)
		report := check(t, []cluster.Package{withMarkers(t)}, automatic(subscription), istiod("1.20.3"))
		if got := report.Subscriptions[0].Hold; got != want {
			t.Errorf("with the condition %s, the hold is %q", status, got)
		}
	}
}

func TestAGuardsChoiceIsUnknownWithoutAMatrix(t *testing.T) {
	var catalog strings.Builder
	must(t, fbc.Write(&catalog, withMarkers(t).Catalog, fbc.JSON))
	opts := cluster.Options{Catalog: write(t, "catalog.json", catalog.String())}
	subscription := automatic(subscribed("lens", "stable", "1.1.0", ""))
	expectEntry(t, checkAll(t, opts, subscription).Subscriptions[0], "unknown", "the guard of 1.1.0")

	opts.OpenShift = openShift4(19)
	expectEntry(t, checkAll(t, opts, subscription).Subscriptions[0], "safe", "")
}
