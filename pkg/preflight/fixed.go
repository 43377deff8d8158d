package preflight

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// fixedField is a value that the API server does not let an update change.
type fixedField struct {
	object, field, value string
	// always is false for a value that is fixed only in an object marked immutable.
	always bool
	at     place
}

// fixedFields gives, for each kind that a bundle may hold, those fields and their defaults.
var fixedFields = map[string][][2]string{
	"RoleBinding":        {{"roleRef.kind"}, {"roleRef.name"}},
	"ClusterRoleBinding": {{"roleRef.kind"}, {"roleRef.name"}},
	"Service":            {{"spec.clusterIP"}},
	"Secret":             {{"type", `"Opaque"`}},
	"PriorityClass":      {{"value", "0"}, {"preemptionPolicy", `"PreemptLowerPriority"`}},
	kindCRD:              {{"spec.names.kind"}},
}

const selectorField = "spec.selector"

func (r *reading) readFixed(m bundle.Manifest) {
	object, at := m.Kind+" "+m.Name, place{file: m.Path}
	for _, f := range fixedFields[m.Kind] {
		keys := strings.Split(f[0], ".")
		r.fixed = append(
			r.fixed,
			fixedField{object, f[0], cmp.Or(string(yamljson.Get(m.JSON, keys...)), f[1]), true, at.in(keys...)},
		)
	}
	if m.Kind == "ConfigMap" || m.Kind == "Secret" {
		frozen := string(yamljson.Get(m.JSON, "immutable")) == "true"
		values := map[string]string{}
		for _, key := range []string{"data", "binaryData", "stringData"} {
			for name, value := range yamljson.Fields(yamljson.Get(m.JSON, key)) {
				if values[string(name)] = yamljson.Text(value); key == "stringData" {
					values[string(name)] = base64.StdEncoding.EncodeToString([]byte(yamljson.Text(value)))
				}
			}
		}
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", values))
		r.fixed = append(r.fixed, fixedField{object, "data", fmt.Sprintf("%x %t", sum, frozen), frozen, at.in("data")})
	}
}

func selectorOf(d v1alpha1.StrategyDeploymentSpec, at place) fixedField {
	return fixedField{
		"Deployment " + d.Name,
		selectorField,
		metav1.FormatLabelSelector(d.Spec.Selector),
		true,
		at.in("spec", "selector"),
	}
}

func changedFields(from, to *release) (refusals []Refusal) {
	for _, next := range to.fixed {
		i := slices.IndexFunc(
			from.fixed,
			func(old fixedField) bool { return old.object == next.object && old.field == next.field },
		)
		// An update that leaves a field out keeps what the API server has set.
		if i < 0 || !from.fixed[i].always || next.value == "" || next.value == from.fixed[i].value {
			continue
		}
		r := Refusal{
			Rule:   diag.RuleImmutableChanged,
			OLM:    both,
			Check:  "immutable",
			Object: next.object,
			Field:  next.field,
			Lost:   []string{from.fixed[i].value},
			at:     next.at,
			Reason: fmt.Sprintf(
				"changes from %s to %s",
				cmp.Or(from.fixed[i].value, "nothing"),
				next.value,
			),
			Hint: "keep the value, or give the object a new name",
		}
		switch next.field {
		case selectorField:
			r.Rule, r.Reason = diag.RuleSelectorChanged, fmt.Sprintf(
				"changes from {%s} to {%s}",
				from.fixed[i].value,
				next.value,
			)
			r.Hint = "keep the old selector and add labels to the pod template only, or give the Deployment a new name"
		case "data":
			r.Reason = "changes, or is no longer immutable"
		}
		refusals = append(refusals, r)
	}
	return refusals
}
