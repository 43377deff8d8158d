package preflight

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// The checks of crdify that get other treatment than the rest.
const (
	checkScope         = "scope"
	checkStoredVersion = "storedVersionRemoval"
	checkFieldRemoval  = "existingFieldRemoval"
	checkEnum          = "enum"
	checkUnhandled     = "unhandled"
)

// asOLM is crdify as OLM v1 configures it.
var asOLM = sync.OnceValue(func() *runner.Runner {
	r, err := runner.New(&config.Config{
		Conversion:           config.ConversionPolicyIgnore,
		UnhandledEnforcement: config.EnforcementPolicyError,
		Validations: []config.ValidationConfig{
			// Checker.Stored answers this one, for every form of catalog and for a whole route.
			{Name: checkStoredVersion, Enforcement: config.EnforcementPolicyNone},
			{Name: "description", Enforcement: config.EnforcementPolicyNone},
			{
				Name:          checkEnum,
				Enforcement:   config.EnforcementPolicyError,
				Configuration: map[string]any{"additionPolicy": property.AdditionPolicyAllow},
			},
		},
	}, runner.DefaultRegistry())
	if err != nil {
		panic(err) // the configuration is fixed, and tested
	}
	return r
})

// compare gives nothing for a CRD that cannot be read, which is a fault of its bundle and not of a hop.
func (c *Checker) compare(old, next *crd) []Refusal {
	c.comparing.Lock()
	defer c.comparing.Unlock()
	if refusals, known := c.judged[[2]*crd{old, next}]; known {
		return refusals
	}
	if c.judged == nil {
		c.judged, c.byDifference = map[[2]*crd][]Refusal{}, map[[sha256.Size]byte][]Refusal{}
	}
	parts := differingParts(old, next)
	outlines, _ := json.Marshal(
		[]apiextensions.CustomResourceDefinitionSpec{old.outline.Spec, next.outline.Spec},
	) // they are plain data
	sum := sha256.Sum256(bytes.Join(append([][]byte{[]byte(old.name), outlines}, parts...), []byte{0}))
	refusals, known := c.byDifference[sum]
	if !known {
		before, beforeErr := old.withSchemas(parts)
		after, afterErr := next.withSchemas(parts[min(len(parts), len(old.schemas)):])
		if beforeErr == nil && afterErr == nil {
			refusals = judge(old.name, before, after)
		}
		c.byDifference[sum] = refusals
	}
	c.judged[[2]*crd{old, next}] = refusals
	return refusals
}

func judge(name string, before, after *apiextensions.CustomResourceDefinition) []Refusal {
	// The cluster's copy is as the API server stores it.
	apiextensions.SetDefaults_CustomResourceDefinition(before)
	results := asOLM().Run(before, after)
	var refusals []Refusal
	for _, result := range results.CRDValidation {
		for _, message := range result.Errors {
			r := newRefusal(name, "", "", result.Name, message)
			if _, place, found := strings.Cut(message, " : "); found && r.Check == checkFieldRemoval {
				version, field, _ := strings.Cut(place, ".")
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
						older, newer, _ := strings.Cut(r.Version, " -> ")
						if newer == "" {
							r.Lost = enumOf(
								before,
								older,
								field.Property,
							).Difference(enumOf(after, older, field.Property)).
								UnsortedList()
							slices.Sort(r.Lost)
						} else {
							r.Rule, r.grave = diag.RuleCRDIncompatible, false // two versions disagree, and nothing is lost
						}
					}
					refusals = append(refusals, r)
				}
			}
		}
	}
	slices.SortFunc(refusals, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Version, b.Version), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Check, b.Check))
	})
	return withoutEchoes(refusals)
}

// withoutEchoes leaves out what only follows from the removal of a field: its type changes, its own fields go.
func withoutEchoes(refusals []Refusal) []Refusal {
	removed := map[[2]string]bool{}
	for _, r := range refusals {
		removed[[2]string{r.Version, r.Field}] = removed[[2]string{r.Version, r.Field}] || r.Check == checkFieldRemoval
	}
	return slices.DeleteFunc(refusals, func(r Refusal) bool {
		for end := range len(r.Field) {
			if r.Field[end] == '.' && removed[[2]string{r.Version, r.Field[:end]}] {
				return true
			}
		}
		return r.Check != checkFieldRemoval && removed[[2]string{r.Version, r.Field}]
	})
}

var (
	// differingMember is a line of the struct diff that crdify prints for a change that no check knows.
	differingMember = regexp.MustCompile(`(?m)^[-+][\s\x{a0}]+(\w+):`)
	tidyChange      = strings.NewReplacer(
		" : ",
		": ",
		`"\"`,
		`"`,
		`\""`,
		`"`,
		`\"`,
		`"`,
		`"{`,
		"{",
		`}"`,
		"}",
		" -> ",
		" to ",
	)
)

func newRefusal(name, version, field, check, message string) Refusal {
	r := Refusal{
		Rule:    diag.RuleCRDIncompatible,
		OLM:     v1Only,
		Check:   check,
		Object:  name,
		Version: version,
		Field:   strings.TrimLeft(field, "^."),
		Reason:  tidyChange.Replace(message),
		Hint:    "keep the field as it was and add a new one; or tell users of OLM v1 to follow olmcompat plan --olm v1, which turns the check off for that hop",
	}
	switch {
	case check == checkScope:
		r.OLM, r.Hint = both, "keep the scope, or give the new one a CRD of another name"
	case check == checkEnum && strings.HasPrefix(message, property.ErrRemovedEnums.Error()):
		r.Rule, r.grave, r.Hint = diag.RuleEnumShrunk, true, "keep retired values in the enum, and let the operator refuse them with a message"
	case check == checkUnhandled:
		var members []string
		for _, match := range differingMember.FindAllStringSubmatch(message, -1) {
			members = append(members, match[1])
		}
		r.Reason = strings.TrimSuffix(
			"a change that no check knows to be safe: "+textutil.List(
				slices.Compact(slices.Sorted(slices.Values(members))),
			),
			": ",
		)
	case strings.Contains(message, "&JSONSchemaProps{"):
		r.Reason, _, _ = strings.Cut(r.Reason, ": ") // the rest is a dump of whole schemas
	case check == "required":
		// crdify lists them in the order of a map.
		text, list, _ := strings.Cut(strings.TrimSuffix(r.Reason, "]"), "[")
		r.Reason = text + textutil.List(slices.Sorted(strings.FieldsSeq(list)))
	}
	return r
}

func enumOf(c *apiextensions.CustomResourceDefinition, version, field string) sets.Set[string] {
	values := sets.New[string]()
	for _, value := range validations.FlattenCRDVersion(*validations.GetCRDVersionByName(c, version))[field].Enum {
		values.Insert(cmp.Or(yamljson.Text(value.Raw), string(value.Raw), "null"))
	}
	return values
}
