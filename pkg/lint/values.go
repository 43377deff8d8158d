package lint

import (
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"
	"go.podman.io/image/v5/docker/reference"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// valueValidator validates image names and property values as opm does. It remembers the
// valid ones, because releases have most of their values in common.
type valueValidator struct {
	// validProperties is keyed by type and value.
	validProperties map[[2]string]bool
	validImages     map[imageForm]bool
	// shape is a buffer that is reused.
	shape []byte
}

func newValueValidator() *valueValidator {
	return &valueValidator{validProperties: map[[2]string]bool{}, validImages: map[imageForm]bool{}}
}

func (v *valueValidator) image(name string) error {
	form := formOf(name)
	if name == "" || v.validImages[form] {
		return nil
	}
	_, err := reference.ParseNormalizedNamed(name)
	v.validImages[form] = err == nil
	return err
}

// imageForm is an image's name without its tag and digest, where those are plainly valid.
// Names of the same form are either all valid or all invalid.
type imageForm struct {
	registry.Parts
	plainTag, plainDigest bool
}

func formOf(image string) imageForm {
	const hex, maxTagLength = "0123456789abcdef", 128
	form := imageForm{Parts: registry.Split(image)}
	if form.String() != image {
		// Split has dropped a scheme or a stray separator, which may be what makes the name invalid.
		return imageForm{Parts: registry.Parts{Repository: image}}
	}
	sum, isSHA256 := strings.CutPrefix(form.Digest, "sha256:")
	if isSHA256 && len(sum) == 2*sha256.Size && strings.Trim(sum, hex) == "" {
		form.Digest = ""
		form.plainDigest = true
	}
	tag := form.Tag
	startsWell := tag != "" && tag[0] != '.' && tag[0] != '-'
	if startsWell && len(tag) <= maxTagLength && strings.Trim(tag, hex+"ghijklmnopqrstuvwxyz.-") == "" {
		form.Tag = ""
		form.plainTag = true
	}
	return form
}

func (v *valueValidator) property(p fbc.Property) error {
	switch {
	case len(p.Value) == 0:
		return errors.New("it has no value")
	case p.Type == property.TypeBundleObject:
		_, err := fbc.ObjectJSON(p.Value)
		return err
	case p.Type != property.TypeCSVMetadata || p.Value[0] != '{':
		return v.parse(p.Type, p.Value)
	}
	// opm checks only the types in olm.csv.metadata. Without its strings, which
	// are most of a catalog's bytes, the value is the same in many releases.
	v.shape = yamljson.AppendShape(v.shape[:0], p.Value)
	if v.validProperties[[2]string{p.Type, string(v.shape)}] {
		return nil
	}
	for key, value := range yamljson.Fields(v.shape) {
		if err := v.parse(p.Type, slices.Concat([]byte(`{"`), key, []byte(`":`), value, []byte("}"))); err != nil {
			return err
		}
	}
	v.validProperties[[2]string{p.Type, string(v.shape)}] = true
	return nil
}

// parse validates one value with opm's own parser.
func (v *valueValidator) parse(kind string, value []byte) error {
	if v.validProperties[[2]string{kind, string(value)}] {
		return nil
	}
	_, err := property.Parse([]property.Property{{Type: kind, Value: value}})
	if cause, ok := errors.AsType[property.ParseError](err); ok {
		return cause.Err
	}
	v.validProperties[[2]string{kind, string(value)}] = err == nil
	return err
}
