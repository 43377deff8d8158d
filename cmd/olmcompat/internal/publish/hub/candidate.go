package hub

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const csvKind = "ClusterServiceVersion"

// Candidate is a release with the files that the hub is to get.
type Candidate struct {
	catalog.Release
	Files publish.BundleFiles
	// CSVPath is the CSV's key in Files.
	CSVPath string
	// InPlace says that the bundle was made in the checkout. It is checked, but not copied.
	InPlace bool
}

// NewCandidate reads the files of a release that has a folder.
func NewCandidate(release catalog.Release) (c Candidate, err error) {
	c.Release = release
	for _, manifest := range release.Manifests {
		if manifest.Kind == csvKind && c.CSVPath == "" {
			c.CSVPath = manifest.Path
		}
	}
	if c.CSVPath == "" {
		return c, fmt.Errorf("%s was not read with catalog.LoadOptions.Thorough, which publishing needs", release.Name)
	}
	c.Files, err = publish.ReadBundleFiles(release.Dir)
	return c, err
}

// EditCSV changes the hub's copy of the CSV.
func (c *Candidate) EditCSV(change func(csv *yaml.Node)) error {
	edited, err := c.Files.Edit(c.CSVPath, change)
	if err != nil {
		return fmt.Errorf("cannot edit a copy of %s: %w", c.At.File, err)
	}
	c.Files = edited
	return nil
}

// Finding makes a finding about the release.
func (c Candidate) Finding(severity diag.Severity, rule, message, hint string) diag.Finding {
	return diag.Finding{
		Rule: rule, Severity: severity, Message: message, Hint: hint,
		Position: c.At, Package: c.Package, Versions: []string{c.Version.String()},
	}
}
