// Package mesh names Istio versions as finely as a matrix does: by minor,
// unless it tells the patches of that minor apart.
package mesh

import (
	"regexp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Version is an Istio minor, or one patch of it.
type Version struct {
	Minor version.Minor
	// Patch is nil for the minor as a whole.
	Patch *version.Version
}

// tagPattern parts a version from the flavour that follows it in an image tag.
var tagPattern = regexp.MustCompile(`^([vV]?\d+\.\d+(?:\.\d+(?:-(?:alpha|beta|rc)(?:\.\w+)?)?)?)(?:[-+_][0-9A-Za-z][-+.\w]*)?$`)

// Parse reads "1.24", "v1.24.x", "1.24.3" or a tag such as "1.24.3-distroless".
func Parse(text string) (Version, error) {
	if match := tagPattern.FindStringSubmatch(text); match != nil {
		text = match[1]
	}
	v, err := version.Parse(text)
	if err != nil {
		return Version{}, err
	}
	if set, err := version.ParseSet(text); err == nil && !set.ListsPatches() {
		return Version{Minor: version.MinorOf(v)}, nil
	}
	return Patch(v), nil
}

// Patch returns the one version v.
func Patch(v version.Version) Version { return Version{version.MinorOf(v), &v} }

func (v Version) String() string {
	if v.Patch == nil {
		return v.Minor.String()
	}
	return v.Patch.String()
}

// Compare orders versions. A whole minor equals each of its patches.
func (v Version) Compare(o Version) int {
	if v.Patch == nil || o.Patch == nil {
		return v.Minor.Compare(o.Minor)
	}
	return v.Patch.Compare(*o.Patch)
}

// In reports whether the set holds the patch, or any patch of the minor.
func (v Version) In(set version.Set) bool {
	if v.Patch == nil {
		return set.Touches(v.Minor)
	}
	return set.Contains(*v.Patch)
}

// Listed holds, oldest first, the patches that a matrix names in each minor.
type Listed map[version.Minor][]Version

// List finds the patches that the sets name.
func List(sets []version.Set) Listed {
	listed := Listed{}
	for _, set := range sets {
		for _, v := range set.Patches() {
			listed[version.MinorOf(v)] = append(listed[version.MinorOf(v)], Patch(v))
		}
	}
	for minor, patches := range listed {
		slices.SortFunc(patches, Version.Compare)
		listed[minor] = slices.CompactFunc(patches, func(a, b Version) bool { return a.Compare(b) == 0 })
	}
	return listed
}

// Of returns the minor's listed patches, or with none the minor itself.
func (l Listed) Of(minor version.Minor) []Version {
	if patches := l[minor]; len(patches) > 0 {
		return slices.Clone(patches)
	}
	return []Version{{Minor: minor}}
}

// Coarsen drops a patch number that makes no difference to the matrix.
func (l Listed) Coarsen(v Version) Version {
	if len(l[v.Minor]) == 0 {
		v.Patch = nil
	}
	return v
}
