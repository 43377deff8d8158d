package scaffold

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/escape"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/internal/traits"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// offer is the streams that one release lists.
type offer struct {
	release version.Version
	byKind  map[string][]string
	// unset is the value that the CRD gives an unset field, if known.
	unset   string
	integer bool
	// minKubernetes is zero if the CSV names none.
	minKubernetes axis.Version
	at            diag.Position
}

func (o offer) values() []string {
	var values []string
	for _, kind := range slices.Sorted(maps.Keys(o.byKind)) {
		for _, value := range o.byKind[kind] {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

func (d *draft) offersOf(releases []catalog.Release) []offer {
	offers, reader := make([]offer, len(releases)), traits.Reader{Field: d.field}
	for i, release := range releases {
		// A release that cannot be rendered is for generate to report.
		rendered, _ := release.Render(release.Image, fbc.MetadataCSV)
		t := reader.Read(&rendered, release.Manifests)
		o := offer{release: release.Version, byKind: map[string][]string{}, unset: t.Default, integer: t.Integer, minKubernetes: minKubernetes(rendered), at: release.At}
		for _, kind := range t.Offered {
			o.byKind[kind.Scope] = kind.Values
		}
		// An enum also holds what is retired, so it counts only where there is no dropdown.
		if len(t.Offered) == 0 && d.declares() {
			for _, enum := range t.Allowed {
				kind, _, _ := strings.Cut(enum.Scope, " ")
				o.byKind[kind] = enum.Values
			}
		}
		offers[i] = o
	}
	return offers
}

func minKubernetes(b fbc.Bundle) (lowest axis.Version) {
	for _, p := range b.Properties {
		var csv struct{ MinKubeVersion string }
		if p.Type == "olm.csv.metadata" && json.Unmarshal(p.Value, &csv) == nil {
			lowest, _ = profile.Builtin(profile.Kubernetes).Parse(csv.MinKubeVersion) // zero if it is none
		}
	}
	return lowest
}

// addKubernetes makes a row of each minKubeVersion.
func (d *draft) addKubernetes(offers []offer, all []version.Version) {
	var lowest []axis.Version
	releases := map[axis.Version][]version.Version{}
	for _, o := range offers {
		lowest, releases[o.minKubernetes] = append(lowest, o.minKubernetes), append(releases[o.minKubernetes], o.release)
	}
	if lowest = axis.Sorted(lowest); len(lowest) == 0 || lowest[len(lowest)-1].IsZero() {
		return
	}
	for _, v := range lowest {
		set := "*"
		if !v.IsZero() {
			set = strings.TrimSuffix(v.String(), ".0") + "+"
		}
		d.platforms = append(d.platforms, row(profile.Kubernetes, escape.Flow(set), "operator", escape.Flow(setOf(releases[v], all, true))))
	}
	d.todo("the kubernetes rows come from minKubeVersion, which has no upper end", "close each at the newest Kubernetes that was tested")
}
