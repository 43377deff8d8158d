package openshift

import (
	"bytes"
	"cmp"
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// catalogObjects holds the objects of a catalog as JSON, so that two catalogs can be compared object by object.
type catalogObjects struct {
	// keys is in the order in which opm writes the objects.
	keys []string
	json map[string]json.RawMessage
}

func objectsOf(c *fbc.Catalog) (catalogObjects, error) {
	all, err := jsonOf(c)
	if err != nil {
		return catalogObjects{}, err
	}
	objects := catalogObjects{json: map[string]json.RawMessage{}}
	for _, data := range all {
		var compact bytes.Buffer
		if err := json.Compact(&compact, data); err != nil {
			return catalogObjects{}, err
		}
		key := keyOfJSON(compact.Bytes())
		objects.keys = append(objects.keys, key)
		objects.json[key] = data
	}
	return objects, nil
}

// jsonOf returns each object of a catalog, as opm writes it.
func jsonOf(c *fbc.Catalog) ([]json.RawMessage, error) {
	var stream bytes.Buffer
	if err := fbc.Write(&stream, c, fbc.JSON); err != nil {
		return nil, err
	}
	return splitJSONStream(stream.Bytes())
}

// splitJSONStream returns the text of each value in a stream of JSON values.
func splitJSONStream(text []byte) ([]json.RawMessage, error) {
	var values []json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(text))
	for decoder.More() {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// objectKey identifies an object by its schema, its package, and its name or else its image.
func objectKey(field func(name string) string) string {
	return field("schema") + " " + field("package") + " " + cmp.Or(field("name"), field("image"))
}

func keyOfJSON(data []byte) string {
	return objectKey(func(name string) string { return yamljson.Text(yamljson.Get(data, name)) })
}

func keyOfNode(node *yaml.Node) string {
	return objectKey(func(name string) string { return yamledit.Text(node, name) })
}
