package preflight

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// summaries holds what was made of the parts of the csv form that releases repeat.
type summaries struct {
	apis     memo[string, []api]
	modes    memo[string, []v1alpha1.InstallMode]
	examples memo[examplesOf, faults]
}

// examplesOf is the text of alm-examples, and the olm.gvk values that judge it.
type examplesOf struct {
	gvks string
	sum  [sha256.Size]byte
}

// readSummary reads an entry in the csv form. It passes over a value of the wrong type, which makes the catalog invalid.
func (c *Checker) readSummary(entry *fbc.Bundle, summary []byte) *release {
	var examples []byte
	joined := make([]byte, 0, 4<<10)
	for _, p := range entry.Properties {
		if p.Type == "olm.gvk" {
			joined = append(append(joined, p.Value...), 0)
		}
	}
	gvks := string(joined)
	r := &reading{
		release: &release{apis: c.summaries.apis.get(gvks, func() []api { return apisOf(entry) })},
		Checker: c,
	}
	if summary == nil {
		return r.release
	}
	r.Annotations = map[string]string{}
	for key, value := range yamljson.Fields(summary) {
		switch string(key) {
		case "annotations":
			for raw, text := range yamljson.Fields(value) {
				if name := yamljson.Key(raw); name == examplesKey {
					examples = text
				} else if slices.Contains(summaryKeys, name) {
					r.Annotations[name] = yamljson.Text(text)
				}
			}
		case "installModes":
			r.Spec.InstallModes = c.summaries.modes.get(string(value), func() (modes []v1alpha1.InstallMode) {
				_ = json.Unmarshal(value, &modes)
				return modes
			})
		case "apiServiceDefinitions":
			_ = json.Unmarshal(value, &r.Spec.APIServiceDefinitions)
		case "minKubeVersion":
			r.Spec.MinKubeVersion = yamljson.Text(value)
		}
	}
	r.checkSummary(
		c.summaries.examples.get(
			examplesOf{gvks, sha256.Sum256(examples)},
			func() faults { return r.checkExamples(yamljson.TextBytes(examples)) },
		),
	)
	return r.release
}

// apisOf knows a version to be stored only where there is no other.
func apisOf(entry *fbc.Bundle) (apis []api) {
	for _, gvk := range entry.APIs() {
		i := slices.IndexFunc(apis, func(a api) bool { return a.kind == gvk.Kind && a.group == gvk.Group })
		if i < 0 {
			apis = append(
				apis,
				api{kind: gvk.Kind, group: gvk.Group, versions: []string{gvk.Version}, stored: gvk.Version},
			)
		} else if !slices.Contains(apis[i].versions, gvk.Version) {
			apis[i].versions, apis[i].stored = append(apis[i].versions, gvk.Version), ""
		}
	}
	return apis
}
