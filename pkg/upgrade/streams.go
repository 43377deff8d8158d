package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// isDefault reports whether a value of the version field leaves the choice of stream to the operator.
func isDefault(stream string) bool { return stream == "" || stream == matrix.DefaultStream }

// requestedStreams returns each stream that the resources would ask of a release. If there are no
// resources it returns the default, which the first one that somebody creates is likely to use.
func (e evaluation) requestedStreams(release version.Version) []string {
	if len(e.resources) == 0 {
		return []string{""}
	}
	var streams []string
	for _, resource := range e.resources {
		streams = append(streams, e.requestedStream(resource, release))
	}
	slices.Sort(streams)
	return slices.Compact(streams)
}

// pinnedStreams returns the requested streams other than the default.
func (e evaluation) pinnedStreams(release version.Version) []string {
	return slices.DeleteFunc(e.requestedStreams(release), isDefault)
}

func (e evaluation) requestedStream(r Resource, release version.Version) string {
	switch {
	case e.installsOperand && len(e.streamNames) == 0:
		return "" // the field names a version of the operand, which only the support rows describe
	case e.keepsStream(r):
		return e.keptStream(r, release)
	}
	return r.Stream
}

// keepsStream reports whether a resource stays on the stream that it runs, because its field is unset
// and the matrix says "unset: keep".
func (e evaluation) keepsStream(r Resource) bool {
	return r.Stream == "" && e.matrix.Selector.KeepRunning && e.installed != nil && len(e.matrix.Streams) > 0
}

// keptStream predicts the stream that the selector gives such a resource under a release.
// At each upgrade, a resource on the default moves to the stream that was forked from that
// default. If there is none, it moves to the new release's default.
func (e evaluation) keptStream(r Resource, release version.Version) string {
	if !isDefault(r.RunningStream) {
		return r.RunningStream
	}
	installedBy, err := version.Parse(r.InstalledBy)
	if err != nil {
		return matrix.DefaultStream
	}
	// The installed release may not have reconciled the resource yet.
	earlier := slices.DeleteFunc([]version.Version{e.installed.Version}, release.LTE)
	for _, next := range append(earlier, release) {
		if stream := e.forRelease(next).forkedStream(version.MinorOf(installedBy), next); stream != "" {
			return stream
		}
		installedBy = next
	}
	return matrix.DefaultStream
}

// resourcesAfter returns the resources, with the status that they have once a release has reconciled them.
func (e evaluation) resourcesAfter(release version.Version) []Resource {
	if !slices.ContainsFunc(e.resources, e.keepsStream) {
		return e.resources
	}
	resources := slices.Clone(e.resources)
	for i, r := range resources {
		if e.keepsStream(r) && r.RunningStream != "" {
			resources[i].RunningStream = e.keptStream(r, release)
			resources[i].InstalledBy = release.String()
		}
	}
	return resources
}

// forkedStream names the stream, shipped or retired, in which a release continues the default of an
// earlier minor version. It returns "" if there is none.
func (e evaluation) forkedStream(from version.Minor, release version.Version) string {
	if from == version.MinorOf(release) {
		return ""
	}
	for _, stream := range e.matrix.Streams {
		shippedOnlyLater := !stream.Operator.IsEmpty() && !stream.Operator.Contains(release) &&
			stream.Operator.Intersect(version.Below(release)).IsEmpty()
		if strings.TrimPrefix(stream.Name, "v") == from.String() && !shippedOnlyLater {
			return stream.Name
		}
	}
	return ""
}

// unknownKeptStreams reports the resources that keep their stream, but whose status does not name it.
func (e evaluation) unknownKeptStreams() []string {
	var unknown []Resource
	for _, r := range e.resources {
		if e.keepsStream(r) && r.RunningStream == "" {
			unknown = append(unknown, r)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	const format = "cannot tell which stream %s keeps, with neither %s nor status.stream"
	return []string{fmt.Sprintf(format, listResources(unknown), e.matrix.Field())}
}

// usersOf names the resources that would ask a release for a stream.
func (e evaluation) usersOf(release version.Version, stream string) string {
	var users []Resource
	for _, r := range e.resources {
		if e.requestedStream(r, release) == stream {
			users = append(users, r)
		}
	}
	return cmp.Or(listResources(users), "each resource")
}

// listResources names the first few resources, and counts the rest.
func listResources(resources []Resource) string {
	const maxNames = 3
	var names []string
	for _, resource := range resources {
		names = append(names, resource.String())
	}
	if len(names) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return strings.Join(names, ", ")
}
