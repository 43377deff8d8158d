package openshift

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// extendWithoutCatalogs adds releases to a package that has no file-based
// catalogs. The hub builds its index from the bundles' own channels and edges.
func (w *packageWriter) extendWithoutCatalogs(ctx context.Context) error {
	w.report(diag.Info, diag.RuleNotPublished, w.settings.At(nil),
		"the package has no catalogs here, so a release is one pull request, with its channels and edges in the bundle",
		"to move to catalogs, give the matrix targets")
	if w.Only == CatalogsStep {
		return nil
	}
	w.withoutCatalogs = true
	index, added, err := w.checkout.PlanIndex(ctx, w.project, w.pkg, w.Operator)
	if err != nil || len(added) == 0 {
		return err
	}
	w.added = added
	if w.Only == BundleStep && len(added) > 1 {
		return w.tooManyBundlesError(w.project.Versions())
	}
	w.checkReplaces(index)
	w.checkSettings()
	return w.addBundles(ctx, nil)
}

// checkReplaces checks that the bundle which a new one replaces is in every OpenShift version that the new one claims.
func (w *packageWriter) checkReplaces(index published.HubIndex) {
	annotations := map[string]string{}
	for _, b := range w.pkg.Bundles {
		// A bundle without this file claims every version.
		data, _ := fileio.ReadFile(filepath.Join(b.Dir, publish.AnnotationsPath), fileio.MaxMatrixSize)
		annotations[b.Name] = versionsAnnotation(publish.BundleFiles{publish.AnnotationsPath: data})
	}
	onHub := version.AtLeast(version.Version{Major: 4, Minor: oldestCatalogMinor})
	for _, c := range w.added {
		annotations[c.Name] = versionsAnnotation(c.Files)
		e, _ := index.Find(c.Name)
		claimed, _ := platform.ParseVersionsAnnotation(annotations[c.Name]) // checkVersions reports this error
		available, err := platform.ParseVersionsAnnotation(annotations[e.Replaces])
		if err == nil && !available.Covers(claimed.Intersect(onHub)) {
			const format = "it replaces %s, which is only for OpenShift %s (check_replaces_availability)"
			message := fmt.Sprintf(format, e.Replaces, annotations[e.Replaces])
			w.reject(c.At, message, "give it the same "+platform.VersionsAnnotation)
		}
	}
}
