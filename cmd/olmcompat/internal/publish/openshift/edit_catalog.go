package openshift

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/placeholder"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// editCatalog writes a catalog. If the old file is exactly as opm writes it, so is the new one. In any other file,
// only the lines that must change do. text returns c as opm writes it.
func (w *packageWriter) editCatalog(name string, c *fbc.Catalog, text func() ([]byte, error)) error {
	path := w.catalogPath(name)
	if minor, _ := minorOf(name); usesCSVMetadata(minor) && slices.ContainsFunc(c.Bundles, hasBundleObjects) {
		w.reject(diag.Position{File: path},
			"the hub rejects olm.bundle.object from v4.17 on (check_olm_bundle_object_in_fbc)",
			"render it again with make catalogs")
	}
	if err := w.checkImages(path, w.before[name], c); err != nil {
		return err
	}
	w.checkNotShared(name)
	// The file is missing if the catalog is in files of other names.
	saved, err := hub.ReadIfPresent(path, fileio.MaxCatalogSize)
	if err != nil {
		return err
	}
	updated, err := text()
	if err != nil || bytes.Equal(saved, updated) {
		return err
	}
	if old := w.before[name]; old != nil {
		plain, err := catalogText(old)()
		if err != nil {
			return err
		}
		if !bytes.Equal(saved, plain) {
			return w.patchCatalog(old, c)
		}
	} else if len(bytes.TrimSpace(saved)) > 0 {
		w.report(diag.Error, diag.RuleOutputConflict, diag.Position{File: path},
			"this file is not the package's catalog, and writing that would lose it", "move it away")
	} else if err := w.checkNotElsewhere(name); err != nil {
		return err
	}
	return w.writeCatalog(path, updated)
}

// checkImages refuses a catalog that names a placeholder. What a merged bundle refers to is past mending, so of a
// bundle that the old catalog has, only its own image counts.
func (w *packageWriter) checkImages(path string, old, c *fbc.Catalog) error {
	checked := fbc.Catalog{Bundles: slices.Clone(c.Bundles)}
	for i, b := range checked.Bundles {
		if old != nil && slices.ContainsFunc(old.Bundles, func(known fbc.Bundle) bool { return known.Name == b.Name }) {
			checked.Bundles[i].RelatedImages = nil
		}
	}
	return placeholder.Refuse(w.Dir, w.project.Bundles(), placeholder.InCatalog(path, &checked))
}

// catalogText returns a function that gives a catalog as opm writes it, and does that work once.
func catalogText(c *fbc.Catalog) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		var text bytes.Buffer
		err := fbc.Write(&text, c, fbc.YAML)
		return text.Bytes(), err
	})
}

const objectProperty = "olm.bundle.object"

func hasBundleObjects(b fbc.Bundle) bool {
	return slices.ContainsFunc(b.Properties, func(p fbc.Property) bool { return p.Type == objectProperty })
}

// patchCatalog edits each file of the old catalog in place. New objects
// go at the end of the file that declares the package.
func (w *packageWriter) patchCatalog(old, updated *fbc.Catalog) error {
	before, err := objectsOf(old)
	if err != nil {
		return err
	}
	after, err := objectsOf(updated)
	if err != nil {
		return err
	}
	done := map[string]bool{}
	for i, at := range objectPositions(old) {
		if done[at.File] {
			continue
		}
		done[at.File] = true
		saved, err := fileio.ReadFile(at.File, fileio.MaxCatalogSize)
		if err != nil {
			return err
		}
		text, encoding := fileio.Decode(saved)
		documents, isJSON := splitDocuments(text)
		edited, err := patchDocuments(text, documents, at.File, before, after)
		if declaresPackage := i == 0; declaresPackage && err == nil {
			edited, err = appendNewObjects(edited, isJSON, before, after)
		}
		if err != nil {
			return err
		}
		if bytes.Equal(edited, text) {
			continue
		}
		if err := w.writeCatalog(at.File, encoding.Encode(edited)); err != nil {
			return err
		}
	}
	return nil
}

// splitDocuments splits a catalog file, which is a stream of either JSON objects or YAML documents.
func splitDocuments(text []byte) (documents []yamljson.Document, isJSON bool) {
	objects, err := splitJSONStream(text)
	if err != nil {
		return yamljson.Split(text, math.MaxInt), false
	}
	for _, object := range objects {
		documents = append(documents, yamljson.Document{Text: object, Line: 1})
	}
	return documents, true
}

// patchDocuments returns a file's text with each document patched, and the text between them kept.
func patchDocuments(
	text []byte, documents []yamljson.Document, label string, before, after catalogObjects,
) ([]byte, error) {
	var edited []byte
	for _, document := range documents {
		between, rest, _ := bytes.Cut(text, document.Text)
		patched, err := patchDocument(document, label, before, after)
		if err != nil {
			return nil, err
		}
		edited = append(edited, between...)
		edited = append(edited, patched...)
		text = rest
	}
	return append(edited, text...), nil
}

// patchDocument returns the new text of one object, which is empty if the object is removed.
func patchDocument(document yamljson.Document, label string, before, after catalogObjects) ([]byte, error) {
	file, err := yamledit.Parse(document.Text, label)
	if err != nil || len(file.Roots) != 1 {
		return document.Text, err
	}
	key := keyOfNode(file.Roots[0])
	if before.json[key] == nil {
		return document.Text, nil // it belongs to another package
	}
	if after.json[key] == nil {
		return nil, nil
	}
	if _, err := patchObject(file.Roots[0], before.json[key], after.json[key]); err != nil {
		return nil, err
	}
	return file.Bytes()
}

// appendNewObjects appends the objects that only after has to a file's text, in the file's format.
func appendNewObjects(text []byte, isJSON bool, before, after catalogObjects) ([]byte, error) {
	for _, key := range after.keys {
		if before.json[key] != nil {
			continue
		}
		if !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		if isJSON {
			text = append(text, after.json[key]...)
			text = append(text, '\n')
			continue
		}
		var compact bytes.Buffer
		err := json.Compact(&compact, after.json[key])
		if err != nil {
			return nil, err
		}
		if text, err = yamljson.AppendYAML(append(text, "---\n"...), compact.Bytes()); err != nil {
			return nil, err
		}
	}
	return text, nil
}
