package matrix

import (
	"cmp"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DefaultStream is the name of what an unset spec.version installs.
const DefaultStream = "default"

// Stream is a value of [Matrix.Field]. Several rows may share a name if no
// release ships two of them, as when a stream's images change.
type Stream struct {
	Name string
	// Operator holds the releases that ship it. It is empty for a value that
	// stays valid input but that no release installs.
	Operator version.Set
	// Operand holds what it works with. Left empty, that is what the release supports.
	Operand version.Set
	Images  map[string]string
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

// FollowsAnother also knows an alias whose row does not say what it stands for, as a retired one's does not.
func (s Stream) FollowsAnother() bool { return s.IsAlias() || IsLatestStream(s.Name) }

// impliesStreams reports whether the field takes the operand's versions themselves, with no list of them.
func (m *Matrix) impliesStreams() bool { return len(m.Streams) == 0 && m.Operand().Installs }

// Choices returns the streams. An operator that installs its operand and lists
// none has one for each line, which is named as that is.
func (m *Matrix) Choices() []Stream {
	if !m.impliesStreams() {
		return m.Streams
	}
	var implied []Stream
	for _, line := range slices.Backward(m.Lines()) {
		implied = append(
			implied,
			Stream{
				Name:     line.String(),
				Operator: m.ReleasesWith(m.Operand(), line),
				Operand:  line.Set(),
				At:       m.At("support"),
			},
		)
	}
	return implied
}

// StreamsOf returns the streams that a release can install, in the matrix's
// order, each with Istio filled in. An alias comes with the Ref, Istio and
// Images of what it stands for, and is left out if the release lacks that.
func (m *Matrix) StreamsOf(release version.Version) []Stream {
	var shipped []Stream
	supported := sync.OnceValue(func() version.Set { return m.supported(release) })
	for _, stream := range m.Choices() {
		if !stream.Operator.Contains(release) {
			continue
		}
		if stream.Operand.IsEmpty() && !stream.IsAlias() {
			stream.Operand = supported()
		} else if m.impliesStreams() {
			stream.Operand = stream.Operand.Intersect(supported())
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

func aliasTarget(alias Stream, shipped []Stream) (target Stream, found bool) {
	var newest version.Version
	for _, stream := range shipped {
		if stream.IsAlias() {
			continue
		}
		if stream.Name == alias.Ref {
			return stream, true
		}
		if istio, single := stream.Operand.Single(); single && alias.Latest.Contains(istio) &&
			(!found || istio.GT(newest)) {
			target, newest, found = stream, istio, true
		}
	}
	return target, found
}

// StreamOf returns the stream that a value of spec.version selects in a
// release, or false if the release cannot install it. "" and "default" select
// the release's default stream; where the matrix marks none, that is a stream
// named "default" which works with what the release supports or, for an
// operator that installs its operand, the newest sound one.
func (m *Matrix) StreamOf(release version.Version, name string) (Stream, bool) {
	return m.streamAmong(m.StreamsOf(release), release, name)
}

func (m *Matrix) streamAmong(shipped []Stream, release version.Version, name string) (Stream, bool) {
	unset := name == "" || name == DefaultStream
	if line := m.StreamNamed(name); line != name {
		stream, found := m.streamAmong(shipped, release, line)
		exact, _ := m.Operand().Parse(name) // StreamNamed has read it
		stream.Name, stream.Operand = name, stream.Operand.Intersect(exact.Set())
		return stream, found && !stream.Operand.IsEmpty()
	}
	if i := slices.IndexFunc(
		shipped,
		func(s Stream) bool { return s.Name == name || unset && s.Default.Contains(release) },
	); i >= 0 {
		return shipped[i], true
	}
	if !unset {
		return Stream{}, false
	}
	if i := m.newestSound(shipped); i >= 0 {
		return shipped[i], true
	}
	return Stream{
		Name: DefaultStream, Operator: version.Of(release), Default: version.Of(release),
		Operand: m.supported(release), Images: m.Selector.ImagesOf(release), At: m.At("support"),
	}, true
}

// StreamNamed returns the name of the stream that a value of the field asks
// for. That is the value itself, or its line where the streams are implied.
func (m *Matrix) StreamNamed(value string) string {
	if !m.impliesStreams() {
		return value
	}
	line, _ := StreamLine(m.Operand(), value) // zero if it names none
	return cmp.Or(line.String(), value)
}

// NewestFirst orders streams by their names, and those that are no versions by what they work with.
func (m *Matrix) NewestFirst(a, b Stream) int {
	operand := m.Operand()
	if _, numbered := StreamRank(operand, a.Name); numbered {
		return CompareStreamNames(operand, a.Name, b.Name)
	}
	top := func(s Stream) version.Minor {
		return slices.MaxFunc(append(s.Operand.Ends(), version.Minor{}), version.Minor.Compare)
	}
	return cmp.Or(CompareStreamNames(operand, a.Name, b.Name), top(b).Compare(top(a)))
}

// newestSound finds what stands in for an installer's default, since that has no stream named "default".
func (m *Matrix) newestSound(shipped []Stream) int {
	if len(shipped) == 0 || !m.Installs() {
		return -1
	}
	sorted := slices.SortedStableFunc(slices.Values(shipped), m.NewestFirst)
	sound := sorted[max(0, slices.IndexFunc(sorted, func(s Stream) bool {
		v, numbered := StreamRank(m.Operand(), s.Name)
		return numbered && !s.FollowsAnother() && s.Maturity == "" && !version.IsPrerelease(v)
	}))]
	return slices.IndexFunc(shipped, func(s Stream) bool { return s.Name == sound.Name })
}
