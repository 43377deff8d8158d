package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Candidate is a place that may list the operand's versions.
type Candidate struct {
	Place matrix.Place
	// Versions holds what the place lists in each bundle, or nil where it is missing or unreadable.
	Versions [][]axis.Version
	// Likely is true if the place is named for the operand alone, as KAFKA_IMAGES is and KAFKA_BRIDGE_IMAGE is not.
	Likely bool
}

// IsList reports whether the place names several versions in some bundle.
func (c Candidate) IsList() bool {
	return slices.ContainsFunc(c.Versions, func(versions []axis.Version) bool { return len(versions) > 1 })
}

func (c Candidate) count() (bundles int) {
	for _, versions := range c.Versions {
		bundles += min(len(versions), 1)
	}
	return bundles
}

// Find returns the places in which bundles may list an operand's versions, best first. field is the path of
// the field that picks a version. The given places are among the result if any bundle has them, whatever
// their names.
func Find(bundles []*bundle.Bundle, operand axis.Axis, field string, given ...matrix.Place) ([]Candidate, error) {
	all := make([]*contents, len(bundles))
	likely := map[matrix.Place]bool{}
	for i, b := range bundles {
		var err error
		if all[i], err = contentsOf(b); err != nil {
			return nil, err
		}
		for _, place := range all[i].places(field) {
			if mentions, alone := isNamedFor(place, operand.Name, b.Package); mentions {
				likely[place] = alone
			}
		}
	}
	for _, place := range given {
		likely[place] = true
	}
	var found []Candidate
	for place, isLikely := range likely {
		c := Candidate{Place: place, Likely: isLikely, Versions: make([][]axis.Version, len(bundles))}
		isOwnVersion := true
		for i, contents := range all {
			// Whether a place is worth recording goes by the bundles in which it can be read. Read reports the rest.
			c.Versions[i], _ = contents.versionsAt(place, operand)
			own := parseVersion(bundles[i].Version.String())
			isOwnVersion = isOwnVersion &&
				!slices.ContainsFunc(c.Versions[i], func(v axis.Version) bool { return v != own })
		}
		isAboutOperator := isOwnVersion && slices.Contains(wordsOf(place.Name), "operator") && !isLikely
		if c.count() > 0 && !isAboutOperator {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, compareCandidates)
	return found, nil
}

// compareCandidates puts likely places first, then lists, and then those that more bundles have.
func compareCandidates(a, b Candidate) int {
	rank := func(c Candidate) (points int) {
		if c.Likely {
			points += 2
		}
		if c.IsList() {
			points++
		}
		return points
	}
	return cmp.Or(rank(b)-rank(a), b.count()-a.count(), cmp.Compare(a.Place.String(), b.Place.String()))
}

// versionWords say that a variable holds versions or images, and fillerWords say nothing about what of.
var (
	versionWords = strings.Fields("image images img version versions tag tags")
	fillerWords  = strings.Fields(
		"related default supported available operand operands component server base container map list url v")
)

// isNamedFor reports whether a place's name mentions the operand, and whether it names nothing else.
func isNamedFor(place matrix.Place, operand, pkg string) (mentions, alone bool) {
	if place.Kind == matrix.PlaceCRD {
		return true, true
	}
	words := wordsOf(path.Base(place.Name))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	if place.Kind == matrix.PlaceEnv && !has(versionWords...) {
		return false, false
	}
	rest, mentions := cutOperand(words, operand)
	rest = slices.DeleteFunc(rest, func(word string) bool {
		isPackage := word != "operator" && slices.Contains(wordsOf(pkg), word) && place.Kind != matrix.PlaceImage
		return isPackage || slices.Contains(versionWords, word) || slices.Contains(fillerWords, word)
	})
	switch {
	case mentions:
	case place.Kind == matrix.PlaceImage:
		// The repository may be named for the operand as a whole, as infinispan/server is.
		_, mentions = cutOperand(wordsOf(path.Dir(place.Name)), operand)
	default:
		mentions = len(rest) == 0 && has("operand", "operands", "supported", "versions")
	}
	return mentions, mentions && len(rest) == 0
}

// cutOperand returns the words without those that spell the operand's name. The name may be split differently,
// or have a short ending, as postgresql and mongodb have.
func cutOperand(words []string, operand string) (rest []string, found bool) {
	for from := range words {
		for to := from + 1; to <= len(words); to++ {
			ending, spelt := strings.CutPrefix(strings.Join(words[from:to], ""), squeeze(operand))
			if spelt && slices.Contains([]string{"", "ql", "db"}, ending) {
				return slices.Concat(words[:from], words[to:]), true
			}
		}
	}
	return slices.Clone(words), false
}
