package matrix

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	// GuardTableAnnotation is the CSV annotation that holds a release's guard table; see [GuardTable].
	GuardTableAnnotation = "olmcompat.guard.table"
	guardTableSchema     = "olmcompat/guard/v1"
)

// guardTable is the JSON format of a guard table.
//
// Guards that have been published cannot be changed, and they ignore keys that they do not
// know. So ignoring a new key must never make an upgrade pass that would otherwise be held.
type guardTable struct {
	Schema  string        `json:"schema"`
	Package string        `json:"package"`
	Release string        `json:"release"`
	Runs    GuardLocation `json:"runs"`
	Marker  bool          `json:"marker,omitempty"`
	// Axes has the operand first.
	Axes []guardTableAxis `json:"axes"`
	// Support holds the release's rows, each as a map from axis names to version sets. A row
	// whose sets are all "" stands for a group of rows in which the release has none.
	Support []map[string]string `json:"support,omitempty"`
	Gates   []guardTableGate    `json:"gates,omitempty"`

	Field string   `json:"field"`
	Kinds []string `json:"kinds,omitempty"`
	// Installs is true if the operator installs its operand. AnyVersion is true if the
	// field then takes the operand's own versions, because the matrix lists no streams.
	Installs        bool               `json:"installs,omitempty"`
	AnyVersion      bool               `json:"anyVersion,omitempty"`
	KeepRunning     bool               `json:"keepRunning,omitempty"`
	SuppliesDefault bool               `json:"suppliesDefault,omitempty"`
	Streams         []guardTableStream `json:"streams,omitempty"`
	Default         string             `json:"default,omitempty"`
	Retired         []string           `json:"retired,omitempty"`
	// UpTo is the newest line that the field may name, if the operand's range has no upper end.
	UpTo string `json:"upTo,omitempty"`
}

type guardTableAxis struct {
	Name   string           `json:"name"`
	Title  string           `json:"title"`
	By     axis.Granularity `json:"by"`
	Step   int              `json:"step"`
	Group  string           `json:"group,omitempty"`
	Kind   string           `json:"kind,omitempty"`
	Plural string           `json:"plural,omitempty"`
	Field  string           `json:"field,omitempty"`
	Image  string           `json:"image,omitempty"`
}

type guardTableStream struct {
	Name  string `json:"name"`
	Works string `json:"works,omitempty"`
}

type guardTableGate struct {
	From string `json:"from"`
	Note string `json:"note,omitempty"`
	// Manual is set for a gate with a migration by hand. From then holds only the releases that are behind the
	// gate already, so that a guard which ignores this key holds the upgrade until someone overrides it.
	Manual *guardTableMigration `json:"manual,omitempty"`
}

type guardTableMigration struct {
	Name string    `json:"name"`
	From string    `json:"from"`
	Note string    `json:"note,omitempty"`
	Done DoneField `json:"done,omitzero"`
}

// gate converts a gate in the table of a release.
func (g guardTableGate) gate(release version.Set) (Gate, error) {
	from, err := parseOptionalSet(g.From)
	if err != nil || g.Manual == nil {
		return Gate{To: release, From: from, Note: g.Note}, err
	}
	gate := Gate{To: release.Union(from), Manual: g.Manual.Name, Done: g.Manual.Done, Note: g.Manual.Note}
	if gate.Manual == "" {
		return Gate{}, errors.New("one of its migrations has no name")
	}
	gate.From, err = parseOptionalSet(g.Manual.From)
	return gate, err
}

// ParseGuardTable reads the guard table in a release's CSV, and returns it as a
// matrix that is only about that release.
//
// An error's text continues a sentence that starts with the release, as in
// "release 1.1.0 has no table".
func ParseGuardTable(text string, release version.Version) (*Matrix, error) {
	if text == "" {
		return nil, errors.New("has no table")
	}
	var header struct{ Schema string }
	if json.Unmarshal([]byte(text), &header) == nil && header.Schema != guardTableSchema {
		return nil, fmt.Errorf("has a table in the unknown format %q", header.Schema)
	}
	var t guardTable
	if err := json.Unmarshal([]byte(text), &t); err != nil {
		return nil, fmt.Errorf("has a guard table that cannot be read: %w", err)
	}
	// Compare only the three numbers, because a release candidate or a rebuild
	// may be made from the bundle of its release.
	described, err := version.Parse(t.Release)
	if err != nil || !version.Core(described).EQ(version.Core(release)) {
		return nil, fmt.Errorf("has the guard table of release %q instead of its own", t.Release)
	}
	m, err := t.matrix(version.Of(release))
	if err != nil {
		return nil, fmt.Errorf("has a guard table that cannot be read: %w", err)
	}
	return m, nil
}

// ParseGuardTableOrNil is like [ParseGuardTable], for whichever release the table itself
// names. It returns nil if the table cannot be read.
func ParseGuardTableOrNil(text string) *Matrix {
	var t guardTable
	_ = json.Unmarshal([]byte(text), &t) // ParseGuardTable fails on the same errors
	release, _ := version.Parse(t.Release)
	m, _ := ParseGuardTable(text, release)
	return m
}

// GuardIn returns the guard of a release that has this table, which may be "". If the table cannot be read,
// it assumes that a guard runs.
func GuardIn(text string) Guard {
	if text == "" {
		return Guard{}
	}
	t := struct {
		Runs   GuardLocation
		Marker bool
	}{Runs: GuardContainer}
	_ = json.Unmarshal([]byte(text), &t)
	return Guard{Runs: t.Runs, Marker: &t.Marker}
}

// matrix converts the table to a matrix whose rows are about the given release.
func (t guardTable) matrix(release version.Set) (*Matrix, error) {
	if len(t.Axes) == 0 {
		return nil, errors.New("it has no axes")
	}
	m := &Matrix{
		File:    "the table",
		Package: t.Package,
		Guard:   Guard{Runs: t.Runs, Marker: &t.Marker},
		Selector: Selector{
			Field:           t.Field,
			InstallsOperand: t.Installs,
			FindsOperand:    !t.Installs,
			KeepRunning:     t.KeepRunning,
			SuppliesDefault: t.SuppliesDefault,
		},
	}
	for i, a := range t.Axes {
		if a.By != axis.Minor && a.By != axis.Major {
			return nil, fmt.Errorf("axis %q goes by %q, which is neither minor nor major", a.Name, a.By)
		}
		m.Axes = append(m.Axes, axis.Axis{
			Name:     a.Name,
			Title:    a.Title,
			By:       a.By,
			Step:     a.Step,
			Installs: i == operandIndex && t.AnyVersion,
			Find:     axis.Finder{Group: a.Group, Kind: a.Kind, Plural: a.Plural, Field: a.Field, Image: a.Image},
		})
	}
	for _, texts := range t.Support {
		row, err := m.parseGuardTableRow(texts, release)
		if err != nil {
			return nil, err
		}
		m.Support = append(m.Support, row)
		if row.Operand.IsOpen() && t.UpTo != "" {
			// A row without releases supports nothing, but tells the matrix the newest line.
			newest, err := version.ParseSet(t.UpTo)
			if err != nil {
				return nil, err
			}
			m.Support = append(m.Support, Support{Operand: newest, With: row.With})
		}
	}
	for _, g := range t.Gates {
		gate, err := g.gate(release)
		if err != nil {
			return nil, err
		}
		m.Gates = append(m.Gates, gate)
	}
	for _, name := range t.Kinds {
		m.Selector.Kinds = append(m.Selector.Kinds, Kind{Name: name})
	}
	for _, s := range t.Streams {
		operand, err := parseOptionalSet(s.Works)
		if err != nil {
			return nil, err
		}
		stream := Stream{Name: s.Name, Operator: release, Operand: operand}
		if s.Name == t.Default {
			stream.Default = release
		}
		m.Streams = append(m.Streams, stream)
	}
	for _, name := range t.Retired {
		m.Streams = append(m.Streams, Stream{Name: name})
	}
	return m, nil
}

// parseGuardTableRow converts one of a guard table's support rows. m must have its axes already.
func (m *Matrix) parseGuardTableRow(texts map[string]string, release version.Set) (Support, error) {
	row := Support{Operator: release, With: map[string]version.Set{}}
	for name, text := range texts {
		if !slices.ContainsFunc(m.AllAxes(), func(a axis.Axis) bool { return a.Name == name }) {
			return Support{}, fmt.Errorf("it declares no axis %q, which one of its rows names", name)
		}
		if text == "" {
			// The row must name the axis, so that its group exists, but apply to no
			// release. Which versions it names does not matter.
			row.With[name] = version.Minor{}.Set()
			row.Operator = version.Set{}
			continue
		}
		set, err := version.ParseSet(text)
		if err != nil {
			return Support{}, err
		}
		row.With[name] = set
	}
	row.Operand = row.With[m.operandName()]
	delete(row.With, m.operandName())
	return row, nil
}

// parseOptionalSet reads "" as the empty set.
func parseOptionalSet(text string) (version.Set, error) {
	if text == "" {
		return version.Set{}, nil
	}
	return version.ParseSet(text)
}
