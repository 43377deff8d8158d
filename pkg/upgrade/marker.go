package upgrade

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Marker says which made-up APIs a guard's marker provides. OLM allows one provider of an API in a namespace,
// so it passes over each release that provides one of them too; see [Assessor.ReleaseKinds].
type Marker struct {
	// Provided holds the kinds that the package's CSVs in the namespace provide. With any of those, the
	// marker would make OLM's resolution fail for the whole namespace.
	Provided []string
	// Newest is the newest release among those CSVs.
	Newest version.Version
	// HeadIsSafe is true if the upgrade to the head of the channel is known to be safe.
	HeadIsSafe bool
}

// MarkerKinds returns, sorted, the kinds that the marker provides in a state. The assessor must have a matrix,
// and the state a release.
//
// If something is not known, or that release has itself dropped what runs, no kind can tell the safe releases from
// the others. The marker then holds all later minor versions.
func (a *Assessor) MarkerKinds(s State, m Marker) []string {
	kinds := a.runningKinds(s)
	isProvided := func(kind string) bool { return slices.Contains(m.Provided, kind) }
	isUnknown := len(s.Cluster.Unknowns)+len(s.Cluster.UnknownVersions) > 0
	if (isUnknown || slices.ContainsFunc(kinds, isProvided)) && !m.HeadIsSafe {
		kinds = append(kinds, afterKind(version.MinorOf(m.Newest)))
	}
	return sortedKinds(slices.DeleteFunc(append(kinds, unfinishedKinds(s.Migrations)...), isProvided))
}

// runningKinds returns the kinds that stand for the versions and streams which a later release must support.
func (a *Assessor) runningKinds(s State) []string {
	e := a.evaluate(s)
	if e.keepsDefault() {
		// Whether a later release forks that default is not known yet, so only the backstop can tell.
		e.resources = slices.DeleteFunc(slices.Clone(e.resources), e.keepsDefaultStream)
		if len(e.resources) == 0 {
			return nil
		}
	}
	later := s.Installed.Version
	later.Major++
	running, streams := e.runningAfter(later), e.requestedStreams(later)
	var kinds []string
	for _, stream := range streams {
		if !isDefault(stream) {
			kinds = append(kinds, streamKind(stream))
		}
	}
	if e.installsOperand {
		// Each resource has an operand of its own, which any stream may support.
		for _, stream := range streams {
			if v, err := e.operand.Parse(stream); err == nil && len(e.matrix.Streams) == 0 {
				kinds = append(kinds, versionKinds(e.operand, v, "")...)
			}
		}
		streams = []string{""}
	}
	for _, v := range running[e.operand.Name] {
		for _, stream := range streams {
			kinds = append(kinds, versionKinds(e.operand, v, stream)...)
		}
	}
	for _, versions := range running.without(e.operand.Name).Combinations() {
		versions = platform.AddKubernetes(versions)
		for _, other := range e.matrix.AllAxes()[1:] {
			kinds = append(kinds, versionKinds(other, versions[other.Name], "")...)
		}
	}
	return kinds
}

func (e evaluation) keepsDefault() bool {
	return slices.ContainsFunc(e.resources, e.keepsDefaultStream)
}

func (e evaluation) keepsDefaultStream(r Resource) bool {
	return e.keepsStream(r) && isDefault(r.RunningStream)
}

// versionKinds returns the kinds of a version and of each wider one that holds it, up to its line.
func versionKinds(a axis.Axis, v axis.Version, stream string) (kinds []string) {
	if v.IsZero() {
		return nil
	}
	for _, wider := range []axis.Version{a.Line(v), axis.OfMinor(v.Minor()), v} {
		if v.Within(wider) && wider.Within(a.Line(v)) {
			kinds = append(kinds, versionKind(a.Name, wider, stream))
		}
	}
	return kinds
}

func unfinishedKinds(m Migrations) (kinds []string) {
	var finished []string
	for _, name := range m.Done {
		finished = append(finished, migrationKinds(name)...)
	}
	for number := range migrationNumbers {
		if kind := migrationKind(number); !slices.Contains(finished, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// ReleaseKinds returns, sorted, the kinds of the made-up APIs that a release provides: one for each version and
// stream that an earlier release supports and it does not, and some for each migration that it needs. withMarker
// holds those of the earlier releases whose guard keeps a marker. The assessor must have a matrix.
func (a *Assessor) ReleaseKinds(release version.Version, earlier, withMarker []version.Version) []string {
	var kinds []string
	streams := []string{""}
	for _, stream := range a.matrix.StreamsOf(release) {
		if !a.installsOperand {
			streams = append(streams, stream.Name)
		}
	}
	for _, stream := range streams {
		for _, v := range a.dropped(release, earlier, a.operand, stream, stream) {
			kinds = append(kinds, versionKind(a.operand.Name, v, stream))
		}
	}
	for _, other := range a.matrix.AllAxes()[1:] {
		for _, v := range a.dropped(release, earlier, other, "", streams...) {
			kinds = append(kinds, versionKind(other.Name, v, ""))
		}
	}
	for _, stream := range a.matrix.Streams {
		wasShipped := stream.Operator.IsEmpty() || slices.ContainsFunc(earlier, stream.Operator.Contains)
		if wasShipped && a.assessAlone(release, stream.Name, nil).Has(StreamMissing) {
			kinds = append(kinds, streamKind(stream.Name))
		}
	}
	for _, gate := range a.matrix.Gates {
		if gate.Manual != "" && gate.To.Contains(release) {
			kinds = append(kinds, migrationKinds(gate.Manual)...)
		}
	}
	for _, v := range withMarker {
		if version.MinorOf(v) != version.MinorOf(release) {
			kinds = append(kinds, afterKind(version.MinorOf(v)))
		}
	}
	return sortedKinds(kinds)
}

// dropped returns the versions of an axis that an earlier release supports with one stream, and that a release
// supports with none of some streams. It gives a whole line where it can.
func (a *Assessor) dropped(
	release version.Version, earlier []version.Version, of axis.Axis, stream string, streams ...string,
) (versions []axis.Version) {
	var before []version.Set
	for _, v := range earlier {
		before = append(before, a.evaluator.SupportOf(v).SupportedVersions(stream, of))
	}
	supportedBefore := version.Set{}.Union(before...)
	isDropped := func(v axis.Version) bool {
		return v.In(supportedBefore) && !slices.ContainsFunc(streams, func(stream string) bool {
			return !a.assessAlone(release, stream, Running{of.Name: {v}}).Has(Unsupported)
		})
	}
	scale := a.matrix.Scale(of)
	for _, line := range scale.Lines {
		if isDropped(line) {
			versions = append(versions, line)
		} else if scale.Splits(line) {
			versions = append(
				versions,
				slices.DeleteFunc(versionsUpToLastNamed(scale, line), func(v axis.Version) bool {
					return !isDropped(v)
				})...)
		}
	}
	return versions
}

// versionsUpToLastNamed returns the versions inside a line, from its first to the last that the matrix names.
// No list can hold all of those after that, so a release leaves them to the backstop.
func versionsUpToLastNamed(scale axis.Scale, line axis.Version) []axis.Version {
	versions := scale.Points(line)
	last := versions[len(versions)-1]
	v, _ := axis.Parse(line.String() + ".0") // A line has at most two numbers.
	for n := 0; n < axis.MaxLines && v.Compare(last) <= 0; n++ {
		versions, v = append(versions, v), v.Next()
	}
	return axis.Sorted(versions)
}

// assessAlone assesses a release on a cluster of which nothing is known but a stream and some versions.
func (a *Assessor) assessAlone(release version.Version, stream string, running Running) Assessment {
	s := State{Running: running, Resources: []Resource{{Stream: stream}}}
	return a.Assess(s, Operator{To: graph.Release{Version: release}, Stage: Applied})
}

func sortedKinds(kinds []string) []string {
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// NextUnderMarker returns the release that OLM v0 installs next in a state, if the installed release's guard
// keeps its marker up to date. The assessor must have a matrix, and the state a catalog and a release.
func (a *Assessor) NextUnderMarker(s State, channel string) (graph.Release, bool) {
	g, m := s.graph(), Marker{Newest: s.Installed.Version}
	if own := g.Bundle(s.Installed.Name); own != nil {
		m.Provided = own.MarkerKinds()
	}
	marker := a.MarkerKinds(s, m)
	inMarker := func(kind string) bool {
		_, found := slices.BinarySearch(marker, kind)
		return found
	}
	sub := graph.Subscription{OLM: graph.V0, Channel: channel, Installed: s.Installed}
	return g.NextAmong(sub, func(r graph.Release) bool {
		return !slices.ContainsFunc(g.Bundle(r.Name).MarkerKinds(), inMarker)
	})
}
