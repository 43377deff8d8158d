package streamsync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/guard"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxAnnotations is the size that a CSV's annotations may reach with the matrix among them. The API server allows
// 256 KiB, and OLM adds annotations of its own.
const maxAnnotations = 224 << 10

// AddGuardAndMatrix returns the changes that put the guard and the embedded matrix into a bundle whose streams the
// project's own build writes.
func AddGuardAndMatrix(b bundleedit.Bundle, p *catalog.Project, release version.Version) ([]fileio.FileChange, error) {
	csv, err := b.OpenCSV()
	if err != nil {
		return nil, err
	}
	if err := addGuardAndMatrix(csv, p, release); err != nil {
		return nil, err
	}
	change, err := csv.Change()
	return fileio.WithoutUnchanged([]fileio.FileChange{change}), err
}

func addGuardAndMatrix(csv *bundleedit.Manifest, p *catalog.Project, release version.Version) error {
	table := annotationOf(csv, matrix.GuardTableAnnotation)
	if err := guard.AddToCSV(csv, p, release); err != nil {
		return err
	}
	m, carried := p.Matrix, annotationOf(csv, matrix.EmbeddedAnnotation)
	i := slices.IndexFunc(p.Releases, func(r catalog.Release) bool { return version.Compare(r.Version, release) == 0 })
	switch {
	case !m.Embeds() && i < 0:
		// It may have come along from the bundle that this is a copy of.
		yamledit.Delete(yamledit.Get(csv.Root, "metadata", "annotations"), matrix.EmbeddedAnnotation)
		return nil
	case !m.Embeds():
		return nil
	case strings.Contains(yamledit.Text(csv.Root, "spec", "version"), "$"):
		return nil // A template is no one release. The bundle that is made from it gets the matrix.
	case i < 0:
	case m.Embed == nil && carried == "" && table == annotationOf(csv, matrix.GuardTableAnnotation):
		return nil // It got its guard before a guard implied the matrix, and may have been shipped since.
	default:
		if due, err := isDueAMatrix(p, p.Releases[i], carried); !due {
			return err
		}
	}
	return embed(csv, p, release)
}

func annotationOf(csv *bundleedit.Manifest, key string) string {
	return yamledit.Text(csv.Root, "metadata", "annotations", key)
}

// isDueAMatrix reports whether a release that exists already should get today's matrix in place of the one that it
// carries, if any. Only the one that came out last does, so the others stay in sync as the matrix grows.
func isDueAMatrix(p *catalog.Project, r catalog.Release, carried string) (bool, error) {
	if _, withdrawn := p.Matrix.Withdrawn(r.Version); withdrawn || p.IsPublished(r) {
		return false, nil
	}
	if carried != "" {
		// One that cannot be read, or that was copied from another release, is replaced.
		own, _ := matrix.ParseEmbedded(carried, r.Name)
		if own == nil || !own.IsFor(r.Version) {
			return true, nil
		}
		cameOutLast := own.Releases.Union(version.Of(r.Version)).Covers(version.Of(p.Versions()...))
		return cameOutLast && !own.AgreesWith(p.Matrix, p.Versions()), nil
	}
	for _, higher := range slices.Backward(p.Releases) {
		if version.Compare(higher.Version, r.Version) <= 0 {
			break
		}
		if version.IsPrerelease(higher.Version) && !version.IsPrerelease(r.Version) {
			continue
		}
		// It is a backport if the highest release carries a matrix that does not know of it.
		entry, err := higher.Render(higher.Image, fbc.MetadataCSV)
		if err != nil {
			return false, err
		}
		theirs, err := matrix.FromCatalogs(entry.Package, &fbc.Catalog{Bundles: []fbc.Bundle{entry}})
		return theirs != nil && !theirs.Releases.Contains(r.Version), err
	}
	return true, nil
}

func embed(csv *bundleedit.Manifest, p *catalog.Project, release version.Version) error {
	text, err := matrix.Embed(p.Matrix, release, p.Versions())
	if err != nil {
		return err
	}
	csv.SetAnnotation(matrix.EmbeddedAnnotation, text)
	size := 0
	for _, key := range yamledit.Keys(yamledit.Get(csv.Root, "metadata", "annotations")) {
		size += len(key) + len(annotationOf(csv, key))
	}
	if size > maxAnnotations {
		return diag.Unreadable(csv.At(yamledit.Get(csv.Root, "metadata")),
			fmt.Sprintf("with the matrix, the CSV's annotations take %d KiB, which leaves OLM too little of the "+
				"256 KiB that the API server allows", size>>10),
			"shorten alm-examples, or write embed: false in the matrix")
	}
	return nil
}
