package openshift

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const generatedEditHint = "say it in the matrix, or give the matrix the key published to continue from the checkout"

// checkEdits reports the edits that would be lost if a file that has some parts got the wanted ones.
// origin is the template that says which of them were generated, or nil.
func (w *packageWriter) checkEdits(path string, have, want parts, origin *savedTemplate) {
	lost := have.without(want)
	switch {
	case origin == nil || !origin.generated:
	case origin.written != nil:
		lost = lost.without(origin.written, w.robotParts)
		// An entry that a person deleted may be a release that they have withdrawn.
		restored := want.without(have, want.without(origin.written))
		for sum, p := range restored {
			if !slices.ContainsFunc(have.sorted(), func(kept part) bool { return kept.name == p.name }) {
				lost[sum] = part{name: "the deletion of " + p.name, at: diag.Position{File: path}}
			}
		}
	default:
		// Without checksums, a part that a matrix can make is taken for ours, but it does not go unmentioned.
		ours := maps.Clone(lost)
		maps.DeleteFunc(ours, func(_ string, p part) bool { return p.foreign })
		w.reportParts(
			diag.Warning,
			ours,
			"the matrix replaces or removes %s",
			"if that was a hand edit, "+generatedEditHint,
		)
		lost = lost.without(ours)
	}
	w.reportLostEdits(lost, generatedEditHint)
}

// reportLostEdits refuses to lose parts that a person wrote, unless the user allows it.
func (w *packageWriter) reportLostEdits(lost parts, hint string) {
	if w.DiscardEdits {
		w.reportParts(diag.Warning, lost, "this discards %s", "")
		return
	}
	w.reportParts(diag.Error, lost, "this would lose what was written by hand: %s", hint+"; --discard-edits lets it go")
}

// reportParts names some parts of one file. Most catalogs have the same parts, so each is named only once.
func (w *packageWriter) reportParts(severity diag.Severity, all parts, format, hint string) {
	const maxShown = 5
	fresh := all.without(w.reportedParts).sorted()
	maps.Copy(w.reportedParts, all)
	var names []string
	for _, p := range fresh[:min(len(fresh), maxShown)] {
		names = append(names, p.name)
	}
	if len(fresh) > maxShown {
		names = append(names, fmt.Sprintf("%d more", len(fresh)-maxShown))
	}
	if len(fresh) > 0 {
		w.report(severity, diag.RuleOutputConflict, fresh[0].at, fmt.Sprintf(format, textutil.List(names)), hint)
	}
}

// checkCatalogEdits reports the edits that would be lost if the checkout's catalog became the generated one.
func (w *packageWriter) checkCatalogEdits(path string, old, generated *fbc.Catalog, templates []*savedTemplate) error {
	have, haveErr := partsOf(old, w.project.Matrix.Package)
	want, wantErr := partsOf(generated, w.project.Matrix.Package)
	if err := errors.Join(haveErr, wantErr); err != nil {
		return err
	}
	// ci.yaml may have changed since the catalog was rendered, so its template is the one that is most like it.
	var origin *savedTemplate
	if len(templates) > 0 {
		distance := func(t *savedTemplate) int { return len(have.without(t.parts)) + len(t.parts.without(have)) }
		origin = slices.MinFunc(templates, func(a, b *savedTemplate) int { return distance(a) - distance(b) })
	}
	w.checkEdits(path, have, want, origin)
	lost := parts{}
	for _, b := range old.Bundles {
		i := slices.IndexFunc(generated.Bundles, func(other fbc.Bundle) bool { return other.Name == b.Name })
		isRedone := slices.ContainsFunc(w.added, func(c hub.Candidate) bool { return c.Name == b.Name })
		if i < 0 || isRedone {
			continue
		}
		edits, err := bundleEdits(b, generated.Bundles[i])
		if err != nil {
			return err
		}
		maps.Copy(lost, edits)
	}
	w.reportLostEdits(lost, "the hub renders each bundle from its image, so release the change in a new bundle")
	return nil
}

// bundleEdits returns what a catalog says of a bundle and the bundle's own files do not.
func bundleEdits(old, rendered fbc.Bundle) (parts, error) {
	var errs []error
	sameForm := hasBundleObjects(old) == hasBundleObjects(rendered)
	split := func(b, other fbc.Bundle) parts {
		all := parts{}
		for _, p := range b.Properties {
			// Manifests are large, and nearly always the same byte for byte.
			isShared := slices.ContainsFunc(other.Properties, func(q fbc.Property) bool {
				return p.Type == q.Type && bytes.Equal(p.Value, q.Value)
			})
			if !isShared && (sameForm || p.Type != objectProperty && p.Type != "olm.csv.metadata") {
				errs = append(
					errs,
					addPart(all, part{name: "the property " + p.Type + " of " + b.Name, at: b.At}, p.Value),
				)
			}
		}
		for _, related := range b.RelatedImages {
			if related.Image != b.Image && !isHubImage(related.Image) {
				name := "the related image " + related.Image + " of " + b.Name
				errs = append(errs, addPart(all, part{name: name, at: b.At}, related.Image))
			}
		}
		return all
	}
	edits := split(old, rendered).without(split(rendered, old))
	return edits, errors.Join(errs...)
}

// readRobotParts returns what the hub's automation adds to templates from the bundles' release-config.yaml.
func (w *packageWriter) readRobotParts() (parts, error) {
	all, images := parts{}, hubImagesIn(w.before)
	for _, b := range w.pkg.Bundles {
		config, err := readReleaseConfig(filepath.Join(b.Dir, releaseConfigFile))
		if err != nil {
			return nil, err
		}
		if config == nil {
			continue
		}
		err = errors.Join(
			addImage(all, images[b.Name], diag.Position{}),
			addImage(all, w.hubImage(b.Version), diag.Position{}),
		)
		for where, p := range config.edges() {
			e := fbc.Entry{Name: b.Name, Replaces: p.Replaces, Skips: p.Skips, SkipRange: p.SkipRange}
			err = errors.Join(err, addEntry(all, b.Package, where.channel, e))
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// checkUnrenderedEdits reports the parts of an adopted package's template that none of
// its catalogs has or gets. Making the template follow a catalog would remove them.
func (w *packageWriter) checkUnrenderedEdits(m *catalogMapping, path string, after *fbc.Catalog) error {
	catalogs := []*fbc.Catalog{after}
	for _, name := range m.catalogs {
		catalogs = append(catalogs, w.before[name])
	}
	have, haveErr := partsOfTemplate(m.text, path, w.project.Matrix.Package)
	rendered, renderedErr := partsForTemplate(w.project.Matrix.Package, catalogs...)
	if err := errors.Join(haveErr, renderedErr); err != nil {
		return err
	}
	w.reportLostEdits(
		have.without(rendered),
		"no catalog has that yet: render them with make catalogs, and run this again",
	)
	return nil
}
