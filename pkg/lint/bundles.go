package lint

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (s *subject) checkBundles() {
	s.checkMetadataForm()
	s.checkAnnotations()
	s.checkImagesListed()
	s.checkOffered()
	for _, release := range s.releases {
		s.checkName(release)
		s.checkSource(release)
	}
}

// gather groups releases by what is wrong with them, in the order first met.
func (s *subject) gather(faults func(graph.Release) []string, report func(fault string, releases []graph.Release)) {
	var order []string
	groups := map[string][]graph.Release{}
	for _, release := range s.releases {
		for _, fault := range faults(release) {
			if groups[fault] == nil {
				order = append(order, fault)
			}
			groups[fault] = append(groups[fault], release)
		}
	}
	for _, fault := range order {
		report(fault, groups[fault])
	}
}

func (s *subject) placeOfLast(releases []graph.Release) diag.Position {
	return s.Bundle(releases[len(releases)-1].Name).At
}

func (s *subject) checkMetadataForm() {
	openshift := s.target.Platform.OpenShift
	if openshift == (version.Minor{}) {
		return
	}
	objects := s.target.Platform.NeedsBundleObjects()
	wrong := slices.DeleteFunc(slices.Clone(s.releases), func(r graph.Release) bool {
		b := s.Bundle(r.Name)
		if objects {
			// For a bundle that came rendered, the generator has said so.
			return !hasProperty(b, property.TypeCSVMetadata) || hasProperty(b, property.TypeBundleObject) ||
				s.generated && s.sources[r.Name].Dir == ""
		}
		return !hasProperty(b, property.TypeBundleObject)
	})
	switch {
	case len(wrong) == 0:
	case objects:
		s.report(diag.Warning, diag.RuleMetadataFormat, s.placeOfLast(wrong), "the metadata of %s is olm.csv.metadata, but catalogs for OpenShift %s carry olm.bundle.object", s.describe(wrong), openshift).
			about(wrong...).
			fix("render in the object form: generate with metadata: object, or opm render without --migrate-level")
	default:
		s.report(diag.Error, diag.RuleMetadataFormat, s.placeOfLast(wrong), "the metadata of %s is olm.bundle.object, but OpenShift %s needs olm.csv.metadata", s.describe(wrong), openshift).
			about(wrong...).
			fix("render in the csv form: generate with metadata: csv, or opm render --migrate-level bundle-object-to-csv-metadata")
	}
}

func (s *subject) checkAnnotations() {
	known := []string{"olm.skipRange", "olm.properties", "olm.substitutesFor"}
	s.gather(func(r graph.Release) []string {
		return slices.DeleteFunc(s.traits[r.Name].AnnotationKeys(), func(key string) bool {
			return slices.Contains(known, key) || !strings.HasPrefix(strings.ToLower(key), "olm") ||
				textutil.Closest(key, known) == ""
		})
	}, func(key string, releases []graph.Release) {
		s.report(diag.Warning, diag.RuleUnknownKey, s.placeOfLast(releases), "%s has the annotation %q, which nothing reads", s.csvOf(releases), key).
			about(releases...).
			fix("did you mean %q?", textutil.Closest(key, known))
	})
}

// checkName finds a name or folder that gives another version than the bundle has.
func (s *subject) checkName(release graph.Release) {
	disagrees := func(v version.Version) bool {
		return v.Major != release.Version.Major || v.Minor != release.Version.Minor || v.Patch != release.Version.Patch
	}
	at := s.Bundle(release.Name).At
	if named, ok := graph.VersionIn(release.Name); ok && disagrees(named) {
		s.report(diag.Warning, diag.RuleBundleMismatch, at, "bundle %s has version %s; ranges and OLM v1 go by the version, not the name", release.Name, release).
			about(release).
			fix("correct spec.version or metadata.name in the CSV")
	}
	if s.sources[release.Name] == nil {
		return
	}
	folder := filepath.Base(s.sources[release.Name].Dir)
	if named, err := version.Parse(folder); err == nil && strings.Count(folder, ".") >= 2 && disagrees(named) {
		s.report(diag.Warning, diag.RuleBundleMismatch, s.sources[release.Name].At, "the bundle in folder %s has version %s", folder, release).
			about(release).
			fix("correct spec.version in the CSV, or rename the folder")
	}
}

// checkSource compares a written catalog's bundle with the one that the matrix names.
func (s *subject) checkSource(release graph.Release) {
	source, known := s.sources[release.Name]
	if s.generated || !known {
		return
	}
	written := s.Bundle(release.Name)
	rendered, err := source.Render(source.Image, fbc.MetadataCSV)
	if err != nil {
		return // the bundle's own problems are reported
	}
	// A catalog may leave things out, and may name the image by digest.
	parts := slices.DeleteFunc(
		change.Differences(written, &rendered),
		func(part string) bool { return !hasProperty(written, part) },
	)
	if len(parts) > 0 {
		s.report(diag.Warning, diag.RuleBundleMismatch, written.At, "%s differs in %s from the bundle at %s", release.Name, textutil.List(parts), source.At.File).
			about(release).
			fix("render the bundle again if it is unpublished; if it is published, restore its files")
	}
}

// checkOffered finds CSVs that offer other streams than the matrix has.
func (s *subject) checkOffered() {
	if s.matrix == nil || len(s.matrix.Streams) == 0 {
		return
	}
	s.gather(func(r graph.Release) []string {
		if slices.ContainsFunc(s.project.Warnings, func(f diag.Finding) bool {
			return f.Rule == diag.RuleStreamsDrift && slices.Contains(f.Versions, r.Version.String())
		}) {
			return nil // the same cause
		}
		offered := streams.Offer{Streams: s.traits[r.Name].Offered}.Names()
		listed := s.offers[r.Name].Names()
		extra, missing := without(offered, append(slices.Clone(listed), "default")), without(listed, offered)
		var faults []string
		if len(extra) > 0 {
			faults = append(
				faults,
				"offers "+textutil.List(extra)+" for "+s.field()+", which the matrix does not give it",
			)
		}
		if len(missing) > 0 && len(offered) > 0 {
			faults = append(
				faults,
				"does not offer "+textutil.List(missing)+" for "+s.field()+", which the matrix gives it",
			)
		}
		return faults
	}, func(fault string, releases []graph.Release) {
		s.report(diag.Warning, diag.RuleBundleMismatch, s.placeOfLast(releases), "%s %s", s.csvOf(releases), fault).
			about(releases...).fix("correct the streams, or run olmcompat sync for a release that is not yet published")
	})
}

func without(all, some []string) []string {
	some = slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		_, found := slices.BinarySearch(some, name)
		return found
	})
}
