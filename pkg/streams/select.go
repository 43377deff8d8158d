package streams

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
}

// Rejection says why a value cannot be installed, and what can.
type Rejection struct {
	Fault Fault `json:"error"`
	// Alternatives are the values that would work, best first.
	Alternatives []string `json:"alternatives"`
	Message      string   `json:"message"`
}

// Select resolves spec.version for a release. Given an Istio and no version,
// it recommends one. Unlike the release's own table it knows every Istio in
// the matrix, so only one newer than all of those is untested.
func Select(m *matrix.Matrix, release version.Version, r Request) (Answer, error) {
	if err := checkKind(m, r.Kind); err != nil {
		return Answer{}, err
	}
	t := informedTable(m, release)
	resolve := t.Resolve
	if r.Version == "" && r.Istio != "" {
		resolve = t.Recommend
	}
	a, err := answer(resolve(r))
	a.tellWhoShips(m, r.Version, release)
	return a, err
}

// tellWhoShips adds what only the matrix knows: the releases that would install the value.
func (a Answer) tellWhoShips(m *matrix.Matrix, name string, release version.Version) {
	var releases version.Set
	for _, s := range m.Streams {
		if s.Name == name {
			releases = releases.Union(s.Operator)
		}
	}
	if a.Rejection != nil && !releases.IsEmpty() && !releases.Contains(release) {
		a.Message += fmt.Sprintf(" (releases %s install %s)", releases, name)
	}
}

func informedTable(m *matrix.Matrix, release version.Version) *Table {
	t := TableOf(m, release)
	if newest, known := newestIstio(m, version.All()); known {
		t.NewestIstio = newest.String()
	}
	return t
}

func checkKind(m *matrix.Matrix, kind string) error {
	if kinds := listedKinds(m); kind != "" && len(kinds) > 0 && !slices.Contains(kinds, kind) {
		return fmt.Errorf("%s has no kind %q; it has %s", m.File, kind, strings.Join(kinds, ", "))
	}
	return nil
}

func listedKinds(m *matrix.Matrix) []string {
	var names []string
	for _, kind := range m.Selector.Kinds {
		names = append(names, kind.Name)
	}
	return names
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
		marks = append(marks, "untested: the matrix does not reach this Istio")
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
