package hub

import (
	"bytes"
	"context"
	"os"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Checkout is a local copy of a hub's repository. It collects changes and
// findings, and writes nothing until [Checkout.Commit] is called.
type Checkout struct {
	// Dir is the root of the repository.
	Dir string
	// AllowsRemoval reports that the hub lets a bundle be deleted from a package that has no catalogs.
	AllowsRemoval bool
	// Changed lists the folder of each new or removed bundle, and each other file that is written or removed.
	Changed  []string
	Findings []diag.Finding

	batch fileio.Batch
	// emptied lists the folders whose files the batch removes, parents first.
	emptied []string
}

// AddBundle copies a new bundle into the package's folder, under its version. It never replaces a file.
func (c *Checkout) AddBundle(folder string, b Candidate) error {
	if b.InPlace {
		return nil
	}
	dir, err := fileio.JoinInside(folder, b.Version.String())
	if err != nil {
		return err
	}
	if slices.Contains(c.Changed, dir) {
		message := "a hub has one folder for each version, and so no place for this rebuild of " + b.Version.String()
		finding := b.Finding(diag.Error, diag.RuleBundleMismatch, message, "give it a version of its own")
		return &diag.RefusedError{Findings: []diag.Finding{finding}}
	}
	for _, name := range b.Files.Names() {
		path, err := fileio.JoinInside(dir, name)
		if err != nil {
			return err
		}
		c.batch.Create(path, b.Files[name])
	}
	c.Changed = append(c.Changed, dir)
	return nil
}

// Write sets the content of a file. One that already has that content does not count as changed.
func (c *Checkout) Write(path string, data []byte) error {
	now, err := ReadIfPresent(path, fileio.MaxCatalogSize)
	switch {
	case err != nil || now != nil && bytes.Equal(now, data):
		return err
	case now == nil:
		c.batch.Create(path, data)
	default:
		c.refuseLink(path)
		c.batch.Edit(path, now, data)
	}
	c.Changed = append(c.Changed, path)
	return nil
}

// refuseLink reports a file that is a symbolic link. What it leads to may serve another catalog or package too.
func (c *Checkout) refuseLink(path string) {
	if target, err := os.Readlink(path); err == nil {
		c.Findings = append(c.Findings, diag.Finding{
			Rule:     diag.RuleOutputConflict,
			Severity: diag.Error,
			Position: diag.Position{File: path},
			Message:  "this must change, but it is a symbolic link to " + target + ", which may have other uses",
			Hint:     "replace the link with a copy",
		})
	}
}

// Remove deletes a file.
func (c *Checkout) Remove(path string) {
	c.refuseLink(path)
	c.batch.Remove(path)
	c.Changed = append(c.Changed, path)
}

// Report adds a finding about the project's package.
func (c *Checkout) Report(project *catalog.Project, f diag.Finding) {
	f.Package = project.Matrix.Package
	c.Findings = append(c.Findings, f)
}

// Commit writes the changes. If any finding is an error, it writes nothing and
// returns a [diag.RefusedError] that holds the errors.
func (c *Checkout) Commit(ctx context.Context, dryRun bool) error {
	if diag.HasErrors(c.Findings) {
		return c.refusedError()
	}
	if dryRun {
		return nil
	}
	if err := c.batch.Commit(ctx); err != nil {
		return err
	}
	for _, folder := range slices.Backward(c.emptied) {
		_ = os.Remove(folder) // Neither git nor the hub sees an empty folder.
	}
	return nil
}

// refusedError returns the errors among the findings. It mentions --ignore-checks if that would get past all of them.
func (c *Checkout) refusedError() error {
	var causes []diag.Finding
	ignorable := true
	for _, f := range c.Findings {
		if f.Severity == diag.Error {
			causes = append(causes, f)
			ignorable = ignorable && (f.Rule == diag.RuleHubCheck || f.Rule == diag.RuleHubValidator)
		}
	}
	if ignorable {
		causes = append(causes, diag.Finding{
			Severity: diag.Info,
			Rule:     diag.RuleHubCheck,
			Message:  "nothing was written, as the hub would reject it; --ignore-checks writes it all the same",
		})
	}
	return &diag.RefusedError{Findings: causes}
}
