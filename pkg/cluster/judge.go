package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// judge holds one installation up against its matrix.
type judge struct {
	*installation
	resources []Resource
	running   running
	operand   axis.Axis
	installs  bool
}

func newJudge(in *installation, resources []Resource) judge {
	j := judge{in, resources, runningOf(in.sightings), in.Matrix.Operand(), in.Matrix.Installs()}
	unset := slices.ContainsFunc(resources, func(r Resource) bool { return isUnset(r.Version) && !in.isKept(r) })
	if j.installs && unset && in.installed != nil && len(j.running[j.operand.Name]) == 0 {
		// Nothing else tells of it, but such a resource runs the installed release's default.
		if line := j.defaultLine(in.installed.Version); !line.IsZero() {
			j.running[j.operand.Name] = []axis.Version{line}
		}
	}
	return j
}

func (j judge) verdict() Subscription {
	s := Subscription{
		Kind: j.Kind, Name: j.Metadata.Name, Namespace: j.Metadata.Namespace, Package: j.Matrix.Package,
		Channels: append([]string{}, j.channels...), Resources: j.resources, Field: j.Matrix.Field(), Advice: []string{},
		Present: "nothing",
	}
	if j.installed != nil {
		s.Installed = j.installed.String()
		s.Supported, s.Present = j.conclude(j.installed.Version, j.faults(j.installed.Version))
		s.Verdict = j.weigh(j.installed.Version).verdict
	}
	switch {
	case len(j.route) > 0:
		s.Next = j.route[0].String()
		at, faults := j.routeFaults()
		s.Verdict = j.weigh(at).verdict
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
	j.reportRefusals(&s)
	if len(j.resources) == 0 && len(j.doubts) == 0 {
		s.Reason += "; found none of the operator's resources, so " + s.Field + " is taken as unset"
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
	if untested := j.weigh(release).untested; len(untested) > 0 {
		return true, strings.Join(untested, "; ") + ", but an open range allows it"
	}
	var names, clauses []string
	for _, a := range j.Matrix.AllAxes() {
		judged := slices.Contains(j.Matrix.Judged(), a) || a.Name == profile.OpenShift && j.Matrix.JudgesPlatform()
		if versions := j.runningUnder(release)[a.Name]; len(versions) > 0 && judged {
			names = append(names, a.Title+" "+strings.Join(version.Strings(versions), " and "))
		}
	}
	if len(names) > 0 {
		clauses = append(clauses, "works with "+strings.Join(names, ", "))
	}
	if pins := slices.DeleteFunc(j.pins(release), isUnset); len(pins) > 0 {
		clauses = append(clauses, "ships "+strings.Join(pins, ", "))
	}
	if move, _ := j.defaultMove(release); move != "" {
		clauses = append(clauses, move)
	}
	return true, release.String() + " " + cmp.Or(strings.Join(clauses, " and "), "is not limited by anything that runs here")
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
	return append(faults, j.weigh(release).faults...)
}

func withNote(text, note string) string {
	if note == "" {
		return text
	}
	return text + " (" + strings.TrimSuffix(strings.Join(strings.Fields(note), " "), ".") + ")"
}
