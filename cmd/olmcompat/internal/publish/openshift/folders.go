package openshift

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// extendFolders serves a package without catalogs, whose index the hub makes of its bundles' own channels and edges.
func (w *writer) extendFolders(ctx context.Context) (err error) {
	w.checkout.Say(w.project, diag.Finding{
		Rule:     diag.RuleNotPublished,
		Severity: diag.Info,
		Position: w.settings.At(nil),
		Message:  "the package has no catalogs here, so a release is one pull request, with its channels and edges in the bundle",
		Hint:     "to move to catalogs, give the matrix targets",
	})
	if w.Only == Catalogs {
		return nil
	}
	w.inFolders = true
	index, added, err := hub.PlanIndex(ctx, w.checkout, w.project, w.settings.Settings, w.published, w.Operator)
	if w.added = added; err != nil || len(added) == 0 {
		return err
	}
	if w.Only == Bundle && len(added) > 1 {
		return w.tooMany(w.project.Versions())
	}
	claims := map[string]string{}
	for _, p := range w.published {
		data, _ := fileio.ReadFile(
			filepath.Join(p.Dir, publish.AnnotationsPath),
			fileio.MaxMatrixSize,
		) // without it, it claims all
		claims[p.Name] = publish.BundleFiles{publish.AnnotationsPath: data}.Annotations()[platform.VersionsAnnotation]
	}
	for _, c := range added {
		claims[c.Name] = c.Files.Annotations()[platform.VersionsAnnotation]
		e, _ := index.Find(c.Name)
		ours, _ := platform.ParseVersionsAnnotation(claims[c.Name]) // checkVersions reports what cannot be read
		if theirs, err := platform.ParseVersionsAnnotation(
			claims[e.Replaces],
		); err == nil &&
			!theirs.Covers(ours.Intersect(version.AtLeast(version.Version{Major: 4, Minor: firstCatalog}))) {
			w.reject(
				c.At,
				fmt.Sprintf(
					"it replaces %s, which is only for OpenShift %s (check_replaces_availability)",
					e.Replaces,
					claims[e.Replaces],
				),
				"give it the same "+platform.VersionsAnnotation,
			)
		}
	}
	w.checkSettings()
	return w.addBundles(ctx, nil)
}

// checkKubernetes wants minKubeVersion to hold on every OpenShift that the bundle claims and the hub's table has.
func checkKubernetes(c hub.Candidate, csv *hub.CSV) []diag.Finding {
	annotation := c.Files.Annotations()[platform.VersionsAnnotation]
	claimed, err := platform.ParseVersionsAnnotation(annotation)
	needed, unset := version.Parse(csv.Spec.MinKubeVersion)
	if err != nil || unset != nil {
		return nil
	}
	for minor := uint64(1); minor <= lastListed; minor++ {
		if under := platform.OpenShift(
			openshift4(minor),
		).Kubernetes.Minor(); annotation == "" ||
			claimed.Touches(openshift4(minor)) && needed.GT(version.Version{Major: under.Major, Minor: under.Minor}) {
			return []diag.Finding{
				c.Finding(
					diag.Error,
					diag.RuleHubCheck,
					fmt.Sprintf(
						"minKubeVersion is %s, but the bundle claims OpenShift 4.%d (check_api_version_constraints)",
						csv.Spec.MinKubeVersion,
						minor,
					),
					"limit "+platform.VersionsAnnotation+" to versions that have it",
				),
			}
		}
	}
	return nil
}
