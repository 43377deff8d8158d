// Package hub holds what the two community repositories have in common: the
// folder operators/<package>, and the checks that run on a new bundle there.
package hub

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ChangedHint is the way out for a release that differs from its published copy.
const ChangedHint = "release the change under a new version; if that folder was never merged, delete it and run this again"

// Checkout gathers changes to a hub's repository, and what is to be said
// about them. Nothing is written before [Checkout.Commit].
type Checkout struct {
	Dir string
	// Changed has each bundle's folder and each other file that is written or removed.
	Changed  []string
	Findings []diag.Finding

	batch fileio.Batch
}

// Published is a bundle that the checkout has.
type Published struct {
	*bundle.Bundle
	Dir string
}

// ReadPublished returns the bundles in a package's folder, in version order.
func ReadPublished(folder string) ([]Published, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var published []Published
	for _, entry := range entries {
		dir := filepath.Join(folder, entry.Name())
		// A run that was killed can leave the folders without a file.
		if manifests, _ := os.ReadDir(filepath.Join(dir, "manifests")); len(manifests) == 0 {
			continue
		}
		b, err := bundle.Read(os.DirFS(dir), dir, bundle.Options{})
		if err != nil {
			return nil, err
		}
		published = append(published, Published{b, dir})
	}
	slices.SortStableFunc(published, func(a, b Published) int { return version.Compare(a.Version, b.Version) })
	return published, nil
}

// Find returns the published bundle that has a release's name or version.
func Find(published []Published, release catalog.Release) (Published, bool) {
	for _, p := range published {
		if p.Name == release.Name || version.Compare(p.Version, release.Version) == 0 {
			return p, true
		}
	}
	return Published{}, false
}

// IsSourceOf reports whether the matrix reads a release from this very folder.
func (p Published) IsSourceOf(release catalog.Release) bool {
	theirs, err := os.Stat(p.Dir)
	ours, other := os.Stat(release.Dir)
	return err == nil && other == nil && os.SameFile(theirs, ours)
}

// Add writes a new bundle, into the folder named for its version. It never replaces a file.
func (c *Checkout) Add(folder string, b Candidate) error {
	if b.InPlace {
		return nil
	}
	dir, err := fileio.JoinInside(folder, b.Version.String())
	if err != nil {
		return err
	}
	if slices.Contains(c.Changed, dir) {
		return &diag.RefusedError{Findings: []diag.Finding{
			b.Finding(
				diag.Error,
				diag.RuleBundleMismatch,
				"a hub has one folder for each version, and so no place for this rebuild of "+b.Version.String(),
				"give it a version of its own",
			),
		}}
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

// Write sets a generated file's content, unless it has that already.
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

// Say adds a finding about a whole package.
func (c *Checkout) Say(project *catalog.Project, f diag.Finding) {
	f.Package = project.Matrix.Package
	c.Findings = append(c.Findings, f)
}

// Commit makes the changes, or none of them if a finding is an error.
func (c *Checkout) Commit(ctx context.Context, dryRun bool) error {
	if diag.HasErrors(c.Findings) {
		causes := slices.DeleteFunc(c.Findings, func(f diag.Finding) bool { return f.Severity != diag.Error })
		if !slices.ContainsFunc(
			causes,
			func(f diag.Finding) bool { return f.Rule != diag.RuleHubCheck && f.Rule != diag.RuleHubValidator },
		) {
			causes = append(causes, diag.Finding{
				Severity: diag.Info,
				Rule:     diag.RuleHubCheck,
				Message:  "nothing was written, as the hub would reject it; --ignore-checks writes it all the same",
			})
		}
		return &diag.RefusedError{Findings: causes}
	}
	if dryRun {
		return nil
	}
	return c.batch.Commit(ctx)
}
