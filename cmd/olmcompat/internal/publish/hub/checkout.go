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
	// Changed lists the folder of each new bundle, and each other file that is written or removed.
	Changed  []string
	Findings []diag.Finding

	batch fileio.Batch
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

// Write sets the content of a generated file. A file that already has that content does not count as changed.
func (c *Checkout) Write(path string, data []byte) {
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, data) {
		c.batch.Write(path, data)
		c.Changed = append(c.Changed, path)
	}
}

// Remove deletes a file that an earlier run generated.
func (c *Checkout) Remove(path string) {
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
	return c.batch.Commit(ctx)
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
