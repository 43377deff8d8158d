package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// evaluator combines what the matrix says about an installation with what OLM is about to do to it.
type evaluator struct {
	*installation
	installed.Evaluator
}

func newEvaluator(in *installation, resources []installed.Resource) evaluator {
	state := installed.Installation{
		Matrix:          in.Matrix,
		MatrixEvaluator: in.matrixEvaluator,
		Releases:        in.Releases,
		Route:           graph.VersionsOf(in.route),
		Observations:    in.observations,
		Resources:       resources,
		Unknowns:        slices.Concat(in.routeUnknowns, in.resourceUnknowns),
	}
	if in.installed != nil {
		state.Installed = &in.installed.Version
	}
	return evaluator{in, installed.NewEvaluator(state)}
}

// evaluate returns the installation's entry in the report.
func (e evaluator) evaluate() Subscription {
	if s, held := e.evaluateUpToGuard(); held {
		return s
	}
	s := e.describe()
	if e.installed != nil {
		s.Installed = e.installed.String()
		s.Supported, s.Present = e.Conclude(e.installed.Version, e.Problems(e.installed.Version))
		s.Verdict = e.Verdict(e.installed.Version)
	}
	switch {
	case len(e.route) > 0:
		s.Next = e.route[0].String()
		release, problems := e.routeProblems()
		s.Verdict = e.Verdict(release)
		s.Safe, s.Reason = e.Conclude(release, problems)
		if len(problems) > 0 {
			s.Advice = e.advice(release)
		}
	case s.Supported:
		s.Safe = true
		s.Reason = e.noUpgradeReason
	case e.installed != nil:
		s.Reason = s.Present
		s.Advice = e.advice(e.installed.Version)
	default:
		s.Reason = strings.Join(append([]string{"nothing is installed or planned"}, e.Unknowns...), "; ")
	}
	e.reportHold(&s)
	e.reportRefusals(&s)
	if len(e.Resources) == 0 && len(e.Unknowns) == 0 {
		s.Reason += "; found none of the operator's resources, so " + s.Field + " is taken as unset"
	}
	e.reportPlan(&s)
	return s
}

// describe returns an entry that identifies the installation, and has no verdict yet.
// Its lists are not nil, so that they are [] in JSON.
func (e evaluator) describe() Subscription {
	s := Subscription{
		Kind:      e.Kind,
		Name:      e.Metadata.Name,
		Namespace: e.Metadata.Namespace,
		Package:   e.Matrix.Package,
		Channels:  append([]string{}, e.channels...),
		Resources: []Resource{},
		Field:     e.Matrix.Field(),
		Advice:    []string{},
		Present:   "nothing",
		Range:     e.extension.versionRange(),
	}
	for _, r := range e.Resources {
		s.Resources = append(s.Resources, Resource{r.Kind, r.Namespace, r.Name, r.Version})
	}
	return s
}

// reportPlan names the waiting InstallPlan, and marks it for approval if it installs the release that was found safe.
func (e evaluator) reportPlan(s *Subscription) {
	if e.plan == nil {
		return
	}
	s.InstallPlan = e.plan.Metadata.Name
	if !s.Safe {
		return
	}
	if len(e.route) == 0 || !slices.Contains(e.plan.csvNames(), e.route[0].Name) {
		s.markUnsafe(fmt.Sprintf("InstallPlan %s does not install what the Subscription expects", s.InstallPlan))
		return
	}
	s.safePlan = e.plan
}

// routeProblems returns the first release of the route that is not safe, and its problems.
// If all are safe, it returns the first release and no problems.
func (e evaluator) routeProblems() (version.Version, []string) {
	next := e.route[0].Version
	if e.isPlanOutsideChannel() {
		outside := fmt.Sprintf("%s is planned, but is not in channel %s", next, e.channels[0])
		return next, append(e.Problems(next), outside)
	}
	from := e.installed
	for i, to := range e.route {
		problems := e.Problems(to.Version)
		if from != nil {
			problems = append(e.UpgradeProblems(from.Version, to.Version), problems...)
		}
		if len(problems) > 0 {
			if i > 0 {
				problems[0] = fmt.Sprintf("OLM goes on to %s without asking, and %s", to, problems[0])
			}
			return to.Version, problems
		}
		from = &to
	}
	return next, nil
}

// isPlanOutsideChannel reports whether the waiting plan installs a release that the subscribed channel
// lacks. Such a plan is left over from before a change of channel.
func (e evaluator) isPlanOutsideChannel() bool {
	next := e.route[0].Version
	if _, withdrawn := e.Matrix.Withdrawn(next); e.plan == nil || withdrawn {
		return false
	}
	return slices.ContainsFunc(e.knownChannels(), func(c matrix.Channel) bool {
		return slices.Contains(e.channels, c.Name) && !slices.ContainsFunc(c.Members, next.EQ)
	})
}
