package docs_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/docs"
	"github.com/olmcompat/olmcompat/pkg/internal/madeup"
	"github.com/olmcompat/olmcompat/pkg/plan"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

func randomRows(random *rand.Rand) string {
	span := func(first int) string {
		from := first + random.IntN(4)
		return []string{
			fmt.Sprintf("1.%d", from), fmt.Sprintf("1.%d+", from), fmt.Sprintf("..1.%d", from),
			fmt.Sprintf("1.%d..1.%d", from, from+1), fmt.Sprintf("1.%d.1..1.%d", from, from+1), fmt.Sprintf("1.%d.1", from),
		}[random.IntN(6)]
	}
	var rows strings.Builder
	rows.WriteString("support:\n")
	for range 3 {
		fmt.Fprintf(&rows, "- {istio: %q, operator: %q}\n", span(20), span(0))
	}
	rows.WriteString("streams:\n")
	fmt.Fprintf(&rows, "- {name: a, operator: %q, istio: %q}\n", span(0), span(20))
	fmt.Fprintf(&rows, "- {name: b, operator: %q}\n", span(0))
	fmt.Fprintf(&rows, "- {name: c, operator: %q, ref: a}\n", span(0))
	return rows.String()
}

func TestDocsSelectAndPlanAgreeOnWhatIsSupported(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		rows := randomRows(random)
		project, built, err := madeup.Project(rows, "1.0.0", "1.1.0", "1.1.1", "1.2.0", "1.3.0")
		if err != nil {
			t.Fatalf("%v\n%s", err, rows)
		}
		planner, err := plan.New(project.Matrix, built)
		if err != nil {
			t.Fatal(err)
		}
		table := docs.New(project, built)
		for _, release := range table.Releases {
			v := semver.MustParse(release.Version)
			fits := map[string][]string{"default": release.Istio, "a": nil, "b": nil, "c": nil}
			for _, stream := range release.Streams {
				fits[stream.Name] = stream.Istio
			}
			for _, istio := range table.Istio {
				for stream, istios := range fits {
					answer, selectErr := streams.Select(project.Matrix, v, streams.Request{Version: stream, Istio: istio.Version})
					route, planErr := planner.Plan(plan.Request{Operator: v, Stream: stream, Istio: istio.Version, ToIstio: istio.Version})
					if selectErr != nil || planErr != nil {
						t.Fatalf("%v; %v\n%s", selectErr, planErr, rows)
					}
					listed, selected := slices.Contains(istios, istio.Version), answer.Selection != nil && !answer.Untested
					if listed != selected || listed != route.Start.Supported {
						t.Fatalf("%s with %s on Istio %s: docs %t, select %t, plan %t\n%s", v, stream, istio.Version, listed, selected, route.Start.Supported, rows)
					}
				}
			}
		}
	}
}
