package diagram

import (
	"maps"
	"slices"
)

// lane is a column of the SVG. It shows one channel, or a family of channels that share no release; see
// [Diagram.family].
type lane struct {
	name     string
	channels []channel
	buses    []bus
	// tracks is how many buses run side by side.
	tracks int
	x      int
}

// bus is a line that runs beside a lane, on a numbered track. It joins all the edges into one release that
// are not between neighbours, so that a hundred upgrades to the head take one line.
type bus struct {
	edges []edge
	// top and bottom are the first and last rows that it spans.
	top, bottom int
	track       int
}

func (d *Diagram) lanes() []*lane {
	var lanes []*lane
	byFamily := map[string]*lane{}
	for _, c := range d.channels {
		family := d.family(c)
		l := byFamily[family]
		if l == nil {
			l = &lane{name: c.name}
			byFamily[family] = l
			lanes = append(lanes, l)
		} else {
			l.name = family
		}
		l.channels = append(l.channels, c)
		l.addBuses(c)
	}
	return lanes
}

// onChain reports whether the edge can be a straight line between neighbours.
func (c channel) onChain(e edge) bool {
	i, _ := slices.BinarySearch(c.members, e.to)
	return e.replaces && i+1 < len(c.members) && c.members[i+1] == e.from
}

// addBuses adds the channel's buses, each on the first track that is free for its rows.
func (l *lane) addBuses(c channel) {
	into := map[int][]edge{}
	for _, e := range c.edges {
		if !c.onChain(e) {
			into[e.to] = append(into[e.to], e)
		}
	}
	var buses []bus
	for _, to := range slices.Sorted(maps.Keys(into)) {
		edges := into[to]
		buses = append(buses, bus{edges: edges, top: min(to, edges[0].from), bottom: max(to, edges[len(edges)-1].from)})
	}
	slices.SortStableFunc(buses, func(a, b bus) int { return a.top - b.top })
	var ends []int // The bottom of the last bus on each track.
	for _, b := range buses {
		b.track = slices.IndexFunc(ends, func(end int) bool { return end <= b.top })
		if b.track < 0 {
			b.track = len(ends)
			ends = append(ends, 0)
		}
		ends[b.track] = b.bottom
		l.buses = append(l.buses, b)
	}
	l.tracks = max(l.tracks, len(ends))
}
