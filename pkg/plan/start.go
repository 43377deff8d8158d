package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/internal/near"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxMinors limits how far a plan may take Istio.
const maxMinors = 100

func (p *Planner) readIstio(r Request) (from, to mesh.Version, err error) {
	if r.Strategy != InPlace && r.Strategy != RevisionBased {
		return from, to, fmt.Errorf("the strategy is %s or %s, not %q", InPlace, RevisionBased, r.Strategy)
	}
	if from, err = mesh.Parse(r.Istio); err != nil {
		return from, to, fmt.Errorf("the Istio to start from: %w", err)
	}
	if to, err = mesh.Parse(r.ToIstio); err != nil {
		return from, to, fmt.Errorf("the Istio to go to: %w", err)
	}
	if to.Compare(from) < 0 {
		return from, to, fmt.Errorf("a plan only upgrades, and Istio %s is older than %s", to, from)
	}
	first := from.Minor.Minor
	if to.Minor.Major != from.Minor.Major {
		first = 0
	}
	if to.Minor.Minor-first > maxMinors || to.Minor.Major-from.Minor.Major > maxMinors {
		return from, to, fmt.Errorf("from Istio %s to %s is further than the limit of %d minors; check them for a typo", from, to, maxMinors)
	}
	return p.listed.Coarsen(from), p.listed.Coarsen(to), nil
}

// start returns the request's state, and what had to be assumed about it.
func (p *Planner) start(r Request, istio mesh.Version) (s state, assumed []string, err error) {
	installed, releases := p.graph.At(r.Operator), p.graph.Releases()
	s.release, s.istio = p.releaseID(installed), p.istioID(istio)
	if _, known := p.bundles[installed.Name]; !known && !p.releases.values[s.release].withdrawn {
		if len(releases) == 0 || installed.Compare(releases[len(releases)-1]) > 0 {
			return s, nil, fmt.Errorf("the catalog of %s has no release %s, and none that is newer", p.matrix.Package, installed)
		}
		assumed = append(assumed, fmt.Sprintf("The catalog has no release %s; it is taken for one from an earlier catalog.", installed))
	}
	stream := cmp.Or(r.Stream, matrix.DefaultStream)
	if names := p.streamNames(); !slices.Contains(names, stream) {
		return s, nil, unknown("value of spec.version", stream, names)
	}
	if p.installer && stream == matrix.DefaultStream {
		stream = p.installerOf(istio, p.releases.values[s.release])
		assumed = append(assumed, fmt.Sprintf("Assumed that spec.version is %s. If not, run plan with --version.", stream))
	}
	s.stream = p.streamID(stream)
	if shipped := p.offer(s); p.installer && stream != matrix.DefaultStream && shipped != nil && !istio.In(shipped.Istio) {
		return s, nil, fmt.Errorf("in release %s, spec.version %s installs Istio %s, not %s", installed, stream, shipped.Istio, istio)
	}
	if s.istio = p.patchOf(s); !p.installer && p.istios.values[s.istio].String() != istio.String() {
		assumed = append(assumed, fmt.Sprintf("Assumed Istio %s, as the matrix tells the patches of %s apart.", p.istios.values[s.istio], istio))
	}
	channel := r.Channel
	if channel == "" {
		channel = p.likelyChannel(s)
		assumed = append(assumed, fmt.Sprintf("Assumed that you follow channel %s. If not, run plan with --channel.", channel))
	}
	s.channel, err = p.channelID(channel)
	return s, assumed, err
}

func (p *Planner) streamNames() []string {
	names := []string{matrix.DefaultStream}
	for _, stream := range p.matrix.Streams {
		names = append(names, stream.Name)
	}
	return names
}

// installerOf returns the stream that most likely installed the Istio: the
// release's default, else its newest, else one that it no longer ships.
func (p *Planner) installerOf(istio mesh.Version, r *release) string {
	fitting := slices.DeleteFunc(slices.Clone(r.streams), func(o offer) bool { return !istio.In(o.Istio) })
	if len(fitting) > 0 {
		rank := func(o offer) int32 { return count(mesh.IsAlias(o.Stream)) - count(o.Default.Contains(r.Version)) }
		return slices.MinFunc(fitting, func(a, b offer) int { return cmp.Compare(rank(a), rank(b)) }).Name
	}
	for _, patch := range slices.Backward(p.listed.Of(istio.Minor)) {
		for _, stream := range p.matrix.Streams {
			if patch.Compare(istio) == 0 && patch.In(stream.Istio) {
				return stream.Name
			}
		}
	}
	return matrix.DefaultStream
}

// patchOf narrows a minor to the newest listed patch with which the state is supported.
func (p *Planner) patchOf(s state) int32 {
	istio, stream := p.istios.values[s.istio], p.offer(s)
	if istio.Patch != nil || stream == nil || istio.Minor.Set().Without(stream.Istio).IsEmpty() && p.installer {
		return s.istio
	}
	for _, patch := range slices.Backward(p.listed.Of(istio.Minor)) {
		if patch.In(stream.Istio) {
			return p.istioID(patch)
		}
	}
	return s.istio
}

func (p *Planner) likelyChannel(s state) string {
	installed := p.releases.values[s.release].Version
	for _, channel := range p.channels {
		_, member := slices.BinarySearchFunc(channel.Members, installed, version.Compare)
		if member && slices.Contains(channel.Istio, p.istios.values[s.istio].Minor) {
			return channel.Name
		}
	}
	return p.graph.DefaultChannel
}

func (p *Planner) channelID(name string) (int32, error) {
	names := make([]string, len(p.channels))
	for i, channel := range p.channels {
		if names[i] = channel.Name; channel.Name == name {
			return int32(i), nil
		}
	}
	return 0, unknown("channel", name, names)
}

func unknown(what, typed string, known []string) error {
	const listed = 12
	hint := ""
	if meant := near.Match(typed, known); meant != "" {
		hint = fmt.Sprintf("; did you mean %q?", meant)
	} else if len(known) <= listed {
		hint = "; there are " + strings.Join(known, ", ")
	}
	return fmt.Errorf("there is no %s %q%s", what, typed, hint)
}
