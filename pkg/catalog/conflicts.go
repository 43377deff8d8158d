package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// checkOtherFiles reports the other files in a catalog's folder that opm, which reads them all, would reject.
// duplicate is the file that holds exactly this catalog in the other format, or "". It is the only file that
// is known to be generated, and so the only one that may be deleted.
func (o Output) checkOtherFiles(dir string, format fbc.Format) (duplicate string, findings []diag.Finding) {
	path := o.Path(dir, format)
	folder := filepath.Dir(path)
	entries, err := os.ReadDir(folder)
	if err != nil && !fileio.IsAbsent(err) {
		return "", diag.FindingsOf(fileio.OpenError(folder, err), folder)
	}
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != filepath.Base(path) }) {
		return "", nil
	}
	other := fbc.JSON
	if format == fbc.JSON {
		other = fbc.YAML
	}
	if difference, err := o.diffFile(o.Path(dir, other), other); err == nil && difference == "" {
		duplicate = o.Path(dir, other)
	}
	existing, unreadable, err := fbc.Read(folder, folder)
	if err != nil {
		return duplicate, diag.FindingsOf(err, folder)
	}
	for _, f := range unreadable {
		if f.File != path && f.File != folder && f.File != duplicate {
			f.Severity = diag.Warning
			findings = append(findings, f)
		}
	}
	for _, file := range o.conflictingFiles(existing) {
		if file != path && file != duplicate {
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleOutputConflict,
				Severity: diag.Error,
				Position: diag.Position{File: file},
				Package:  o.Package(),
				Message: fmt.Sprintf("this file also defines package %s, which opm would reject beside %s",
					o.Package(), filepath.Base(path)),
				Hint: "move or remove it, or write elsewhere with -o",
			})
		}
	}
	return duplicate, findings
}

// conflictingFiles returns the files of an existing catalog that define an object which this one also
// defines.
func (o Output) conflictingFiles(existing *fbc.Catalog) []string {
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
		if o.generatedLifecycle && other.IsLifecycleOf(o.Package()) {
			files = append(files, other.At.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// checkStaleTargets warns of catalogs of these packages under dir whose target the matrix no longer has.
func checkStaleTargets(dir string, outputs []Output) []diag.Finding {
	type targetPackage struct{ target, pkg string }
	current := map[targetPackage]bool{}
	var packages []string
	for _, o := range outputs {
		current[targetPackage{o.Target, o.Package()}] = true
		packages = append(packages, o.Package())
	}
	targets := []string{""}
	entries, _ := os.ReadDir(dir) // a folder that does not exist has no stale targets
	for _, entry := range entries {
		targets = append(targets, entry.Name())
	}
	var findings []diag.Finding
	for _, pkg := range slices.Compact(packages) {
		for _, target := range targets {
			for _, name := range []string{"catalog.yaml", "catalog.json"} {
				path := filepath.Join(dir, target, pkg, name)
				if _, err := os.Stat(path); err == nil && !current[targetPackage{target, pkg}] {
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

// checkInputKept refuses to overwrite a catalog that is also a source of bundles if that would lose any.
func (o Output) checkInputKept(path string) []diag.Finding {
	existing, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, release := range o.lostReleases {
		source, err := os.Stat(release.rendered.At.File)
		if err != nil || !os.SameFile(source, existing) {
			continue
		}
		const format = "this file is both a source of bundles and the output, " +
			"and writing it would lose %s or its manifests"
		return []diag.Finding{{
			Rule:     diag.RuleOutputConflict,
			Severity: diag.Error,
			Position: release.rendered.At,
			Package:  o.Package(),
			Message:  fmt.Sprintf(format, release.Name),
			Hint:     "copy it to a folder of its own and name that in bundles, or write elsewhere with -o",
		}}
	}
	return nil
}
