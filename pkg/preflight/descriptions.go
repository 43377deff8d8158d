package preflight

import (
	"bytes"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const checkDescription = "description"

// changedDescriptions returns a refusal for each pair of compared versions in which a description differs, as
// the CRD check from before crdify refuses that. It names only the first field, since there may be thousands.
func changedDescriptions(old, next *crd, compared [][2]int) (refusals []Refusal) {
	schemas := slices.Concat(old.schemas, next.schemas)
	versions := slices.Concat(old.versions, next.versions)
	for _, pair := range compared {
		if pair[0] > pair[1] {
			continue // Two served versions are listed in both orders.
		}
		path, differs := firstChangedDescription(schemas[pair[0]], schemas[pair[1]])
		if !differs {
			continue
		}
		r := Refusal{
			Rule:    diag.RuleCRDIncompatible,
			OLM:     v1Only,
			Check:   checkDescription,
			Object:  old.name,
			Version: versions[pair[0]].name,
			Field:   strings.Join(path, "."),
			Reason:  "description changed, which OpenShift 4.18 refuses",
			Hint:    "keep the descriptions as they were in the catalog for OpenShift 4.18; " + turnCheckOffHint,
		}
		if other := versions[pair[1]].name; other != r.Version {
			r.Version += versionPairSeparator + other
		}
		refusals = append(refusals, r)
	}
	return refusals
}

func firstChangedDescription(a, b *schema) (path []string, differs bool) {
	if a == nil || b == nil || bytes.Equal(a.text, b.text) {
		return nil, false
	}
	if !bytes.Equal(a.description, b.description) && yamljson.Text(a.description) != yamljson.Text(b.description) {
		return nil, true
	}
	for _, name := range a.names {
		if path, differs := firstChangedDescription(a.children[name], b.children[name]); differs {
			return append([]string{strings.Trim(name, `"`)}, path...), true
		}
	}
	return nil, false
}
