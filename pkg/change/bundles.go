package change

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/published"
)

const (
	propertyObject   = "olm.bundle.object"
	propertyMetadata = "olm.csv.metadata"
)

// BundleChange is a bundle that both catalogs have under one name, but with different content.
type BundleChange struct {
	Release graph.Release
	// Parts names what differs: "image", "relatedImages" or the type of a property.
	Parts []string
}

// ChangedBundles returns the published bundles that have changed, lowest first. The pair must have both sides.
func (p Pair) ChangedBundles() []BundleChange {
	var edits []BundleChange
	for _, release := range p.Old.Releases() {
		if now := p.New.Bundle(release.Name); now != nil {
			if parts := Differences(p.Old.Bundle(release.Name), now); len(parts) > 0 {
				edits = append(edits, BundleChange{release, parts})
			}
		}
	}
	return edits
}

// Differences names the parts in which two bundles differ, as in [BundleChange]. It ignores order and JSON
// formatting, and a change from olm.bundle.object to olm.csv.metadata or back.
func Differences(a, b *fbc.Bundle) []string {
	var parts []string
	if !sameImage(a.Image, b.Image) && a.Image != published.NoImage && b.Image != published.NoImage {
		parts = append(parts, "image")
	}
	if !slices.Equal(operandImages(a), operandImages(b)) {
		parts = append(parts, "relatedImages")
	}
	before, after := propertiesByType(a), propertiesByType(b)
	types := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(types)
	for _, kind := range slices.Compact(types) {
		x, y := before[kind], after[kind]
		migrated := (kind == propertyObject || kind == propertyMetadata) && (x == nil || y == nil)
		if !migrated && !slices.EqualFunc(x, y, bytes.Equal) && !slices.Equal(canonical(kind, x), canonical(kind, y)) {
			parts = append(parts, kind)
		}
	}
	return parts
}

// sameImage reports whether two references may be the same image. Publishing pins a tag to a
// digest, and only the registry could tell whether they match, so this assumes that they do.
func sameImage(a, b string) bool {
	x, y := registry.Split(a), registry.Split(b)
	switch {
	case x.Repository != y.Repository:
		return false
	case x.Digest != "" && y.Digest != "":
		return x.Digest == y.Digest
	}
	onlyDigest := func(p registry.Parts) bool { return p.Digest != "" && p.Tag == "" }
	return x.Tag == y.Tag || onlyDigest(x) || onlyDigest(y)
}

// operandImages returns the sorted related images of a bundle, other than its own image.
func operandImages(b *fbc.Bundle) []string {
	var images []string
	for _, related := range b.RelatedImages {
		if !sameImage(related.Image, b.Image) {
			images = append(images, related.Image)
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}

func propertiesByType(b *fbc.Bundle) map[string][][]byte {
	values := map[string][][]byte{}
	for _, p := range b.Properties {
		values[p.Type] = append(values[p.Type], p.Value)
	}
	return values
}

// canonical returns the values of one type of property as sorted JSON, in a form that can be compared.
func canonical(kind string, values [][]byte) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		if kind == propertyObject {
			if manifest, err := fbc.ObjectJSON(value); err == nil {
				value = manifest
			}
		}
		var decoded any
		if json.Unmarshal(value, &decoded) == nil {
			value, _ = json.Marshal(withoutEmpty(decoded))
		}
		texts[i] = string(value)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// withoutEmpty drops the null and empty members of decoded JSON, which versions of opm write differently.
func withoutEmpty(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = withoutEmpty(member)
			if v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	case []any:
		for i := range v {
			v[i] = withoutEmpty(v[i])
		}
		if len(v) == 0 {
			return nil
		}
	}
	return value
}
