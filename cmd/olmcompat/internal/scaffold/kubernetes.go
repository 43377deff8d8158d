package scaffold

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// minKubernetes returns the minKubeVersion of a release's CSV, or zero if it has no valid one.
func minKubernetes(release catalog.Release) axis.Version {
	var minimum axis.Version
	bundle, _ := release.Render(release.Image, fbc.MetadataCSV) // If this fails, generate will report it.
	for _, p := range bundle.Properties {
		var csv struct{ MinKubeVersion string }
		if p.Type == "olm.csv.metadata" && json.Unmarshal(p.Value, &csv) == nil {
			minimum, _ = axis.Builtin(axis.Kubernetes).Parse(csv.MinKubeVersion)
		}
	}
	return minimum
}

// addKubernetes adds a support row for each minKubeVersion, if any release has one.
func (b *builder) addKubernetes(h history, all []version.Version) {
	releases := map[axis.Version][]version.Version{}
	for _, release := range h.releases {
		minimum := minKubernetes(release)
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
