package plan_test

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func csvOf(release string) string { return "bundles/" + release + "/manifests/csv.yaml" }
func crdOf(release string) string { return "bundles/" + release + "/manifests/crd.yaml" }

// onDisk makes a project whose bundles have manifests, and which both OLMs install.
func onDisk(t *testing.T, rows string, releases ...string) projecttest.Project {
	t.Helper()
	p := projecttest.Small(t, rows, releases...)
	for _, release := range releases {
		addToSpec(p, release, "installModes: [{type: AllNamespaces, supported: true}]")
	}
	return p
}

func addToSpec(p projecttest.Project, release, line string) {
	p.Replace(csvOf(release), "\nspec:\n", "\nspec:\n  "+line+"\n")
}

// limitOpenShift makes a release keep its cluster at OpenShift 4.18.
func limitOpenShift(p projecttest.Project, release string) {
	properties := `'[{"type": "olm.maxOpenShiftVersion", "value": "4.18"}]'`
	p.Replace(csvOf(release), "\nmetadata:\n", "\nmetadata:\n  annotations: {olm.properties: "+properties+"}\n")
}

// requireField makes a change to a release's CRD that OLM v1's check refuses.
func requireField(p projecttest.Project, release string) {
	p.Replace(crdOf(release), "          spec:\n", "          spec:\n            required: [version]\n")
}

func plannerOf(t *testing.T, project *catalog.Project) *plan.Planner {
	t.Helper()
	built, err := project.BuildTarget("")
	must(t, err)
	p, err := plan.New(plan.Config{Matrix: project.Matrix, Catalog: built, Project: project})
	must(t, err)
	return p
}

// ask returns a request. with and to hold pairs such as openshift=4.18, separated by spaces.
func ask(t *testing.T, release, with, to string) (r plan.Request) {
	t.Helper()
	parse := func(pairs string) axis.Versions {
		versions := axis.Versions{}
		for pair := range strings.FieldsSeq(pairs) {
			var err error
			if name, text, _ := strings.Cut(pair, "="); name == "operator" {
				r.ToOperator, err = version.ParseSet(text)
			} else {
				versions[name], err = axis.Parse(text)
			}
			must(t, err)
		}
		return versions
	}
	r.With, r.To = parse(with), parse(to)
	var err error
	r.Operator, err = version.Parse(release)
	must(t, err)
	return r
}

func runbookText(t *testing.T, p *plan.Plan) string {
	t.Helper()
	book, err := p.Runbook(plan.Cluster{})
	must(t, err)
	return strings.Join(strings.Fields(book.Text()), " ")
}
