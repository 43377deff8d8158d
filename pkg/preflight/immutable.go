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

// immutableField is a value that the API server does not let an update change.
type immutableField struct {
	object, field, value string
	// enforced is false for the data of a ConfigMap or Secret that is not marked immutable.
	enforced bool
	at       location
}

// immutablePaths lists the immutable fields of each kind that a bundle may hold, with their defaults as JSON.
var immutablePaths = map[string][]struct{ path, defaultValue string }{
	"RoleBinding":        {{path: "roleRef.kind"}, {path: "roleRef.name"}},
	"ClusterRoleBinding": {{path: "roleRef.kind"}, {path: "roleRef.name"}},
	"Service":            {{path: "spec.clusterIP"}},
	"Secret":             {{"type", `"Opaque"`}},
	"PriorityClass":      {{"value", "0"}, {"preemptionPolicy", `"PreemptLowerPriority"`}},
	kindCRD:              {{path: "spec.names.kind"}},
}

const selectorField = "spec.selector"

func (r *bundleReader) readImmutableFields(m bundle.Manifest) {
	object, at := m.Kind+" "+m.Name, location{file: m.Path}
	for _, f := range immutablePaths[m.Kind] {
		keys := strings.Split(f.path, ".")
		value := cmp.Or(string(yamljson.Get(m.JSON, keys...)), f.defaultValue)
		r.immutable = append(r.immutable, immutableField{object, f.path, value, true, at.child(keys...)})
	}
	if m.Kind == "ConfigMap" || m.Kind == "Secret" {
		// The mark is part of the value, because an update may not remove it either.
		marked := string(yamljson.Get(m.JSON, "immutable")) == "true"
		value := fmt.Sprintf("%x %t", dataChecksum(m), marked)
		r.immutable = append(r.immutable, immutableField{object, "data", value, marked, at.child("data")})
	}
}

// dataChecksum sums the data of a ConfigMap or Secret as the API server would store it.
func dataChecksum(m bundle.Manifest) checksum {
	values := map[string]string{}
	for _, key := range []string{"data", "binaryData", "stringData"} {
		for name, value := range yamljson.Fields(yamljson.Get(m.JSON, key)) {
			text := yamljson.Text(value)
			if key == "stringData" {
				text = base64.StdEncoding.EncodeToString([]byte(text))
			}
			values[string(name)] = text
		}
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q", values))
}

func selectorOf(d v1alpha1.StrategyDeploymentSpec, at location) immutableField {
	return immutableField{
		object:   "Deployment " + d.Name,
		field:    selectorField,
		value:    metav1.FormatLabelSelector(d.Spec.Selector),
		enforced: true,
		at:       at.child("spec", "selector"),
	}
}

// changedImmutableFields finds the objects that the API server would refuse to update in an upgrade.
func changedImmutableFields(from, to *bundleFacts) (refusals []Refusal) {
	for _, next := range to.immutable {
		i := slices.IndexFunc(from.immutable, func(old immutableField) bool {
			return old.object == next.object && old.field == next.field
		})
		if i < 0 {
			continue
		}
		old := &from.immutable[i]
		// An update that leaves a field out keeps what the API server has set.
		if !old.enforced || next.value == "" || next.value == old.value {
			continue
		}
		r := Refusal{
			Rule:   diag.RuleImmutableChanged,
			OLM:    both,
			Check:  "immutable",
			Object: next.object,
			Field:  next.field,
			Lost:   []string{old.value},
			Reason: fmt.Sprintf("changes from %s to %s", cmp.Or(old.value, "nothing"), next.value),
			Hint:   "keep the value, or give the object a new name",
			at:     next.at,
		}
		switch next.field {
		case selectorField:
			r.Rule = diag.RuleSelectorChanged
			r.OldSelector, r.NewSelector = old.value, next.value
			r.Reason = fmt.Sprintf("changes from {%s} to {%s}", old.value, next.value)
			r.Hint = "keep the old selector and add labels to the pod template only, or give the Deployment a new name"
		case "data":
			r.Reason = "changes, or is no longer immutable"
		}
		refusals = append(refusals, r)
	}
	return refusals
}
