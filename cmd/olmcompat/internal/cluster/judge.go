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

// judge is [installed.Judge] with what OLM is about to do.
type judge struct {
	*installation
	installed.Judge
}

func newJudge(in *installation, resources []installed.Resource) judge {
	c := installed.Installation{
		Matrix:    in.Matrix,
		Bench:     in.bench,
		Releases:  in.Releases,
		Route:     graph.VersionsOf(in.route),
		Sightings: in.sightings,
		Resources: resources,
		Doubts:    slices.Concat(in.doubts, in.unread),
	}
	if in.installed != nil {
		c.Installed = &in.installed.Version
	}
	return judge{in, c.Judge()}
}

func (j judge) verdict() Subscription {
	if s, cut := j.verdictUpToHold(); cut {
		return s
	}
	s := Subscription{
		Kind:      j.Kind,
		Name:      j.Metadata.Name,
		Namespace: j.Metadata.Namespace,
		Package:   j.Matrix.Package,
		Channels: append(
			[]string{},
			j.channels...),
		Resources: []Resource{},
		Field:     j.Matrix.Field(),
		Advice:    []string{},
		Present:   "nothing",
		Range:     string(j.extension.Spec.Source.Catalog.Version),
	}
	for _, r := range j.Resources {
		s.Resources = append(s.Resources, Resource{r.Kind, r.Namespace, r.Name, r.Version})
	}
	if j.installed != nil {
		s.Installed = j.installed.String()
		s.Supported, s.Present = j.Conclude(j.installed.Version, j.Faults(j.installed.Version))
		s.Verdict = j.Verdict(j.installed.Version)
	}
	switch {
	case len(j.route) > 0:
		s.Next = j.route[0].String()
		at, faults := j.routeFaults()
		s.Verdict = j.Verdict(at)
		if s.Safe, s.Reason = j.Conclude(at, faults); len(faults) > 0 {
			s.Advice = j.advice(at)
		}
	case j.installed != nil:
		s.Safe, s.Reason = s.Supported, s.Present
		if s.Safe {
			s.Reason = j.stop
		} else {
			s.Advice = j.advice(j.installed.Version)
		}
	default:
		s.Reason = strings.Join(append([]string{"nothing is installed or planned"}, j.Doubts...), "; ")
	}
	j.reportHold(&s)
	j.reportRefusals(&s)
	if len(j.Resources) == 0 && len(j.Doubts) == 0 {
		s.Reason += "; found none of the operator's resources, so " + s.Field + " is taken as unset"
	}
	if j.plan != nil {
		s.InstallPlan = j.plan.Metadata.Name
		if s.Safe && (len(j.route) == 0 || !slices.Contains(j.plan.csvNames(), j.route[0].Name)) {
			s.Safe, s.Reason = false, fmt.Sprintf(
				"InstallPlan %s does not install what the Subscription expects",
				s.InstallPlan,
			)
		}
		if s.Safe {
			s.plan = j.plan
		}
	}
	return s
}

// routeFaults returns the first hop that is not safe, and why; or else the first hop.
func (j judge) routeFaults() (version.Version, []string) {
	if next := j.route[0].Version; j.isPlanOffChannel() {
		return next, append(j.Faults(next), fmt.Sprintf("%s is planned, but is not in channel %s", next, j.channels[0]))
	}
	from := j.installed
	for i, to := range j.route {
		faults := j.Faults(to.Version)
		if from != nil {
			faults = append(j.HopFaults(from.Version, to.Version), faults...)
		}
		if len(faults) > 0 {
			if i > 0 {
				faults[0] = fmt.Sprintf("OLM goes on to %s without asking, and %s", to, faults[0])
			}
			return to.Version, faults
		}
		from = &to
	}
	return j.route[0].Version, nil
}

// isPlanOffChannel reports a plan that is left from before a change of channel.
func (j judge) isPlanOffChannel() bool {
	next := j.route[0].Version
	if _, withdrawn := j.Matrix.Withdrawn(next); j.plan == nil || withdrawn {
		return false
	}
	return slices.ContainsFunc(j.knownChannels(), func(c matrix.Channel) bool {
		return slices.Contains(j.channels, c.Name) && !slices.ContainsFunc(c.Members, next.EQ)
	})
}
