package scaffold

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// takeTemplate looks for a bundle template among the references to bundles. It keeps that as the
// unreleased bundle, and returns the other references.
func (t *imports) takeTemplate(refs []string) (others []string, err error) {
	for _, ref := range refs {
		if !catalog.IsTemplate(ref) {
			others = append(others, ref)
			continue
		}
		if t.template != nil {
			return nil, fmt.Errorf("%s and %s are both templates, and a matrix has one unreleased bundle",
				t.template.Dir, ref)
		}
		if t.template, err = catalog.OpenUnreleased(ref); err != nil {
			return nil, err
		}
		if t.pkg, err = t.template.Package(); err != nil {
			return nil, err
		}
	}
	return others, nil
}

// chooseFollowed makes the matrix follow the source of its streams, if the project's own build uses that
// source: a table of images, the bundles of an operator that installs its operand, or a versions.yaml.
func (b *builder) chooseFollowed(bundlesListStreams bool, t imports) {
	switch {
	case len(t.imageFiles) > 0:
		for _, file := range t.imageFiles {
			b.follows = append(b.follows, scalar(b.relative(file)))
		}
		defaults := t.images.Images[matrix.DefaultStream]
		for _, component := range slices.Sorted(maps.Keys(defaults)) {
			b.defaultImages = append(b.defaultImages, scalar(component), scalar(defaults[component]))
		}
	case b.installs && bundlesListStreams:
		b.follows = []string{"bundles"}
	case t.sail != nil:
		b.follows = []string{scalar(b.relative(t.sail.At.File))}
	}
}

// appendSources appends the keys follow and unreleased to the text of the matrix, and writes the streams
// of the imported tables of images into it. known is the project's releases.
func (b *builder) appendSources(text []byte, known []version.Version, t imports) ([]byte, error) {
	if len(b.follows) > 0 {
		const comment = "# 'olmcompat sync' reads the streams from here. Without this, it writes them into the bundle."
		text = fmt.Appendf(text, "\n%s\nfollow: %s\n", comment, scalarOrList(b.follows))
	}
	if t.template != nil {
		text = fmt.Appendf(text, "\nunreleased: %s\n", scalar(b.relative(t.template.Dir)))
	}
	m, err := matrix.Parse(text, b.file)
	if err != nil {
		return text, nil //nolint:nilerr // New parses the text again and reports the error.
	}
	// The imported files describe the unreleased bundle or, if there is none, the newest full release.
	var release version.Version
	if t.template != nil {
		release = t.template.Version(m, known)
	} else if full := withoutPrereleases(known); len(full) > 0 {
		release = full[len(full)-1]
	}
	if len(t.imageFiles) > 0 {
		t.images.Release = release
		if text, m, err = matrixedit.Edit(text, b.file, known, t.images); err != nil {
			return nil, err
		}
		b.addTodo(
			fmt.Sprintf("%s names no operator release, and is taken to describe those from %s on",
				t.imageFiles[0], release),
			"correct each stream's operator if earlier releases had it, and check its "+b.operand.Name)
	}
	if t.template != nil {
		// A variable without a value is not yet an error, only something left to do.
		for _, missing := range t.template.MissingValues(m, catalog.TemplateValues{Release: release}) {
			missing.Rule = ""
			missing.Severity = diag.Info
			b.notes = append(b.notes, missing)
		}
	}
	return text, nil
}
