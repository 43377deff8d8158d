package version

// Patches returns the versions at which the set's parts begin or end, in the
// minors of which a part holds only some: 1.24.3 for "1.24.3..1.26".
func (s Set) Patches() []Version {
	var patches []Version
	for _, p := range s.spans {
		first, last := p.from, p.last()
		if isStart(first) {
			first.Pre = nil
		}
		endsPartWay := last.precision == 3
		if first.Patch > 0 || IsPrerelease(first) || endsPartWay && MinorOf(last.version) == MinorOf(first) {
			patches = append(patches, first)
		}
		if endsPartWay && !last.version.EQ(first) {
			patches = append(patches, last.version)
		}
	}
	return patches
}
