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

// Refusal is one problem with a bundle, or with an upgrade from one bundle to another.
type Refusal struct {
	// Rule is the name of the lint rule that reports it.
	Rule string `json:"rule"`
	// OLM lists the OLMs that refuse it whatever the cluster has stored. It is empty for
	// a problem that OLM accepts but that breaks something else, such as an offline mirror.
	OLM []graph.OLM `json:"olm"`
	// Check tells the problems of one rule apart. For a change to a CRD it is the name of crdify's check.
	Check string `json:"check"`
	// Object is a CRD's name, or another object's kind and name. It is empty for the bundle as a whole.
	Object string `json:"object"`
	// Version is the CRD's version, or two versions as "v1beta1 -> v1" if they no longer agree.
	Version string `json:"version"`
	// Field is a dotted path within the object or the CRD's schema.
	Field string `json:"field"`
	// Reason says what is wrong.
	Reason string `json:"reason"`
	// Hint tells the bundle's author how to correct it.
	Hint string `json:"hint"`
	// Lost lists the values that go missing, such as enum values, install modes or a stored version.
	Lost []string `json:"-"`
	// Scope names the API or field that loses the values in Lost.
	Scope string `json:"-"`
	// OldSelector and NewSelector are set if an upgrade changes a Deployment's label selector.
	OldSelector, NewSelector string `json:"-"`

	// alwaysError marks a problem that breaks users even if their OLM accepts the bundle.
	alwaysError bool
	at          location
}

// String returns the reason, after the object and field that it is about.
func (r Refusal) String() string {
	if r.Object == "" {
		return r.Reason
	}
	return strings.Join(strings.Fields(r.Object+" "+r.Version+" "+r.Field), " ") + ": " + r.Reason
}

// RefusedBy reports whether the given OLM refuses it. An empty OLM means v0.
func (r Refusal) RefusedBy(olm graph.OLM) bool { return slices.Contains(r.OLM, cmp.Or(olm, graph.V0)) }

// Severity returns the severity for a project that has to work with the given OLM.
// A problem that only the other OLM refuses is a warning.
func (r Refusal) Severity(olm graph.OLM) diag.Severity {
	if r.alwaysError || r.RefusedBy(olm) {
		return diag.Error
	}
	return diag.Warning
}

// OnlyCRDCheck reports whether the only obstacle is OLM v1's CRD check, which a ClusterExtension can turn off.
func (r Refusal) OnlyCRDCheck() bool {
	return (r.Rule == diag.RuleCRDIncompatible || r.Rule == diag.RuleEnumShrunk) && !r.RefusedBy(graph.V0)
}

// Summary describes some refusals in one line, and names at most three. The same change
// to several versions of a CRD counts once.
func Summary(refusals []Refusal) string {
	type change struct{ object, field, reason string }
	const maxNamed = 3
	var parts []string
	seen := make(map[change]bool, len(refusals))
	for _, r := range refusals {
		key := change{r.Object, r.Field, r.Reason}
		if !seen[key] && len(parts) < maxNamed {
			parts = append(parts, r.String())
		}
		seen[key] = true
	}
	if len(seen) > maxNamed {
		parts = append(parts, fmt.Sprintf("and %d more", len(seen)-maxNamed))
	}
	return strings.Join(parts, "; ")
}

// These are the possible values of Refusal.OLM.
var (
	v0Only  = []graph.OLM{graph.V0}
	v1Only  = []graph.OLM{graph.V1}
	both    = []graph.OLM{graph.V0, graph.V1}
	neither = []graph.OLM{}
)

// olmsIf lists each OLM whose argument is true.
func olmsIf(v0, v1 bool) []graph.OLM {
	olms := []graph.OLM{}
	if v0 {
		olms = append(olms, graph.V0)
	}
	if v1 {
		olms = append(olms, graph.V1)
	}
	return olms
}

// location is a path to a value in one of a bundle's files. Finding its line number
// means parsing the file again, so that is done only for the refusals that are reported.
type location struct {
	file string
	keys []string
	// property, if set, stands for the place where the bundle declares a property of that type.
	property string
}

func (l location) child(keys ...string) location {
	return location{file: l.file, keys: slices.Concat(l.keys, keys)}
}

func (l location) index(i int) location { return l.child(strconv.Itoa(i)) }

// refusalList collects the problems of one bundle.
type refusalList []Refusal

// refusalBuilder fills in the last entry of a refusalList. It is valid until the next entry is added.
type refusalBuilder struct{ *Refusal }

func (b refusalBuilder) reasonf(format string, args ...any) refusalBuilder {
	b.Reason = fmt.Sprintf(format, args...)
	return b
}

func (b refusalBuilder) hint(text string) refusalBuilder {
	b.Hint = text
	return b
}

func (b refusalBuilder) lost(values ...string) { b.Lost = values }

func (l *refusalList) add(r Refusal) refusalBuilder {
	*l = append(*l, r)
	return refusalBuilder{&(*l)[len(*l)-1]}
}

// refuse adds a problem that keeps the given OLMs from installing the bundle.
func (l *refusalList) refuse(olms []graph.OLM, check string, at location) refusalBuilder {
	rule := diag.RuleInstallRefused
	if !slices.Contains(olms, graph.V0) {
		rule = diag.RuleOLMV1Unsupported
	}
	return l.add(Refusal{Rule: rule, OLM: olms, Check: check, at: at})
}

// flag adds a problem that neither OLM refuses.
func (l *refusalList) flag(rule string, alwaysError bool, check string, at location) refusalBuilder {
	return l.add(Refusal{Rule: rule, OLM: neither, Check: check, alwaysError: alwaysError, at: at})
}

// addFieldErrors adds the errors that the API server's own validation finds in an object.
func (l *refusalList) addFieldErrors(olms []graph.OLM, check, object string, at location, errs field.ErrorList) {
	for _, err := range errs {
		l.refuse(olms, check, at.child(splitFieldPath(err.Field)...)).
			reasonf("the API server refuses %s: %s", object, describeFieldError(err)).
			hint("correct that field")
	}
}

var fieldPathKey = regexp.MustCompile(`\[([^\]]*)\]|[^.\[]+`)

// splitFieldPath returns the keys of a path such as spec.versions[0].name.
func splitFieldPath(path string) (keys []string) {
	for _, match := range fieldPathKey.FindAllStringSubmatch(path, -1) {
		keys = append(keys, cmp.Or(match[1], match[0]))
	}
	return keys
}

func describeFieldErrors(errs field.ErrorList) (complaints []string) {
	for _, err := range errs {
		complaints = append(complaints, describeFieldError(err))
	}
	slices.Sort(complaints)
	return complaints
}

// describeFieldError words an error in one line. It leaves out the bad value, which may be a whole schema.
func describeFieldError(err *field.Error) string {
	detail, _, _ := strings.Cut(cmp.Or(err.Detail, strings.ToLower(err.Type.String())), "\n")
	detail, _, _ = strings.Cut(detail, " (e.g. ")
	if err.Field == "" || err.Field == "<nil>" || strings.HasPrefix(detail, err.Field+" ") {
		return strings.Replace(detail, " in body ", " ", 1)
	}
	return err.Field + ": " + detail
}
