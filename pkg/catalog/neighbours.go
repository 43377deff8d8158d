package catalog

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// neighbours looks at the other files of a catalog's folder, since opm reads
// them all. twin is this very catalog in the other format: that alone is
// known to be generated, so that alone may be deleted.
func (o Output) neighbours(dir string, format fbc.Format) (twin string, findings []diag.Finding) {
	path := o.Path(dir, format)
	folder := filepath.Dir(path)
	entries, _ := os.ReadDir(folder) // no folder, no neighbours
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != filepath.Base(path) }) {
		return "", nil
	}
	other := fbc.JSON
	if format == fbc.JSON {
		other = fbc.YAML
	}
	if difference, err := o.drift(o.Path(dir, other), other); err == nil && difference == "" {
		twin = o.Path(dir, other)
	}
	existing, unreadable, err := fbc.Read(folder, folder)
	if err != nil {
		return twin, nil
	}
	for _, f := range unreadable {
		if f.File != path && f.File != folder && f.File != twin {
			f.Severity = diag.Warning
			findings = append(findings, f)
		}
	}
	for _, file := range o.clashes(existing) {
		if file != path && file != twin {
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleOutputConflict,
				Severity: diag.Error,
				Position: diag.Position{File: file},
				Package:  o.Package(),
				Message: "this file also defines package " + o.Package() + ", which opm would reject beside " + filepath.Base(
					path,
				),
				Hint: "move or remove it, or write elsewhere with -o",
			})
		}
	}
	return twin, findings
}

// clashes returns the files that define what the catalog defines.
func (o Output) clashes(existing *fbc.Catalog) []string {
	var files []string
	note := func(pkg string, at diag.Position) {
		if pkg == o.Package() {
			files = append(files, at.File)
		}
	}
	for _, p := range existing.Packages {
		note(p.Name, p.At)
	}
	for _, c := range existing.Channels {
		note(c.Package, c.At)
	}
	for _, b := range existing.Bundles {
		note(b.Package, b.At)
	}
	if len(o.Catalog.Deprecations) > 0 {
		for _, d := range existing.Deprecations {
			note(d.Package, d.At)
		}
	}
	for _, other := range existing.Others {
		if o.dated && other.IsLifecycleOf(o.Package()) {
			files = append(files, other.At.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// formerTargets warns of the packages' catalogs under dir that no target makes any more.
func formerTargets(dir string, outputs []Output) []diag.Finding {
	current, packages := map[[2]string]bool{}, []string{}
	for _, o := range outputs {
		current[[2]string{o.Target, o.Package()}], packages = true, append(packages, o.Package())
	}
	targets := []string{""}
	entries, _ := os.ReadDir(dir) // no folder, no former targets
	for _, entry := range entries {
		targets = append(targets, entry.Name())
	}
	var findings []diag.Finding
	for _, pkg := range slices.Compact(packages) {
		for _, target := range targets {
			for _, name := range []string{"catalog.yaml", "catalog.json"} {
				path := filepath.Join(dir, target, pkg, name)
				if _, err := os.Stat(path); err == nil && !current[[2]string{target, pkg}] {
					findings = append(findings, diag.Finding{
						Rule:     diag.RuleOutputConflict,
						Severity: diag.Warning,
						Position: diag.Position{File: path},
						Package:  pkg,
						Message:  "the matrix has no target that makes this file, so it is not kept up to date",
						Hint:     "remove it, or add its target",
					})
				}
			}
		}
	}
	return findings
}
