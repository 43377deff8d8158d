package installed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// pins returns each stream that a release would be asked for. With no resource
// at all, the operator must suit the first one that someone creates.
func (j Judge) pins(release version.Version) []string {
	if len(j.Resources) == 0 {
		return []string{""}
	}
	var pins []string
	for _, resource := range j.Resources {
		pins = append(pins, j.pinOf(resource, release))
	}
	slices.Sort(pins)
	return slices.Compact(pins)
}

func isUnset(pin string) bool { return pin == "" || pin == matrix.DefaultStream }

func (j Judge) pinOf(r Resource, release version.Version) string {
	switch {
	case j.installs && len(j.Matrix.Choices()) == 0:
		return "" // it names a version, of which the support rows say all that the matrix knows
	case j.isKept(r):
		return j.keptStream(r, release)
	}
	return r.Version
}

// isKept reports whether the resource stays on what it runs, by "unset: keep".
func (j Judge) isKept(r Resource) bool {
	return r.Version == "" && j.Matrix.Selector.KeepRunning && j.Installed != nil && len(j.Matrix.Streams) > 0
}

// keptStream follows the selector along the route: a release's default goes on
// as the stream that is forked from it, or else as the next release's default.
func (j Judge) keptStream(r Resource, release version.Version) string {
	if !isUnset(r.status.stream) {
		return r.status.stream
	}
	by, err := version.Parse(r.status.installedBy)
	if err != nil {
		return matrix.DefaultStream
	}
	stops := append([]version.Version{*j.Installed}, j.Route...)
	for _, stop := range append(slices.DeleteFunc(stops, release.LTE), release) {
		if fork := j.of(stop).fork(version.MinorOf(by), stop); fork != "" {
			return fork
		}
		by = stop
	}
	return matrix.DefaultStream
}

// fork names the stream, shipped or retired, that a release has for an earlier one's default.
func (j Judge) fork(from version.Minor, release version.Version) string {
	for _, stream := range j.Matrix.Streams {
		notYet := !stream.Operator.IsEmpty() && !stream.Operator.Contains(release) &&
			stream.Operator.Intersect(version.Below(release)).IsEmpty()
		if strings.TrimPrefix(stream.Name, "v") == from.String() && from != version.MinorOf(release) && !notYet {
			return stream.Name
		}
	}
	return ""
}

// keptDoubts is for a resource that keeps a stream and does not say which.
func (j Judge) keptDoubts() []string {
	silent := slices.DeleteFunc(
		slices.Clone(j.Resources),
		func(r Resource) bool { return !j.isKept(r) || r.status.stream != "" },
	)
	if len(silent) == 0 {
		return nil
	}
	return []string{
		fmt.Sprintf(
			"cannot tell which stream %s keeps, with neither %s nor status.stream",
			nameResources(silent),
			j.Matrix.Field(),
		),
	}
}

// users names the resources that ask a release for a stream.
func (j Judge) users(release version.Version, pin string) string {
	users := slices.DeleteFunc(slices.Clone(j.Resources), func(r Resource) bool { return j.pinOf(r, release) != pin })
	return cmp.Or(nameResources(users), "each resource")
}

func nameResources(resources []Resource) string {
	const named = 3
	var names []string
	for _, resource := range resources {
		names = append(names, resource.String())
	}
	if len(names) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, ", ")
}
