package indexed

import (
	"fmt"
	"maps"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/hub"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/payload"
)

// sayChanged warns of each release that differs from the hub's copy in more than its channels and edges.
func sayChanged(checkout *hub.Checkout, project *catalog.Project, published []hub.Published) error {
	for _, release := range project.Releases {
		copied, isPublished := hub.Find(published, release)
		if !isPublished || release.Dir == "" {
			continue
		}
		ours, err := hub.NewCandidate(release)
		if err != nil {
			return err
		}
		theirs := ours
		if theirs.Files, err = payload.Read(copied.Dir); err != nil {
			return err
		}
		if name := withoutGraph(ours).Difference(withoutGraph(theirs)); name != "" {
			checkout.Say(project, ours.Finding(diag.Warning, rulename.BundleChanged,
				fmt.Sprintf("%s differs in %s, which stays as it is", name, copied.Dir), hub.ChangedHint))
		}
	}
	return nil
}

// withoutGraph leaves out what [addition.candidate] writes. A CSV that cannot be edited stays, and so differs.
func withoutGraph(c hub.Candidate) payload.Files {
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
	delete(files, payload.AnnotationsPath)
	if data, err := sigsyaml.YAMLToJSON(files[c.CSVPath]); err == nil {
		files[c.CSVPath] = data
	}
	return files
}
