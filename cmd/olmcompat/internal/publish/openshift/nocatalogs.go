package openshift

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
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
	if err := w.checkReplaces(index); err != nil {
		return err
	}
	w.checkSettings()
	return w.addBundles(ctx, nil)
}

// checkReplaces checks that the bundle which a new one replaces is in every OpenShift version that the new one claims.
func (w *packageWriter) checkReplaces(index published.HubIndex) error {
	onHub := version.AtLeast(version.Version{Major: 4, Minor: oldestCatalogMinor})
	for _, c := range w.added {
		e, _ := index.Find(c.Name)
		replaced, err := w.filesOf(e.Replaces)
		if err != nil {
			return err
		}
		annotation := versionsAnnotation(replaced)
		claimed, _ := platform.ParseVersionsAnnotation(versionsAnnotation(c.Files)) // checkVersions reports this error
		available, err := platform.ParseVersionsAnnotation(annotation)
		if err != nil {
			const format = "it replaces %s, whose OpenShift versions %q cannot be read (check_replaces_availability)"
			w.reject(c.At, fmt.Sprintf(format, e.Replaces, annotation), "")
		} else if !available.Covers(claimed.Intersect(onHub)) {
			const format = "it replaces %s, which is only for OpenShift %s (check_replaces_availability)"
			w.reject(c.At, fmt.Sprintf(format, e.Replaces, annotation), "give it the same "+platform.VersionsAnnotation)
		}
	}
	return nil
}

// filesOf returns the files of a new or published bundle, or none if there is no bundle of that name.
func (w *packageWriter) filesOf(name string) (publish.BundleFiles, error) {
	if i := slices.IndexFunc(w.added, func(c hub.Candidate) bool { return c.Name == name }); i >= 0 {
		return w.added[i].Files, nil
	}
	if i := slices.IndexFunc(w.pkg.Bundles, func(b hub.PublishedBundle) bool { return b.Name == name }); i >= 0 {
		return publish.ReadBundleFiles(w.pkg.Bundles[i].Dir)
	}
	return nil, nil
}
