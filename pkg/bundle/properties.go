package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// The types of the properties that opm derives.
const (
	typePackage         = "olm.package"
	typePackageRequired = "olm.package.required"
	typeGVK             = "olm.gvk"
	typeGVKRequired     = "olm.gvk.required"
	typeObject          = "olm.bundle.object"
	typeCSVMetadata     = "olm.csv.metadata"
)

type gvk struct {
	Group   string `json:"group"`
	Kind    string `json:"kind"`
	Version string `json:"version"`
}

type packageValue struct {
	Name    string `json:"packageName"`
	Version string `json:"version"`
	Release string `json:"release,omitempty"`
}

type requiredPackage struct {
	Name  string `json:"packageName"`
	Range string `json:"versionRange"`
}

// propertySet gathers a bundle's properties.
type propertySet struct {
	identity           packageValue
	provided, required []gvk
	packages           []requiredPackage
	others             []fbc.Property
}

// deriveProperties sets the bundle's version and properties from its CSV, CRDs and metadata, with the same
// precedence and order as opm.
func (r *reader) deriveProperties(b *Bundle, manifests *manifests, metadata *metadata) (err error) {
	own := packageValue{Name: b.Package, Version: manifests.csv.Spec.Version, Release: manifests.csv.release}
	set := propertySet{identity: own}
	if err := set.addAPIs(manifests); err != nil {
		return err
	}
	for _, property := range metadata.properties {
		if err := set.addProperty(property); err != nil {
			return err
		}
	}
	// The CSV outranks an olm.package in metadata/, but not one in its own annotation.
	set.identity = own
	annotated := r.annotatedProperties(manifests)
	for _, property := range annotated {
		if err := set.addProperty(property); err != nil {
			return err
		}
	}
	set.others = sortedUnique(set.others)
	for _, dependency := range metadata.dependencies {
		if err := set.addDependency(dependency); err != nil {
			return err
		}
		r.checkDependency(dependency)
	}
	for _, d := range slices.Concat(metadata.dependencies, metadata.properties, annotated) {
		kind := d.Type
		if d.keys[0] == "dependencies" && (kind == typeGVK || kind == typePackage) {
			kind += ".required"
		}
		b.origins = append(b.origins, propertyOrigin{kind, d.file.name, d.keys})
	}
	if len(set.required) > 0 {
		keys := []string{"spec", "customresourcedefinitions", "required"}
		b.origins = append(b.origins, propertyOrigin{typeGVKRequired, manifests.csvFile.name, keys})
	}
	b.Release = set.identity.Release
	b.Version, err = semver.Parse(set.identity.Version)
	if err != nil || set.identity.Name != b.Package {
		message := fmt.Sprintf("olm.properties makes this version %q of package %q",
			set.identity.Version, set.identity.Name)
		const hint = "delete its olm.package property"
		return manifests.csvFile.errorAt(message, hint, "metadata", "annotations", "olm.properties")
	}
	properties, err := set.list()
	b.setProperties(properties)
	return err
}

// annotatedProperties returns the properties in the CSV's olm.properties annotation.
func (r *reader) annotatedProperties(m *manifests) []declaredProperty {
	text, found := m.csv.Metadata.Annotations["olm.properties"]
	if !found {
		return nil
	}
	keys := []string{"metadata", "annotations", "olm.properties"}
	var properties []fbc.Property
	if err := json.Unmarshal([]byte(text), &properties); err != nil {
		r.warn(
			diag.RuleBundleFileDropped,
			m.csvFile.positionAt(keys...),
			"olm.properties is left out, as opm cannot read it: "+err.Error(),
			`write a JSON list of {"type": ..., "value": ...}`,
		)
	}
	list := make([]declaredProperty, len(properties))
	for i, property := range properties {
		list[i] = declaredProperty{Property: property, file: m.csvFile, keys: keys}
	}
	return list
}

// addAPIs adds the APIs that the bundle provides and requires. It is an error if the CSV owns a CRD that the
// bundle lacks.
func (s *propertySet) addAPIs(m *manifests) error {
	spec := &m.csv.Spec
	served := map[servedAPI]bool{}
	for _, crd := range m.served {
		served[crd] = true
	}
	for _, service := range spec.APIServiceDefinitions.Owned {
		served[servedAPI{gvk{service.Group, service.Kind, service.Version}, service.Name}] = true
	}
	for provided := range served {
		s.provided = append(s.provided, provided.gvk)
	}
	for _, service := range spec.APIServiceDefinitions.Required {
		s.required = append(s.required, gvk{service.Group, service.Kind, service.Version})
	}
	for i, crd := range spec.CustomResourceDefinitions.Owned {
		plural, group, _ := strings.Cut(crd.Name, ".")
		if !served[servedAPI{gvk{group, crd.Kind, crd.Version}, plural}] {
			message := fmt.Sprintf(
				"the CSV owns %s (kind %s, version %s), but no readable CRD in manifests/ defines it",
				crd.Name,
				crd.Kind,
				crd.Version,
			)
			const hint = "add the CRD, or make the name, kind and version agree with it"
			return m.csvFile.errorAt(message, hint, "spec", "customresourcedefinitions", "owned", strconv.Itoa(i))
		}
	}
	for i, crd := range spec.CustomResourceDefinitions.Required {
		_, group, found := strings.Cut(crd.Name, ".")
		if !found {
			return m.csvFile.errorAt(fmt.Sprintf("the required CRD %q has no group in its name", crd.Name),
				"write it as plural.group", "spec", "customresourcedefinitions", "required", strconv.Itoa(i))
		}
		s.required = append(s.required, gvk{group, crd.Kind, crd.Version})
	}
	return nil
}

func (s *propertySet) addProperty(d declaredProperty) (err error) {
	switch d.Type {
	case typeGVK:
		s.provided, err = appendGVK(s.provided, d)
	case typePackage:
		s.identity, err = valueOf[packageValue](d)
	default:
		err = s.addOther(d)
	}
	return err
}

func (s *propertySet) addDependency(d declaredProperty) (err error) {
	switch d.Type {
	case typeGVK:
		s.required, err = appendGVK(s.required, d)
	case typePackage:
		var needed packageValue
		needed, err = valueOf[packageValue](d)
		s.packages = append(s.packages, requiredPackage{needed.Name, needed.Version})
	default:
		err = s.addOther(d)
	}
	return err
}

func (s *propertySet) addOther(d declaredProperty) error {
	if d.Type == "" {
		return d.file.errorAt("this entry has no type", "give it a type and a value", d.keys...)
	}
	if d.Value == nil {
		d.Value = json.RawMessage("null")
	}
	s.others = append(s.others, d.Property)
	return nil
}

// valueOf decodes the value of a declared property.
func valueOf[T any](d declaredProperty) (value T, err error) {
	if json.Unmarshal(d.Value, &value) != nil {
		got := cmp.Or(string(d.Value), "nothing")
		message := fmt.Sprintf("the value of this %s must be keys with text, not %.80s", d.Type, got)
		err = d.file.errorAt(message, `put its fields under value:, and quote a version such as ">=1.2.0"`, d.keys...)
	}
	return value, err
}

func appendGVK(list []gvk, d declaredProperty) ([]gvk, error) {
	value, err := valueOf[gvk](d)
	return append(list, value), err
}

// list returns all the properties, sorted. As in opm, repeated APIs are merged but repeated package
// dependencies are not.
func (s *propertySet) list() (list []fbc.Property, err error) {
	add := func(kind string, value any) {
		data, failed := yamljson.CompactJSON(value)
		list = append(list, fbc.Property{Type: kind, Value: data})
		err = cmp.Or(err, failed)
	}
	add(typePackage, s.identity)
	for _, provided := range s.provided {
		add(typeGVK, provided)
	}
	for _, required := range s.required {
		add(typeGVKRequired, required)
	}
	list = sortedUnique(list)
	for _, required := range s.packages {
		add(typePackageRequired, required)
	}
	return sortProperties(append(list, s.others...)), err
}

func compareProperties(a, b fbc.Property) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), bytes.Compare(a.Value, b.Value))
}

func sortProperties(list []fbc.Property) []fbc.Property {
	slices.SortFunc(list, compareProperties)
	return list
}

func sortedUnique(list []fbc.Property) []fbc.Property {
	return slices.CompactFunc(sortProperties(list), func(a, b fbc.Property) bool {
		return compareProperties(a, b) == 0
	})
}
