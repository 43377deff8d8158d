package openshift

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Minors of OpenShift 4: the hub's first catalog, the first that a new package gets, the last in its table of Kubernetes versions, and the newest known.
const (
	firstCatalog   = 12
	firstByDefault = 17
	lastListed     = 17
	newestCatalog  = 22
)

func openshift4(minor uint64) version.Minor { return version.Minor{Major: 4, Minor: minor} }

func catalogName(minor version.Minor) string { return "v" + minor.String() }

// minorOf reads a catalog's name, which is exactly like v4.20.
func minorOf(name string) (version.Minor, bool) {
	minor := platform.FromName(name).OpenShift
	return minor, name == catalogName(minor) && minor.Compare(openshift4(firstCatalog)) >= 0
}

func minorsOf(names []string) []version.Minor {
	var minors []version.Minor
	for _, name := range names {
		if minor, ok := minorOf(name); ok {
			minors = append(minors, minor)
		}
	}
	slices.SortFunc(minors, version.Minor.Compare)
	return slices.Compact(minors)
}

// targets returns the catalogs to write, oldest first.
func (w *writer) targets() ([]matrix.Target, error) {
	m := w.project.Matrix
	var chosen []matrix.Target
	if len(m.Targets) == 0 {
		for _, minor := range w.minors() {
			chosen = append(
				chosen,
				matrix.Target{
					Name:     catalogName(minor),
					Platform: platform.OpenShift(minor),
					Operator: version.All(),
					Metadata: fbc.MetadataFor(platform.OpenShift(minor)),
					At:       m.At("defaultChannel"),
				},
			)
		}
	}
	for _, t := range m.Targets {
		minor, ok := minorOf(catalogName(t.Platform.OpenShift))
		switch {
		case !ok:
			w.warn(
				diag.RuleHubCheck,
				t.At,
				"the hub has no catalog "+t.Name+", so that target is left out",
				"name it for OpenShift v4.12 or later",
			)
		case slices.ContainsFunc(chosen, func(other matrix.Target) bool { return other.Name == catalogName(minor) }):
			w.warn(
				diag.RuleHubCheck,
				t.At,
				"the hub has one catalog "+catalogName(minor)+", so target "+t.Name+" is left out",
				"keep one target for each OpenShift version",
			)
		case t.Metadata == fbc.MetadataObject && fbc.MetadataFor(platform.OpenShift(minor)) == fbc.MetadataCSV:
			return nil, &diag.RefusedError{Findings: []diag.Finding{{
				Rule: diag.RuleMetadataFormat, Severity: diag.Error, Position: t.At, Package: m.Package,
				Message: "the hub rejects olm.bundle.object from v4.17 on", Hint: "remove metadata from this target",
			}}}
		case w.OpenShift.IsEmpty() || w.OpenShift.Touches(minor):
			t.Name = catalogName(minor)
			chosen = append(chosen, t)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf(
			"no catalog of the hub is left for %s; they are named v4.%d and up",
			m.Package,
			firstCatalog,
		)
	}
	slices.SortFunc(chosen, func(a, b matrix.Target) int { return platform.CompareNames(a.Name, b.Name) })
	return chosen, nil
}

// minors stands in for the targets of a matrix that has none.
func (w *writer) minors() []version.Minor {
	present := w.hubCatalogs()
	known := func(from uint64) (names []string) {
		for minor := from; minor <= newestCatalog; minor++ {
			names = append(names, catalogName(openshift4(minor)))
		}
		return names
	}
	if !w.OpenShift.IsEmpty() {
		for _, end := range w.OpenShift.Ends() {
			present = append(present, catalogName(end))
		}
		return w.OpenShift.Among(minorsOf(append(known(firstCatalog), present...)))
	}
	for _, names := range [][]string{w.settings.catalogs(), present} {
		if minors := minorsOf(names); len(minors) > 0 {
			return minors
		}
	}
	return minorsOf(known(firstByDefault))
}

// kubernetesFor returns the Kubernetes under the newest OpenShift that a bundle claims and the hub's table has.
func kubernetesFor(c hub.Candidate) string {
	minor := uint64(lastListed)
	claimed, err := platform.ParseVersionsAnnotation(c.Files.Annotations()[platform.VersionsAnnotation])
	if ends := claimed.Ends(); err == nil && !claimed.IsOpen() && len(ends) > 0 && ends[len(ends)-1].Major == 4 {
		minor = min(minor, ends[len(ends)-1].Minor)
	}
	kubernetes := platform.OpenShift(openshift4(minor)).Kubernetes.Minor()
	return kubernetes.String()
}
