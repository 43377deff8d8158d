package installed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Questions returns every way to take one version of each axis, among those that run or that resources ask for.
func (j Judge) Questions() []axis.Versions {
	return j.Running.replacing(j.operand.Name, j.operands()...).Questions()
}

// UpgradeAdvice offers each axis whose upgrade would let the release pass.
func (j Judge) UpgradeAdvice(release version.Version) (ways []string) {
	for _, a := range j.Matrix.AllAxes() {
		if way := j.upgradeOf(release, a); way != "" {
			ways = append(ways, way)
		}
	}
	return ways
}

// MatrixAdvice is for a matrix that was written without its operator's streams.
func (j Judge) MatrixAdvice(release version.Version) string {
	pins := slices.DeleteFunc(j.pins(release), isUnset)
	if len(pins) == 0 || len(j.Matrix.Choices()) > 0 {
		return ""
	}
	return "list " + strings.Join(pins, ", ") + " under streams in the matrix, which has none"
}

// PinAdvice offers the streams with which the release would pass, or is "".
func (j Judge) PinAdvice(release version.Version) string {
	var users []string
	for _, pin := range j.pins(release) {
		if !j.pinWorks(release, pin) {
			users = append(users, j.users(release, pin))
		}
	}
	if len(users) == 0 {
		return ""
	}
	names := []string{matrix.DefaultStream}
	for _, stream := range j.Matrix.StreamsOf(release) {
		names = append(names, stream.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !j.canPin(release, name) })
	advice := "set " + j.Matrix.Field() + " of " + strings.Join(users, ", ") + " to "
	// The pin is set first, so best is one that the installed release ships too.
	both := slices.DeleteFunc(
		slices.Clone(names),
		func(name string) bool { return j.Installed != nil && !j.canPin(*j.Installed, name) },
	)
	switch {
	case len(both) > 0:
		return advice + oneOf(both)
	case len(names) > 0:
		return advice + oneOf(names) + fmt.Sprintf(", which %s cannot run, and upgrade right after", j.Installed)
	}
	return ""
}

func (j Judge) canPin(release version.Version, name string) bool {
	j = j.of(release)
	operands := j.operands()
	if !j.installs || len(operands) == 0 {
		return j.pinWorks(release, name)
	}
	// To pin is to upgrade the operand, which goes in place by one step at most.
	var others weight
	if j.weighAll(
		&others,
		j.Bench.SupportOf(release),
		name,
		j.Running.replacing(j.operand.Name),
		"",
	); len(
		others.faults,
	) > 0 {
		return false
	}
	stream, shipped := j.Matrix.StreamOf(release, name)
	return shipped && !isUnset(name) &&
		slices.ContainsFunc(axis.Among(j.Matrix.Scale(j.operand).Lines, stream.Operand), func(line axis.Version) bool {
			return j.isOneUpgrade(j.operand.Line(operands[0]), line)
		})
}

// operands returns, oldest first, the versions that run or that an installer's resources ask for.
func (j Judge) operands() []axis.Version {
	versions := j.Running[j.operand.Name]
	for _, r := range j.Resources {
		if line, named := matrix.StreamLine(
			j.operand,
			r.Version,
		); named && j.installs &&
			!slices.ContainsFunc(versions, func(v axis.Version) bool { return v.Within(line) }) {
			versions = append(slices.Clone(versions), line)
		}
	}
	return axis.Sorted(versions)
}

func oneOf(names []string) string {
	const named = 4
	if len(names) > named {
		return fmt.Sprintf("%s or %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, " or ")
}

// upgradeOf offers the newer lines of an axis with which the release would pass.
func (j Judge) upgradeOf(release version.Version, a axis.Axis) string {
	now := j.Running[a.Name]
	if len(now) == 0 || a == j.operand && j.installs || len(j.Faults(release)) == 0 {
		return ""
	}
	var lines []string
	works := j.Bench.SupportOf(release).Works("", a)
	own := a.Scale(works)
	for _, line := range j.Matrix.Scale(a).Lines {
		// Where only a part of a line works, its first version that does is the one to reach.
		for _, v := range slices.Compact(append([]axis.Version{line}, axis.Among(own.Points(line), works)...)) {
			upgraded := j
			if upgraded.Running = j.Running.replacing(
				a.Name,
				v,
			); v.Compare(now[len(now)-1]) >= 0 &&
				len(upgraded.Faults(release)) == 0 {
				lines = append(lines, v.String())
				break
			}
		}
	}
	switch {
	case len(lines) == 0:
		return ""
	case profile.Of(a).Revisions:
		return "upgrade " + a.Title + " to " + oneOf(lines) + ", and remove older revisions"
	}
	return "upgrade " + a.Title + " to " + oneOf(lines)
}
