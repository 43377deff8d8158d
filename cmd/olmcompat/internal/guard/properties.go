package guard

import (
	"encoding/json"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	// declaredProperties is the CSV annotation in which a bundle declares properties, as a JSON list.
	declaredProperties = "olm.properties"
	// resolvedProperties is the CSV annotation from which OLM's resolver reads an installed CSV's properties.
	resolvedProperties = "operatorframework.io/properties"
)

// propertyList is the value of resolvedProperties.
type propertyList struct {
	Properties []fbc.Property `json:"properties"`
}

// markerProperties returns an olm.gvk property for each made-up API of a package.
func markerProperties(pkg string, kinds []string) []fbc.Property {
	properties := make([]fbc.Property, len(kinds))
	for i, kind := range kinds {
		api := fbc.MarkerAPI(pkg, kind)
		properties[i].Type = "olm.gvk"
		properties[i].Value, _ = json.Marshal( // Strings always encode.
			map[string]string{"group": api.Group, "version": api.Version, "kind": api.Kind})
	}
	return properties
}

// markerKinds returns, sorted, the kinds of a package's made-up APIs among some properties.
func markerKinds(pkg string, properties ...fbc.Property) []string {
	return slices.Sorted(slices.Values(fbc.Bundle{Package: pkg, Properties: properties}.MarkerKinds()))
}
