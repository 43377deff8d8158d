package hub

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
)

const (
	csvKind      = "ClusterServiceVersion"
	skipRangeKey = "olm.skipRange"
)

// Candidate is a release that is to be added to the hub, with the files that the hub will get.
type Candidate struct {
	catalog.Release
	Files publish.BundleFiles
	// CSVPath is the CSV's key in Files.
	CSVPath string
	// InPlace reports that the user made the bundle in the checkout itself, so it is checked but not copied.
	InPlace bool

	// faults are the reasons, found before the checks run, for which the hub would reject it.
	faults []diag.Finding
}

// NewCandidate reads the files of a release, which must come from a folder.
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

// EditCSV changes the hub's copy of the CSV. The user's own file is not touched.
func (c *Candidate) EditCSV(change func(csv *yaml.Node)) error {
	edited, err := c.Files.Edit(c.CSVPath, change)
	if err != nil {
		return fmt.Errorf("cannot edit a copy of %s: %w", c.At.File, err)
	}
	c.Files = edited
	return nil
}

// Finding returns a finding about the release, positioned at its CSV.
func (c Candidate) Finding(severity diag.Severity, rule, message, hint string) diag.Finding {
	return diag.Finding{
		Rule: rule, Severity: severity, Message: message, Hint: hint,
		Position: c.At, Package: c.Package, Versions: []string{c.Version.String()},
	}
}

// Failure returns an error finding for one of the hub's own checks.
func (c Candidate) Failure(message, hint string) diag.Finding {
	return c.Finding(diag.Error, diag.RuleHubCheck, message, hint)
}

// writeGraph writes an index entry's channels into the annotations, and its edges into the CSV.
func (c *Candidate) writeGraph(e published.HubEntry) error {
	files, err := c.Files.EditAnnotations(func(annotations *yaml.Node) {
		yamledit.SetText(annotations, publish.ChannelsKey, strings.Join(e.Channels, ","))
		yamledit.SetText(annotations, publish.DefaultChannelKey, e.DefaultChannel)
	})
	if err != nil {
		return err
	}
	c.Files = files
	return c.EditCSV(func(csv *yaml.Node) {
		spec, metadata := yamledit.Get(csv, "spec"), yamledit.Get(csv, "metadata")
		// The CSV's own skips are dropped, because the index would add those bundles to the channel.
		yamledit.Delete(spec, "skips")
		var skips []*yaml.Node
		for _, name := range e.Skips {
			skips = append(skips, yamledit.String(name))
		}
		yamledit.SetItems(spec, "skips", skips)
		setOrDelete(spec, "replaces", e.Replaces)
		if len(yamledit.Keys(yamledit.Get(metadata, "annotations"))) == 0 {
			yamledit.Set(metadata, "annotations", yamledit.Mapping())
		}
		setOrDelete(yamledit.Get(metadata, "annotations"), skipRangeKey, e.SkipRange)
	})
}

func setOrDelete(mapping *yaml.Node, key, text string) {
	if text == "" {
		yamledit.Delete(mapping, key)
	} else {
		yamledit.SetText(mapping, key, text)
	}
}
