// Package preflight says whether OLM installs a bundle, and whether it goes
// through with a hop that it has chosen.
//
// A catalog only tells OLM which bundle to take. OLM then unpacks it, checks it
// and has the API server apply it, and each of these can refuse. OLM v1 also
// compares each CRD with the one on the cluster, and refuses any change that it
// cannot prove safe. OLM v0 only checks the stored resources against the new
// schema, so there the answer depends on the cluster.
package preflight

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Refusal is one fault of a bundle or of a hop.
type Refusal struct {
	// Rule is the name of lint's finding for it.
	Rule string `json:"rule"`
	// OLM holds those that refuse it whatever the cluster has stored. It is empty
	// for what OLM lets through and something else refuses, such as a mirror.
	OLM []graph.OLM `json:"olm"`
	// Check tells one rule's faults apart. For a CRD's change it is crdify's name.
	Check string `json:"check"`
	// Object is a CRD's name, or another object's kind and name; "" is the bundle. Version is the CRD's
	// version, or two as "v1beta1 -> v1" where they no longer agree. Field is a dotted path.
	Object  string `json:"object"`
	Version string `json:"version"`
	Field   string `json:"field"`
	// Reason says what is wrong, and Hint how the bundle's author mends it.
	Reason string `json:"reason"`
	Hint   string `json:"hint"`
	// Lost holds what a hop takes away, if it is about that, and Scope from what.
	Lost  []string `json:"-"`
	Scope string   `json:"-"`

	// grave marks what breaks people even where OLM lets it through.
	grave bool
	at    place
}

func (r Refusal) String() string {
	if r.Object == "" {
		return r.Reason
	}
	return strings.Join(strings.Fields(r.Object+" "+r.Version+" "+r.Field), " ") + ": " + r.Reason
}

// By reports whether an OLM refuses it. "" is OLM v0.
func (r Refusal) By(olm graph.OLM) bool { return slices.Contains(r.OLM, cmp.Or(olm, graph.V0)) }

// Severity is what it means to a project for that OLM: what only the other refuses is a warning.
func (r Refusal) Severity(olm graph.OLM) diag.Severity {
	if r.grave || r.By(olm) {
		return diag.Error
	}
	return diag.Warning
}

// Waivable reports whether only OLM v1's CRD check is in the way, which a ClusterExtension can turn off.
func (r Refusal) Waivable() bool {
	return (r.Rule == diag.RuleCRDIncompatible || r.Rule == diag.RuleEnumShrunk) && !r.By(graph.V0)
}

// Who refuses.
var (
	v0Only, v1Only = []graph.OLM{graph.V0}, []graph.OLM{graph.V1}
	both, neither  = []graph.OLM{graph.V0, graph.V1}, []graph.OLM{}
)

// place is a spot in a bundle, whose line is looked up only for a finding.
type place struct {
	file string
	keys []string
	// property, if set, stands for the declaration of that type of property.
	property string
}

func (p place) in(keys ...string) place {
	return place{file: p.file, keys: slices.Concat(p.keys, keys)}
}

func (p place) item(i int) place { return p.in(strconv.Itoa(i)) }

// faults gathers what is wrong with one bundle.
type faults []Refusal

// refuse notes why some OLM does not install the bundle.
func (f *faults) refuse(olms []graph.OLM, check string, at place, hint, format string, args ...any) {
	rule := diag.RuleInstallRefused
	if !slices.Contains(olms, graph.V0) {
		rule = diag.RuleOLMV1Unsupported
	}
	*f = append(
		*f,
		Refusal{Rule: rule, OLM: olms, Check: check, Reason: fmt.Sprintf(format, args...), Hint: hint, at: at},
	)
}

// flag notes a fault that OLM lets through.
func (f *faults) flag(rule string, grave bool, check string, at place, hint, format string, args ...any) {
	*f = append(
		*f,
		Refusal{
			Rule:   rule,
			OLM:    neither,
			Check:  check,
			Reason: fmt.Sprintf(format, args...),
			Hint:   hint,
			grave:  grave,
			at:     at,
		},
	)
}

// invalid notes what the API server's own validation finds in an object.
func (f *faults) invalid(olms []graph.OLM, check, object string, at place, errs field.ErrorList) {
	for _, err := range errs {
		f.refuse(
			olms,
			check,
			at.in(keysOf(err.Field)...),
			"correct that field",
			"the API server refuses %s: %s",
			object,
			describe(err),
		)
	}
}

var pathKey = regexp.MustCompile(`\[([^\]]*)\]|[^.\[]+`)

// keysOf reads a path such as spec.versions[0].name.
func keysOf(path string) (keys []string) {
	for _, match := range pathKey.FindAllStringSubmatch(path, -1) {
		keys = append(keys, cmp.Or(match[1], match[0]))
	}
	return keys
}

// describe leaves out the value, which may be a whole schema, and all but the first line.
func describe(err *field.Error) string {
	detail, _, _ := strings.Cut(cmp.Or(err.Detail, strings.ToLower(err.Type.String())), "\n")
	detail, _, _ = strings.Cut(detail, " (e.g. ")
	if err.Field == "" || err.Field == "<nil>" || strings.HasPrefix(detail, err.Field+" ") {
		return strings.Replace(detail, " in body ", " ", 1)
	}
	return err.Field + ": " + detail
}
