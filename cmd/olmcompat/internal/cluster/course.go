package cluster

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// course is an installation's way through the OpenShifts up to the cluster's goal. Step 0 is staying on today's,
// and each further step is an upgrade of OpenShift.
type course struct {
	evaluator
	openShifts []version.Minor
	// steps holds the catalog on each OpenShift, without the releases that a version range keeps out.
	steps []packageCatalog
	// start is today's state, without what OLM reports as failed.
	start upgrade.State
}

// newCourse takes the OpenShifts of a survey, which has none unless it is of all operators.
func newCourse(e evaluator, openShifts []version.Minor) course {
	c := course{evaluator: e, openShifts: openShifts, start: e.stateToday()}
	c.start.Cluster.Failures = nil
	if openShifts == nil {
		c.openShifts = []version.Minor{e.newestVersions()[axis.OpenShift].Minor()}
	}
	if e.catalogs == nil {
		c.steps = make([]packageCatalog, len(c.openShifts))
		c.steps[0].catalog = c.start.Catalog
		return c
	}
	return c.within(e.extension.versionRange())
}

// within returns the course on which only the releases in a version range, which may be empty, can be installed.
func (c course) within(versionRange string) course {
	c.steps = slices.Clone(c.catalogs)
	narrowed := map[*graph.Package]*graph.Package{}
	for i, step := range c.steps {
		if versionRange == "" || step.objects == nil {
			continue
		}
		catalog := *step.catalog
		if narrowed[catalog.Graph] == nil {
			narrowed[catalog.Graph], c.steps[i].err = catalog.Graph.Only(nil, versionRange)
		}
		catalog.Graph = narrowed[catalog.Graph]
		if c.steps[i].catalog = &catalog; c.steps[i].err != nil {
			c.steps[i].catalog, c.steps[i].objects = nil, nil
		}
	}
	c.start.Catalog = c.steps[0].catalog
	return c
}

// take assesses a step from the state before it, and returns the state after it.
func (c course) take(state upgrade.State, step int) (upgrade.Assessment, upgrade.State) {
	var move upgrade.Move = upgrade.Stay{}
	if step > 0 {
		move = upgrade.Axis{Name: axis.OpenShift, To: axis.OfMinor(c.openShifts[step]), Catalog: c.steps[step].catalog}
	}
	return c.assessor.Assess(state, move), c.assessor.After(state, move)
}

// faults returns the reasons in the assessment of a step that are problems, given the state after it.
func (c course) faults(assessment upgrade.Assessment, after upgrade.State, step int) []upgrade.Reason {
	causes := []upgrade.Cause{upgrade.PackageGone, upgrade.ChannelGone, upgrade.MaxOpenShift}
	if !c.needsNoEdge(after) {
		causes = append(causes, upgrade.Stuck, upgrade.Stranded)
	}
	// What is unsupported today matters to a move only if it still is afterwards.
	if step > 0 || len(c.steps) == 1 {
		causes = append(causes, unsupportedCauses...)
	}
	return assessment.Reasons(causes...)
}

// needsNoEdge reports whether a ClusterExtension ignores the upgrade edges, and has a release to choose.
func (c course) needsNoEdge(s upgrade.State) bool {
	if !c.extension.Spec.Source.Catalog.ignoresEdges() {
		return false
	}
	s.Installed = nil
	return !c.assessor.Assess(s, upgrade.Stay{}).Has(upgrade.Stuck)
}

// position is a state on the OpenShift of a step.
type position struct {
	upgrade.State
	step int
}

// firstFault returns the first step after a position that has a problem, or the number of steps if none has.
func (c course) firstFault(from position) int {
	state := from.State
	for step := from.step + 1; step < len(c.steps); step++ {
		var assessment upgrade.Assessment
		if assessment, state = c.take(state, step); len(c.faults(assessment, state, step)) > 0 {
			return step
		}
	}
	return len(c.steps)
}

// advance takes a position to a later step, whatever speaks against that.
func (c course) advance(at position, step int) position {
	for at.step < step {
		at.step++
		_, at.State = c.take(at.State, at.step)
	}
	return at
}

// hasWayAhead reports whether a state has no problem as it is.
func (c course) hasWayAhead(state upgrade.State) bool {
	return len(c.faults(c.assessor.Assess(state, upgrade.Stay{}), state, 0)) == 0
}
