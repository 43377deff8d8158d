package bundle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Render returns the olm.bundle that opm would make of b, had it been pushed
// as image. A bundle from [FromRendered] keeps the image that it has. With no
// image at all the manifests stay in the catalog, whatever the form.
//
// The result shares its properties' values with b, so do not change those.
func (b *Bundle) Render(image string, form fbc.Metadata) (fbc.Bundle, error) {
	if b.rendered {
		image = b.image
	}
	description, err := b.metadataProperties(form, image != "")
	if err != nil {
		return fbc.Bundle{}, err
	}
	return fbc.Bundle{
		Name: b.Name, Package: b.Package, Image: image, At: b.At,
		Properties:    slices.Concat(b.properties, description),
		RelatedImages: b.allImages(image),
	}, nil
}

// metadataProperties returns the olm.csv.metadata property or the olm.bundle.object properties. Without an
// image to pull the manifests from, OLM needs the objects whichever form is asked for.
func (b *Bundle) metadataProperties(form fbc.Metadata, hasImage bool) ([]fbc.Property, error) {
	switch {
	case form != fbc.MetadataCSV && form != fbc.MetadataObject:
		return nil, fmt.Errorf("cannot render %s in the form %q: the forms are %s and %s",
			b.Name, form, fbc.MetadataCSV, fbc.MetadataObject)
	case form == fbc.MetadataCSV && b.csvMetadata != nil && (hasImage || b.rendered && b.objects == nil):
		return []fbc.Property{{Type: typeCSVMetadata, Value: b.csvMetadata}}, nil
	case b.Manifests != nil && !b.hasObjects && !b.abridged:
		objects := slices.Clone(b.objects)
		for _, manifest := range b.Manifests {
			objects = append(objects, fbc.Property{Type: typeObject, Value: objectValue(manifest.JSON)})
		}
		return sortProperties(objects), nil
	case b.hasObjects, b.rendered && (b.objects != nil || b.csvMetadata == nil):
		return b.objects, nil
	case b.rendered:
		return nil, diag.Unreadable(
			b.At,
			b.Name+" is rendered in the csv form, which lacks the manifests that the object form needs",
			"give the bundle's directory or image, or a catalog in the object form",
		)
	case form == fbc.MetadataCSV:
		return nil, fmt.Errorf("cannot render %s in the csv form without an image", b.Name)
	}
	return nil, fmt.Errorf("cannot render %s in the object form: it was not read with that form in its options", b.Name)
}

// allImages returns the relatedImages of the olm.bundle: the CSV's, the bundle's own image, and the
// operator's.
func (b *Bundle) allImages(image string) []fbc.RelatedImage {
	images := slices.Clone(b.relatedImages)
	listed := slices.ContainsFunc(images, func(related fbc.RelatedImage) bool { return related.Image == image })
	if image != "" && !listed && !b.rendered {
		images = append(images, fbc.RelatedImage{Image: image})
	}
	for _, operator := range b.operatorImages {
		images = append(images, fbc.RelatedImage{Image: operator})
	}
	byImage := func(a, b fbc.RelatedImage) int { return cmp.Compare(a.Image, b.Image) }
	// This is the same unstable sort as opm's, so an image that is listed under two names gets the same order.
	slices.SortFunc(images, byImage)
	return images
}

// setProperties stores the properties, with those that depend on the metadata form apart from the rest.
func (b *Bundle) setProperties(properties []fbc.Property) {
	for _, property := range properties {
		switch property.Type {
		case typeObject:
			b.objects = append(b.objects, property)
		case typeCSVMetadata:
			b.csvMetadata = property.Value
		default:
			b.properties = append(b.properties, property)
		}
	}
}
