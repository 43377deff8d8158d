package openshift

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// gitHubFileLimit is the largest file that can be pushed to the hub's repository.
const gitHubFileLimit = 100 << 20

func (w *writer) catalogPath(target string) string {
	return filepath.Join(w.Dir, "catalogs", target, w.name(), "catalog.yaml")
}

// hubCatalogs returns the names of the checkout's catalogs, oldest first.
func (w *writer) hubCatalogs() (names []string) {
	entries, _ := os.ReadDir(filepath.Join(w.Dir, "catalogs")) // a new folder has none
	for _, entry := range entries {
		if _, ok := minorOf(entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	return slices.SortedFunc(slices.Values(names), platform.CompareNames)
}

// readCatalogs returns what the checkout has of the package. Unless whole, bundles come without their properties.
func (w *writer) readCatalogs(names []string, whole bool) (map[string]*fbc.Catalog, error) {
	catalogs := map[string]*fbc.Catalog{}
	for _, name := range names {
		folder := filepath.Dir(w.catalogPath(name))
		if entries, _ := os.ReadDir(folder); len(entries) == 0 {
			continue
		}
		c, err := fbc.Load(folder, folder)
		if err != nil {
			return nil, err
		}
		if pkg := w.project.Matrix.Package; whole {
			if c = published.Own(c, pkg); c == nil || len(c.Packages) != 1 {
				return nil, diag.Unreadable(
					diag.Position{File: folder},
					"this must declare package "+pkg+" once",
					"restore it from the hub",
				)
			}
		} else {
			for i := range c.Bundles {
				c.Bundles[i].Properties = nil
			}
		}
		catalogs[name] = c
	}
	return catalogs, nil
}

func (w *writer) writeCatalog(path string, text []byte) {
	if len(text) > gitHubFileLimit {
		w.warn(
			diag.RuleHubCheck,
			diag.Position{File: path},
			"the file is larger than the 100 MiB that GitHub accepts",
			"limit this target's operator",
		)
	}
	w.checkout.Write(path, text)
}

func (w *writer) writeCatalogs(outputs []catalog.Output, templates []*mapping) error {
	if err := w.writeTemplates(templates, true); err != nil {
		return err
	}
	var losses []diag.Finding
	var text *bytes.Buffer
	for i, output := range outputs {
		w.checkout.Findings = append(w.checkout.Findings, output.Warnings...)
		path := w.catalogPath(output.Target)
		// Neighbours are mostly the same, and in the object form each takes tens of megabytes.
		if i == 0 || w.project.Matrix.ConstrainsPlatform() || len(w.project.Published) > 0 ||
			!alike(w.project.Matrix.Targets[i-1], w.project.Matrix.Targets[i]) {
			text = &bytes.Buffer{}
			if err := fbc.Write(text, output.Catalog, fbc.YAML); err != nil {
				return err
			}
		}
		w.writeCatalog(path, text.Bytes())
		if old := w.before[output.Target]; old != nil {
			w.checkAlone(old, path, w.project.Matrix.Targets[i].Lifecycle)
			losses = append(losses, w.losses(old, output.Catalog, path)...)
		}
	}
	// Most catalogs lose the same things; the newest speaks for them.
	for i, f := range losses {
		if !slices.ContainsFunc(losses[i+1:], func(later diag.Finding) bool { return later.Message == f.Message }) {
			w.checkout.Say(w.project, f)
		}
	}
	return nil
}

func alike(a, b matrix.Target) bool {
	return a.Metadata == b.Metadata && a.Lifecycle == b.Lifecycle && a.Operator.String() == b.Operator.String()
}

// placesIn returns where a catalog's objects are, its package first. Its dates count only if they are to be written.
func placesIn(c *fbc.Catalog, dates bool) []diag.Position {
	var places []diag.Position
	for _, p := range c.Packages {
		places = append(places, p.At)
	}
	for _, channel := range c.Channels {
		places = append(places, channel.At)
	}
	for _, b := range c.Bundles {
		places = append(places, b.At)
	}
	for _, d := range c.Deprecations {
		places = append(places, d.At)
	}
	for _, other := range c.Others {
		if dates && other.Schema == fbc.SchemaLifecycle {
			places = append(places, other.At)
		}
	}
	return places
}

// checkAlone refuses to define the package a second time, beside a file of another name.
func (w *writer) checkAlone(old *fbc.Catalog, path string, dates bool) {
	places := placesIn(old, dates)
	if i := slices.IndexFunc(places, func(at diag.Position) bool { return filepath.Clean(at.File) != path }); i >= 0 {
		w.checkout.Say(w.project, diag.Finding{
			Rule: diag.RuleOutputConflict, Severity: diag.Error, Position: places[i],
			Message: "this file defines the package too, so opm would reject catalog.yaml beside it", Hint: "delete it",
		})
	}
}

// losses names what the hub publishes today and the matrix does not know of.
func (w *writer) losses(old, now *fbc.Catalog, path string) []diag.Finding {
	var channels, bundles []string
	for _, channel := range old.Channels {
		if !slices.ContainsFunc(now.Channels, func(c fbc.Channel) bool { return c.Name == channel.Name }) {
			channels = append(channels, channel.Name)
		}
	}
	for _, b := range old.Bundles {
		if !slices.ContainsFunc(w.project.Releases, func(r catalog.Release) bool { return r.Name == b.Name }) {
			bundles = append(bundles, b.Name)
		}
	}
	var findings []diag.Finding
	report := func(rule, what, hint string, names []string) {
		const shown = 5
		if len(names) > shown {
			names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
		}
		if len(names) > 0 {
			findings = append(findings, diag.Finding{
				Rule: rule, Severity: diag.Warning, Position: diag.Position{File: path}, Hint: hint,
				Message: "the new catalog drops these published " + what + ": " + strings.Join(names, ", "),
			})
		}
	}
	report(
		diag.RuleChannelRemoved,
		"channels",
		"add them to the matrix, or their subscribers get no more upgrades",
		channels,
	)
	report(
		"bundle-removed",
		"bundles",
		"to keep them, add the checkout's operators/"+w.name()+" to the matrix's bundles",
		bundles,
	)
	return findings
}
