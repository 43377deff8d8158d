package catalog

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func (o Output) conflict(at diag.Position, message, hint string) diag.Finding {
	return diag.Finding{
		Rule:     diag.RuleOutputConflict,
		Severity: diag.Error,
		Position: at,
		Package:  o.Package(),
		Message:  message,
		Hint:     hint,
	}
}

// checkOtherFiles reports the other files of the catalog that opm, which reads them all, would reject beside this
// one. duplicate is the file that holds exactly this catalog in the other format, or "". It is the only file that
// is known to be generated, and so the only one that may be deleted.
func (o Output) checkOtherFiles(dir string, format fbc.Format) (duplicate string, findings []diag.Finding) {
	other := fbc.JSON
	if format == fbc.JSON {
		other = fbc.YAML
	}
	if info, err := os.Lstat(o.Path(dir, other)); err == nil && info.Mode().IsRegular() {
		if difference, err := o.diffFile(o.Path(dir, other), other); err == nil && difference == "" {
			duplicate = o.Path(dir, other)
		}
	}
	path, root := o.Path(dir, format), filepath.Join(dir, o.Target)
	folder := filepath.Dir(path)
	files, findings := o.listFiles(root)
	// opm does not enter a linked folder, but the link may be replaced by a copy before it is served.
	if _, err := os.Readlink(folder); err == nil {
		behindLink, more := o.listFiles(folder)
		files, findings = append(files, behindLink...), append(findings, more...)
	}
	existing := &fbc.Catalog{}
	for _, file := range files {
		if !slices.Contains([]string{path, folder, duplicate}, file.Path()) {
			findings = append(findings, o.readOtherFile(file, folder, existing)...)
		}
	}
	for _, t := range existing.Targets(root) {
		for _, file := range o.conflictingFiles(t.Catalog) {
			// The catalog of a target that the matrix no longer has is served apart, and checkStaleTargets reports it.
			if t.Name != "" && o.Target == "" && filepath.Dir(file) == filepath.Join(dir, t.Name, o.Package()) {
				continue
			}
			message := fmt.Sprintf("this file also defines package %s, which opm would reject beside %s",
				o.Package(), path)
			findings = append(findings,
				o.conflict(diag.Position{File: file}, message, "move or remove it, or write elsewhere with -o"))
		}
	}
	return duplicate, findings
}

// listFiles returns the files that opm would read in a folder, and an error for each part that cannot be listed.
func (o Output) listFiles(folder string) ([]fbc.File, []diag.Finding) {
	if info, err := os.Stat(folder); fileio.IsAbsent(err) || err == nil && !info.IsDir() {
		return nil, nil
	}
	files, findings, err := fbc.Files(folder)
	return files, o.unchecked(append(findings, diag.FindingsOf(err, folder)...))
}

// readOtherFile adds a file's objects to existing, if it can have any of this package. What is wrong with the
// file is an error if it could hide such an object, and otherwise a warning if it is in the package's own folder.
func (o Output) readOtherFile(file fbc.File, folder string, existing *fbc.Catalog) []diag.Finding {
	data, err := file.Bytes()
	if err != nil {
		info, statErr := os.Stat(file.Path())
		if fileio.IsAbsent(statErr) || statErr == nil && !info.Mode().IsRegular() {
			return asWarnings(diag.FindingsOf(err, file.Path())) // such as a broken link, which holds nothing
		}
		return o.unchecked(diag.FindingsOf(err, file.Path()))
	}
	// A catalog may hold hundreds of packages, so only a file that has this one's name or an escape is parsed.
	text, _ := fileio.Decode(data)
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	isNeighbour := fileio.IsInside(folder, filepath.Dir(file.Path()))
	if !isNeighbour && !has(o.Package()) && !has(`\u00`) && !has(`\x`) {
		return nil
	}
	c, findings := file.Read()
	existing.Packages = append(existing.Packages, c.Packages...)
	existing.Channels = append(existing.Channels, c.Channels...)
	existing.Bundles = append(existing.Bundles, c.Bundles...)
	existing.Deprecations = append(existing.Deprecations, c.Deprecations...)
	existing.Others = append(existing.Others, c.Others...)
	if has(o.Package()) && slices.ContainsFunc([]string{fbc.SchemaPackage, fbc.SchemaChannel, fbc.SchemaBundle}, has) {
		if unchecked := o.unchecked(findings); len(unchecked) > 0 {
			return unchecked[:1]
		}
	}
	if !isNeighbour {
		return nil
	}
	return asWarnings(findings)
}

// unchecked returns an error for each of the findings that says that something could not be read.
func (o Output) unchecked(findings []diag.Finding) (errs []diag.Finding) {
	for _, f := range findings {
		if f.Rule == diag.RuleUnreadable {
			message := fmt.Sprintf("cannot tell whether this also defines package %s: %s", o.Package(), f.Message)
			errs = append(errs, o.conflict(f.Position, message, "correct it, or move it out of the catalog"))
		}
	}
	return errs
}

func asWarnings(findings []diag.Finding) []diag.Finding {
	for i := range findings {
		findings[i].Severity = diag.Warning
	}
	return findings
}

// objectOwner is the package of an object, and where that object is.
type objectOwner struct {
	pkg string
	at  diag.Position
}

// objectOwners returns the owner of each of a catalog's packages, channels and bundles.
func objectOwners(c *fbc.Catalog) (owners []objectOwner) {
	for _, p := range c.Packages {
		owners = append(owners, objectOwner{p.Name, p.At})
	}
	for _, channel := range c.Channels {
		owners = append(owners, objectOwner{channel.Package, channel.At})
	}
	for _, b := range c.Bundles {
		owners = append(owners, objectOwner{b.Package, b.At})
	}
	return owners
}

// conflictingFiles returns the files of an existing catalog that define an object which this one also
// defines.
func (o Output) conflictingFiles(existing *fbc.Catalog) []string {
	owners := objectOwners(existing)
	if len(o.Catalog.Deprecations) > 0 {
		for _, d := range existing.Deprecations {
			owners = append(owners, objectOwner{d.Package, d.At})
		}
	}
	for _, other := range existing.Others {
		if o.generatedLifecycle && other.IsLifecycleOf(o.Package()) {
			owners = append(owners, objectOwner{o.Package(), other.At})
		}
	}
	var files []string
	for _, owner := range owners {
		if owner.pkg == o.Package() {
			files = append(files, owner.at.File)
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
	var findings []diag.Finding
	entries, err := os.ReadDir(dir)
	if err != nil && !fileio.IsAbsent(err) {
		findings = asWarnings(diag.FindingsOf(fileio.OpenError(dir, err), dir))
	}
	for _, entry := range entries {
		targets = append(targets, entry.Name())
	}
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
