package traits

import (
	"bytes"
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/internal/yamljson"
)

// Abridge returns as much of a manifest as [Reader.Read] looks at. No two
// releases have the same CSV, so whole ones would be most of a long history's memory.
func Abridge(manifest bundle.Manifest) []byte {
	switch manifest.Kind {
	case "CustomResourceDefinition":
		return manifest.JSON
	case "ClusterServiceVersion":
		return abridgeCSV(manifest.JSON)
	}
	return nil
}

func abridgeCSV(csv []byte) []byte {
	var deployments [][]byte
	for d := range yamljson.Items(yamljson.Get(csv, "spec", "install", "spec", "deployments")) {
		if selector := yamljson.Get(d, "spec", "selector"); selector != nil {
			deployments = append(deployments, fmt.Appendf(nil, `{"name":%s,"spec":{"selector":%s}}`, orNull(yamljson.Get(d, "name")), selector))
		}
	}
	annotations := orNull(yamljson.Get(csv, "metadata", "annotations"))
	return fmt.Appendf(nil, `{"kind":"ClusterServiceVersion","metadata":{"annotations":%s},"spec":{"install":{"spec":{"deployments":[%s]}}}}`,
		annotations, bytes.Join(deployments, []byte(",")))
}

func orNull(value []byte) []byte {
	if value == nil {
		return []byte("null")
	}
	return value
}
