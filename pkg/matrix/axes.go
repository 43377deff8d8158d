package matrix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Operand returns the first axis, which is the software that the operator manages.
// The keys eol, covers, jumps and streams are about it.
func (m *Matrix) Operand() axis.Axis {
	if len(m.Axes) == 0 {
		return axis.Builtin(axis.Istio)
	}
	return m.Axes[0]
}

func (m *Matrix) operandName() string {
	if len(m.Axes) == 0 {
		return axis.Istio
	}
	return m.Axes[0].Name
}

// AllAxes returns the operand, the other declared axes, and the platforms.
func (m *Matrix) AllAxes() []axis.Axis {
	all := append([]axis.Axis{m.Operand()}, m.Axes[min(1, len(m.Axes)):]...)
	for _, platform := range axis.Platforms() {
		if !slices.ContainsFunc(all, func(a axis.Axis) bool { return a.Name == platform.Name }) {
			all = append(all, platform)
		}
	}
	return all
}

// ConstrainedAxes returns the axes that a support row or a stream names, in the order of [Matrix.AllAxes].
func (m *Matrix) ConstrainedAxes() []axis.Axis {
	return slices.DeleteFunc(m.AllAxes(), func(a axis.Axis) bool {
		return !slices.ContainsFunc(m.namedSets(a), func(set version.Set) bool { return !set.IsEmpty() })
	})
}

// NeedsOperand reports whether a question must give the operand's version. That is
// so unless the matrix constrains only other axes.
func (m *Matrix) NeedsOperand() bool {
	constrained := m.ConstrainedAxes()
	return len(constrained) == 0 || constrained[0].Name == m.operandName()
}

// Axis finds an axis by its name, in any letter case.
func (m *Matrix) Axis(name string) (axis.Axis, error) {
	var names []string
	for _, a := range m.AllAxes() {
		if strings.EqualFold(a.Name, strings.TrimSpace(name)) {
			return a, nil
		}
		names = append(names, a.Name)
	}
	if meant := textutil.Closest(name, names); meant != "" {
		return axis.Axis{}, fmt.Errorf("%s has no axis %q; did you mean %s?", m.File, name, meant)
	}
	return axis.Axis{}, fmt.Errorf("%s has no axis %q; it has %s", m.File, name, textutil.List(names))
}

// ParseVersions parses maps from axis names to versions, such as a user gives with --with.
// It ignores empty versions. It is an error to give one axis two different versions.
func (m *Matrix) ParseVersions(given ...map[string]string) (axis.Versions, error) {
	with := axis.Versions{}
	for _, texts := range given {
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			if texts[name] == "" {
				continue
			}
			a, err := m.Axis(name)
			if err != nil {
				return nil, err
			}
			v, err := a.Parse(texts[name])
			if err != nil {
				return nil, err
			}
			if other, twice := with[a.Name]; twice && other != v {
				return nil, fmt.Errorf("%s is given twice, as %s and as %s", a.Title, other, v)
			}
			with[a.Name] = v
		}
	}
	return with, nil
}

// RowVersions returns the versions that a row gives for an axis. The set is empty if the row does not name the axis.
func (m *Matrix) RowVersions(row Support, a axis.Axis) version.Set {
	if a.Name == m.operandName() {
		return row.Operand
	}
	return row.With[a.Name]
}

// namedSets returns the versions that each support row and stream gives for an axis.
func (m *Matrix) namedSets(a axis.Axis) []version.Set {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, m.RowVersions(row, a))
	}
	if a.Name == m.operandName() {
		for _, stream := range m.Streams {
			sets = append(sets, stream.Operand)
		}
	}
	return sets
}

// Scale returns the lines of an axis, and the versions inside them, that the support rows and streams name.
func (m *Matrix) Scale(a axis.Axis) axis.Scale { return a.Scale(m.namedSets(a)...) }

// Lines returns the operand's lines, oldest first.
func (m *Matrix) Lines() []axis.Version { return m.Scale(m.Operand()).Lines }

// NewestLine returns the newest line of an axis that a row, a stream or a target names.
// A later line is at best untested. If the result is zero, that is so for every line.
func (m *Matrix) NewestLine(a axis.Axis) (newest axis.Version) {
	var named []axis.Version
	for _, set := range m.namedSets(a) {
		named = append(named, a.BoundaryLines(set)...)
	}
	if axis.IsPlatform(a.Name) {
		for _, t := range m.Targets {
			named = append(named, a.Line(t.Platform.Versions()[a.Name]))
		}
	}
	for _, line := range named {
		if newest.IsZero() || line.Compare(newest) > 0 {
			newest = line
		}
	}
	return newest
}
