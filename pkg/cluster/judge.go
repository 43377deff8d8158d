package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/internal/near"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// judge holds one installation up against its matrix.
type judge struct {
	*installation
	resources []Resource
	istio     []running
}

func (j judge) verdict() Subscription {
	s := Subscription{
		Kind: j.Kind, Name: j.Metadata.Name, Namespace: j.Metadata.Namespace, Package: j.Matrix.Package,
		Channels: append([]string{}, j.channels...), Resources: j.resources, Advice: []string{},
		Present: "nothing",
	}
	if j.installed != nil {
		s.Installed = j.installed.String()
		s.Supported, s.Present = j.conclude(j.installed.Version, j.faults(j.installed.Version))
	}
	switch {
	case len(j.route) > 0:
		s.Next = j.route[0].String()
		at, faults := j.routeFaults()
		if s.Safe, s.Reason = j.conclude(at, faults); len(faults) > 0 {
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
		s.Reason = strings.Join(append([]string{"nothing is installed or planned"}, j.doubts...), "; ")
	}
	if len(j.resources) == 0 && len(j.doubts) == 0 {
		s.Reason += "; found none of the operator's resources, so spec.version is taken as unset"
	}
	if j.plan != nil {
		s.InstallPlan = j.plan.Metadata.Name
		if s.Safe && (len(j.route) == 0 || !slices.Contains(j.plan.csvNames(), j.route[0].Name)) {
			s.Safe, s.Reason = false, fmt.Sprintf("InstallPlan %s does not install what the Subscription expects", s.InstallPlan)
		}
		if s.Safe {
			s.plan = j.plan
		}
	}
	return s
}

func (j judge) conclude(release version.Version, faults []string) (fine bool, reason string) {
	if against := slices.Concat(faults, j.doubts); len(against) > 0 {
		return false, strings.Join(against, "; ")
	}
	reason = fmt.Sprintf("%s works with %s", release, nameIstio(j.istio))
	if pins := slices.DeleteFunc(j.pins(release), isUnset); len(pins) > 0 {
		reason += " and ships " + strings.Join(pins, ", ")
	}
	return true, reason
}

// routeFaults returns the first hop that is not safe, and why; or else the first hop.
func (j judge) routeFaults() (version.Version, []string) {
	if next := j.route[0].Version; j.isPlanOffChannel() {
		return next, append(j.faults(next), fmt.Sprintf("%s is planned, but is not in channel %s", next, j.channels[0]))
	}
	from := j.installed
	for i, to := range j.route {
		if faults := slices.Concat(j.hopFaults(from, to), j.faults(to.Version)); len(faults) > 0 {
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

func (j judge) hopFaults(from *graph.Release, to graph.Release) (faults []string) {
	if from == nil {
		return nil
	}
	if to.Version.LT(from.Version) {
		faults = append(faults, fmt.Sprintf("%s is a downgrade from %s", to, from))
	}
	for _, gate := range j.Matrix.Gates {
		if gate.Bars(from.Version, to.Version) {
			faults = append(faults, withNote(fmt.Sprintf("%s accepts upgrades only from %s", to, gate.From), gate.Note))
		}
	}
	return faults
}

// faults says what would be wrong if the release were installed.
func (j judge) faults(release version.Version) (faults []string) {
	if row, withdrawn := j.Matrix.Withdrawn(release); withdrawn {
		faults = append(faults, withNote(release.String()+" is withdrawn", row.Note))
	} else if !j.Releases.Contains(release) {
		return []string{"the matrix does not know release " + release.String()}
	}
	for _, pin := range j.pins(release) {
		if fault := j.pinFault(release, pin); fault != "" && !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
	}
	return faults
}

func (j judge) pinFault(release version.Version, pin string) string {
	stream, shipped := j.Matrix.StreamOf(release, pin)
	if !shipped {
		return j.unshipped(release, pin)
	}
	supported, who := stream.Istio, release.String()
	if j.installsIstio() {
		// Each resource is an Istio of its own, and need not suit the others.
		supported = mesh.Served(j.Matrix, release)
	} else if !isUnset(pin) {
		who = fmt.Sprintf("%s with spec.version %s", release, pin)
	}
	if supported.IsEmpty() {
		return "the matrix does not say which Istio works with " + who
	}
	left := slices.DeleteFunc(slices.Clone(j.istio), func(r running) bool { return r.in(supported) })
	if len(left) == 0 {
		return ""
	}
	if named := j.Matrix.IstioMinors(); len(named) > 0 && left[0].minor.Compare(named[len(named)-1]) > 0 {
		return fmt.Sprintf("%s is untested with %s, which is newer than the matrix", who, nameIstio(left))
	}
	return fmt.Sprintf("%s does not support %s (it supports %s)", who, nameIstio(left), supported)
}

func (j judge) installsIstio() bool {
	return j.Matrix.Selector.InstallsIstio || slices.ContainsFunc(j.resources, func(r Resource) bool {
		return r.Kind == sailIstioKind.name || r.Kind == sailRevisionKind.name
	})
}

func (j judge) unshipped(release version.Version, pin string) string {
	var names []string
	for _, stream := range j.Matrix.Streams {
		names = append(names, stream.Name)
	}
	users := j.users(release, pin)
	if slices.Contains(names, pin) {
		return fmt.Sprintf("%s does not ship %s, the spec.version of %s", release, pin, users)
	}
	fault := fmt.Sprintf("the matrix does not know %q, the spec.version of %s", pin, users)
	if meant := near.Match(pin, names); meant != "" {
		fault += fmt.Sprintf(" (did you mean %s?)", meant)
	}
	return fault
}

func nameIstio(versions []running) string {
	texts := make([]string, len(versions))
	for i, r := range versions {
		texts[i] = r.text
	}
	return "Istio " + strings.Join(texts, " and ")
}

func withNote(text, note string) string {
	if note == "" {
		return text
	}
	return text + " (" + strings.TrimSuffix(strings.Join(strings.Fields(note), " "), ".") + ")"
}
