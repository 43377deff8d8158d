package scaffold

import (
	"encoding/json"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (d *draft) offersOf(releases []catalog.Release) []streams.Listing {
	offers := make([]streams.Listing, len(releases))
	for i, release := range releases {
		offers[i] = streams.ListFromBundle(release.Bundle, release.Manifests, d.field, d.declares())
	}
	return offers
}

// minKubernetes is zero if the CSV names none.
func minKubernetes(release catalog.Release) (lowest axis.Version) {
	b, _ := release.Render(release.Image, fbc.MetadataCSV) // generate reports one that cannot be rendered
	for _, p := range b.Properties {
		var csv struct{ MinKubeVersion string }
		if p.Type == "olm.csv.metadata" && json.Unmarshal(p.Value, &csv) == nil {
			lowest, _ = axis.Builtin(axis.Kubernetes).Parse(csv.MinKubeVersion) // zero if it is none
		}
	}
	return lowest
}

// addKubernetes makes a row of each minKubeVersion.
func (d *draft) addKubernetes(h history, all []version.Version) {
	var lowest []axis.Version
	releases := map[axis.Version][]version.Version{}
	for _, release := range h.releases {
		v := minKubernetes(release)
		lowest, releases[v] = append(lowest, v), append(releases[v], release.Version)
	}
	if lowest = axis.Sorted(lowest); len(lowest) == 0 || lowest[len(lowest)-1].IsZero() {
		return
	}
	for _, v := range lowest {
		set := "*"
		if !v.IsZero() {
			set = strings.TrimSuffix(v.String(), ".0") + "+"
		}
		d.platforms = append(
			d.platforms,
			row(
				axis.Kubernetes,
				textutil.YAMLFlowScalar(set),
				"operator",
				textutil.YAMLFlowScalar(setOf(releases[v], all, true)),
			),
		)
	}
	d.todo(
		"the kubernetes rows come from minKubeVersion, which has no upper end",
		"close each at the newest Kubernetes that was tested",
	)
}
