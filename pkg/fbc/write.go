package fbc

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// Write writes c byte for byte as opm would: package by package in name order,
// each as its olm.package, channels, bundles, other objects and deprecations.
// It holds one object's text at a time, and leaves c as it is.
func Write(w io.Writer, c *Catalog, format Format) error {
	if format != YAML && format != JSON {
		return fmt.Errorf("cannot write a catalog as %q: the formats are %s and %s", format, YAML, JSON)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	encoder := objectEncoder{format: format}
	for _, object := range inWritingOrder(c) {
		text, err := encoder.encode(object)
		if err != nil {
			return fmt.Errorf("cannot write %s of package %q: %w", object.label, object.pkg, err)
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return out.Flush()
}

// objectToWrite is an object with the keys that decide its place in the file.
type objectToWrite struct {
	pkg   string
	rank  int    // orders the schemas within a package
	label string // the object's name or schema, which orders objects of the same rank
	value any
}

// inWritingOrder lists the catalog's objects in opm's order, and gives each its schema key.
func inWritingOrder(c *Catalog) []objectToWrite {
	type schema struct {
		Schema string `json:"schema"`
	}
	var objects []objectToWrite
	for i, p := range c.Packages {
		objects = append(objects, objectToWrite{p.Name, 0, SchemaPackage, struct {
			schema
			*Package
		}{schema{SchemaPackage}, &c.Packages[i]}})
	}
	for i, channel := range c.Channels {
		objects = append(objects, objectToWrite{channel.Package, 1, channel.Name, struct {
			schema
			*Channel
		}{schema{SchemaChannel}, &c.Channels[i]}})
	}
	for i, b := range c.Bundles {
		objects = append(objects, objectToWrite{b.Package, 2, b.Name, struct {
			schema
			*Bundle
		}{schema{SchemaBundle}, &c.Bundles[i]}})
	}
	for _, other := range c.Others {
		objects = append(objects, objectToWrite{other.Package, 3, other.Schema, other.JSON})
	}
	for i, d := range c.Deprecations {
		objects = append(objects, objectToWrite{d.Package, 4, SchemaDeprecations, struct {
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

// objectEncoder encodes one object at a time. It reuses its buffers, so a result is valid only until the next call.
type objectEncoder struct {
	format Format
	json   bytes.Buffer
	yaml   []byte
}

func (e *objectEncoder) encode(object objectToWrite) (text []byte, err error) {
	e.json.Reset()
	encoder := json.NewEncoder(&e.json)
	encoder.SetEscapeHTML(false)
	if e.format == JSON {
		encoder.SetIndent("", "    ")
	}
	if err := encoder.Encode(object.value); err != nil || e.format == JSON {
		return e.json.Bytes(), err
	}
	e.yaml, err = yamljson.AppendYAML(append(e.yaml[:0], "---\n"...), e.json.Bytes())
	return e.yaml, err
}
