package fbc

import (
	"encoding/json"
	"fmt"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Annotation returns one annotation of the bundle's CSV, in either form of [Metadata], or "". It returns an error
// if the annotation is not text, or may be in a manifest that cannot be read.
func (b Bundle) Annotation(key string) (text string, err error) {
	var value []byte
	for _, p := range b.Properties {
		if p.Type == "olm.csv.metadata" {
			value, err = yamljson.Get(yamljson.Seek(p.Value, "annotations"), key), nil
			break
		}
		if p.Type != "olm.bundle.object" {
			continue
		}
		manifest, unreadable := ObjectJSON(p.Value)
		if unreadable != nil {
			err = unreadable
		} else if string(yamljson.Get(manifest, "kind")) == `"ClusterServiceVersion"` {
			value, err = yamljson.Get(manifest, "metadata", "annotations", key), nil
			break
		}
	}
	if value != nil {
		err = json.Unmarshal(value, &text)
	}
	if err != nil {
		message := fmt.Sprintf("the annotation %s of %s cannot be read: %v", key, b.Name, err)
		return "", diag.Unreadable(b.At, message, "render the bundle again")
	}
	return text, nil
}
