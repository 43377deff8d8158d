package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Strategy is how the operand is upgraded.
type Strategy string

// The strategies, named as in the Sail operator.
const (
	// InPlace upgrades the operand by at most its axis's step at a time.
	InPlace Strategy = "InPlace"
	// RevisionBased starts a new revision of Istio beside the old one. It may go one minor version
	// further, unless the operator installs node agents, which cannot skip one. The step includes
	// the wait until workloads and revision tags have left the old revision, so the release and
	// stream do not change while both run.
	RevisionBased Strategy = "RevisionBased"
)

// Request says what a cluster runs, and what it should be upgraded to.
type Request struct {
	// Operator is the installed release.
	Operator version.Version
	// With holds the versions that run, and To those to reach. An axis that To leaves out stays as it is.
	With, To axis.Versions
	// ToOperator, unless it is empty, asks for the newest of these releases that the goal's catalog has.
	// A withdrawn release or a prerelease is chosen only if there is no other.
	ToOperator version.Set
	// Stream is "" if the field that picks it is unset. Where the operator installs its operand, ""
	// stands for the stream that installs the running version, unless that is the selector's
	// default and an unset field follows it.
	Stream string
	// Channel is by default the operand's channel that holds the release, or else the default channel.
	Channel string
	// Strategy is [InPlace] if empty.
	Strategy Strategy
	// OLM is [graph.V0] if empty. OLM v1 can be pinned to any release that the installed one has an
	// edge to, and it refuses more upgrades.
	OLM graph.OLM
}

// maxLines limits how far a plan may upgrade one axis, so that a typo cannot start an endless search.
const maxLines = 100

// endpoints validates a request and returns the versions at its start and goal, with the same axes
// in both. target is the one that the cluster is taken to use, or "" for no particular one.
func (p *Planner) endpoints(r Request, target string) (from, goal axis.Versions, err error) {
	if err := p.checkStrategy(r.Strategy); err != nil {
		return nil, nil, err
	}
	if err := checkOLM(r.OLM); err != nil {
		return nil, nil, err
	}
	if len(r.To) == 0 && r.ToOperator.IsEmpty() {
		return nil, nil, errors.New("there is no version to go to")
	}
	from = axis.Versions{}
	maps.Copy(from, r.With)
	if err := p.resolvePlatform(from, r.To, target); err != nil {
		return nil, nil, err
	}
	if err := p.resolveOperand(r, from); err != nil {
		return nil, nil, err
	}
	goal = from.Merge(r.To)
	for _, a := range p.axes {
		if _, given := goal[a.Name]; !given {
			continue
		}
		if err := p.checkDistance(a, from[a.Name], goal[a.Name]); err != nil {
			return nil, nil, err
		}
		if a == p.operand.Axis && p.fieldTakesVersions && a.By == axis.Minor {
			continue // The field is set to the version as it was given.
		}
		from[a.Name] = p.scales[a.Name].Coarsen(from[a.Name])
		goal[a.Name] = p.scales[a.Name].Coarsen(goal[a.Name])
	}
	return from, goal, nil
}

// resolveRelease returns the release that a request asks for in the goal's catalog, or nil if it asks for none.
func (p *Planner) resolveRelease(r Request, upgrades *graph.Package) (goal *version.Version, err error) {
	if r.ToOperator.IsEmpty() {
		return nil, nil //nolint:nilnil // Any release will do.
	}
	if !r.ToOperator.Overlaps(version.AtLeast(r.Operator)) {
		return nil, fmt.Errorf("a plan only upgrades, and release %s is older than %s", r.ToOperator, r.Operator)
	}
	candidates := slices.DeleteFunc(
		append(graph.VersionsOf(upgrades.Releases()), r.Operator),
		func(v version.Version) bool {
			return !r.ToOperator.Contains(v) || v.LT(r.Operator)
		},
	)
	if len(candidates) == 0 {
		return nil, fmt.Errorf("the catalog in which the plan ends has no release %s", r.ToOperator)
	}
	drawbacks := func(v version.Version) int32 {
		_, withdrawn := p.matrix.Withdrawn(v)
		return 2*oneIf(withdrawn) + oneIf(version.IsPrerelease(v))
	}
	return new(slices.MaxFunc(candidates, func(a, b version.Version) int {
		return cmp.Or(cmp.Compare(drawbacks(b), drawbacks(a)), version.Compare(a, b))
	})), nil
}

func (p *Planner) checkStrategy(strategy Strategy) error {
	switch {
	case strategy != InPlace && strategy != RevisionBased:
		return fmt.Errorf("the strategy must be %s or %s, not %q", InPlace, RevisionBased, strategy)
	case strategy == RevisionBased && !p.operand.Revisions:
		const format = "%s has no revisions, so its strategy is %s; " +
			"step in the matrix's axes says how far one upgrade goes"
		return fmt.Errorf(format, p.operand.Title, InPlace)
	}
	return nil
}

func checkOLM(olm graph.OLM) error {
	if olm != graph.V0 && olm != graph.V1 {
		return fmt.Errorf("OLM must be v0 or v1, not %q", olm)
	}
	return nil
}

// likelyTarget guesses the platform of a request that names none, when its release is too old for
// the default catalog. It returns the newest target that holds the release, or "" if no guess is needed.
func (p *Planner) likelyTarget(r Request) string {
	namesPlatform := !r.With[axis.OpenShift].IsZero() || !r.With[axis.Kubernetes].IsZero()
	if p.project == nil || namesPlatform || !p.constrainsPlatform {
		return ""
	}
	holding := slices.DeleteFunc(slices.Clone(p.matrix.Targets), func(t matrix.Target) bool {
		return len(p.matrix.ReleasesIn(t, []version.Version{r.Operator})) == 0
	})
	if len(holding) == 0 {
		return ""
	}
	// Choose fails only when it is given a name.
	newest, _ := platform.Choose(holding, func(t matrix.Target) string { return t.Name }, "")
	if newest.Name == p.defaultCatalog.target {
		return ""
	}
	return newest.Name
}

// resolvePlatform takes the platform from the target if from has none and the matrix needs one. It
// leaves only one of OpenShift and Kubernetes in from, since the first decides the second.
func (p *Planner) resolvePlatform(from, to axis.Versions, target string) error {
	ofTarget := p.matrix.Target(target).Platform.Versions()
	_, upgradesKubernetes := to[axis.Kubernetes]
	openshift, onOpenShift := from[axis.OpenShift]
	if onOpenShift && ofTarget[axis.OpenShift].Compare(openshift) != 0 {
		return fmt.Errorf("target %s is not the one for OpenShift %s; leave it out", target, openshift)
	}
	if !onOpenShift && from[axis.Kubernetes].IsZero() && p.constrainsPlatform {
		maps.Copy(from, ofTarget)
		if upgradesKubernetes {
			delete(from, axis.OpenShift)
		}
		openshift, onOpenShift = from[axis.OpenShift]
	}
	if !onOpenShift || p.operand.Name == axis.Kubernetes {
		return nil
	}
	kubernetes := platform.OpenShift(openshift.Minor()).Kubernetes
	if upgradesKubernetes || kubernetes.Compare(from[axis.Kubernetes]) != 0 {
		return errors.New("an OpenShift brings its own Kubernetes, so name only one of the two")
	}
	delete(from, axis.Kubernetes)
	return nil
}

// resolveOperand adds the operand's version to from if it is missing, and the request's stream
// installs just one line.
func (p *Planner) resolveOperand(r Request, from axis.Versions) error {
	if _, given := from[p.operand.Name]; given {
		return nil
	}
	stream, shipped := p.matrix.StreamOf(r.Operator, r.Stream)
	lines := p.operand.BoundaryLines(stream.Operand)
	if p.installsOperand && r.Stream != "" && shipped && len(lines) == 1 {
		from[p.operand.Name] = lines[0]
	} else if p.hasRows && p.matrix.NeedsOperand() {
		return missingVersionError(p.operand.Axis)
	}
	return nil
}

func missingVersionError(a axis.Axis) error {
	return fmt.Errorf("say which %s runs now, with %s", a.Title, profile.Of(a).Flag)
}

// checkDistance returns an error unless the matrix can take an axis from one version to another.
func (p *Planner) checkDistance(a axis.Axis, from, to axis.Version) error {
	// OpenShift's profile knows where its major versions end.
	if !from.IsZero() && to.Compare(from) >= 0 && a.Name != axis.OpenShift {
		if err := p.matrix.CheckSteps(a, from, to); err != nil {
			return err
		}
	}
	return checkLines(a, p.scales[a.Name], from, to)
}

// checkLines returns an error unless to is the same as from, or at most maxLines newer.
func checkLines(a axis.Axis, scale axis.Scale, from, to axis.Version) error {
	switch {
	case from.IsZero():
		return missingVersionError(a)
	case to.Compare(from) < 0:
		return fmt.Errorf("a plan only upgrades, and %s %s is older than %s", a.Title, to, from)
	}
	line := a.Line(from)
	for range maxLines + 1 {
		if line.Compare(to) >= 0 {
			return nil
		}
		line = profile.Of(a).Following(scale, line, to)
	}
	const format = "from %s %s to %s is further than the limit of %d %ss; check them for a typo"
	return fmt.Errorf(format, a.Title, from, to, maxLines, a.By)
}
