package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// FromRendered returns the bundle behind an olm.bundle of a catalog. It can be
// rendered in the form that it came in, and in the csv form. An error is a
// [diag.InputError].
func FromRendered(rendered fbc.Bundle) (*Bundle, error) {
	b := &Bundle{
		Name: rendered.Name, Package: rendered.Package, At: rendered.At,
		rendered: true, image: rendered.Image, relatedImages: rendered.RelatedImages,
	}
	b.setProperties(rendered.Properties)
	err := b.readVersion()
	if err == nil {
		err = b.readDescription()
	}
	if err != nil {
		return nil, diag.Unreadable(
			b.At,
			fmt.Sprintf("bundle %q: %v", b.Name, err),
			"render it again from its directory or image",
		)
	}
	return b, nil
}

// readVersion sets the version and release from the olm.package property, of which there must be one.
func (b *Bundle) readVersion() (err error) {
	var found []packageValue
	for _, property := range b.properties {
		if property.Type == typePackage {
			found = append(found, packageValue{})
			if err := json.Unmarshal(property.Value, &found[len(found)-1]); err != nil {
				return fmt.Errorf("its %s property cannot be read: %w", typePackage, err)
			}
		}
	}
	switch {
	case len(found) != 1:
		return fmt.Errorf("it has %d %s properties, and needs one", len(found), typePackage)
	case b.Name == "" || b.Package == "":
		return fmt.Errorf("an %s needs a name and a package", fbc.SchemaBundle)
	case found[0].Name != b.Package:
		return fmt.Errorf("it is in package %q, but its %s property says %q", b.Package, typePackage, found[0].Name)
	}
	b.Release = found[0].Release
	b.Version, err = semver.Parse(found[0].Version)
	if err != nil {
		return fmt.Errorf("its version %q is not a semantic version: %w", found[0].Version, err)
	}
	return nil
}

// readDescription reads the olm.csv.metadata property or, if there is none, the CSV among the bundle's
// objects.
func (b *Bundle) readDescription() error {
	if b.csvMetadata != nil {
		var metadata struct{ Description string }
		if err := json.Unmarshal(b.csvMetadata, &metadata); err != nil {
			return fmt.Errorf("its %s property cannot be read: %w", typeCSVMetadata, err)
		}
		b.Description = b.interned.text(metadata.Description)
		return nil
	}
	for _, object := range slices.Backward(b.objects) {
		var value struct{ Data []byte }
		if err := json.Unmarshal(object.Value, &value); err != nil {
			return fmt.Errorf("an %s property cannot be read: %w", typeObject, err)
		}
		c, err := parseCSV(value.Data)
		if err != nil {
			return fmt.Errorf("its %s cannot be read: %w", kindCSV, err)
		}
		if c != nil {
			return b.setCSVFields(c)
		}
	}
	return nil
}

// parseCSV decodes an object in JSON or YAML. It returns nil if the object is not a ClusterServiceVersion.
func parseCSV(object []byte) (*csv, error) {
	if !bytes.Contains(object, []byte(kindCSV)) {
		return nil, nil
	}
	f := &file{label: typeObject}
	if err := (&reader{opts: Options{Thorough: true}}).parse(f, slices.Clip(object)); err != nil {
		return nil, err
	}
	if headerOf(f.json).Kind != kindCSV {
		return nil, nil
	}
	c, _, err := decode[csv](f)
	return c, err
}
