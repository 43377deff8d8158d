package bundle

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// CSV returns the whole ClusterServiceVersion, and reads it again if it was not kept. Its JSON is nil if the
// bundle came from a catalog in the csv form, which has no manifests.
func (b *Bundle) CSV() (Manifest, error) {
	if b.Files != nil && (b.abridged || b.Manifests == nil) {
		name := path.Join(manifestsDir, filepath.Base(b.At.File))
		r := &reader{fsys: b.Files, label: b.label, opts: Options{Thorough: true}, buffer: new([]byte)}
		// If this file cannot be used, reading all of them says why.
		if f, err := r.open(name); err == nil && f != nil {
			return Manifest{Path: name, Kind: kindCSV, Name: b.Name, JSON: f.json}, nil
		}
	}
	all, err := b.AllManifests()
	if i := slices.IndexFunc(all, func(m Manifest) bool { return m.Kind == kindCSV }); i >= 0 {
		return all[i], nil
	}
	return Manifest{}, err
}

// AllManifests returns every manifest in full, whatever the options that the bundle was read with. There are
// none if it came from a catalog in the csv form.
func (b *Bundle) AllManifests() ([]Manifest, error) {
	switch {
	case b.Manifests != nil && !b.abridged:
		return b.Manifests, nil
	case b.Files != nil:
		whole, err := Read(b.Files, b.label, Options{Thorough: true})
		if err != nil {
			return nil, err
		}
		return whole.Manifests, nil
	}
	var all []Manifest
	for _, object := range b.objects {
		data, err := fbc.ObjectJSON(object.Value)
		if err != nil {
			return nil, diag.Unreadable(b.At, "an object of "+b.Name+" cannot be read: "+err.Error(), "render it again")
		}
		header := headerOf(data)
		all = append(all, Manifest{Kind: header.Kind, Name: header.Name, JSON: data})
	}
	return all, nil
}
