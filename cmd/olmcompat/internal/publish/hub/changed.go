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

// sayChanged warns of each release that differs from the hub's copy in more than its channels and edges.
func sayChanged(checkout *Checkout, project *catalog.Project, published []Published) error {
	for _, release := range project.Releases {
		copied, isPublished := Find(published, release)
		if !isPublished || release.Dir == "" {
			continue
		}
		ours, err := NewCandidate(release)
		if err != nil {
			return err
		}
		theirs := ours
		if theirs.Files, err = publish.ReadBundleFiles(copied.Dir); err != nil {
			return err
		}
		if name := withoutGraph(ours).Difference(withoutGraph(theirs)); name != "" {
			checkout.Say(project, ours.Finding(diag.Warning, diag.RuleBundleChanged,
				fmt.Sprintf("%s differs in %s, which stays as it is", name, copied.Dir), ChangedHint))
		}
	}
	return nil
}

// withoutGraph leaves out what [addition.candidate] writes. A CSV that cannot be edited stays, and so differs.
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
