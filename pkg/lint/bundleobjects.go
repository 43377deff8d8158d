package lint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/model"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// checkBundleObjects finds what opm validate rejects in olm.bundle objects. It returns each bundle's position.
func (l *packageLinter) checkBundleObjects() map[string]diag.Position {
	positions := make(map[string]diag.Position, len(l.target.Bundles))
	nameByVersion := map[string]string{}
	validator := newValueValidator()
	for i := range l.target.Bundles {
		b := &l.target.Bundles[i]
		if first, repeated := positions[b.Name]; repeated {
			l.invalid(b.At).messagef("bundle %s is already declared at %s", b.Name, first).hint("keep one")
			continue
		}
		positions[b.Name] = b.At
		if b.Name == "" {
			l.invalid(b.At).messagef("this bundle has no name").hint("set name to that of its CSV")
		}
		start := len(l.findings)
		l.checkImageNames(b, validator)
		if l.checkProperties(b, validator) {
			l.checkPackageProperty(b, nameByVersion)
		}
		if release, known := l.Release(b.Name); known {
			for i := start; i < len(l.findings); i++ {
				findingBuilder{&l.findings[i]}.about(release)
			}
		}
	}
	return positions
}

func (l *packageLinter) checkImageNames(b *fbc.Bundle, validator *valueValidator) {
	if b.Image == "" && !hasProperty(b, property.TypeBundleObject) {
		l.invalid(b.At).messagef("bundle %s has no image", b.Name).hint("set image")
	}
	images := []string{b.Image}
	for _, related := range b.RelatedImages {
		if related.Image != b.Image {
			images = append(images, related.Image)
		}
	}
	for _, image := range images {
		if err := validator.image(image); err != nil {
			l.invalid(b.At).
				messagef("bundle %s uses %q, which is not an image name: %v", b.Name, image, err).
				hint("write it as registry/repository:tag, in lower case up to the tag")
		}
	}
}

func hasProperty(b *fbc.Bundle, kind string) bool {
	return slices.ContainsFunc(b.Properties, func(p fbc.Property) bool { return p.Type == kind })
}

// knownProperties lists the types of property that OLM reads.
var knownProperties = []string{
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

// checkProperties finds unreadable and misspelled properties. It reports whether
// the bundle has exactly one olm.package property, and that can be read.
func (l *packageLinter) checkProperties(b *fbc.Bundle, validator *valueValidator) bool {
	packages, readable := 0, true
	for _, p := range b.Properties {
		if p.Type == property.TypePackage {
			packages++
		}
		if err := validator.property(p); err != nil {
			readable = readable && p.Type != property.TypePackage
			l.invalid(b.At).
				messagef("the %s property of %s cannot be read: %s", p.Type, b.Name, describeJSONError(err)).
				hint("correct the value, or render the bundle again")
		}
		if slices.Contains(knownProperties, p.Type) {
			continue
		}
		if meant := textutil.Closest(p.Type, knownProperties); meant != "" {
			l.report(diag.Warning, diag.RuleUnknownKey, b.At).
				messagef("%s has a property of type %q, which OLM ignores", b.Name, p.Type).
				hintf("did you mean %q?", meant)
		} else if textutil.Closest(p.Type, []string{"olm.skipRange", "olm.skips"}) != "" && !l.generated {
			l.report(diag.Warning, diag.RuleUnknownKey, b.At).
				messagef("%s has a property of type %q, but OLM takes edges only from channel entries", b.Name, p.Type).
				hint("set skipRange or skips in the bundle's channel entries")
		}
	}
	if packages != 1 {
		l.invalid(b.At).
			messagef("bundle %s has %d olm.package properties", b.Name, packages).
			hint("give it exactly one, with packageName and version")
	}
	return packages == 1 && readable
}

// describeJSONError words a type error without the names of Go types.
func describeJSONError(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Sprintf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return err.Error()
}

// checkPackageProperty checks the package, version and release in a bundle's olm.package
// property. versions holds the name of the bundle that has each version so far.
func (l *packageLinter) checkPackageProperty(b *fbc.Bundle, versions map[string]string) {
	var value property.Package
	i := slices.IndexFunc(b.Properties, func(p fbc.Property) bool { return p.Type == property.TypePackage })
	if json.Unmarshal(b.Properties[i].Value, &value) != nil {
		return
	}
	if value.PackageName != b.Package {
		l.report(diag.Error, diag.RuleBundleMismatch, b.At).
			messagef("bundle %s is in package %s, but its olm.package property says %q",
				b.Name, b.Package, value.PackageName).
			hint("correct one of the two")
	}
	v, err := semver.Parse(value.Version)
	if err != nil {
		l.invalid(b.At).
			messagef("the version of %s, %q, is not a semantic version", b.Name, value.Version).
			hint(`write it as 1.2.3, with no "v"`)
		return
	}
	full := v.String()
	if value.Release != "" {
		full += "-" + value.Release
		if _, err := model.NewRelease(value.Release); err != nil {
			l.invalid(b.At).messagef("bundle %s has an %v", b.Name, err).hint("use a number, such as 1")
		} else if normal := b.Package + "-v" + full; b.Name != normal || len(v.Build) > 0 {
			l.invalid(b.At).
				messagef("%s has a release field, so opm requires the name %s and a version without build metadata",
					b.Name, normal).
				hint("rename it, or remove release")
		}
	}
	if other, taken := versions[full]; taken {
		l.invalid(b.At).
			messagef("%s and %s both have version %s", other, b.Name, full).
			hint("correct the version of one")
	}
	versions[full] = b.Name
}
