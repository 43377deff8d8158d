package matrix

import (
	"cmp"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DefaultStream is the name of the stream that a release installs while [Matrix.Field] is unset.
const DefaultStream = "default"

// Stream is a value of [Matrix.Field]. Several rows may share a name if no
// release ships two of them, as when a stream's images change.
type Stream struct {
	Name string
	// Operator holds the releases that ship the stream. It is empty for a retired
	// stream, which stays a valid value of the field although no release installs it.
	Operator version.Set
	// Operand holds the operand's versions that it works with. If it is empty,
	// the stream works with the versions that the release supports.
	Operand version.Set
	// Images maps each component to its image.
	Images map[string]string
	// Ref makes it an alias of the stream with that name.
	Ref string
	// Latest makes it an alias of the stream with the newest operand in this set.
	Latest version.Set
	// Default holds the releases in which an unset spec.version means this stream.
	Default version.Set
	// Maturity is a mark such as "alpha".
	Maturity string
	Note     string
	At       diag.Position
}

// IsAlias reports whether the stream stands for another.
func (s Stream) IsAlias() bool { return s.Ref != "" || !s.Latest.IsEmpty() }

// IsAliasOrLatest is like [Stream.IsAlias], but is also true for any name that ends in
// [LatestSuffix]. The row of a retired alias no longer says what it stood for.
func (s Stream) IsAliasOrLatest() bool { return s.IsAlias() || IsLatestStream(s.Name) }

// hasImplicitStreams reports whether the field takes the operand's own versions, so that the matrix lists no streams.
func (m *Matrix) hasImplicitStreams() bool {
	return len(m.Streams) == 0 && m.Operand().Installs && !m.installsExactVersions()
}

// AllStreams returns the streams of all releases. If the operator installs its operand and
// the matrix lists no streams, there is one for each line of the operand, named for that line.
// If the matrix reads the versions from its bundles, there is one for each version.
func (m *Matrix) AllStreams() []Stream {
	if m.installsExactVersions() {
		return m.exactStreams()
	}
	if !m.hasImplicitStreams() {
		return m.Streams
	}
	var implied []Stream
	for _, line := range slices.Backward(m.Lines()) {
		implied = append(implied, Stream{
			Name:     line.String(),
			Operator: m.ReleasesWith(m.Operand(), line),
			Operand:  line.Set(),
			At:       m.PositionOf("support"),
		})
	}
	return implied
}

// StreamsOf returns the streams that a release can install, in the matrix's order,
// each with its Operand filled in. An alias gets the Ref, Operand and Images of the
// stream that it stands for, and is left out if the release lacks that stream.
func (m *Matrix) StreamsOf(release version.Version) []Stream {
	return m.streamsAmong(m.AllStreams(), release)
}

// streamsAmong implements [Matrix.StreamsOf], given all the matrix's streams.
func (m *Matrix) streamsAmong(all []Stream, release version.Version) []Stream {
	var shipped []Stream
	supportedOperand := sync.OnceValue(func() version.Set { return m.supportedOperand(release) })
	for _, stream := range all {
		if !stream.Operator.Contains(release) {
			continue
		}
		if stream.Operand.IsEmpty() && !stream.IsAlias() {
			stream.Operand = supportedOperand()
		} else if m.hasImplicitStreams() {
			stream.Operand = stream.Operand.Intersect(supportedOperand())
		}
		shipped = append(shipped, stream)
	}
	var installable []Stream
	for _, stream := range shipped {
		if stream.IsAlias() {
			target, found := aliasTarget(stream, shipped)
			if !found {
				continue
			}
			stream.Ref, stream.Operand, stream.Images = target.Name, target.Operand, target.Images
		}
		installable = append(installable, stream)
	}
	return installable
}

// aliasTarget returns the one of a release's streams that an alias stands for.
func aliasTarget(alias Stream, shipped []Stream) (target Stream, found bool) {
	var newest version.Version
	for _, stream := range shipped {
		if stream.IsAlias() {
			continue
		}
		if stream.Name == alias.Ref {
			return stream, true
		}
		v, single := stream.Operand.Single()
		if single && alias.Latest.Contains(v) && (!found || v.GT(newest)) {
			target, found = stream, true
			newest = v
		}
	}
	return target, found
}

// StreamOf returns the stream that a value of [Matrix.Field] selects in a release, or
// false if the release cannot install it.
//
// "" and "default" select the stream that the matrix marks as the release's default. If it
// marks none, and the operator installs its operand, they select the newest stable stream.
// Otherwise the result is a stream named "default" that works with what the release supports.
func (m *Matrix) StreamOf(release version.Version, name string) (Stream, bool) {
	return m.findStream(m.StreamsOf(release), release, name)
}

// findStream implements [Matrix.StreamOf], given the release's streams.
func (m *Matrix) findStream(shipped []Stream, release version.Version, name string) (Stream, bool) {
	if line := m.StreamNameFor(name); line != name {
		// The name is a version such as 3.8.0, so narrow the implicit stream of its line to that.
		stream, found := m.findStream(shipped, release, line)
		exact, _ := m.Operand().Parse(name) // it has a line, so it is a version
		stream.Name = name
		stream.Operand = stream.Operand.Intersect(exact.Set())
		return stream, found && !stream.Operand.IsEmpty()
	}
	unset := name == "" || name == DefaultStream
	for _, s := range shipped {
		if s.Name == name || unset && s.Default.Contains(release) {
			return s, true
		}
	}
	if !unset {
		return Stream{}, false
	}
	if len(shipped) > 0 && m.InstallsOperand() {
		return m.newestStable(shipped), true
	}
	return Stream{
		Name:     DefaultStream,
		Operator: version.Of(release),
		Default:  version.Of(release),
		Operand:  m.supportedOperand(release),
		Images:   m.Selector.ImagesOf(release),
		At:       m.PositionOf("support"),
	}, true
}

// StreamNameFor returns the name of the stream that a value of the field selects. That is the
// value itself, unless the field takes the operand's own versions. Then it is the value's line.
func (m *Matrix) StreamNameFor(value string) string {
	if !m.hasImplicitStreams() {
		return value
	}
	line, _ := StreamLine(m.Operand(), value) // zero if it names none
	return cmp.Or(line.String(), value)
}

// NewestFirst is a comparison function that sorts streams newest first. Streams whose names
// are not versions come last, ordered by the newest operand that they work with.
func (m *Matrix) NewestFirst(a, b Stream) int {
	operand := m.Operand()
	byName := CompareStreamNames(operand, a.Name, b.Name)
	if _, isVersion := StreamRank(operand, a.Name); isVersion {
		return byName
	}
	newestOperand := func(s Stream) version.Minor {
		return slices.MaxFunc(append(s.Operand.BoundaryMinors(), version.Minor{}), version.Minor.Compare)
	}
	return cmp.Or(byName, newestOperand(b).Compare(newestOperand(a)))
}

// newestStable returns the newest stream that is named for a version and is not an alias, a
// prerelease or marked with a maturity. Failing that it returns the newest. streams must not be empty.
func (m *Matrix) newestStable(streams []Stream) Stream {
	sorted := slices.SortedStableFunc(slices.Values(streams), m.NewestFirst)
	for _, s := range sorted {
		v, isVersion := StreamRank(m.Operand(), s.Name)
		if isVersion && !s.IsAliasOrLatest() && s.Maturity == "" && !version.IsPrerelease(v) {
			return s
		}
	}
	return sorted[0]
}

// Follow says where a project keeps its streams, if that is not the matrix.
// 'olmcompat sync' then updates the matrix from there, and does not change the streams in the bundles.
type Follow struct {
	// Bundles means that each release has the streams that its own bundle offers.
	Bundles bool
	// Files list the streams of the release that is being made.
	Files []Source
}

// IsSet reports whether the streams come from somewhere other than the matrix.
func (f Follow) IsSet() bool { return f.Bundles || len(f.Files) > 0 }
