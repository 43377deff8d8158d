package diagram

import (
	"maps"
	"slices"
)

// lane is a column of the SVG: one channel, or a family that shares no release.
type lane struct {
	name     string
	channels []channel
	buses    []bus
	tracks   int
	x        int
}

// bus joins all the edges into one release that leave the chain, so that a
// hundred hops to the head are one line.
type bus struct {
	edges       []edge
	top, bottom int
	track       int
}

func (p *Picture) lanes() []*lane {
	var lanes []*lane
	byFamily := map[string]*lane{}
	for _, c := range p.channels {
		family := p.family(c)
		l := byFamily[family]
		if l == nil {
			l = &lane{name: c.name}
			byFamily[family], lanes = l, append(lanes, l)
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

func (l *lane) addBuses(c channel) {
	into := map[int][]edge{}
	for _, e := range c.edges {
		if !c.onChain(e) {
			into[e.to] = append(into[e.to], e)
		}
	}
	var ends []int // of the last bus on each track
	var buses []bus
	for _, to := range slices.Sorted(maps.Keys(into)) {
		edges := into[to]
		buses = append(buses, bus{edges: edges, top: min(to, edges[0].from), bottom: max(to, edges[len(edges)-1].from)})
	}
	slices.SortStableFunc(buses, func(a, b bus) int { return a.top - b.top })
	for _, b := range buses {
		if b.track = slices.IndexFunc(ends, func(end int) bool { return end <= b.top }); b.track < 0 {
			b.track, ends = len(ends), append(ends, 0)
		}
		ends[b.track] = b.bottom
		l.buses = append(l.buses, b)
	}
	l.tracks = max(l.tracks, len(ends))
}
