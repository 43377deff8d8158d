package fbc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	quickjson "github.com/go-json-experiment/json/v1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type packageValue struct{ Version, Release string }

func (b Bundle) packageValue() (packageValue, error) {
	var value packageValue
	i := slices.IndexFunc(b.Properties, func(p Property) bool { return p.Type == "olm.package" })
	if i < 0 {
		return value, fmt.Errorf("bundle %s has no olm.package property to give its version", b.Name)
	}
	if err := json.Unmarshal(b.Properties[i].Value, &value); err != nil {
		return value, fmt.Errorf("bundle %s has an olm.package property that cannot be read: %w", b.Name, err)
	}
	return value, nil
}

// Version returns the version in the bundle's olm.package property.
func (b Bundle) Version() (version.Version, error) {
	value, err := b.packageValue()
	if err != nil {
		return version.Version{}, err
	}
	v, err := semver.Parse(value.Version)
	if err != nil {
		return v, fmt.Errorf(
			"bundle %s has the version %q, which is not a semantic version: %w",
			b.Name,
			value.Version,
			err,
		)
	}
	return v, nil
}

// Release returns the mark that tells rebuilds of one version apart, if any.
func (b Bundle) Release() string {
	value, _ := b.packageValue()
	return value.Release
}

type ownedAPIs struct {
	Owned []struct {
		Kind            string
		SpecDescriptors []struct {
			Path         string
			XDescriptors []string `json:"x-descriptors"`
		}
	}
}

const selectDescriptor = "urn:alm:descriptor:com.tectonic.ui:select:"

// Offered returns, for each kind of custom resource, the values that the bundle
// offers for spec.version: the "select:" values of the CSV's descriptor of that
// field, in the order written. It reads either metadata form.
func (b Bundle) Offered() map[string][]string { return b.OfferedAt("spec.version") }

// OfferedAt is [Bundle.Offered] for another field of the spec, such as spec.server.version.
func (b Bundle) OfferedAt(path string) map[string][]string {
	offered := map[string][]string{}
	for _, api := range b.ownedAPIs(path).Owned {
		for _, field := range api.SpecDescriptors {
			for _, descriptor := range field.XDescriptors {
				value, ok := strings.CutPrefix(descriptor, selectDescriptor)
				if ok && "spec."+field.Path == path && !slices.Contains(offered[api.Kind], value) {
					offered[api.Kind] = append(offered[api.Kind], value)
				}
			}
		}
	}
	return offered
}

func (b Bundle) ownedAPIs(path string) ownedAPIs {
	quoted := `"` + strings.TrimPrefix(path, "spec.") + `"`
	for _, p := range b.Properties {
		switch {
		case p.Type == "olm.csv.metadata" && bytes.Contains(p.Value, []byte(":select:")):
			// Few CSVs describe the field, and in the others its name is at most a key.
			var apis ownedAPIs
			value := yamljson.Get(p.Value, "crdDescriptions")
			if bytes.Count(value, []byte(quoted)) > bytes.Count(value, []byte(quoted+":")) &&
				quickjson.Unmarshal(value, &apis) == nil {
				return apis
			}
		case p.Type == "olm.bundle.object":
			if apis, ok := ownedByObject(p.Value); ok {
				return apis
			}
		}
	}
	return ownedAPIs{}
}

func ownedByObject(value json.RawMessage) (ownedAPIs, bool) {
	var object struct{ Data []byte }
	if json.Unmarshal(value, &object) != nil || !bytes.Contains(object.Data, []byte(selectDescriptor)) {
		return ownedAPIs{}, false
	}
	var csv struct {
		Kind string
		Spec struct{ CustomResourceDefinitions ownedAPIs }
	}
	if json.Unmarshal(object.Data, &csv) != nil {
		data, err := yamljson.Document{Text: object.Data, Line: 1}.JSON("")
		if err != nil || json.Unmarshal(data, &csv) != nil {
			return ownedAPIs{}, false
		}
	}
	return csv.Spec.CustomResourceDefinitions, csv.Kind == "ClusterServiceVersion"
}

// API is a version of a kind of resource.
type API struct{ Group, Version, Kind string }

// APIs returns those that the bundle provides, by its olm.gvk properties.
func (b Bundle) APIs() []API {
	var apis []API
	for _, p := range b.Properties {
		var api API
		if p.Type == "olm.gvk" && quickjson.Unmarshal(p.Value, &api) == nil {
			apis = append(apis, api)
		}
	}
	return apis
}

// ObjectJSON returns the manifest in the value of an olm.bundle.object property.
func ObjectJSON(value []byte) ([]byte, error) {
	var object struct{ Data []byte }
	if err := json.Unmarshal(value, &object); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(object.Data), []byte("{")) && json.Valid(object.Data) {
		return object.Data, nil
	}
	return yamljson.Document{Text: object.Data, Line: 1}.JSON("the manifest")
}
