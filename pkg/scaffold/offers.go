package scaffold

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// offer is the values of spec.version that one release lists.
type offer struct {
	release version.Version
	byKind  map[string][]string
	// unset is the value that the CRD gives an unset field, if known.
	unset string
	at    diag.Position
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

func offersOf(releases []catalog.Release) []offer {
	offers := make([]offer, len(releases))
	for i, release := range releases {
		offers[i] = offer{release: release.Version, at: release.At}
		// A release that cannot be rendered is for generate to report.
		if rendered, err := release.Render(release.Image, fbc.MetadataCSV); err == nil {
			offers[i].byKind = rendered.Offered()
		}
		offers[i].unset = crdDefault(release.Manifests, offers[i].byKind)
	}
	return offers
}

type crdVersions struct {
	Spec struct {
		Names    struct{ Kind string }
		Versions []struct {
			Storage bool
			Schema  struct {
				OpenAPIV3Schema struct {
					Properties struct {
						Spec struct {
							Properties struct {
								Version struct{ Default string }
							}
						}
					}
				}
			}
		}
	}
}

func crdDefault(manifests []bundle.Manifest, offered map[string][]string) string {
	for _, kind := range slices.Sorted(maps.Keys(offered)) {
		for _, manifest := range manifests {
			if manifest.Kind != "CustomResourceDefinition" || !bytes.Contains(manifest.JSON, []byte(`"kind":"`+kind+`"`)) {
				continue
			}
			var crd crdVersions
			if json.Unmarshal(manifest.JSON, &crd) != nil || crd.Spec.Names.Kind != kind {
				continue
			}
			for _, v := range crd.Spec.Versions {
				if value := v.Schema.OpenAPIV3Schema.Properties.Spec.Properties.Version.Default; v.Storage && value != "" {
					return value
				}
			}
		}
	}
	return ""
}
