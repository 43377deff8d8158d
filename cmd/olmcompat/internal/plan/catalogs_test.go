package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestACatalogThatCannotBeBuiltFailsOnlyTheRequestsThatNeedIt(t *testing.T) {
	project, built, err := catalogtest.Project(`
support: [{istio: "1.20..1.21", operator: "1.0+"}]
targets: [v4.16, v4.17, v4.18]`, "1.0.0", "1.1.0")
	must(t, err)
	project.Matrix.Targets[1].Operator = version.Of(version.Version{Major: 9}) // v4.17 now has no release.

	request := func(fromOpenShift, toOpenShift string) plan.Request {
		r := from("1.0.0", "1.20", "1.21")
		r.With[axis.OpenShift], err = axis.Builtin(axis.OpenShift).Parse(fromOpenShift)
		must(t, err)
		r.To[axis.OpenShift], err = axis.Builtin(axis.OpenShift).Parse(toOpenShift)
		must(t, err)
		return r
	}
	withProject := plan.Config{Matrix: project.Matrix, Catalog: built, Project: project}
	for name, c := range map[string]struct {
		config  plan.Config
		failing plan.Request
	}{
		"at the start":      {withProject, request("4.17", "4.18")},
		"at the goal":       {withProject, request("4.16", "4.17")},
		"on the way":        {withProject, request("4.16", "4.18")},
		"without a project": {plan.Config{Matrix: project.Matrix, Catalog: built}, request("4.17", "4.18")},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := plan.New(c.config)
			must(t, err)
			for range 2 {
				if _, err := p.Plan(c.failing); !strings.Contains(fmt.Sprint(err), "v4.17") {
					t.Errorf("got the error %v, want one about v4.17", err)
				}
				// For two of the cases this has the same goal, and so would share the failed search.
				if got := mustPlan(t, p, request("4.18", "4.18")); !got.Safe || route(got) != "istio 1.21" {
					t.Errorf("the next request has the route %q, and safe is %t", route(got), got.Safe)
				}
			}
		})
	}
}
