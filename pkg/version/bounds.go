package version

import "slices"

// BoundaryPatches returns the patch versions at which a range of the set begins or ends
// inside a minor version. For "1.24.3..1.26" that is 1.24.3.
func (s Set) BoundaryPatches() []Version {
	var patches []Version
	for _, p := range s.spans {
		first, last := p.from, p.last()
		if isReleaseStart(first) {
			first.Pre = nil
		}
		endsPartWay := last.precision == 3
		startsPartWay := first.Patch > 0 || IsPrerelease(first)
		if startsPartWay || endsPartWay && MinorOf(last.version) == MinorOf(first) {
			patches = append(patches, first)
		}
		if endsPartWay && !last.version.EQ(first) {
			patches = append(patches, last.version)
		}
	}
	return patches
}

// BoundaryMinors returns the minor versions at which the set's ranges begin and end.
// For "1.4..1.8, 2.2+" they are 1.4, 1.8 and 2.2.
func (s Set) BoundaryMinors() []Minor {
	var ends []Minor
	for _, p := range s.spans {
		if !isLowest(p.from) {
			ends = append(ends, MinorOf(p.from))
		}
		if last := p.last(); !p.open && last.precision >= 2 {
			ends = append(ends, MinorOf(last.version))
		}
	}
	return slices.Compact(ends)
}

// BoundaryMajors returns the major versions at which the set's ranges begin and end.
func (s Set) BoundaryMajors() []uint64 {
	var ends []uint64
	for _, p := range s.spans {
		if !isLowest(p.from) {
			ends = append(ends, p.from.Major)
		}
		if last := p.last(); last.precision > 0 {
			ends = append(ends, last.version.Major)
		}
	}
	return slices.Compact(ends)
}

// Single returns the set's version if it names exactly one, such as "1.24.3".
func (s Set) Single() (Version, bool) {
	if len(s.spans) != 1 || s.spans[0].open {
		return Version{}, false
	}
	last := s.spans[0].last()
	return last.version, last.precision == 3 && last.first().EQ(s.spans[0].from)
}

// Lowest returns the version at which the set starts, or 0.0.0 if the set is empty.
func (s Set) Lowest() Version {
	if s.IsEmpty() {
		return Version{}
	}
	return s.spans[0].from
}
