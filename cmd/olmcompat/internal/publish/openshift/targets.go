package openshift

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Minor versions of OpenShift 4.
const (
	// oldestCatalogMinor is the hub's oldest file-based catalog.
	oldestCatalogMinor = 12
	// oldestDefaultMinor is the oldest catalog that a package gets if nothing names its catalogs.
	oldestDefaultMinor = 17
	// lastMinorInHubTable is the last whose Kubernetes version the hub's checks know.
	lastMinorInHubTable = 17
	// newestCatalogMinor is the newest catalog that the hub is known to have.
	newestCatalogMinor = 22
)

func openshift4(minor uint64) version.Minor { return version.Minor{Major: 4, Minor: minor} }

// catalogName returns the name of the hub's folder for an OpenShift version.
func catalogName(minor version.Minor) string { return "v" + minor.String() }

// minorOf parses the name of a folder in catalogs/, which must have exactly the form v4.20.
func minorOf(name string) (version.Minor, bool) {
	minor := platform.FromName(name).OpenShift
	return minor, name == catalogName(minor) && hubHasCatalog(minor)
}

// hubHasCatalog reports whether the hub can have a catalog for a version: it
// must be recent enough, and of an OpenShift major that we know.
func hubHasCatalog(minor version.Minor) bool {
	isKnownMajor := !platform.OpenShift(minor).Kubernetes.IsZero()
	return isKnownMajor && minor.Compare(openshift4(oldestCatalogMinor)) >= 0
}

// minorsOf returns the distinct versions among catalog names, oldest first. It ignores other names.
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

// usesCSVMetadata reports whether a catalog must describe bundles with olm.csv.metadata, and not olm.bundle.object.
func usesCSVMetadata(minor version.Minor) bool {
	return fbc.MetadataFor(platform.OpenShift(minor)) == fbc.MetadataCSV
}

// defaultTarget returns a target that puts every release in the catalog of an OpenShift version.
func defaultTarget(minor version.Minor, at diag.Position) matrix.Target {
	return matrix.Target{
		Name:     catalogName(minor),
		Platform: platform.OpenShift(minor),
		Operator: version.All(),
		Metadata: fbc.MetadataFor(platform.OpenShift(minor)),
		At:       at,
	}
}

// isSelected reports whether [Options.OpenShift] allows a catalog.
func (w *packageWriter) isSelected(minor version.Minor) bool {
	return w.OpenShift.IsEmpty() || w.OpenShift.Touches(minor)
}

// targets returns the catalogs to write, oldest first, under the hub's names.
func (w *packageWriter) targets() ([]matrix.Target, error) {
	m := w.project.Matrix
	var chosen []matrix.Target
	if len(m.Targets) == 0 {
		for _, minor := range w.defaultMinors() {
			chosen = append(chosen, defaultTarget(minor, m.PositionOf("defaultChannel")))
		}
	}
	for _, t := range m.Targets {
		minor := t.Platform.OpenShift
		name := catalogName(minor)
		switch {
		case !hubHasCatalog(minor):
			w.warn(diag.RuleHubCheck, t.At,
				"the hub has no catalog "+t.Name+", so that target is left out",
				"name it for OpenShift v4.12 or later")
		case slices.ContainsFunc(chosen, func(other matrix.Target) bool { return other.Name == name }):
			w.warn(diag.RuleHubCheck, t.At,
				"the hub has one catalog "+name+", so target "+t.Name+" is left out",
				"keep one target for each OpenShift version")
		case t.Metadata == fbc.MetadataObject && usesCSVMetadata(minor):
			return nil, &diag.RefusedError{Findings: []diag.Finding{{
				Rule:     diag.RuleMetadataFormat,
				Severity: diag.Error,
				Position: t.At,
				Package:  m.Package,
				Message:  "the hub rejects olm.bundle.object from v4.17 on",
				Hint:     "remove metadata from this target",
			}}}
		case w.isSelected(minor):
			t.Name = name
			chosen = append(chosen, t)
		}
	}
	if len(chosen) == 0 {
		const format = "no catalog of the hub is left for %s; they are named v4.%d and up"
		return nil, fmt.Errorf(format, m.Package, oldestCatalogMinor)
	}
	slices.SortFunc(chosen, func(a, b matrix.Target) int { return platform.CompareNames(a.Name, b.Name) })
	return chosen, nil
}

// defaultMinors chooses the catalogs for a matrix without targets: those in [Options.OpenShift],
// or else those in ci.yaml, or else those in the checkout, or else the recent ones.
func (w *packageWriter) defaultMinors() []version.Minor {
	inCheckout := minorsOf(w.hubCatalogs)
	if !w.OpenShift.IsEmpty() {
		all := slices.Concat(knownMinorsFrom(oldestCatalogMinor), inCheckout, w.OpenShift.BoundaryMinors())
		all = slices.DeleteFunc(all, func(minor version.Minor) bool { return !hubHasCatalog(minor) })
		slices.SortFunc(all, version.Minor.Compare)
		return w.OpenShift.Among(slices.Compact(all))
	}
	if inSettings := minorsOf(w.settings.catalogs()); len(inSettings) > 0 {
		return inSettings
	}
	if len(inCheckout) > 0 {
		return inCheckout
	}
	return knownMinorsFrom(oldestDefaultMinor)
}

func knownMinorsFrom(first uint64) []version.Minor {
	var minors []version.Minor
	for minor := first; minor <= newestCatalogMinor; minor++ {
		minors = append(minors, openshift4(minor))
	}
	return minors
}
