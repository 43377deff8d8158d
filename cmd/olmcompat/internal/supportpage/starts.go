package supportpage

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// start is a state that a reader can choose in the page's picker, and from which plans start.
type start struct {
	// column is the index of the operand's version.
	column                   int
	release, stream, channel string
	// rarity grows as a cluster becomes less likely to be in this state. It is 0 if the state is
	// supported, or is where automatic upgrades lead.
	rarity int
}

// starts returns every choice in the picker, likeliest first.
func (t *Table) starts(columns []OperandVersion) []start {
	var starts []start
	releases := newestFirst(t.Releases)
	head := slices.IndexFunc(releases, t.inDefaultChannel)
	for column, operand := range columns {
		var compatible []int
		for i, release := range releases {
			if release.supportFor(operand.Version) != cellUnsupported {
				compatible = append(compatible, i)
			}
		}
		for i, release := range releases {
			// A release is as rare as it is far from one that works with the operand.
			next, _ := slices.BinarySearch(compatible, i)
			older, newer := compatible[min(next, len(compatible)-1)], compatible[max(next-1, 0)]
			rarity := min(distance(i, older), distance(i, newer))
			if next == 0 {
				// Automatic upgrades take a cluster past the last such release, to the head.
				rarity = min(rarity, distance(i, head))
			}
			starts = append(starts, t.startsOn(release, operand, column, rarity)...)
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.rarity, b.rarity) })
	return starts
}

// startsOn returns a start for each stream and channel that can go with a release and an operand version.
func (t *Table) startsOn(release Release, operand OperandVersion, column, rarity int) (starts []start) {
	const unusualChannelRarity = 5
	add := func(stream string, rarity int) {
		for _, channel := range t.channelsOf(release) {
			s := start{column, release.Version, stream, channel, 2 * rarity}
			if channel != t.DefaultChannel && channel != operand.Channel {
				s.rarity += unusualChannelRarity
			}
			starts = append(starts, s)
		}
	}
	fieldIsAlwaysSet := t.InstallsOperand && t.hasStreams() && release.Default == ""
	if !fieldIsAlwaysSet || !release.hasStreamFor(operand.Version) {
		add(matrix.DefaultStream, rarity)
	}
	if !t.hasStreams() {
		return starts
	}
	for _, stream := range release.Streams {
		if slices.Contains(stream.Operand, operand.Version) {
			add(stream.Name, 0)
		} else if !t.InstallsOperand {
			add(stream.Name, rarity+1)
		}
	}
	return starts
}

func distance(a, b int) int { return max(a-b, b-a) }
