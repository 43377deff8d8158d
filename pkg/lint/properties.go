package lint

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/model"
	"github.com/operator-framework/operator-registry/alpha/property"
	"go.podman.io/image/v5/docker/reference"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// checkBundleObjects finds what opm validate rejects in bundles, and returns where each is.
func (s *subject) checkBundleObjects() map[string]diag.Position {
	places, versions := make(map[string]diag.Position, len(s.target.Bundles)), map[string]string{}
	checker := valueChecker{sound: map[[2]string]bool{}, images: map[imageForm]bool{}}
	for i := range s.target.Bundles {
		b := &s.target.Bundles[i]
		if first, repeated := places[b.Name]; repeated {
			s.invalid(b.At, "bundle %s is already declared at %s", b.Name, first).fix("keep one")
			continue
		}
		if places[b.Name] = b.At; b.Name == "" {
			s.invalid(b.At, "this bundle has no name").fix("set name to that of its CSV")
		}
		start := len(s.findings)
		s.checkImages(b, &checker)
		if s.checkProperties(b, &checker) {
			s.checkIdentity(b, versions)
		}
		if release, known := s.Release(b.Name); known {
			for i := start; i < len(s.findings); i++ {
				note{&s.findings[i]}.about(release)
			}
		}
	}
	return places
}

func (s *subject) checkImages(b *fbc.Bundle, checker *valueChecker) {
	if b.Image == "" && !hasProperty(b, property.TypeBundleObject) {
		s.invalid(b.At, "bundle %s has no image", b.Name).fix("set image")
	}
	images := []string{b.Image}
	for _, related := range b.RelatedImages {
		if related.Image != b.Image {
			images = append(images, related.Image)
		}
	}
	for _, image := range images {
		if err := checker.image(image); err != nil {
			s.invalid(b.At, "bundle %s uses %q, which is not an image name: %v", b.Name, image, err).
				fix("write it as registry/repository:tag, in lower case up to the tag")
		}
	}
}

func hasProperty(b *fbc.Bundle, kind string) bool {
	return slices.ContainsFunc(b.Properties, func(p fbc.Property) bool { return p.Type == kind })
}

// checkProperties reports whether the bundle has one olm.package property, and that readable.
func (s *subject) checkProperties(b *fbc.Bundle, checker *valueChecker) bool {
	known := []string{
		property.TypePackage,
		property.TypeGVK,
		property.TypeCSVMetadata,
		property.TypeBundleObject,
		property.TypePackageRequired,
		property.TypeGVKRequired,
		property.TypeConstraint,
		property.TypeChannel,
		"olm.maxOpenShiftVersion",
		"olm.label",
		"olm.label.required",
		"olm.deprecated",
	}
	packages, readable := 0, true
	for _, p := range b.Properties {
		if p.Type == property.TypePackage {
			packages++
		}
		if err := checker.property(p); err != nil {
			readable = readable && p.Type != property.TypePackage
			s.invalid(b.At, "the %s property of %s cannot be read: %s", p.Type, b.Name, explain(err)).
				fix("correct the value, or render the bundle again")
		}
		if slices.Contains(known, p.Type) {
			continue
		}
		if meant := textutil.Closest(p.Type, known); meant != "" {
			s.report(diag.Warning, diag.RuleUnknownKey, b.At, "%s has a property of type %q, which OLM ignores", b.Name, p.Type).
				fix("did you mean %q?", meant)
		} else if textutil.Closest(p.Type, []string{"olm.skipRange", "olm.skips"}) != "" && !s.generated {
			s.report(diag.Warning, diag.RuleUnknownKey, b.At, "%s has a property of type %q, but OLM takes edges only from channel entries", b.Name, p.Type).
				fix("set skipRange or skips in the bundle's channel entries")
		}
	}
	if packages != 1 {
		s.invalid(b.At, "bundle %s has %d olm.package properties", b.Name, packages).
			fix("give it exactly one, with packageName and version")
	}
	return packages == 1 && readable
}

func explain(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Sprintf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return err.Error()
}

func (s *subject) checkIdentity(b *fbc.Bundle, versions map[string]string) {
	var value property.Package
	i := slices.IndexFunc(b.Properties, func(p fbc.Property) bool { return p.Type == property.TypePackage })
	if json.Unmarshal(b.Properties[i].Value, &value) != nil {
		return
	}
	if value.PackageName != b.Package {
		s.report(diag.Error, diag.RuleBundleMismatch, b.At, "bundle %s is in package %s, but its olm.package property says %q", b.Name, b.Package, value.PackageName).
			fix("correct one of the two")
	}
	v, err := semver.Parse(value.Version)
	if err != nil {
		s.invalid(b.At, "the version of %s, %q, is not a semantic version", b.Name, value.Version).
			fix(`write it as 1.2.3, with no "v"`)
		return
	}
	full := v.String()
	if value.Release != "" {
		full += "-" + value.Release
		if _, err := model.NewRelease(value.Release); err != nil {
			s.invalid(b.At, "bundle %s has an %v", b.Name, err).fix("use a number, such as 1")
		} else if normal := b.Package + "-v" + full; b.Name != normal || len(v.Build) > 0 {
			s.invalid(b.At, "%s has a release field, so opm requires the name %s and a version without build metadata", b.Name, normal).
				fix("rename it, or remove release")
		}
	}
	if other, taken := versions[full]; taken {
		s.invalid(b.At, "%s and %s both have version %s", other, b.Name, full).fix("correct the version of one")
	}
	versions[full] = b.Name
}

// valueChecker remembers what it has seen, since releases repeat most of each other.
type valueChecker struct {
	// sound holds properties by type and value.
	sound  map[[2]string]bool
	images map[imageForm]bool
	shape  []byte
}

func (c *valueChecker) image(name string) error {
	form := formOf(name)
	if name == "" || c.images[form] {
		return nil
	}
	_, err := reference.ParseNormalizedNamed(name)
	c.images[form] = err == nil
	return err
}

// imageForm is a name less its tag and digest, where those are plain: one is as valid as another.
type imageForm struct {
	rest        string
	tag, digest bool
}

func formOf(image string) imageForm {
	const hex, longestTag = "0123456789abcdef", 128
	form := imageForm{rest: image}
	if rest, sum, _ := strings.Cut(image, "@sha256:"); len(sum) == 2*sha256.Size && strings.Trim(sum, hex) == "" {
		form.rest, form.digest = rest, true
	}
	rest := strings.TrimRight(form.rest, hex+"ghijklmnopqrstuvwxyz.-")
	if tag := form.rest[len(rest):]; strings.HasSuffix(rest, ":") && !strings.Contains(rest, "@") && tag != "" &&
		len(tag) <= longestTag &&
		tag[0] != '.' &&
		tag[0] != '-' {
		form.rest, form.tag = rest, true
	}
	return form
}

func (c *valueChecker) property(p fbc.Property) error {
	switch {
	case len(p.Value) == 0:
		return errors.New("it has no value")
	case p.Type == property.TypeBundleObject:
		_, err := fbc.ObjectJSON(p.Value)
		return err
	case p.Type != property.TypeCSVMetadata || p.Value[0] != '{':
		return c.parse(p.Type, p.Value)
	}
	// Only types are checked, and texts are most of a catalog's bytes.
	c.shape = yamljson.AppendShape(c.shape[:0], p.Value)
	if c.sound[[2]string{p.Type, string(c.shape)}] {
		return nil
	}
	for key, value := range yamljson.Fields(c.shape) {
		if err := c.parse(p.Type, slices.Concat([]byte(`{"`), key, []byte(`":`), value, []byte("}"))); err != nil {
			return err
		}
	}
	c.sound[[2]string{p.Type, string(c.shape)}] = true
	return nil
}

func (c *valueChecker) parse(kind string, value []byte) error {
	if c.sound[[2]string{kind, string(value)}] {
		return nil
	}
	_, err := property.Parse([]property.Property{{Type: kind, Value: value}})
	if cause, ok := errors.AsType[property.ParseError](err); ok {
		return cause.Err
	}
	c.sound[[2]string{kind, string(value)}] = err == nil
	return err
}
