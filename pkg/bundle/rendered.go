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
	err := b.readIdentity()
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

func (b *Bundle) readIdentity() (err error) {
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
	if b.Version, err = semver.Parse(found[0].Version); err != nil {
		return fmt.Errorf("its version %q is not a semantic version: %w", found[0].Version, err)
	}
	return nil
}

// readDescription reads the csv form if there is one, or else makes it from the CSV.
func (b *Bundle) readDescription() error {
	if b.csvMetadata != nil {
		var metadata struct{ Description string }
		if err := json.Unmarshal(b.csvMetadata, &metadata); err != nil {
			return fmt.Errorf("its %s property cannot be read: %w", typeCSVMetadata, err)
		}
		b.Description = b.shared.text(metadata.Description)
		return nil
	}
	for _, object := range slices.Backward(b.objects) {
		var value struct{ Data []byte }
		if err := json.Unmarshal(object.Value, &value); err != nil {
			return fmt.Errorf("an %s property cannot be read: %w", typeObject, err)
		}
		if c, err := csvIn(value.Data); err != nil {
			return fmt.Errorf("its %s cannot be read: %w", kindCSV, err)
		} else if c != nil {
			return b.describe(c)
		}
	}
	return nil
}

// csvIn returns nil if the object, in JSON or YAML, is of another kind.
func csvIn(object []byte) (*csv, error) {
	if !bytes.Contains(object, []byte(kindCSV)) {
		return nil, nil
	}
	f := &file{label: typeObject}
	if err := (&reader{opts: Options{Thorough: true}}).parse(f, slices.Clip(object)); err != nil {
		return nil, err
	}
	if headOf(f.json).Kind != kindCSV {
		return nil, nil
	}
	c, _, err := decode[csv](f)
	return c, err
}
