package fbc

import (
	"encoding/json"
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

func (r *reader) readDocument(doc document) {
	data, err := doc.toJSON(r.label)
	if err != nil {
		r.fail(err)
		return
	}
	if string(data) == "null" {
		return
	}
	if err := r.readObject(doc, data); err != nil {
		r.fail(diag.Unreadable(r.at(doc.line), err.Error(), ""))
	}
}

func (r *reader) readObject(doc document, data []byte) error {
	var head struct{ Schema, Package, Name string }
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	at, c := r.at(doc.line), &r.catalog
	switch head.Schema {
	case "":
		return fmt.Errorf("this object has no schema")
	case SchemaPackage:
		p := Package{At: at}
		if err := json.Unmarshal(data, &p); err != nil {
			return err
		}
		c.Packages = append(c.Packages, p)
	case SchemaBundle:
		b := Bundle{At: at}
		if err := json.Unmarshal(data, &b); err != nil {
			return err
		}
		c.Bundles = append(c.Bundles, b)
	case SchemaChannel:
		ch := Channel{At: at}
		if err := json.Unmarshal(data, &ch); err != nil {
			return err
		}
		for i, line := range doc.itemLines("entries", len(ch.Entries)) {
			ch.Entries[i].At = r.at(line)
		}
		c.Channels = append(c.Channels, ch)
	case SchemaDeprecations:
		d := Deprecations{At: at}
		if err := json.Unmarshal(data, &d); err != nil {
			return err
		}
		for i, line := range doc.itemLines("entries", len(d.Entries)) {
			d.Entries[i].At = r.at(line)
		}
		c.Deprecations = append(c.Deprecations, d)
	default:
		c.Others = append(c.Others, Other{Schema: head.Schema, Package: head.Package, Name: head.Name, JSON: data, At: at})
	}
	return nil
}
