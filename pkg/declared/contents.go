package declared

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

var (
	errMissing     = errors.New("the bundle does not have it")
	errNoManifests = errors.New("the bundle comes from a catalog that lacks its manifests")
)

// contents holds the parts of a bundle in which an operand's versions may be listed.
type contents struct {
	bundle *bundle.Bundle
	// hasManifests is false for a catalog's csv form, which has only the related images.
	hasManifests bool
	env, related []entry
	// images is every image that the CSV names, other than in a list.
	images []string
}

// entry is a variable or a related image.
type entry struct{ name, value string }

func contentsOf(b *bundle.Bundle) (*contents, error) {
	csv, err := b.CSV()
	if err != nil {
		return nil, err
	}
	// The csv form needs an image, but any will do.
	rendered, err := b.Render(b.Name, fbc.MetadataCSV)
	if err != nil {
		return nil, err
	}
	c := &contents{bundle: b, hasManifests: csv.JSON != nil}
	for _, related := range rendered.RelatedImages {
		// The entries without a name are the bundle's own image and the operator's.
		if related.Name != "" {
			c.related = append(c.related, entry{related.Name, related.Image})
			c.addImage(related.Image)
		}
	}
	for deployment := range yamljson.Items(yamljson.Get(csv.JSON, "spec", "install", "spec", "deployments")) {
		for container := range yamljson.Items(yamljson.Get(deployment, "spec", "template", "spec", "containers")) {
			c.addContainer(container)
		}
	}
	return c, nil
}

func (c *contents) addContainer(container []byte) {
	for variable := range yamljson.Items(yamljson.Get(container, "env")) {
		value := yamljson.Text(yamljson.Get(variable, "value"))
		c.env = append(c.env, entry{yamljson.Text(yamljson.Get(variable, "name")), value})
		c.addImage(value)
	}
	for _, key := range []string{"command", "args"} {
		for item := range yamljson.Items(yamljson.Get(container, key)) {
			argument := yamljson.Text(item)
			c.addImage(argument[strings.LastIndex(argument, "=")+1:])
		}
	}
}

func (c *contents) addImage(text string) {
	if text = strings.TrimSpace(text); isImage(text) {
		c.images = append(c.images, text)
	}
}

// versionsAt returns the operand's versions at a place, oldest first. There is at least one, or else an error.
func (c *contents) versionsAt(place matrix.Place, operand axis.Axis) (versions []axis.Version, err error) {
	switch place.Kind {
	case matrix.PlaceEnv:
		versions, err = versionsOfEntries(c.env, place.Name, operand.Name)
	case matrix.PlaceRelated:
		versions, err = versionsOfEntries(c.related, place.Name, operand.Name)
	case matrix.PlaceImage:
		versions = c.tagsOf(place.Name, operand.Name)
	case matrix.PlaceCRD:
		versions, err = c.valuesOfField(place.Name, operand)
	case matrix.PlaceMetadata:
	}
	switch {
	case err != nil:
		return nil, err
	case len(versions) == 0 && !c.hasManifests:
		return nil, errNoManifests
	case len(versions) == 0:
		return nil, errMissing
	}
	return axis.Sorted(versions), nil
}

// versionsOfEntries reads the entries that have a name, in which a * stands for a version.
func versionsOfEntries(entries []entry, name, operand string) ([]axis.Version, error) {
	var all []axis.Version
	for _, e := range entries {
		inName, matches := matchName(name, e.name)
		if !matches {
			continue
		}
		versions, err := versionsIn(e.value, operand)
		switch {
		case !inName.IsZero() && (len(versions) != 1 || !versions[0].Within(inName)):
			versions = []axis.Version{inName} // The image has a digest, or a tag that is about something else.
		case err != nil:
			return nil, err
		case inName.IsZero() && all != nil && !slices.Equal(axis.Sorted(all), axis.Sorted(versions)):
			return nil, fmt.Errorf("%s is there twice, with different versions", name)
		}
		all = append(all, versions...)
	}
	return all, nil
}

// versionInName captures what comes before a version such as 15, v3.9.0 or 3_9_0 in a name, the version, and
// the rest. A lone number of three digits is none, since 390 could be 3.9.0 or 3.90.
var versionInName = regexp.MustCompile(
	`^(.*?[A-Za-z][-_.][vV]?)(\d{1,4}(?:[-_.]\d+){1,2}|\d{1,2})((?:[-_.][A-Za-z].*)?)$`)

// patternOf returns a name with a * in place of its version, and that version. A name without one stays as it is.
func patternOf(name string) (string, axis.Version) {
	match := versionInName.FindStringSubmatch(name)
	if match == nil {
		return name, axis.Version{}
	}
	return match[1] + "*" + match[3], parseVersion(strings.NewReplacer("_", ".", "-", ".").Replace(match[2]))
}

// matchName reports whether a name fits a pattern, and returns the version that the pattern's * stands for.
func matchName(pattern, name string) (axis.Version, bool) {
	if !strings.Contains(pattern, "*") {
		return axis.Version{}, name == pattern
	}
	own, v := patternOf(name)
	// A final * also takes a variant after the version, as in db-16.4-ubi9.
	return v, !v.IsZero() && (own == pattern || strings.HasSuffix(pattern, "*") && strings.HasPrefix(own, pattern))
}

// tagsOf returns the versions in the tags of the images whose repository ends in the given one.
func (c *contents) tagsOf(repository, operand string) (versions []axis.Version) {
	for _, image := range c.images {
		parts := registry.Split(image)
		v := versionOfTag(parts.Tag, operand)
		if !v.IsZero() && strings.HasSuffix("/"+parts.Repository, "/"+repository) {
			versions = append(versions, v)
		}
	}
	return versions
}

// valuesOfField returns the versions that the CRDs allow in a field or, if they allow any, its default.
func (c *contents) valuesOfField(field string, operand axis.Axis) ([]axis.Version, error) {
	manifests, err := c.bundle.AllManifests()
	if err != nil {
		return nil, err
	}
	listing := streams.ListFromBundle(c.bundle, manifests, field, true)
	names := listing.Names()
	if len(names) == 0 {
		names = []string{listing.Default}
	}
	var versions []axis.Version
	for _, name := range names {
		// An alias such as v1.24-latest installs nothing that the other values do not.
		if v := firstVersion(operand.Name, name); !v.IsZero() && !matrix.IsLatestStream(name) {
			versions = append(versions, v)
		}
	}
	return versions, nil
}

// places returns every place that the bundle has, whether or not it lists versions. field is a path in the CRDs.
func (c *contents) places(field string) []matrix.Place {
	places := []matrix.Place{{Kind: matrix.PlaceCRD, Name: field}}
	for kind, entries := range map[matrix.PlaceKind][]entry{matrix.PlaceEnv: c.env, matrix.PlaceRelated: c.related} {
		for _, e := range entries {
			pattern, _ := patternOf(e.name)
			if before, _, numbered := strings.Cut(pattern, "*"); numbered && kind == matrix.PlaceRelated {
				pattern = before + "*"
			}
			places = append(places, matrix.Place{Kind: kind, Name: pattern})
		}
	}
	for _, image := range c.images {
		// The registry is left out, since projects move between registries.
		path := strings.Split(registry.Repository(image), "/")
		if len(path) > 1 && strings.ContainsAny(path[0], ".:") {
			path = path[1:]
		}
		name := strings.Join(path[max(0, len(path)-2):], "/")
		places = append(places, matrix.Place{Kind: matrix.PlaceImage, Name: name})
	}
	slices.SortFunc(places, func(a, b matrix.Place) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(places)
}
