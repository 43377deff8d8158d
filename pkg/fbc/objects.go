package fbc

import (
	"fmt"
	"slices"
	"strings"

	quickjson "github.com/go-json-experiment/json/v1"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// indexedLevels reaches the values of an object's properties.
const indexedLevels = 4

// readDocument adds one object to the catalog. It returns false if reading must stop.
func (r *reader) readDocument(doc document) bool {
	data, noDuplicateKeys, err := doc.toJSON(r.label)
	if err != nil {
		r.fail(err)
		return true
	}
	// Escaping can make the JSON this many times as long as its YAML. Any more comes from aliases.
	const longestEscape = len(`\u0000`)
	if growth := len(data) - longestEscape*len(doc.Text); growth > 0 {
		total := r.aliasBytes.Add(int64(growth))
		if total > fileio.MaxAliasBytes {
			message := fmt.Sprintf("the catalog's aliases expand to more than the limit of %d MiB",
				fileio.MaxAliasBytes>>20)
			r.fail(diag.Unreadable(r.at(doc.Line), message, "use fewer or smaller aliases"))
			return false
		}
	}
	if string(data) == "null" {
		r.reportEmptyDocument(doc.firstLine())
		return true
	}
	d := decoder{
		reader:          r,
		doc:             doc,
		noDuplicateKeys: noDuplicateKeys,
		index:           yamljson.NewIndex(data, indexedLevels),
		line:            doc.firstLine(),
	}
	d.object(data)
	return true
}

// object reads an object of any schema, and adds it to the catalog.
func (d *decoder) object(data []byte) {
	head := d.head(data)
	c := &d.catalog
	d.pkg = head.Package
	switch {
	case d.failed:
	case head.Schema == SchemaPackage:
		d.pkg = head.Name
		keep(d, &c.Packages, d.olmPackage(data, head))
	case head.Schema == SchemaChannel:
		d.channel = head.Name
		keep(d, &c.Channels, d.olmChannel(data, head))
	case head.Schema == SchemaBundle:
		keep(d, &c.Bundles, d.olmBundle(data, head))
	case head.Schema == SchemaDeprecations:
		keep(d, &c.Deprecations, d.olmDeprecations(data, head))
	default:
		d.checkSchema(head.Schema)
		keep(d, &c.Others, head)
	}
	d.findDuplicateKeys(data, head.Schema)
}

// keep appends an object to a list, unless the decoder has rejected it.
func keep[T any](d *decoder, list *[]T, object T) {
	if !d.failed {
		*list = append(*list, object)
	}
}

// head reads the keys that objects of every schema share: schema, package and name.
// Like opm, it accepts them in any letter case.
func (d *decoder) head(data []byte) Other {
	head := Other{JSON: data, At: d.at(d.line)}
	if data[0] != '{' {
		hint := "each object needs a schema, such as olm.package"
		if data[0] == '[' {
			hint = "write the objects one after another: " +
				"in JSON with no brackets or commas between them, in YAML with ---"
		}
		d.reject("", "a catalog holds objects, and this is "+describeValue(data), hint)
		return head
	}
	spellings := map[string]string{} // from each key in lower case to the key as written
	for raw, value := range d.index.Fields(data) {
		key := yamljson.Key(raw)
		folded := strings.ToLower(key)
		if other, taken := spellings[folded]; taken && other != key {
			d.reject(key, fmt.Sprintf("the keys %s and %s differ only in case", other, key), "keep one")
		}
		spellings[folded] = key
		switch folded {
		case "schema":
			head.Schema = d.requiredText(key, value)
		case "package":
			head.Package = d.requiredText(key, value)
		case "name":
			head.Name = d.requiredText(key, value)
		}
	}
	switch {
	case head.Schema != "" || d.failed:
	case spellings["kind"] != "" && spellings["apiversion"] != "":
		d.reject("", "this is a Kubernetes manifest, and a catalog's objects have a schema",
			"name a folder of bundles in a matrix, which init --bundles writes; or list the file in "+indexIgnore)
	default:
		d.reject("", "this object has no schema",
			"give it one, such as olm.bundle; or list the file in "+indexIgnore+" if it is no part of the catalog")
	}
	return head
}

// checkSchema reports an unknown schema that looks like a misspelling of one of OLM's.
func (d *decoder) checkSchema(schema string) {
	if schema == "olm.semver" || schema == "olm.composite" {
		return // these are opm's catalog templates
	}
	known := []string{SchemaPackage, SchemaChannel, SchemaBundle, SchemaDeprecations}
	if meant := textutil.Closest(schema, known); meant != "" {
		message := fmt.Sprintf("OLM knows no schema %q, and ignores this object", schema)
		d.note(diag.Error, diag.RuleUnknownKey, "schema", message, fmt.Sprintf("did you mean %q?", meant))
	}
}

func (d *decoder) olmPackage(data []byte, head Other) Package {
	p := Package{Name: head.Name, At: head.At}
	keys := []string{"schema", "name", "defaultChannel", "icon", "description", "properties"}
	for key, value := range d.fields(data, "an olm.package", keys...) {
		switch key {
		case "defaultChannel":
			p.DefaultChannel = d.text(key, value)
		case "description":
			p.Description = d.text(key, value)
		case "properties":
			p.Properties = d.properties(value)
		case "icon":
			if quickjson.Unmarshal(value, &p.Icon) != nil {
				d.reject(key, "the icon is not base64data with a mediatype", "encode the picture with base64")
			}
		}
	}
	return p
}

func (d *decoder) olmChannel(data []byte, head Other) Channel {
	c := Channel{Name: head.Name, Package: head.Package, At: head.At}
	for key, value := range d.fields(data, "an olm.channel", "schema", "name", "package", "entries", "properties") {
		switch key {
		case "entries":
			c.Entries = entries(d, value, d.entry)
		case "properties":
			c.Properties = d.properties(value)
		}
	}
	return c
}

func (d *decoder) entry(data []byte) Entry {
	e := Entry{At: d.at(d.line)}
	for key, value := range d.fields(data, "a channel entry", "name", "replaces", "skips", "skipRange") {
		switch key {
		case "name":
			e.Name = d.text(key, value)
		case "replaces":
			e.Replaces = d.text(key, value)
		case "skipRange":
			e.SkipRange = d.text(key, value)
		case "skips":
			e.Skips = list(d, key, value, func(item []byte) string { return d.text(key, item) })
		}
	}
	return e
}

func (d *decoder) olmBundle(data []byte, head Other) Bundle {
	b := Bundle{Name: head.Name, Package: head.Package, At: head.At}
	keys := []string{"schema", "name", "package", "image", "properties", "relatedImages"}
	for key, value := range d.fields(data, "an olm.bundle", keys...) {
		switch key {
		case "image":
			b.Image = d.text(key, value)
		case "properties":
			b.Properties = d.properties(value)
		case "relatedImages":
			b.RelatedImages = list(d, key, value, d.relatedImage)
		}
	}
	return b
}

func (d *decoder) relatedImage(data []byte) (related RelatedImage) {
	for key, value := range d.fields(data, "a related image", "name", "image") {
		if key == "name" {
			related.Name = d.text(key, value)
		} else {
			related.Image = d.text(key, value)
		}
	}
	return related
}

func (d *decoder) properties(data []byte) []Property {
	return list(d, "properties", data, func(item []byte) (p Property) {
		for key, value := range d.fields(item, "a property", "type", "value") {
			if key == "type" {
				p.Type = d.text(key, value)
			} else {
				p.Value = slices.Clip(value)
			}
		}
		return p
	})
}

func (d *decoder) olmDeprecations(data []byte, head Other) Deprecations {
	all := Deprecations{Package: head.Package, At: head.At}
	for key, value := range d.fields(data, "an olm.deprecations", "schema", "name", "package", "entries") {
		if key == "entries" {
			all.Entries = entries(d, value, d.deprecation)
		}
	}
	return all
}

func (d *decoder) deprecation(data []byte) Deprecation {
	e := Deprecation{At: d.at(d.line)}
	for key, value := range d.fields(data, "a deprecation", "reference", "message") {
		if key == "message" {
			e.Message = d.text(key, value)
			continue
		}
		for key, value := range d.fields(value, "a reference", "schema", "name") {
			if key == "schema" {
				e.Reference.Schema = d.text(key, value)
			} else {
				e.Reference.Name = d.text(key, value)
			}
		}
	}
	return e
}
