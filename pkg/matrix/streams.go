package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DefaultStream is the name of what an unset spec.version installs.
const DefaultStream = "default"

// Stream is a value of spec.version. Several rows may share a name if no
// release ships two of them, as when a stream's images change.
type Stream struct {
	Name string
	// Operator holds the releases that ship it. It is empty for a value that
	// stays valid input but that no release installs.
	Operator version.Set
	// Istio holds what it works with. Left empty, that is what the release supports.
	Istio  version.Set
	Images map[string]string
	// Ref makes it an alias of the stream with that name.
	Ref string
	// Latest makes it an alias of the stream with the newest Istio in this set.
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

// StreamsOf returns the streams that a release can install, in the matrix's
// order, each with Istio filled in. An alias comes with the Ref, Istio and
// Images of what it stands for, and is left out if the release lacks that.
func (m *Matrix) StreamsOf(release version.Version) []Stream {
	var shipped []Stream
	for _, stream := range m.Streams {
		if !stream.Operator.Contains(release) {
			continue
		}
		if stream.Istio.IsEmpty() && !stream.IsAlias() {
			stream.Istio = m.SupportedIstio(release)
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
			stream.Ref, stream.Istio, stream.Images = target.Name, target.Istio, target.Images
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
		if istio, single := stream.Istio.Single(); single && alias.Latest.Contains(istio) && (!found || istio.GT(newest)) {
			target, newest, found = stream, istio, true
		}
	}
	return target, found
}

// StreamOf returns the stream that a value of spec.version selects in a
// release, or false if the release cannot install it. "" and "default" select
// the release's default stream; where the matrix marks none, that is a stream
// named "default" which works with what the release supports.
func (m *Matrix) StreamOf(release version.Version, name string) (Stream, bool) {
	unset := name == "" || name == DefaultStream
	shipped := m.StreamsOf(release)
	if i := slices.IndexFunc(shipped, func(s Stream) bool { return s.Name == name || unset && s.Default.Contains(release) }); i >= 0 {
		return shipped[i], true
	}
	if !unset {
		return Stream{}, false
	}
	return Stream{
		Name: DefaultStream, Operator: version.Of(release), Default: version.Of(release),
		Istio: m.SupportedIstio(release), Images: m.Selector.ImagesOf(release), At: m.At("support"),
	}, true
}

// Serves reports whether the release works with the Istio minor under any value of spec.version.
func (m *Matrix) Serves(release version.Version, istio version.Minor) bool {
	return m.Supports(release, istio) ||
		slices.ContainsFunc(m.StreamsOf(release), func(s Stream) bool { return s.Istio.Touches(istio) })
}
