package preflight

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// These are the checks of crdify that are handled specially.
const (
	checkScope         = "scope"
	checkStoredVersion = "storedVersionRemoval"
	checkFieldRemoval  = "existingFieldRemoval"
	checkEnum          = "enum"
	checkUnhandled     = "unhandled"
)

// versionPairSeparator joins two served versions that crdify has compared with each other.
const versionPairSeparator = " -> "

const turnCheckOffHint = "or tell users of OLM v1 to follow olmcompat plan --olm v1, " +
	"which turns the check off for that upgrade"

// crdComparison is the cache key for the changes between two CRDs.
type crdComparison struct {
	old, next *crd
	check     crdCheck
}

// compareAhead compares the CRDs of two releases on every core. It only saves time, for calls of compareCRDs.
func (c *Cache) compareAhead(from, to *bundleFacts, check crdCheck) {
	var pairs []crdComparison
	for _, api := range to.apis {
		if was := from.apiNamed(api.name); was != nil && was.crd != nil && api.crd != nil && was.crd != api.crd {
			if pair := (crdComparison{was.crd, api.crd, check}); !c.byCRDPair.has(pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	if len(pairs) > 1 {
		size := func(i int) int64 { return int64(len(pairs[i].next.spec)) }
		parallel.LargestFirst(runtime.GOMAXPROCS(0), len(pairs), size, func(_, i int) {
			c.compareCRDs(pairs[i].old, pairs[i].next, check)
		})
	}
}

// compareCRDs returns the changes that OLM v1's CRD check refuses. CRDs that cannot be compared are refused too.
func (c *Cache) compareCRDs(old, next *crd, check crdCheck) []Refusal {
	if old == next && !check.beforeCrdify {
		return nil
	}
	return c.byCRDPair.get(crdComparison{old, next, check}, func() []Refusal {
		before, after := old.outline(), next.outline()
		compared := comparedVersions(before, after, check)
		parts := differingParts(old, next, compared)
		// Marshal cannot fail, since the outlines are plain data.
		outlines, _ := json.Marshal([]crdv1.CustomResourceDefinitionSpec{before.Spec, after.Spec})
		difference := bytes.Join(append([][]byte{fmt.Append(nil, old.name, check), outlines}, parts...), []byte{0})
		refusals := c.byDifference.get(sha256.Sum256(difference), func() []Refusal {
			before, beforeErr := old.withSchemas(parts)
			after, afterErr := next.withSchemas(parts[min(len(parts), len(old.schemas)):])
			if err := cmp.Or(beforeErr, afterErr); err != nil {
				return notCompared(old.name, err.Error())
			}
			return runCrdify(old.name, before, after, check)
		})
		if check.beforeCrdify {
			return slices.Concat(refusals, changedDescriptions(old, next, compared))
		}
		return refusals
	})
}

// notCompared returns the refusal of a change that could not be checked. OLM v1 would fail in the same way.
func notCompared(name, cause string) []Refusal {
	return []Refusal{{
		Rule:        diag.RuleUnreadable,
		OLM:         v1Only,
		Check:       "schema",
		Object:      name,
		Reason:      "its two schemas cannot be compared: " + cause,
		Hint:        "correct the schema",
		alwaysError: true,
	}}
}

// runCrdify compares two forms of a CRD, and returns crdify's errors in a stable order.
func runCrdify(name string, before, after *crdv1.CustomResourceDefinition, check crdCheck) (refusals []Refusal) {
	defer func() {
		if cause := recover(); cause != nil {
			refusals = notCompared(name, fmt.Sprint("crdify crashes on them: ", cause))
		}
	}()
	// OLM compares with the cluster's copy, to which the API server has added defaults.
	crdv1.SetDefaults_CustomResourceDefinition(before)
	if check.beforeCrdify {
		// crdify excuses the differences that the old CRD's served versions had too.
		for i := range before.Spec.Versions {
			before.Spec.Versions[i].Served = false
		}
	}
	results := check.runner().Run(before, after)
	for _, result := range results.CRDValidation {
		for _, message := range result.Errors {
			r := newRefusal(name, "", "", result.Name, message)
			if _, path, found := strings.Cut(message, " : "); found && r.Check == checkFieldRemoval {
				version, field, _ := strings.Cut(path, ".")
				r = newRefusal(name, version, field, r.Check, "removed")
			}
			refusals = append(refusals, r)
		}
	}
	for _, version := range slices.Concat(results.SameVersionValidation, results.ServedVersionValidation) {
		for _, field := range version.PropertyComparisons {
			for _, result := range field.ComparisonResults {
				for _, message := range result.Errors {
					r := newRefusal(name, version.Version, field.Property, result.Name, message)
					if r.Rule == diag.RuleEnumShrunk {
						r.setLostEnumValues(before, after, field.Property)
					}
					refusals = append(refusals, r)
				}
			}
		}
	}
	slices.SortFunc(refusals, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Version, b.Version), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Check, b.Check))
	})
	return withoutConsequences(refusals)
}

// setLostEnumValues completes a refusal about an enum that has fewer values than the one it was compared with.
func (r *Refusal) setLostEnumValues(before, after *crdv1.CustomResourceDefinition, field string) {
	version, otherVersion, _ := strings.Cut(r.Version, versionPairSeparator)
	if otherVersion != "" {
		// Two served versions disagree, but neither has lost a value.
		r.Rule = diag.RuleCRDIncompatible
		r.alwaysError = false
		return
	}
	left := enumOf(after, version, field)
	if left.Len() == 0 {
		// Without an enum the field takes every value, so only OLM v1's check objects.
		*r = newRefusal(r.Object, r.Version, field, r.Check, "the enum is removed")
		return
	}
	r.Lost = sets.List(enumOf(before, version, field).Difference(left))
}

// withoutConsequences drops the refusals that only follow from the removal of a field.
// crdify also reports that such a field's type changed, and that each of its own fields is gone.
func withoutConsequences(refusals []Refusal) []Refusal {
	type versionedField struct{ version, field string }
	removed := map[versionedField]bool{}
	for _, r := range refusals {
		if r.Check == checkFieldRemoval {
			removed[versionedField{r.Version, r.Field}] = true
		}
	}
	return slices.DeleteFunc(refusals, func(r Refusal) bool {
		for end := range len(r.Field) {
			if r.Field[end] == '.' && removed[versionedField{r.Version, r.Field[:end]}] {
				return true
			}
		}
		return r.Check != checkFieldRemoval && removed[versionedField{r.Version, r.Field}]
	})
}

// differingMember matches a line of the struct diff that crdify prints for a change that none of its checks knows.
var differingMember = regexp.MustCompile(`(?m)^[-+][\s\x{a0}]+(\w+):`)

// messageCleaner removes the doubled quoting from crdify's messages.
var messageCleaner = strings.NewReplacer(
	" : ", ": ",
	`"\"`, `"`,
	`\""`, `"`,
	`\"`, `"`,
	`"{`, "{",
	`}"`, "}",
	" -> ", " to ",
)

// newRefusal turns one error of crdify into a refusal. crdify returns its errors only as text.
func newRefusal(name, version, field, check, message string) Refusal {
	r := Refusal{
		Rule:    diag.RuleCRDIncompatible,
		OLM:     v1Only,
		Check:   check,
		Object:  name,
		Version: version,
		Field:   strings.TrimLeft(field, "^."),
		Reason:  messageCleaner.Replace(message),
		Hint:    "keep the field as it was and add a new one; " + turnCheckOffHint,
	}
	switch {
	case check == checkScope:
		r.OLM = both
		r.Hint = "keep the scope, or give the new one a CRD of another name"
	case check == checkEnum && strings.HasPrefix(message, property.ErrRemovedEnums.Error()):
		r.Rule = diag.RuleEnumShrunk
		r.alwaysError = true
		r.Hint = "keep retired values in the enum, and let the operator refuse them with a message"
	case check == checkUnhandled:
		var members []string
		for _, match := range differingMember.FindAllStringSubmatch(message, -1) {
			members = append(members, match[1])
		}
		slices.Sort(members)
		r.Reason = "a change that no check knows to be safe"
		if len(members) > 0 {
			r.Reason += ": " + textutil.List(slices.Compact(members))
		}
	case strings.Contains(message, "&JSONSchemaProps{"):
		r.Reason, _, _ = strings.Cut(r.Reason, ": ") // The rest is a dump of whole schemas.
	case check == "required":
		// crdify lists the fields in random order.
		text, list, _ := strings.Cut(strings.TrimSuffix(r.Reason, "]"), "[")
		r.Reason = text + textutil.List(slices.Sorted(strings.FieldsSeq(list)))
	}
	return r
}

// enumOf returns the values of a field's enum in one version of a CRD.
func enumOf(c *crdv1.CustomResourceDefinition, version, field string) sets.Set[string] {
	values := sets.New[string]()
	schema := validations.FlattenCRDVersion(*validations.GetCRDVersionByName(c, version))[field]
	if schema == nil {
		return values // The field has been removed.
	}
	for _, value := range schema.Enum {
		values.Insert(cmp.Or(yamljson.Text(value.Raw), string(value.Raw), "null"))
	}
	return values
}
