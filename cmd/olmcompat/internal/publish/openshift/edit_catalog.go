package openshift

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// editCatalog writes a catalog as opm does if it was written so. In any other, only the lines that must change do.
func (w *writer) editCatalog(name string, c *fbc.Catalog) error {
	path, old := w.catalogPath(name), w.before[name]
	if minor, _ := minorOf(
		name,
	); fbc.MetadataFor(platform.OpenShift(minor)) == fbc.MetadataCSV &&
		slices.ContainsFunc(c.Bundles, func(b fbc.Bundle) bool {
			return slices.ContainsFunc(b.Properties, func(p fbc.Property) bool { return p.Type == "olm.bundle.object" })
		}) {
		w.reject(
			diag.Position{File: path},
			"the hub rejects olm.bundle.object from v4.17 on (check_olm_bundle_object_in_fbc)",
			"render it anew with make catalogs",
		)
	}
	var text bytes.Buffer
	if old != nil {
		if err := fbc.Write(&text, old, fbc.YAML); err != nil {
			return err
		}
		if saved, _ := fileio.ReadFile(path, fileio.MaxCatalogSize); !bytes.Equal(saved, text.Bytes()) {
			return w.spliceCatalog(old, c)
		}
		text.Reset()
	}
	err := fbc.Write(&text, c, fbc.YAML)
	w.writeCatalog(path, text.Bytes())
	return err
}

func (w *writer) spliceCatalog(old, c *fbc.Catalog) error {
	was, err := objectsOf(old)
	if err != nil {
		return err
	}
	want, err := objectsOf(c)
	if err != nil {
		return err
	}
	done := map[string]bool{}
	for i, at := range placesIn(old, true) {
		if done[at.File] {
			continue
		}
		done[at.File] = true
		saved, err := fileio.ReadFile(at.File, fileio.MaxCatalogSize)
		if err != nil {
			return err
		}
		text, encoding := fileio.Decode(saved)
		edited, err := spliceFile(text, at.File, was, want, i == 0)
		if err != nil {
			return err
		}
		if !bytes.Equal(edited, text) {
			w.writeCatalog(at.File, encoding.Encode(edited))
		}
	}
	return nil
}

// spliceFile edits the objects of one file. The new ones go at the end of the package's own.
func spliceFile(text []byte, label string, was, want objects, takesNew bool) (edited []byte, err error) {
	stream, notJSON := streamOf(text)
	documents := yamljson.Split(text, math.MaxInt)
	if notJSON == nil {
		documents = nil
		for _, object := range stream {
			documents = append(documents, yamljson.Document{Text: object, Line: 1})
		}
	}
	for _, document := range documents {
		between, rest, _ := bytes.Cut(text, document.Text)
		piece, err := spliceDocument(document, label, was, want)
		if err != nil {
			return nil, err
		}
		edited, text = append(append(edited, between...), piece...), rest
	}
	edited = append(edited, text...)
	for _, key := range want.keys {
		if !takesNew || was.json[key] != nil {
			continue
		}
		if !bytes.HasSuffix(edited, []byte("\n")) {
			edited = append(edited, '\n')
		}
		if notJSON == nil {
			edited = append(append(edited, want.json[key]...), '\n')
			continue
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, want.json[key]); err != nil {
			return nil, err
		}
		if edited, err = yamljson.AppendYAML(append(edited, "---\n"...), compact.Bytes()); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

func spliceDocument(document yamljson.Document, label string, was, want objects) ([]byte, error) {
	file, err := yamledit.Parse(document.Text, label)
	if err != nil || len(file.Roots) != 1 {
		return document.Text, err
	}
	switch key := keyOfNode(file.Roots[0]); {
	case was.json[key] == nil:
		return document.Text, nil
	case want.json[key] == nil:
		return nil, nil
	default:
		if _, err := graftObject(file.Roots[0], was.json[key], want.json[key]); err != nil {
			return nil, err
		}
		return file.Bytes()
	}
}
