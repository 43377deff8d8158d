package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// Assessment is the result of [Assessor.Assess]. The answer of the zero value is unknown.
type Assessment struct {
	assessed bool
	reasons  []Reason
	verdict  axis.Verdict
	// describe says what the release works with. It is nil if no matrix was asked.
	describe func() string
}

// Answer says whether the move is safe. It follows from the causes of the reasons.
func (a Assessment) Answer() Answer {
	answer := Safe
	if !a.assessed {
		answer = Unknown
	}
	for _, r := range a.reasons {
		answer = answer.And(r.Cause.Answer())
	}
	return answer
}

// Reasons returns the reasons that have one of the causes, or all of them if no cause is given.
func (a Assessment) Reasons(causes ...Cause) []Reason {
	var reasons []Reason
	for _, r := range a.reasons {
		if len(causes) == 0 || slices.Contains(causes, r.Cause) {
			reasons = append(reasons, r)
		}
	}
	return reasons
}

// Has reports whether a reason has one of the causes.
func (a Assessment) Has(causes ...Cause) bool {
	return slices.ContainsFunc(a.reasons, func(r Reason) bool { return slices.Contains(causes, r.Cause) })
}

// Refusals returns why OLM does not complete the move. The result is never nil.
func (a Assessment) Refusals() []preflight.Refusal {
	refusals := []preflight.Refusal{}
	for _, r := range a.Reasons(Refused) {
		refusals = append(refusals, *r.Refusal)
	}
	return refusals
}

// Verdict returns the matrix's worst verdict on the release after the move, over all running versions
// and all resources. It is "" if there is no matrix or no release.
func (a Assessment) Verdict() axis.Verdict { return a.verdict }

// String explains the answer in one line: with all that speaks against the move, or else with what the
// release works with.
func (a Assessment) String() string {
	var against, untested []string
	for _, r := range a.reasons {
		switch {
		case r.Cause == Untested:
			untested = appendUnique(untested, r.String())
		case r.Cause == NoManifests && a.Answer() == Unsafe:
			// The manifests could not change this answer.
		case r.Cause == Refused:
			against = appendUnique(against, r.text()+": "+preflight.Summary(a.Refusals()))
		case r.Cause.Answer() != Safe:
			against = appendUnique(against, r.String())
		}
	}
	switch {
	case !a.assessed:
		return "nothing was assessed"
	case len(against) > 0:
		return strings.Join(against, "; ")
	case len(untested) > 0:
		return strings.Join(untested, "; ") + ", but an open range allows it"
	case a.describe != nil:
		return a.describe()
	}
	return "nothing speaks against it"
}

func (a *Assessment) add(cause Cause, text func() string) {
	a.reasons = append(a.reasons, Reason{Cause: cause, text: text})
}

func (a *Assessment) addText(cause Cause, texts ...string) {
	for _, text := range texts {
		a.add(cause, func() string { return text })
	}
}

func (a *Assessment) addf(cause Cause, format string, args ...any) {
	a.add(cause, func() string { return fmt.Sprintf(format, args...) })
}

// addError adds a reason for each file or object that an error, which may be nil, says cannot be read.
func (a *Assessment) addError(err error) {
	if err == nil {
		return
	}
	for _, f := range diag.FindingsOf(err, "") {
		if f.File == "" {
			a.addText(Unreadable, f.Message)
		} else {
			a.addf(Unreadable, "%s: %s", f.Position, f.Message)
		}
	}
}

func (a *Assessment) addVerdict(verdict axis.Verdict) {
	a.verdict = axis.Worst(cmp.Or(a.verdict, axis.Supported), verdict)
}

func appendUnique[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

// withNote appends a note to a sentence, in parentheses and on one line. An empty note adds nothing.
func withNote(text, note string) string {
	if note == "" {
		return text
	}
	return text + " (" + strings.TrimSuffix(strings.Join(strings.Fields(note), " "), ".") + ")"
}
