package scaffold

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// minKubernetes returns the minKubeVersion of a release's CSV, or zero if it has none.
func minKubernetes(release catalog.Release) (axis.Version, error) {
	bundle, err := release.Render(release.Name, fbc.MetadataCSV) // The csv form needs an image, but any will do.
	if err != nil {
		return axis.Version{}, err
	}
	var csv struct{ MinKubeVersion string }
	for _, p := range bundle.Properties {
		if p.Type != "olm.csv.metadata" {
			continue
		}
		if err := json.Unmarshal(p.Value, &csv); err != nil {
			return axis.Version{}, err
		}
	}
	if csv.MinKubeVersion == "" {
		return axis.Version{}, nil
	}
	return axis.Builtin(axis.Kubernetes).Parse(csv.MinKubeVersion)
}

// addKubernetes adds a support row for each minKubeVersion, if any release has one.
func (b *builder) addKubernetes(h history, all []version.Version) {
	releases := map[axis.Version][]version.Version{}
	for _, release := range h.releases {
		minimum, err := minKubernetes(release)
		if err != nil {
			b.warnNotCarried(
				release.At,
				fmt.Sprintf(
					"the minKubeVersion of %s cannot be read, so it has no kubernetes row: %v",
					release.Version,
					err,
				),
				"write its row, if it runs anywhere",
			)
			continue
		}
		releases[minimum] = append(releases[minimum], release.Version)
	}
	minimums := axis.Sorted(slices.Collect(maps.Keys(releases)))
	if len(minimums) == 0 || minimums[len(minimums)-1].IsZero() {
		return
	}
	for _, minimum := range minimums {
		versions := "*"
		if !minimum.IsZero() {
			versions = strings.TrimSuffix(minimum.String(), ".0") + "+"
		}
		b.platformSupport = append(b.platformSupport, flowMapping(
			axis.Kubernetes, scalar(versions),
			"operator", scalar(formatReleases(releases[minimum], all, true)),
		))
	}
	b.addTodo("the kubernetes rows come from minKubeVersion, which has no upper end",
		"close each at the newest Kubernetes that was tested")
}

// addOpenShift adds the rows for OpenShift, if the bundles or the published catalogs limit it for any release.
func (b *builder) addOpenShift(h history) {
	openshift := axis.Builtin(axis.OpenShift)
	if h.project == nil {
		return
	}
	m := &matrix.Matrix{Package: b.pkg, SupportFrom: []matrix.SupportSource{{
		Places:   map[string]matrix.Place{openshift.Name: {Kind: matrix.PlaceMetadata}},
		Operator: version.All(),
	}}}
	readings := b.read(h, m)
	if !slices.ContainsFunc(readings, func(r declared.Reading) bool { return !r.Versions.Equal(version.All()) }) {
		return
	}
	b.platformSupport = append(b.platformSupport, supportRows(m, h.versions(), readings)...)
	b.supportFrom = append(b.supportFrom, flowMapping(openshift.Name, string(matrix.PlaceMetadata)))
	b.addTodo("the openshift rows come from "+platform.VersionsAnnotation+", olm.maxOpenShiftVersion "+
		"and the published catalogs", "to write them by hand, take openshift out of supportFrom")
}
