package fbc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	quickjson "github.com/go-json-experiment/json/v1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// ownedAPIs is the part of a CSV's spec.customresourcedefinitions that describes the fields of its CRDs.
type ownedAPIs struct {
	Owned []struct {
		Kind            string
		SpecDescriptors []struct {
			Path         string
			XDescriptors []string `json:"x-descriptors"`
		}
	}
}

// selectDescriptor starts an x-descriptor that adds one value to a field's dropdown in the console.
const selectDescriptor = "urn:alm:descriptor:com.tectonic.ui:select:"

// OfferedAt returns, for each kind of custom resource, the values that the console's
// dropdown offers for a field such as spec.version. They come from the "select:"
// descriptors in the CSV, in the order written. Both forms of [Metadata] are read.
//
// A value of the wrong type hides only itself. opm refuses such a bundle, and the preflight calls it unreadable.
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

// ownedAPIs returns the CSV's descriptions of its CRDs. It may return nothing if they have no dropdown for the field.
func (b Bundle) ownedAPIs(path string) ownedAPIs {
	quoted := `"` + strings.TrimPrefix(path, "spec.") + `"`
	for _, p := range b.Properties {
		switch p.Type {
		case "olm.csv.metadata":
			// Decoding is slow, and few CSVs describe the field. Those that do have its
			// name as a value, while the others have it at most as a key.
			value := yamljson.Get(p.Value, "crdDescriptions")
			namesField := bytes.Contains(value, []byte(":select:")) &&
				bytes.Count(value, []byte(quoted)) > bytes.Count(value, []byte(quoted+":"))
			var apis ownedAPIs
			if namesField && isDecoded(quickjson.Unmarshal(value, &apis)) {
				return apis
			}
		case "olm.bundle.object":
			if apis, ok := ownedAPIsInObject(p.Value); ok {
				return apis
			}
		}
	}
	return ownedAPIs{}
}

// ownedAPIsInObject reads an olm.bundle.object property. It returns false unless that is a CSV with a dropdown.
func ownedAPIsInObject(value json.RawMessage) (ownedAPIs, bool) {
	data, err := ObjectJSON(value)
	if err != nil || !bytes.Contains(data, []byte(selectDescriptor)) {
		return ownedAPIs{}, false
	}
	var csv struct {
		Kind string
		Spec struct{ CustomResourceDefinitions ownedAPIs }
	}
	decoded := isDecoded(quickjson.Unmarshal(data, &csv))
	return csv.Spec.CustomResourceDefinitions, decoded && csv.Kind == "ClusterServiceVersion"
}
