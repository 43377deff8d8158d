package change

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/published"
)

const (
	propertyObject   = "olm.bundle.object"
	propertyMetadata = "olm.csv.metadata"
)

// Edit is a bundle that both sides have under one name, but not alike.
type Edit struct {
	Release graph.Release
	// Parts are "image", "relatedImages" and the types of properties.
	Parts []string
}

// Edits returns the published bundles that have changed, lowest first.
func (p Pair) Edits() []Edit {
	var edits []Edit
	for _, release := range p.Old.Releases() {
		if now := p.New.Bundle(release.Name); now != nil {
			if parts := Differences(p.Old.Bundle(release.Name), now); len(parts) > 0 {
				edits = append(edits, Edit{release, parts})
			}
		}
	}
	return edits
}

// Differences names the parts in which two bundles differ. Order and spelling
// do not count, nor does a move from one metadata form to the other.
func Differences(a, b *fbc.Bundle) []string {
	var parts []string
	if !sameImage(a.Image, b.Image) && a.Image != published.NoImage && b.Image != published.NoImage {
		parts = append(parts, "image")
	}
	if !slices.Equal(operandImages(a), operandImages(b)) {
		parts = append(parts, "relatedImages")
	}
	before, after := byType(a), byType(b)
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

// sameImage takes a tag for the digest that it was pinned to when it was
// published: only the registry could say otherwise.
func sameImage(a, b string) bool {
	nameA, digestA, pinnedA := strings.Cut(a, "@")
	nameB, digestB, pinnedB := strings.Cut(b, "@")
	switch {
	case registry.Repository(a) != registry.Repository(b):
		return false
	case pinnedA && pinnedB:
		return digestA == digestB
	}
	return nameA == nameB || pinnedA && nameA == registry.Repository(a) || pinnedB && nameB == registry.Repository(b)
}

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

func byType(b *fbc.Bundle) map[string][][]byte {
	values := map[string][][]byte{}
	for _, p := range b.Properties {
		values[p.Type] = append(values[p.Type], p.Value)
	}
	return values
}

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

// withoutEmpty drops null and empty members, which versions of opm write differently.
func withoutEmpty(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			if v[key] = withoutEmpty(member); v[key] == nil {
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
