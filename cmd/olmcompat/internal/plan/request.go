package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxLines limits how far a plan may take one axis.
const maxLines = 100

// readVersions returns where a request starts and ends, both with the same axes.
func (p *Planner) readVersions(r Request, target string) (from, goal axis.Versions, err error) {
	if r.Strategy != InPlace && r.Strategy != RevisionBased {
		return nil, nil, fmt.Errorf("the strategy is %s or %s, not %q", InPlace, RevisionBased, r.Strategy)
	}
	if err := checkOLM(r.OLM); err != nil {
		return nil, nil, err
	}
	if r.Strategy == RevisionBased && !p.operand.Revisions {
		return nil, nil, fmt.Errorf(
			"%s has no revisions, so its strategy is %s; step in the matrix's axes says how far one upgrade goes",
			p.operand.Title,
			InPlace,
		)
	}
	if from, err = p.matrix.ParseVersions(r.With, map[string]string{axis.Istio: r.Istio}); err != nil {
		return nil, nil, fmt.Errorf("the version to start from: %w", err)
	}
	if goal, err = p.matrix.ParseVersions(r.To, map[string]string{axis.Istio: r.ToIstio}); err != nil {
		return nil, nil, fmt.Errorf("the version to go to: %w", err)
	}
	if len(goal) == 0 {
		return nil, nil, errors.New("there is no version to go to")
	}
	if err := cmp.Or(p.settlePlatform(from, goal, target), p.settleOperand(r, from)); err != nil {
		return nil, nil, err
	}
	goal = from.And(goal)
	for _, a := range p.axes {
		if _, given := goal[a.Name]; given {
			if err := p.checkDistance(a, from[a.Name], goal[a.Name]); err != nil {
				return nil, nil, err
			}
			from[a.Name], goal[a.Name] = p.scales[a.Name].Coarsen(from[a.Name]), p.scales[a.Name].Coarsen(goal[a.Name])
		}
	}
	return from, goal, nil
}

// likelyTarget is for a request that names no platform, about a release that is too old for the newest. Else it is "".
func (p *Planner) likelyTarget(r Request) string {
	from, _ := p.matrix.ParseVersions(r.With) // readVersions reports what is wrong
	named := !from[axis.OpenShift].IsZero() || !from[axis.Kubernetes].IsZero()
	if p.project == nil || named || !p.judgesPlatform {
		return ""
	}
	holding := slices.DeleteFunc(slices.Clone(p.matrix.Targets), func(t matrix.Target) bool {
		return len(p.matrix.ReleasesIn(t, []version.Version{r.Operator})) == 0
	})
	if len(holding) == 0 {
		return ""
	}
	if newest, _ := platform.Choose(
		holding,
		func(t matrix.Target) string { return t.Name },
		"",
	); newest.Name != p.usual.target {
		return newest.Name
	}
	return ""
}

// settlePlatform leaves one platform in a request: an OpenShift brings its Kubernetes along.
func (p *Planner) settlePlatform(from, goal axis.Versions, target string) error {
	openshift, given := from[axis.OpenShift]
	if named := p.matrix.Target(target).Platform.Versions(); given && named[axis.OpenShift].Compare(openshift) != 0 {
		return fmt.Errorf("target %s is not the one for OpenShift %s; leave it out", target, openshift)
	} else if !given && from[axis.Kubernetes].IsZero() && p.judgesPlatform {
		maps.Copy(from, named)
		if _, moves := goal[axis.Kubernetes]; moves {
			delete(from, axis.OpenShift)
		}
	}
	if openshift, given = from[axis.OpenShift]; !given || p.operand.Name == axis.Kubernetes {
		return nil
	}
	under := platform.OpenShift(openshift.Minor()).Kubernetes
	if _, moves := goal[axis.Kubernetes]; moves || under.Compare(from[axis.Kubernetes]) != 0 {
		return errors.New("an OpenShift brings its own Kubernetes, so name only one of the two")
	}
	delete(from, axis.Kubernetes)
	return nil
}

// settleOperand takes the operand's version from a stream that installs one line, if it is not given.
func (p *Planner) settleOperand(r Request, from axis.Versions) error {
	if _, given := from[p.operand.Name]; given {
		return nil
	}
	stream, shipped := p.matrix.StreamOf(r.Operator, r.Stream)
	if lines := p.operand.Ends(stream.Operand); p.installer && r.Stream != "" && shipped && len(lines) == 1 {
		from[p.operand.Name] = lines[0]
	} else if p.matrix.NeedsOperand() {
		return fmt.Errorf("say which %s runs now, with %s", p.operand.Title, p.operand.Flag)
	}
	return nil
}

func (p *Planner) checkDistance(a axis.Axis, from, to axis.Version) error {
	switch {
	case from.IsZero():
		return fmt.Errorf("say which %s runs now, with %s", a.Title, profile.Of(a).Flag)
	case to.Compare(from) < 0:
		return fmt.Errorf("a plan only upgrades, and %s %s is older than %s", a.Title, to, from)
	}
	line := a.Line(from)
	for range maxLines + 1 {
		if line.Compare(to) >= 0 {
			return nil
		}
		line = profile.Of(a).Following(p.scales[a.Name], line, to)
	}
	return fmt.Errorf(
		"from %s %s to %s is further than the limit of %d %ss; check them for a typo",
		a.Title,
		from,
		to,
		maxLines,
		a.By,
	)
}
