package hub

import (
	"fmt"
	"maps"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// ChangedHint tells the user what to do about a release that differs from its published copy.
const ChangedHint = "release the change under a new version; " +
	"if that folder was never merged, delete it and run this again"

// reportChangedBundles warns of each release that differs from the hub's copy in more than its channels and edges.
func (c *Checkout) reportChangedBundles(project *catalog.Project, existing []PublishedBundle) error {
	for _, release := range project.Releases {
		hubCopy, isPublished := FindPublished(existing, release)
		if !isPublished || release.Dir == "" {
			continue
		}
		ours, err := NewCandidate(release)
		if err != nil {
			return err
		}
		theirs := ours
		if theirs.Files, err = publish.ReadBundleFiles(hubCopy.Dir); err != nil {
			return err
		}
		if name := withoutGraph(ours).FirstDifference(withoutGraph(theirs)); name != "" {
			message := fmt.Sprintf("%s differs in %s, which stays as it is", name, hubCopy.Dir)
			c.Report(project, ours.Finding(diag.Warning, diag.RuleBundleChanged, message, ChangedHint))
		}
	}
	return nil
}

// withoutGraph returns a bundle's files without what [Candidate.writeGraph] writes,
// for comparison. A CSV that cannot be edited keeps its edges, and so counts as different.
func withoutGraph(c Candidate) publish.BundleFiles {
	_ = c.EditCSV(func(csv *yaml.Node) {
		spec, metadata := yamledit.Get(csv, "spec"), yamledit.Get(csv, "metadata")
		yamledit.Delete(spec, "skips")
		yamledit.Delete(spec, "replaces")
		yamledit.Delete(yamledit.Get(metadata, "annotations"), skipRangeKey)
		if len(yamledit.Keys(yamledit.Get(metadata, "annotations"))) == 0 {
			yamledit.Delete(metadata, "annotations")
		}
	})
	files := maps.Clone(c.Files)
	delete(files, publish.AnnotationsPath)
	if data, err := sigsyaml.YAMLToJSON(files[c.CSVPath]); err == nil {
		files[c.CSVPath] = data
	}
	return files
}
