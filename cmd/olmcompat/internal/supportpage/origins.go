package supportpage

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// origin is a choice in the page's picker.
type origin struct {
	column                   int
	release, stream, channel string
	// rarity is 0 if it is supported or is where automatic upgrades lead, and grows as it becomes less likely.
	rarity int
}

// origins returns every choice, likeliest first.
func (t *Table) origins(columns []Istio) []origin {
	var origins []origin
	releases := newestFirst(t.Releases)
	head := slices.IndexFunc(releases, func(r Release) bool { return slices.Contains(r.Channels, t.DefaultChannel) })
	for column, operand := range columns {
		var fitting []int
		for i, release := range releases {
			if release.fit(operand.Version) != fitNone {
				fitting = append(fitting, i)
			}
		}
		for i, release := range releases {
			nearest, _ := slices.BinarySearch(fitting, i)
			rarity := min(apart(i, fitting[min(nearest, len(fitting)-1)]), apart(i, fitting[max(nearest-1, 0)]))
			if nearest == 0 {
				rarity = min(rarity, apart(i, head))
			}
			add := func(stream string, rarity int) {
				for _, channel := range t.channelsOf(release) {
					o := origin{column, release.Version, stream, channel, 2 * rarity}
					if channel != t.DefaultChannel && channel != operand.Channel {
						o.rarity += 5
					}
					origins = append(origins, o)
				}
			}
			fits := slices.ContainsFunc(
				release.Streams,
				func(s Stream) bool { return slices.Contains(s.Istio, operand.Version) },
			)
			if !t.InstallsIstio || !t.hasStreams() || !fits || release.Default != "" {
				add(matrix.DefaultStream, rarity)
			}
			for _, stream := range release.Streams {
				switch {
				case !t.hasStreams():
				case slices.Contains(stream.Istio, operand.Version):
					add(stream.Name, 0)
				case !t.InstallsIstio:
					add(stream.Name, rarity+1)
				}
			}
		}
	}
	slices.SortStableFunc(origins, func(a, b origin) int { return cmp.Compare(a.rarity, b.rarity) })
	return origins
}

func apart(a, b int) int { return max(a-b, b-a) }

// channelsOf returns those that someone on a release may follow, the default one first.
func (t *Table) channelsOf(r Release) []string {
	return append(
		[]string{t.DefaultChannel},
		slices.DeleteFunc(slices.Clone(r.Channels), func(name string) bool { return name == t.DefaultChannel })...)
}

// surest returns the stream to which any other can be changed without harm: the default if that works, and for an
// operator that installs its operand, the newest patch. It is the default too if none works.
func (t *Table) surest(operand string, release version.Version) string {
	judge := t.bench.SupportOf(release)
	v, _ := t.matrix.Operand().Parse(operand) // it was printed from one
	works := func(stream string) bool { return len(t.supported(judge, stream, []axis.Version{v})) > 0 }
	if t.InstallsIstio || !works("") {
		for _, stream := range slices.SortedStableFunc(slices.Values(judge.Streams()), t.matrix.NewestFirst) {
			if !stream.FollowsAnother() && works(stream.Name) {
				return stream.Name
			}
		}
	}
	return matrix.DefaultStream
}
