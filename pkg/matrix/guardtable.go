// Package guardtable is the part of a matrix that one release carries in its
// CSV, by which the guard of any earlier release judges it.
//
// Those guards cannot be changed any more. So a key that would change a verdict
// takes a new format, under another annotation, beside this one.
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
	// GuardTableAnnotation of a CSV holds its table, as JSON.
	GuardTableAnnotation = "olmcompat.guard.table"
	guardTableSchema     = "olmcompat/guard/v1"
)

type guardTable struct {
	Schema  string     `json:"schema"`
	Package string     `json:"package"`
	Release string     `json:"release"`
	Runs    GuardPlace `json:"runs"`
	// Axes has the operand first.
	Axes []guardTableAxis `json:"axes"`
	// Support holds the release's rows. One of empty texts stands for axes on which it works with nothing.
	Support []map[string]string `json:"support,omitempty"`
	Gates   []guardTableGate    `json:"gates,omitempty"`

	Field string   `json:"field"`
	Kinds []string `json:"kinds,omitempty"`
	// Installs says that the operator installs its operand, and AnyVersion that the field then names that.
	Installs        bool               `json:"installs,omitempty"`
	AnyVersion      bool               `json:"anyVersion,omitempty"`
	KeepRunning     bool               `json:"keepRunning,omitempty"`
	SuppliesDefault bool               `json:"suppliesDefault,omitempty"`
	Streams         []guardTableStream `json:"streams,omitempty"`
	Default         string             `json:"default,omitempty"`
	Retired         []string           `json:"retired,omitempty"`
	// UpTo is the last line that the field may name under an open range.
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
}

// ParseGuardTable returns a matrix that speaks of one release, from the table in its CSV.
// An error completes a sentence that starts with the release.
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
		return nil, fmt.Errorf("has a table that cannot be read: %w", err)
	}
	// A candidate or a rebuild may be made from its release's bundle.
	if own, err := version.Parse(
		t.Release,
	); err != nil || version.MinorOf(own) != version.MinorOf(release) ||
		own.Patch != release.Patch {
		return nil, fmt.Errorf("has the table of release %q", t.Release)
	}
	m, err := t.matrix(version.Of(release))
	if err != nil {
		return nil, fmt.Errorf("has a table that cannot be read: %w", err)
	}
	return m, nil
}

// OpenGuardTable is [ParseGuardTable] for whichever release the table names. It returns nil for one that cannot be read.
func OpenGuardTable(text string) *Matrix {
	var t guardTable
	_ = json.Unmarshal([]byte(text), &t) // Read meets the same faults
	release, _ := version.Parse(t.Release)
	m, _ := ParseGuardTable(text, release)
	return m
}

// GuardTableHolds reports whether a CSV with this table runs a guard. One that cannot be read is taken to.
func GuardTableHolds(text string) bool {
	t := guardTable{Runs: GuardContainer}
	_ = json.Unmarshal([]byte(text), &t)
	return text != "" && t.Runs.Holds()
}

func (t guardTable) matrix(release version.Set) (*Matrix, error) {
	if len(t.Axes) == 0 {
		return nil, errors.New("it has no axes")
	}
	m := &Matrix{File: "the table", Package: t.Package, Guard: Guard{Runs: t.Runs}, Selector: Selector{
		Field:           t.Field,
		InstallsOperand: t.Installs,
		OtherOperand:    !t.Installs,
		KeepRunning:     t.KeepRunning,
		SuppliesDefault: t.SuppliesDefault,
	}}
	var failure error
	set := func(text string) (s version.Set) {
		if text != "" && failure == nil {
			s, failure = version.ParseSet(text)
		}
		return s
	}
	for i, a := range t.Axes {
		if a.By != axis.Minor && a.By != axis.Major {
			return nil, fmt.Errorf("axis %q goes by %q", a.Name, a.By)
		}
		m.Axes = append(m.Axes, axis.Axis{
			Name: a.Name, Title: a.Title, By: a.By, Step: a.Step, Installs: i == 0 && t.AnyVersion,
			Find: axis.Finder{Group: a.Group, Kind: a.Kind, Plural: a.Plural, Field: a.Field, Image: a.Image},
		})
	}
	for _, texts := range t.Support {
		row := Support{Operator: release, With: map[string]version.Set{}}
		for name, text := range texts {
			if !slices.ContainsFunc(m.AllAxes(), func(a axis.Axis) bool { return a.Name == name }) {
				return nil, fmt.Errorf("it has no axis %q", name)
			}
			if row.With[name] = set(text); text == "" {
				row.With[name], row.Operator = version.Minor{}.Set(), version.Set{} // any versions will do, for no release
			}
		}
		row.Operand = row.With[m.Operand().Name]
		delete(row.With, m.Operand().Name)
		if m.Support = append(m.Support, row); row.Operand.IsOpen() && t.UpTo != "" {
			m.Support = append(m.Support, Support{Operand: set(t.UpTo), With: row.With})
		}
	}
	for _, g := range t.Gates {
		m.Gates = append(m.Gates, Gate{To: release, From: set(g.From), Note: g.Note})
	}
	for _, name := range t.Kinds {
		m.Selector.Kinds = append(m.Selector.Kinds, Kind{Name: name})
	}
	for _, s := range t.Streams {
		row := Stream{Name: s.Name, Operator: release, Operand: set(s.Works)}
		if s.Name == t.Default {
			row.Default = release
		}
		m.Streams = append(m.Streams, row)
	}
	for _, name := range t.Retired {
		m.Streams = append(m.Streams, Stream{Name: name})
	}
	return m, failure
}
