package declared

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// publishedCatalog is one of a package's published catalogs.
type publishedCatalog struct {
	*fbc.Catalog
	platform platform.Platform
	holds    map[string]bool
}

// indexCatalogs returns the catalogs oldest first.
func indexCatalogs(published map[string]*fbc.Catalog) (catalogs []publishedCatalog) {
	for _, name := range slices.SortedFunc(maps.Keys(published), platform.CompareNames) {
		c := publishedCatalog{Catalog: published[name], platform: platform.FromName(name), holds: map[string]bool{}}
		for _, b := range c.Bundles {
			c.holds[b.Name] = true
		}
		catalogs = append(catalogs, c)
	}
	return catalogs
}

// readOpenShift combines what the bundle and the catalogs say. A catalog counts for more than the annotation,
// since a hub places a bundle whatever that says.
func (r *Reading) readOpenShift(b *bundle.Bundle, all []*bundle.Bundle, catalogs []publishedCatalog) error {
	claimed, allowed, err := claimsOf(b)
	if err != nil {
		return err
	}
	r.Versions = claimed.Intersect(allowed)
	if isPublished(b, catalogs) {
		holding, lacking := placement(b, catalogs)
		compatible, err := lifecycleVersions(b, catalogs)
		if err != nil {
			return err
		}
		// Catalogs are added and frozen after a release is published, and its rows need not follow each change.
		r.limit = claimed.Union(holding).Intersect(allowed)
		r.Versions = r.limit.Without(lacking).Intersect(compatible)
	} else if model := lastPublishedAlike(b, r.Versions, all, catalogs); model != nil {
		// A bundle that claims nothing new does not enter the catalogs that its predecessor was kept out of.
		var before Reading
		if err := before.readOpenShift(model, nil, catalogs); err != nil {
			return err
		}
		if shared := r.Versions.Intersect(before.Versions); !shared.IsEmpty() {
			r.limit, r.Versions = r.Versions, shared
		}
	}
	if !r.Versions.Equal(version.All()) {
		r.Versions = r.Versions.Intersect(version.FromRelease(version.Version{Major: 4})) // OLM came with OpenShift 4.
	}
	if !r.Versions.IsEmpty() {
		r.parts = []version.Set{r.Versions}
	}
	return nil
}

func isPublished(b *bundle.Bundle, catalogs []publishedCatalog) bool {
	return slices.ContainsFunc(catalogs, func(c publishedCatalog) bool { return c.holds[b.Name] })
}

// claimsOf returns the versions in a bundle's annotation, and those that its olm.maxOpenShiftVersion allows.
func claimsOf(b *bundle.Bundle) (claimed, allowed version.Set, err error) {
	annotation := yamljson.Text(yamljson.Get(b.Annotations.JSON, "annotations", platform.VersionsAnnotation))
	if claimed, err = platform.ParseVersionsAnnotation(annotation); err != nil {
		return claimed, allowed, fmt.Errorf("its %s is %q", platform.VersionsAnnotation, annotation)
	}
	allowed, err = upToMaxOpenShift(b)
	return claimed, allowed, err
}

// lastPublishedAlike returns the last published bundle before b if that claims the same versions, and otherwise nil.
func lastPublishedAlike(
	b *bundle.Bundle, versions version.Set, all []*bundle.Bundle, catalogs []publishedCatalog,
) *bundle.Bundle {
	for _, earlier := range slices.Backward(all) {
		if version.Compare(earlier.Version, b.Version) >= 0 || !isPublished(earlier, catalogs) {
			continue
		}
		// A claim that cannot be read is reported for its own bundle.
		if claimed, allowed, err := claimsOf(earlier); err == nil && claimed.Intersect(allowed).Equal(versions) {
			return earlier
		}
		break
	}
	return nil
}

// upToMaxOpenShift returns the versions that the bundle's olm.maxOpenShiftVersion allows.
func upToMaxOpenShift(b *bundle.Bundle) (version.Set, error) {
	rendered, err := b.Render(b.Name, fbc.MetadataCSV) // The csv form needs an image, but any will do.
	if err != nil {
		return version.Set{}, err
	}
	allowed := version.All()
	for _, p := range rendered.Properties {
		if p.Type != "olm.maxOpenShiftVersion" {
			continue
		}
		last, err := version.ParseMinor(strings.Trim(string(p.Value), `"`))
		if err != nil {
			return version.Set{}, fmt.Errorf("its %s is %s", p.Type, p.Value)
		}
		allowed = allowed.Without(last.Set().Above())
	}
	return allowed, nil
}

// placement returns the OpenShift versions whose catalogs hold a bundle, and those whose catalogs lack it. If
// the oldest or the newest catalog lacks it, the versions beyond that one count as lacking it too.
func placement(b *bundle.Bundle, catalogs []publishedCatalog) (holding, lacking version.Set) {
	catalogs = slices.DeleteFunc(slices.Clone(catalogs), func(c publishedCatalog) bool {
		return !c.platform.IsOpenShift()
	})
	for i, c := range catalogs {
		own := c.platform.OpenShift.Set()
		switch {
		case c.holds[b.Name]:
			holding = holding.Union(own)
		case i == 0:
			lacking = lacking.Union(version.All().Without(own.Above()))
		case i == len(catalogs)-1:
			lacking = lacking.Union(own, own.Above())
		default:
			lacking = lacking.Union(own)
		}
	}
	return holding, lacking
}

// lifecycleVersions returns the OpenShift versions that the newest lifecycle object gives a bundle's minor
// version, or all versions if none names any.
func lifecycleVersions(b *bundle.Bundle, catalogs []publishedCatalog) (version.Set, error) {
	var lifecycle struct {
		Versions []struct {
			Name                  string
			PlatformCompatibility []struct {
				Name     string
				Versions []version.Minor
			}
		}
	}
	for _, c := range slices.Backward(catalogs) {
		i := slices.IndexFunc(c.Others, func(o fbc.Other) bool { return o.IsLifecycleOf(b.Package) })
		if i < 0 {
			continue
		}
		if err := json.Unmarshal(c.Others[i].JSON, &lifecycle); err != nil {
			return version.Set{}, fmt.Errorf("the lifecycle object in %s is malformed: %w", c.Others[i].At.File, err)
		}
		break
	}
	var compatible version.Set
	for _, entry := range lifecycle.Versions {
		for _, on := range entry.PlatformCompatibility {
			if entry.Name == version.MinorOf(b.Version).String() && strings.EqualFold(on.Name, axis.OpenShift) {
				for _, minor := range on.Versions {
					compatible = compatible.Union(minor.Set())
				}
			}
		}
	}
	if compatible.IsEmpty() {
		return version.All(), nil
	}
	return compatible, nil
}
