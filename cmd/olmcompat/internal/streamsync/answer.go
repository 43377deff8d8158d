package streamsync

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// Answer is what a release does with a value of the stream field. Exactly one of Selection and
// Rejection is set.
type Answer struct {
	*selector.Selection
	*Rejection
	// Verdict is the matrix's verdict on the stream, as the supports command gives it, if any versions were given.
	Verdict axis.Verdict `json:"verdict,omitempty"`
}

// Rejection says why a value cannot be installed, and which values can.
type Rejection struct {
	// Reason is "unknown" if the release or the kind has no such stream, "retired" if only earlier releases install it,
	// and "incompatible" if it does not work with the given versions.
	Reason Reason `json:"error"`
	// Alternatives are the values that would work, best first.
	Alternatives []string `json:"alternatives"`
	// Message explains the error.
	Message string `json:"message"`
}

// Reason is why a value of the stream field cannot be installed.
type Reason string

const (
	// Unknown means that the value is not a stream of the release.
	Unknown Reason = "unknown"
	// Retired means that only earlier releases install the stream.
	Retired Reason = "retired"
	// Incompatible means that the stream does not work with the given versions.
	Incompatible Reason = "incompatible"
)

// newAnswer converts the selector's result. An error that is not one of its rejections is returned.
func newAnswer(selection selector.Selection, err error) (Answer, error) {
	if err == nil {
		return Answer{Selection: &selection}, nil
	}
	reject := func(reason Reason, alternatives []string) (Answer, error) {
		return Answer{Rejection: &Rejection{Reason: reason, Alternatives: alternatives, Message: err.Error()}}, nil
	}
	if e, ok := errors.AsType[*selector.UnknownError](err); ok {
		return reject(Unknown, e.Alternatives)
	}
	if e, ok := errors.AsType[*selector.RetiredError](err); ok {
		return reject(Retired, e.Alternatives)
	}
	if e, ok := errors.AsType[*selector.IncompatibleError](err); ok {
		return reject(Incompatible, e.Alternatives)
	}
	return Answer{}, err
}

// Summary returns the answer in one line.
func (a Answer) Summary() string {
	if a.Rejection != nil {
		return string(a.Reason) + ": " + a.Message
	}
	var remarks []string
	if a.Alias != "" {
		remarks = append(remarks, "through "+a.Alias)
	}
	if a.Maturity != "" {
		remarks = append(remarks, a.Maturity)
	}
	if a.Untested {
		remarks = append(remarks, "untested: the matrix does not reach this version")
	}
	if len(remarks) == 0 {
		return a.Stream
	}
	return a.Stream + " (" + strings.Join(remarks, "; ") + ")"
}

// String returns the summary, and a line for each image.
func (a Answer) String() string {
	text := a.Summary()
	if a.Selection != nil {
		for _, component := range slices.Sorted(maps.Keys(a.Images)) {
			text += fmt.Sprintf("\n  %s: %s", component, a.Images[component])
		}
	}
	return text
}
