package streamsync

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Fault is why a value of spec.version cannot be installed.
type Fault string

// The faults.
const (
	Unknown      Fault = "unknown"
	Retired      Fault = "retired"
	Incompatible Fault = "incompatible"
)

// Answer is a [Selection] or a [Rejection]; the other is nil.
type Answer struct {
	*Selection
	*Rejection
	// Verdict is that of the stream with the versions given, or "" if none were.
	Verdict axis.Verdict `json:"verdict,omitempty"`
}

// Rejection says why a value cannot be installed, and what can.
type Rejection struct {
	Fault Fault `json:"error"`
	// Alternatives are the values that would work, best first.
	Alternatives []string `json:"alternatives"`
	Message      string   `json:"message"`
}

// Select resolves a value of the field for a release. Given the operand's
// version and no value, it recommends one. Unlike the release's own table it
// knows the whole matrix: r.With may name any axis, and only a version newer
// than all that are named is untested.
func Select(m *matrix.Matrix, release version.Version, r Request) (Answer, error) {
	if err := checkKind(m, r.Kind); err != nil {
		return Answer{}, err
	}
	s, err := newSelecting(m, release, r)
	if err != nil {
		return Answer{}, err
	}
	if _, given := s.with[m.Operand().Name]; given && r.Version == "" {
		a, err := s.answer(r, s.table.Recommend)
		if err != nil || a.Rejection == nil || len(a.Alternatives) == 0 {
			return a, err
		}
		r.Version = a.Alternatives[0] // the table knows only the operand, and another axis ruled its choice out
	}
	return s.answer(r, s.table.Resolve)
}

// selecting lets a release's table choose, and the judge say whether the choice works.
type selecting struct {
	m       *matrix.Matrix
	release version.Version
	with    axis.Versions
	judge   matrix.ReleaseSupport
	table   *Table
}

func newSelecting(m *matrix.Matrix, release version.Version, r Request) (selecting, error) {
	with, err := m.ParseVersions(r.With, map[string]string{axis.Istio: r.Istio})
	return selecting{m, release, with, m.SupportOf(release), tableOf(m, release, m.Newest(m.Operand()))}, err
}

func (s selecting) answer(r Request, resolve func(Request) (Selection, error)) (Answer, error) {
	operand, value := s.m.Operand().Name, r.Version
	r.Version, r.Istio, r.With = s.m.StreamNamed(value), "", map[string]string{operand: s.with[operand].String()}
	a, err := answer(resolve(r))
	if err != nil {
		return a, err
	}
	if a.Selection != nil && r.Version == value {
		value = a.Stream
	}
	ruled := s.judge.Answer(value, s.with)
	if len(s.with) > 0 {
		a.Verdict = ruled.Verdict
	}
	switch {
	case a.Rejection != nil:
		if ruled.Verdict == axis.Supported && a.Fault == Incompatible && value == "" {
			a.Message += "; the support rows hold that version, but it takes a stream to install it"
		}
		a.tellWhoShips(s.m, r.Version, s.release)
		a.Alternatives = s.allowed(a.Alternatives)
		if len(s.with) > 0 && a.Fault != Incompatible {
			a.Verdict = axis.Unsupported
		}
	case ruled.Verdict == axis.Partial || ruled.Verdict == axis.Unsupported:
		installable, _ := offered(s.table, r.Kind)
		a.Selection, a.Rejection = nil, &Rejection{Incompatible, s.allowed(installable), ruled.Reason}
	default:
		a.Untested, a.Partial = a.Verdict == axis.Untested, false
	}
	return a, nil
}

// allowed leaves out the streams that the judge would turn down.
func (s selecting) allowed(names []string) []string {
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool {
		verdict := s.judge.Evaluate(name, s.with).Verdict
		return verdict == axis.Partial || verdict == axis.Unsupported
	})
}

// tellWhoShips adds what only the matrix knows: the releases that would install the value.
func (a Answer) tellWhoShips(m *matrix.Matrix, name string, release version.Version) {
	var releases version.Set
	for _, s := range m.Choices() {
		if s.Name == name {
			releases = releases.Union(s.Operator)
		}
	}
	if a.Rejection != nil && !releases.IsEmpty() && !releases.Contains(release) {
		a.Message += fmt.Sprintf(" (releases %s install %s)", releases, name)
	}
}

func checkKind(m *matrix.Matrix, kind string) error {
	if kinds := m.Selector.KindNames(); kind != "" && len(kinds) > 0 && !slices.Contains(kinds, kind) {
		return fmt.Errorf("%s has no kind %q; it has %s", m.File, kind, strings.Join(kinds, ", "))
	}
	return nil
}

func answer(selection Selection, err error) (Answer, error) {
	if err == nil {
		return Answer{Selection: &selection}, nil
	}
	reject := func(fault Fault, alternatives []string) (Answer, error) {
		return Answer{Rejection: &Rejection{fault, append([]string{}, alternatives...), err.Error()}}, nil
	}
	if e, ok := errors.AsType[*UnknownError](err); ok {
		return reject(Unknown, e.Alternatives)
	}
	if e, ok := errors.AsType[*RetiredError](err); ok {
		return reject(Retired, e.Alternatives)
	}
	if e, ok := errors.AsType[*IncompatibleError](err); ok {
		return reject(Incompatible, e.Alternatives)
	}
	return Answer{}, err
}

// Summary gives the answer in one line.
func (a Answer) Summary() string {
	if a.Rejection != nil {
		return string(a.Fault) + ": " + a.Message
	}
	var marks []string
	if a.Alias != "" {
		marks = append(marks, "through "+a.Alias)
	}
	if a.Maturity != "" {
		marks = append(marks, a.Maturity)
	}
	if a.Untested {
		marks = append(marks, "untested: the matrix does not reach this version")
	}
	if len(marks) == 0 {
		return a.Stream
	}
	return a.Stream + " (" + strings.Join(marks, "; ") + ")"
}

// String gives the summary, and a line for each image.
func (a Answer) String() string {
	text := a.Summary()
	if a.Selection != nil {
		for _, component := range slices.Sorted(maps.Keys(a.Images)) {
			text += fmt.Sprintf("\n  %s: %s", component, a.Images[component])
		}
	}
	return text
}
