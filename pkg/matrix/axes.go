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

// Operand returns the first axis, which eol, covers, jumps, streams and plans are about.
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

// ConstrainedAxes returns the axes of which the matrix says anything, in the order of [Matrix.AllAxes].
func (m *Matrix) ConstrainedAxes() []axis.Axis {
	return slices.DeleteFunc(m.AllAxes(), func(a axis.Axis) bool {
		return !slices.ContainsFunc(m.setsOf(a), func(set version.Set) bool { return !set.IsEmpty() })
	})
}

// NeedsOperand reports whether a question must name the operand's version: all do, unless the matrix speaks only of other axes.
func (m *Matrix) NeedsOperand() bool {
	judged := m.ConstrainedAxes()
	return len(judged) == 0 || judged[0].Name == m.operandName()
}

// Axis finds an axis by its name, in any letter case.
func (m *Matrix) Axis(name string) (axis.Axis, error) {
	var names []string
	for _, a := range m.AllAxes() {
		if names = append(names, a.Name); strings.EqualFold(a.Name, strings.TrimSpace(name)) {
			return a, nil
		}
	}
	if meant := textutil.Closest(name, names); meant != "" {
		return axis.Axis{}, fmt.Errorf("%s has no axis %q; did you mean %s?", m.File, name, meant)
	}
	return axis.Axis{}, fmt.Errorf("%s has no axis %q; it has %s", m.File, name, textutil.List(names))
}

// ParseVersions parses versions by the names of their axes, as --with gives them. It leaves out those that are "".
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

// Versions returns those of an axis that a row names. It is empty if the row does not name that.
func (m *Matrix) Versions(row Support, a axis.Axis) version.Set {
	if a.Name == m.operandName() {
		return row.Operand
	}
	return row.With[a.Name]
}

func (m *Matrix) setsOf(a axis.Axis) []version.Set {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, m.Versions(row, a))
	}
	if a.Name == m.operandName() {
		for _, stream := range m.Streams {
			sets = append(sets, stream.Operand)
		}
	}
	return sets
}

// Scale returns the versions of an axis that the support rows and streams tell apart.
func (m *Matrix) Scale(a axis.Axis) axis.Scale { return a.Scale(m.setsOf(a)...) }

// Lines returns the operand's lines, oldest first.
func (m *Matrix) Lines() []axis.Version { return m.Scale(m.Operand()).Lines }

// Newest returns the newest line of an axis that a row, a stream or a target
// names. Any after it is untested, and so is every line if the result is zero.
func (m *Matrix) Newest(a axis.Axis) (newest axis.Version) {
	var named []axis.Version
	for _, set := range m.setsOf(a) {
		named = append(named, a.Ends(set)...)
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

// Ended reports whether all that a version of the operand may mean is in eol.
func (m *Matrix) Ended(v axis.Version) bool { return m.EOL.Covers(v.Set()) }

// Installs reports whether the operator installs its operand, so that a change
// of stream is what upgrades that. Where the matrix does not say, the package or
// its kinds may be known for it. Or the streams tell: one is named for the only
// patch that it works with, and none that is named for a version works with another line.
func (m *Matrix) Installs() bool {
	operand := m.Operand()
	if stated := operand.Installs ||
		m.Selector.InstallsOperand; stated || m.Selector.OtherOperand ||
		len(m.Selector.Images) > 0 {
		return stated
	}
	if IsKnownInstaller(operand, m.Package, m.Selector.KindNames()...) {
		return true
	}
	exact := false
	for _, s := range m.Streams {
		named, numbered := StreamVersions(operand, s.Name)
		if !numbered {
			continue
		}
		if line, _ := StreamLine(operand, s.Name); !line.Set().Covers(s.Operand) {
			return false
		}
		_, single := s.Operand.Single()
		exact = exact || single && named.Equal(s.Operand)
	}
	return exact
}
