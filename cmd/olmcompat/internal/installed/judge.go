// Package fit says whether a release suits all that one installation of an
// operator runs. Both check and the guard ask it.
package installed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Installation is what is known of an installation.
type Installation struct {
	Matrix *matrix.Matrix
	Bench  *matrix.Evaluator
	// Releases holds those that the matrix was written for.
	Releases version.Set
	// Before, if set, speaks for the others.
	Before *matrix.Matrix
	// Installed is nil if none is.
	Installed *version.Version
	// Route holds the hops that are to come.
	Route     []version.Version
	Sightings []Observation
	Resources []Resource
	// Doubts are what could not be established.
	Doubts []string
}

// Judge holds one installation up against its matrix.
type Judge struct {
	Installation
	Running  Running
	operand  axis.Axis
	installs bool
}

// Judge adds the doubts that the resources and sightings raise.
func (c Installation) Judge() Judge {
	j := Judge{c, RunningOf(c.Sightings), c.Matrix.Operand(), c.Matrix.Installs()}
	j.Doubts = slices.Concat(c.Doubts, j.keptDoubts())
	for _, seen := range c.Sightings {
		if len(seen.Unknowns) > 0 {
			j.Doubts = append(
				j.Doubts,
				fmt.Sprintf("cannot tell which %s runs: %s", seen.Title, strings.Join(seen.Unknowns, "; ")),
			)
		}
	}
	unset := slices.ContainsFunc(c.Resources, func(r Resource) bool { return isUnset(r.Version) && !j.isKept(r) })
	if j.installs && unset && c.Installed != nil && len(j.Running[j.operand.Name]) == 0 {
		// Nothing else tells of it, but such a resource runs the installed release's default.
		if line := j.defaultLine(*c.Installed); !line.IsZero() {
			j.Running[j.operand.Name] = []axis.Version{line}
		}
	}
	return j
}

// of returns the judge with the matrix that speaks for a release.
func (j Judge) of(release version.Version) Judge {
	if j.Before != nil && !j.Releases.Contains(release) {
		j.Matrix, j.Bench, j.Releases = j.Before, j.Before.NewEvaluator(), version.All()
	}
	return j
}

// Conclude says why a release with these faults is fine, or why it is not.
func (j Judge) Conclude(release version.Version, faults []string) (fine bool, reason string) {
	if against := slices.Concat(faults, j.Doubts); len(against) > 0 {
		return false, strings.Join(against, "; ")
	}
	if untested := j.weigh(release).untested; len(untested) > 0 {
		return true, strings.Join(untested, "; ") + ", but an open range allows it"
	}
	var names, clauses []string
	for _, a := range j.Matrix.AllAxes() {
		judged := slices.Contains(j.Matrix.ConstrainedAxes(), a) ||
			a.Name == axis.OpenShift && j.Matrix.ConstrainsPlatform()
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
	return true, release.String() + " " + cmp.Or(
		strings.Join(clauses, " and "),
		"is not limited by anything that runs here",
	)
}

// HopFaults says what is wrong with a hop, wherever it is made.
func (j Judge) HopFaults(from, to version.Version) (faults []string) {
	if to.LT(from) {
		faults = append(faults, fmt.Sprintf("%s is a downgrade from %s", to, from))
	}
	for _, gate := range j.Matrix.Gates {
		if gate.Bars(from, to) {
			faults = append(faults, WithNote(fmt.Sprintf("%s accepts upgrades only from %s", to, gate.From), gate.Note))
		}
	}
	return faults
}

// Verdict is the matrix's on a release, with all that runs.
func (j Judge) Verdict(release version.Version) axis.Verdict { return j.weigh(release).verdict }

// Faults says what would be wrong if the release were installed.
func (j Judge) Faults(release version.Version) (faults []string) {
	j = j.of(release)
	if row, withdrawn := j.Matrix.Withdrawn(release); withdrawn {
		faults = append(faults, WithNote(release.String()+" is withdrawn", row.Note))
	} else if !j.Releases.Contains(release) {
		return []string{"the matrix does not know release " + release.String()}
	}
	return append(faults, j.weigh(release).faults...)
}

// WithNote adds a note of the matrix, if there is one, to a sentence.
func WithNote(text, note string) string {
	if note == "" {
		return text
	}
	return text + " (" + strings.TrimSuffix(strings.Join(strings.Fields(note), " "), ".") + ")"
}
