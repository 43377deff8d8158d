package lint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (l *packageLinter) checkBundles() {
	l.checkMetadataForm()
	l.checkAnnotations()
	l.checkImagesListed()
	l.checkOfferedStreams()
	l.checkFieldExists()
	for _, release := range l.releases {
		l.checkName(release)
		l.checkMatchesSource(release)
	}
}

// groupReleases calls report once for each distinct problem, with all the releases that have it.
// The problems come in the order in which they are first found.
func (l *packageLinter) groupReleases(
	problemsOf func(graph.Release) []string,
	report func(problem string, releases []graph.Release),
) {
	var order []string
	groups := map[string][]graph.Release{}
	for _, release := range l.releases {
		for _, problem := range problemsOf(release) {
			if groups[problem] == nil {
				order = append(order, problem)
			}
			groups[problem] = append(groups[problem], release)
		}
	}
	for _, problem := range order {
		report(problem, groups[problem])
	}
}

// checkMetadataForm checks that the bundles have olm.bundle.object or olm.csv.metadata,
// whichever the target's OpenShift needs.
func (l *packageLinter) checkMetadataForm() {
	if !l.target.Platform.IsOpenShift() {
		return
	}
	openshift := l.target.Platform.OpenShift
	needsObjects := l.target.Platform.NeedsBundleObjects()
	wrong := filter(l.releases, func(r graph.Release) bool {
		b := l.Bundle(r.Name)
		if !needsObjects {
			return hasProperty(b, property.TypeBundleObject)
		}
		onlyMetadata := hasProperty(b, property.TypeCSVMetadata) && !hasProperty(b, property.TypeBundleObject)
		// The generator gives its own warning for a bundle that it was given already rendered.
		return onlyMetadata && (!l.generated || l.sources[r.Name].Dir != "")
	})
	switch {
	case len(wrong) == 0:
	case needsObjects:
		l.report(diag.Warning, diag.RuleMetadataFormat, l.positionOfLast(wrong)).
			messagef("the metadata of %s is olm.csv.metadata, but catalogs for OpenShift %s carry olm.bundle.object",
				l.describe(wrong), openshift).
			about(wrong...).
			hint("render in the object form: generate with metadata: object, or opm render without --migrate-level")
	default:
		l.report(diag.Error, diag.RuleMetadataFormat, l.positionOfLast(wrong)).
			messagef("the metadata of %s is olm.bundle.object, but OpenShift %s needs olm.csv.metadata",
				l.describe(wrong), openshift).
			about(wrong...).
			hint("render in the csv form: generate with metadata: csv, " +
				"or opm render --migrate-level bundle-object-to-csv-metadata")
	}
}

// checkAnnotations finds misspellings of the CSV annotations that OLM reads.
func (l *packageLinter) checkAnnotations() {
	known := []string{"olm.skipRange", "olm.properties", "olm.substitutesFor"}
	l.groupReleases(func(r graph.Release) []string {
		return slices.DeleteFunc(l.fields[r.Name].AnnotationKeys(), func(key string) bool {
			return slices.Contains(known, key) || !strings.HasPrefix(strings.ToLower(key), "olm") ||
				textutil.Closest(key, known) == ""
		})
	}, func(key string, releases []graph.Release) {
		l.report(diag.Warning, diag.RuleUnknownKey, l.positionOfLast(releases)).
			messagef("%s has the annotation %q, which nothing reads", l.describeCSVs(releases), key).
			about(releases...).
			hintf("did you mean %q?", textutil.Closest(key, known))
	})
}

// checkName finds a bundle whose name or folder gives another version than the bundle has.
func (l *packageLinter) checkName(release graph.Release) {
	disagrees := func(v version.Version) bool {
		return v.Major != release.Version.Major || v.Minor != release.Version.Minor || v.Patch != release.Version.Patch
	}
	at := l.Bundle(release.Name).At
	if named, ok := graph.VersionIn(release.Name); ok && disagrees(named) {
		l.report(diag.Warning, diag.RuleBundleMismatch, at).
			messagef("bundle %s has version %s; ranges and OLM v1 go by the version, not the name",
				release.Name, release).
			about(release).
			hint("correct spec.version or metadata.name in the CSV")
	}
	if l.sources[release.Name] == nil {
		return
	}
	folder := filepath.Base(l.sources[release.Name].Dir)
	if named, err := version.Parse(folder); err == nil && strings.Count(folder, ".") >= 2 && disagrees(named) {
		l.report(diag.Warning, diag.RuleBundleMismatch, l.sources[release.Name].At).
			messagef("the bundle in folder %s has version %s", folder, release).
			about(release).
			hint("correct spec.version in the CSV, or rename the folder")
	}
}

// checkMatchesSource compares a bundle in an existing catalog with the bundle that the matrix names.
func (l *packageLinter) checkMatchesSource(release graph.Release) {
	source, known := l.sources[release.Name]
	if l.generated || !known {
		return
	}
	written := l.Bundle(release.Name)
	rendered, err := source.Render(source.Image, fbc.MetadataCSV)
	if err != nil {
		return // The bundle's problems were reported when it was loaded.
	}
	// A catalog may leave things out, and may name the image by digest.
	parts := filter(change.Differences(written, &rendered), func(part string) bool {
		return hasProperty(written, part)
	})
	if len(parts) > 0 {
		l.report(diag.Warning, diag.RuleBundleMismatch, written.At).
			messagef("%s differs in %s from the bundle at %s", release.Name, textutil.List(parts), source.At.File).
			about(release).
			hint("render the bundle again if it is unpublished; if it is published, restore its files")
	}
}

// checkOfferedStreams finds CSVs that offer other streams than the matrix gives them.
func (l *packageLinter) checkOfferedStreams() {
	if l.matrix == nil || len(l.matrix.Streams) == 0 {
		return
	}
	l.groupReleases(l.streamMismatches, func(problem string, releases []graph.Release) {
		l.report(diag.Warning, diag.RuleBundleMismatch, l.positionOfLast(releases)).
			messagef("%s %s", l.describeCSVs(releases), problem).
			about(releases...).
			hint("correct the streams, or run olmcompat sync for a release that is not yet published")
	})
}

func (l *packageLinter) streamMismatches(r graph.Release) (problems []string) {
	reportedAsDrift := slices.ContainsFunc(l.project.Warnings, func(f diag.Finding) bool {
		return f.Rule == diag.RuleStreamsDrift && slices.Contains(f.Versions, r.Version.String())
	})
	if reportedAsDrift {
		return nil
	}
	inCSV := streams.Offer{Streams: l.fields[r.Name].Offered}.Names()
	inMatrix := l.offers[r.Name].Names()
	if extra := without(inCSV, append(slices.Clone(inMatrix), "default")); len(extra) > 0 {
		problems = append(problems, fmt.Sprintf("offers %s for %s, which the matrix does not give it",
			textutil.List(extra), l.streamField()))
	}
	if missing := without(inMatrix, inCSV); len(missing) > 0 && len(inCSV) > 0 {
		problems = append(problems, fmt.Sprintf("does not offer %s for %s, which the matrix gives it",
			textutil.List(missing), l.streamField()))
	}
	return problems
}

// checkFieldExists finds an installed operand whose version shows nowhere, as the newest release lacks the field.
func (l *packageLinter) checkFieldExists() {
	if l.matrix == nil || len(l.matrix.Streams) > 0 || len(l.releases) == 0 {
		return
	}
	newest, operand := l.releases[len(l.releases)-1], l.operand()
	source := l.sources[newest.Name]
	isFound := operand.Find != (axis.Axis{}).Find || operand.Name == axis.Istio
	if source == nil || isFound || len(l.matrix.StreamsOf(newest.Version)) < 2 {
		return
	}
	byKind, err := streams.PresenceInRelease(l.Bundle(newest.Name), []*bundle.Bundle{source.Bundle}, l.streamField())
	// A bundle that cannot be read was reported when it was loaded.
	if err == nil && streams.NoKindHas(byKind) {
		l.report(diag.Warning, diag.RuleBundleMismatch, l.matrix.PositionOf("axes")).
			messagef("no CRD of %s has %s, so check and the guard cannot tell which %s runs",
				newest, l.streamField(), operand.Title).
			about(newest).
			hint("name the field that chooses the version in selector.field, or give the axis find")
	}
}
