package installed

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// weight is the matrix's rulings on a release, for every resource and version of a cluster.
type weight struct {
	verdict axis.Verdict
	// faults are what the matrix does not claim, and untested what it claims only by an open range.
	faults, untested []string
}

func (w *weight) add(verdict axis.Verdict) { w.verdict = axis.Worst(w.verdict, verdict) }

func (j Judge) weigh(release version.Version) weight {
	var w weight
	for _, pin := range j.pins(release) {
		j.weighPin(&w, release, pin)
	}
	// A version that cannot be told may be any, of which only some work.
	if slices.ContainsFunc(j.Sightings, func(seen Observation) bool { return len(seen.Unknowns) > 0 }) {
		w.add(axis.Partial)
	}
	if _, withdrawn := j.Matrix.Withdrawn(release); !withdrawn && !j.Releases.Contains(release) {
		w.add(axis.Untested)
	}
	return w
}

func (j Judge) pinWorks(release version.Version, pin string) bool {
	var w weight
	j.weighPin(&w, release, pin)
	return len(w.faults) == 0
}

func (j Judge) weighPin(w *weight, release version.Version, pin string) {
	ruler, who := j.Bench.SupportOf(release), release.String()
	switch {
	case !ruler.Evaluate(pin, nil).Shipped:
		w.add(axis.Unsupported)
		w.faults = appendNew(w.faults, j.unshipped(release, pin))
	case j.installs:
		// Each resource is an operand of its own, and need not suit the others.
		if left := j.runningUnder(release); len(left[j.operand.Name]) > 0 {
			j.weighAll(w, ruler, "", left, who)
		}
		if move, allowed := j.defaultMove(release); isUnset(pin) && !allowed {
			w.faults = appendNew(w.faults, fmt.Sprintf("%s %s, which one upgrade cannot do", who, move))
		}
		j.weighAll(w, ruler, pin, j.Running.replacing(j.operand.Name), who)
	case isUnset(pin):
		j.weighAll(w, ruler, pin, j.Running, who)
	default:
		j.weighAll(w, ruler, pin, j.Running, fmt.Sprintf("%s with %s %s", release, j.Matrix.Field(), pin))
	}
}

// weighAll puts every question to the judge, and says alike objections in one sentence.
func (j Judge) weighAll(w *weight, ruler matrix.ReleaseSupport, stream string, versions Running, who string) {
	type complaint struct {
		matrix.Mismatch
		claimed  bool
		versions []axis.Version
	}
	var complaints []complaint
	for _, with := range versions.Questions() {
		ruling := ruler.Evaluate(stream, with)
		switch judged := ruling.Claimed || len(ruling.Against) > 0; {
		case judged:
			w.add(ruling.Verdict)
		case len(j.Matrix.ConstrainedAxes()) == 0 && len(with) > 0:
			w.add(ruling.Verdict)
			w.faults = appendNew(
				w.faults,
				fmt.Sprintf("the matrix does not say which %s works with %s", j.operand.Title, who),
			)
		default:
			w.add(axis.Supported)
		}
		for _, o := range ruling.Against {
			claimed := o.Verdict == axis.Untested && (ruling.Claimed || ruling.Verdict != axis.Untested)
			i := slices.IndexFunc(
				complaints,
				func(c complaint) bool { return c.Axis == o.Axis && c.Verdict == o.Verdict && c.claimed == claimed },
			)
			if i < 0 {
				i, complaints = len(complaints), append(complaints, complaint{Mismatch: o, claimed: claimed})
			}
			if c := &complaints[i]; o.Version != c.Version && !slices.Contains(c.versions, o.Version) {
				c.versions = append(c.versions, o.Version)
			}
		}
	}
	for _, c := range complaints {
		if text := c.Explain(who, c.versions...); c.claimed {
			w.untested = appendNew(w.untested, text)
		} else {
			w.faults = appendNew(w.faults, text)
		}
	}
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func (j Judge) unshipped(release version.Version, pin string) string {
	var names []string
	for _, stream := range j.Matrix.Choices() {
		names = append(names, stream.Name)
	}
	users := j.users(release, pin)
	if slices.Contains(names, j.Matrix.StreamNamed(pin)) {
		return fmt.Sprintf("%s does not ship %s, the %s of %s", release, pin, j.Matrix.Field(), users)
	}
	fault := fmt.Sprintf("the matrix does not know %q, the %s of %s", pin, j.Matrix.Field(), users)
	if meant := textutil.Closest(pin, names); meant != "" {
		fault += fmt.Sprintf(" (did you mean %s?)", meant)
	}
	return fault
}
