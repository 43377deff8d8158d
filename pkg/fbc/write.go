package fbc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"

	quickjson "github.com/go-json-experiment/json/v1"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// Write writes c byte for byte as opm would: package by package in name order,
// each as its olm.package, channels, bundles, other objects and deprecations.
// It holds only a few objects' text at a time, and leaves c as it is.
func Write(w io.Writer, c *Catalog, format Format) error {
	if format != YAML && format != JSON {
		return fmt.Errorf("cannot write a catalog as %q: the formats are %s and %s", format, YAML, JSON)
	}
	batches := inBatches(inWritingOrder(c))
	// Batches are encoded on every core. Each is written once the one before has passed on its result.
	turns := make([]chan error, len(batches)+1)
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	encoders := make([]objectEncoder, min(runtime.GOMAXPROCS(0), maxEncoders))
	parallel.Each(len(encoders), len(batches), func(worker, i int) {
		text, err := encoders[worker].encode(batches[i], format)
		if err = cmp.Or(<-turns[i], err); err == nil {
			_, err = w.Write(text)
		}
		turns[i+1] <- err
	})
	return <-turns[len(batches)]
}

// maxEncoders limits memory, as one object in the object form can have several megabytes.
const maxEncoders = 4

// inBatches groups objects so that each group takes much longer to encode than to hand over.
func inBatches(objects []objectToWrite) (batches [][]objectToWrite) {
	const batchSize, leastObjectSize = 64 << 10, 512
	start, size := 0, 0
	for i, object := range objects {
		if size += leastObjectSize + object.size; size >= batchSize || i == len(objects)-1 {
			batches = append(batches, objects[start:i+1])
			start, size = i+1, 0
		}
	}
	return batches
}

// objectToWrite is an object with the keys that decide its place in the file.
type objectToWrite struct {
	pkg   string
	rank  int    // orders the schemas within a package
	label string // the object's name or schema, which orders objects of the same rank
	size  int    // the length of a bundle's properties, which are most of a catalog
	value any
}

// inWritingOrder lists the catalog's objects in opm's order, and gives each its schema key.
func inWritingOrder(c *Catalog) []objectToWrite {
	type schema struct {
		Schema string `json:"schema"`
	}
	var objects []objectToWrite
	for i, p := range c.Packages {
		objects = append(objects, objectToWrite{p.Name, 0, SchemaPackage, 0, struct {
			schema
			*Package
		}{schema{SchemaPackage}, &c.Packages[i]}})
	}
	for i, channel := range c.Channels {
		objects = append(objects, objectToWrite{channel.Package, 1, channel.Name, 0, struct {
			schema
			*Channel
		}{schema{SchemaChannel}, &c.Channels[i]}})
	}
	for i, b := range c.Bundles {
		size := 0
		for _, p := range b.Properties {
			size += len(p.Value)
		}
		objects = append(objects, objectToWrite{b.Package, 2, b.Name, size, struct {
			schema
			*Bundle
		}{schema{SchemaBundle}, &c.Bundles[i]}})
	}
	for _, other := range c.Others {
		objects = append(objects, objectToWrite{other.Package, 3, other.Schema, len(other.JSON), other.JSON})
	}
	for i, d := range c.Deprecations {
		objects = append(objects, objectToWrite{d.Package, 4, SchemaDeprecations, 0, struct {
			schema
			*Deprecations
		}{schema{SchemaDeprecations}, &c.Deprecations[i]}})
	}
	slices.SortStableFunc(objects, func(a, b objectToWrite) int {
		if a.pkg == "" || b.pkg == "" {
			// Objects of no package come last, in the order given.
			return cmp.Compare(len(b.pkg), len(a.pkg))
		}
		return cmp.Or(cmp.Compare(a.pkg, b.pkg), cmp.Compare(a.rank, b.rank), cmp.Compare(a.label, b.label))
	})
	return objects
}

// objectEncoder reuses its buffers, so a result is valid only until the next call.
type objectEncoder struct {
	json bytes.Buffer
	text []byte
}

func (e *objectEncoder) encode(objects []objectToWrite, format Format) ([]byte, error) {
	e.text = e.text[:0]
	for _, object := range objects {
		if err := e.add(object.value, format); err != nil {
			return nil, fmt.Errorf("cannot write %s of package %q: %w", object.label, object.pkg, err)
		}
	}
	return e.text, nil
}

func (e *objectEncoder) add(value any, format Format) (err error) {
	e.json.Reset()
	if format == JSON {
		encoder := json.NewEncoder(&e.json)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "    ")
		err = encoder.Encode(value)
		e.text = append(e.text, e.json.Bytes()...)
		return err
	}
	// The fast encoder may escape a character in another way than opm's, which makes no difference to YAML.
	encoder := quickjson.NewEncoder(&e.json)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	e.text, err = yamljson.AppendYAML(append(e.text, "---\n"...), e.json.Bytes())
	return err
}
