package preflight

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/pkg/platform"
)

// costlyField has a rule that takes about a twelfth of the API server's budget for one schema.
const costlyField = `{type: array, maxItems: 1300000, items: {type: integer},
  x-kubernetes-validations: [{rule: "self.all(x, x > %d)"}]}`

func TestTheCostOfAllRulesCountsThoseOfEarlierReleases(t *testing.T) {
	withFields := func(version string, count int) demo {
		fields := make([]string, count)
		for i := range fields {
			fields[i] = fmt.Sprintf("f%d: "+strings.ReplaceAll(costlyField, "\n", ""), i, i)
		}
		// The description makes this a field that is worth leaving out by any measure.
		older := fmt.Sprintf("older: {type: object, description: %s, properties: {%s}}",
			strings.Repeat("x", 4000), strings.Join(fields[:10], ", "))
		newer := fmt.Sprintf("newer: {type: object, properties: {%s}}", strings.Join(fields[10:], ", "))
		return newDemo(version).appendTo(crdFile, "              "+older+"\n              "+newer+"\n")
	}
	checker, from, to := checkerOf(t, withFields("1.0.0", 10), withFields("2.0.0", 20))
	expectRefusal(t, checker.CheckInstall(from, platform.Platform{}), "")
	got := fmt.Sprint(checker.CheckInstall(to, platform.Platform{}))
	if !strings.Contains(got, "rule cost total for entire OpenAPIv3 schema exceeds budget") {
		t.Errorf("got %s, want a refusal for the cost of all rules", got)
	}
}

// randomField makes fields from few parts, so that they repeat in places where they are valid and where they are not.
func randomField(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rule := func(text string) string { return fmt.Sprintf("x-kubernetes-validations: [{rule: %q}]", text) }
	if depth == 0 {
		return pick(
			"{type: string}", "{type: string}", "{type: integer}", "{type: string, default: a}",
			"{type: string, maxLength: 9, "+rule("self == oldSelf")+"}",
			"{type: string, maxLength: 9, "+rule("self != 'b'")+"}",
			fmt.Sprintf(costlyField, 0),
		)
	}
	one, other := randomField(random, depth-1), randomField(random, random.IntN(depth))
	switch random.IntN(8) {
	case 0:
		return fmt.Sprintf("{type: array, items: %s, %s}", one, pick("maxItems: 1", "maxItems: 2", ""))
	case 1:
		return fmt.Sprintf("{type: object, additionalProperties: %s, %s}", one, pick("maxProperties: 1", ""))
	}
	extra := pick("", "", "", "", "", "", "", "required: [one]", "default: {one: b}", "default: {}",
		rule("has(self.one)"), rule("self.one != 'c'"), "x-kubernetes-embedded-resource: true")
	name := pick("other", "other", "an-other", "metadata", "kind")
	return fmt.Sprintf("{type: object, properties: {one: %s, %s: %s}, %s}", one, name, other, extra)
}

func TestLeavingOutWhatRepeatsChangesNoVerdict(t *testing.T) {
	const runs = 250
	random, refused := rand.New(rand.NewPCG(5, 6)), 0
	var cache Cache
	for range runs {
		spec, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{group: example.com, scope: Namespaced,
			names: {kind: Panel, plural: panels}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}]}`, randomField(random, 2)))
		must(t, err)
		def := &crd{name: "panels.example.com", crdSpec: cache.splitSpec(spec)}
		errs, _ := cache.validateCRD(def, "")
		got, want := describeFieldErrors(errs), describeFieldErrors(parseCRD(def.name, spec).validate(""))
		if !slices.Equal(got, want) {
			t.Fatalf("got  %q\nwant %q\n%s", got, want, spec)
		}
		if len(want) == 0 && !cache.rulesAreAffordable(def.crdSpec) {
			t.Fatalf("the rules of a valid CRD are taken to be too costly: %s", spec)
		}
		refused += min(1, len(want))
	}
	if refused < runs/5 || refused > runs*4/5 {
		t.Errorf("%d of %d CRDs are refused, so one answer is hardly tried", refused, runs)
	}
}
