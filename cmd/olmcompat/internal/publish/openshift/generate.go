package openshift

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// generate writes the package's templates and catalogs from the matrix alone.
func (w *packageWriter) generate(ctx context.Context) (err error) {
	if w.project.Matrix.Targets, err = w.targets(); err != nil {
		return err
	}
	var names []string
	for _, t := range w.project.Matrix.Targets {
		names = append(names, t.Name)
	}
	if w.before, err = w.readCatalogs(names); err != nil {
		return err
	}
	if err := w.chooseReleases(); err != nil {
		return err
	}
	if w.Only == BundleStep && len(w.added) == 0 {
		return nil
	}
	w.restrictPublished()
	outputs, err := w.project.Build()
	if err != nil {
		return err
	}
	templates, err := w.assignTemplates(outputs)
	if err != nil {
		return err
	}
	after := catalogsByName{}
	for _, output := range outputs {
		after[output.Target] = output.Catalog
	}
	if err := w.addBundles(ctx, after); err != nil {
		return err
	}
	if w.Only != BundleStep {
		if err := w.writeCatalogs(ctx, outputs, templates); err != nil {
			return err
		}
	}
	w.settings.storeMappings()
	return w.saveSettings()
}

// restrictPublished prepares catalogs that were published somewhere else for the hub. It removes the
// releases that the hub will not have, and blanks the others' bundles so that they get the hub's images.
func (w *packageWriter) restrictPublished() {
	chosen := map[string]catalog.Release{}
	for _, release := range w.project.Releases {
		_, isPublished := hub.FindPublished(w.pkg.Bundles, release)
		if isPublished || w.wanted[release.Version.String()] {
			chosen[release.Name] = release
		}
	}
	isDropped := func(name string) bool { return chosen[name].Bundle == nil }
	rank := func(name string) int {
		return slices.IndexFunc(w.project.Releases, func(r catalog.Release) bool { return r.Name == name })
	}
	restricted := catalogsByName{}
	for name, old := range w.project.Published {
		c := &fbc.Catalog{Packages: slices.Clone(old.Packages), Deprecations: old.Deprecations, Others: old.Others}
		for _, channel := range old.Channels {
			channel = published.RemoveEntries(channel, isDropped, rank)
			if len(channel.Entries) > 0 {
				c.Channels = append(c.Channels, channel)
			}
		}
		if indexOfChannel(c.Channels, c.Packages[0].DefaultChannel) < 0 {
			c.Packages[0].DefaultChannel = ""
		}
		for _, b := range old.Bundles {
			if chosen[b.Name].Dir != "" {
				b = fbc.Bundle{Name: b.Name, Package: b.Package}
			}
			if !isDropped(b.Name) {
				c.Bundles = append(c.Bundles, b)
			}
		}
		restricted[name] = c
	}
	w.project.Published = restricted
}

// assignTemplates maps each catalog to a template, and returns the mappings whose
// template is generated. A catalog stays with its template where it can, and
// catalogs with the same content share one.
func (w *packageWriter) assignTemplates(outputs []catalog.Output) ([]*catalogMapping, error) {
	s := w.settings
	texts := map[string][]byte{}
	for _, output := range outputs {
		text, err := basicTemplateOf(output.Catalog)
		if err != nil {
			return nil, err
		}
		texts[output.Target] = text
	}
	assigned := map[string]bool{}
	for _, m := range s.mappings {
		m.claimCatalogs(texts, assigned)
	}
	for _, output := range slices.Backward(outputs) {
		name := output.Target
		if assigned[name] {
			continue
		}
		m := s.findMapping(func(m *catalogMapping) bool { return bytes.Equal(m.text, texts[name]) })
		if m == nil {
			m = w.addMapping(name, texts[name])
		}
		m.catalogs = append(m.catalogs, name)
		slices.SortStableFunc(m.catalogs, platform.CompareNames)
	}
	s.dropEmptyMappings()
	var generated []*catalogMapping
	for _, m := range s.mappings {
		if m.text != nil {
			generated = append(generated, m)
		} else if len(m.catalogs) > 0 && w.OpenShift.IsEmpty() {
			w.warn(diag.RuleNotPublished, s.At(m.node),
				strings.Join(m.catalogs, ", ")+" stay with "+m.template+", as they are",
				"add them to the matrix's targets to generate them too")
		}
	}
	return generated, nil
}

// claimCatalogs regenerates the mapping's template if all of its catalogs are being written.
// Otherwise the template is still needed as it is. The catalogs that are written and match
// the template are marked as assigned, and the other written ones leave the mapping.
func (m *catalogMapping) claimCatalogs(texts map[string][]byte, assigned map[string]bool) {
	isNotWritten := func(name string) bool { return texts[name] == nil }
	if m.kind == basicTemplate && len(m.catalogs) > 0 && !slices.ContainsFunc(m.catalogs, isNotWritten) {
		m.text = texts[slices.MaxFunc(m.catalogs, platform.CompareNames)]
	}
	var kept []string
	for _, name := range m.catalogs {
		if isNotWritten(name) {
			kept = append(kept, name)
		} else if !assigned[name] && bytes.Equal(texts[name], m.text) {
			assigned[name] = true
			kept = append(kept, name)
		}
	}
	m.catalogs = kept
}

// writeCatalogs writes the generated templates and catalogs, and warns of published content that they drop.
func (w *packageWriter) writeCatalogs(
	ctx context.Context,
	outputs []catalog.Output,
	templates []*catalogMapping,
) error {
	generated, err := w.generatedTemplates()
	if err != nil {
		return err
	}
	if len(generated) > 0 {
		if w.robotParts, err = w.readRobotParts(); err != nil {
			return err
		}
	}
	for _, m := range templates {
		i := slices.IndexFunc(outputs, func(o catalog.Output) bool { return slices.Contains(m.catalogs, o.Target) })
		if err := w.regenerateTemplate(ctx, m, outputs[i].Catalog); err != nil {
			return err
		}
	}
	if err := errors.Join(w.writeTemplates(templates), w.updateMakefile(true)); err != nil {
		return err
	}
	m := w.project.Matrix
	var dropped []diag.Finding
	var text func() ([]byte, error)
	for i, output := range outputs {
		w.checkout.Findings = append(w.checkout.Findings, output.Warnings...)
		path := w.catalogPath(output.Target)
		// Consecutive catalogs are often identical, and with olm.bundle.object each takes tens of megabytes.
		sameAsPrevious := i > 0 && !m.ConstrainsPlatform() && !w.isAdopted() &&
			sameCatalogSettings(m.Targets[i-1], m.Targets[i])
		if !sameAsPrevious {
			text = catalogText(output.Catalog)
		}
		if old := w.before[output.Target]; old != nil {
			// An object of another schema that has a file of its own is outside what the template renders.
			old.Others = slices.DeleteFunc(old.Others, func(other fbc.Other) bool {
				isGenerated := m.Targets[i].Lifecycle && other.IsLifecycleOf(m.Package)
				return filepath.Clean(other.At.File) != path && !isGenerated
			})
			if err := w.checkCatalogEdits(path, old, output.Catalog, generated); err != nil {
				return err
			}
			dropped = append(dropped, w.droppedContent(old, output.Catalog, path)...)
		}
		if err := w.editCatalog(output.Target, output.Catalog, text); err != nil {
			return err
		}
	}
	// Most catalogs drop the same things, so report each only for the newest.
	for i, f := range dropped {
		if !slices.ContainsFunc(dropped[i+1:], func(later diag.Finding) bool { return later.Message == f.Message }) {
			w.checkout.Report(w.project, f)
		}
	}
	return nil
}

func sameCatalogSettings(a, b matrix.Target) bool {
	return a.Metadata == b.Metadata && a.Lifecycle == b.Lifecycle && a.Operator.String() == b.Operator.String()
}

// droppedContent reports the channels and bundles that the hub publishes today and that the matrix does not know.
func (w *packageWriter) droppedContent(old, generated *fbc.Catalog, path string) []diag.Finding {
	var channels, bundles []string
	for _, channel := range old.Channels {
		if indexOfChannel(generated.Channels, channel.Name) < 0 {
			channels = append(channels, channel.Name)
		}
	}
	for _, b := range old.Bundles {
		if !slices.ContainsFunc(w.project.Releases, func(r catalog.Release) bool { return r.Name == b.Name }) {
			bundles = append(bundles, b.Name)
		}
	}
	var findings []diag.Finding
	report := func(rule, what string, names []string, hint string) {
		const maxShown = 5
		if len(names) > maxShown {
			names = append(names[:maxShown], fmt.Sprintf("and %d more", len(names)-maxShown))
		}
		if len(names) > 0 {
			findings = append(findings, diag.Finding{
				Rule:     rule,
				Severity: diag.Warning,
				Position: diag.Position{File: path},
				Message:  "the new catalog drops these published " + what + ": " + strings.Join(names, ", "),
				Hint:     hint,
			})
		}
	}
	report(diag.RuleChannelRemoved, "channels", channels,
		"add them to the matrix, or their subscribers get no more upgrades")
	report("bundle-removed", "bundles", bundles,
		"to keep them, add the checkout's operators/"+w.folderName()+" to the matrix's bundles")
	return findings
}
