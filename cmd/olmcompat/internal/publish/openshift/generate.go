package openshift

import (
	"bytes"
	"context"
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

// generate writes the package's templates and catalogs whole, replacing those that the checkout has.
func (w *packageWriter) generate(ctx context.Context) (err error) {
	if w.project.Matrix.Targets, err = w.targets(); err != nil {
		return err
	}
	var names []string
	for _, t := range w.project.Matrix.Targets {
		names = append(names, t.Name)
	}
	if w.before, err = w.readCatalogs(names, dropProperties); err != nil {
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
		if err := w.writeCatalogs(outputs, templates); err != nil {
			return err
		}
	}
	w.settings.storeMappings()
	return w.saveSettings()
}

// dropProperties saves memory: of a catalog that is to be replaced, only names and images are needed.
func dropProperties(c *fbc.Catalog, _ string) (*fbc.Catalog, error) {
	for i := range c.Bundles {
		c.Bundles[i].Properties = nil
	}
	return c, nil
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
func (w *packageWriter) writeCatalogs(outputs []catalog.Output, templates []*catalogMapping) error {
	if err := w.writeTemplates(templates); err != nil {
		return err
	}
	if !w.exists(makefileName) || w.hasGeneratedMakefile() {
		w.writeMakefile(templates)
	}
	m := w.project.Matrix
	var dropped []diag.Finding
	var text *bytes.Buffer
	for i, output := range outputs {
		w.checkout.Findings = append(w.checkout.Findings, output.Warnings...)
		path := w.catalogPath(output.Target)
		// Consecutive catalogs are often identical, and with olm.bundle.object each takes tens of megabytes.
		sameAsPrevious := i > 0 && !m.ConstrainsPlatform() && !w.isAdopted() &&
			sameCatalogSettings(m.Targets[i-1], m.Targets[i])
		if !sameAsPrevious {
			text = &bytes.Buffer{}
			if err := fbc.Write(text, output.Catalog, fbc.YAML); err != nil {
				return err
			}
		}
		w.writeCatalog(path, text.Bytes())
		if old := w.before[output.Target]; old != nil {
			w.checkSingleFile(old, path, m.Targets[i].Lifecycle)
			dropped = append(dropped, w.droppedContent(old, output.Catalog, path)...)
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

// checkSingleFile reports an error if the old catalog has objects in a file other than
// the one at path. Writing that one would then define the package twice.
func (w *packageWriter) checkSingleFile(old *fbc.Catalog, path string, withLifecycle bool) {
	for _, at := range objectPositions(old, withLifecycle) {
		if filepath.Clean(at.File) != path {
			w.report(diag.Error, diag.RuleOutputConflict, at,
				"this file defines the package too, so opm would reject catalog.yaml beside it", "delete it")
			return
		}
	}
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
