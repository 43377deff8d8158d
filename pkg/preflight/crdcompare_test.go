package preflight

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func manifest(t *testing.T, spec string) []bundle.Manifest {
	t.Helper()
	data, err := yaml.YAMLToJSON(
		[]byte(
			`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b}, spec: {group: b, names: {kind: A}, ` + spec + `}}`,
		),
	)
	must(t, err)
	return []bundle.Manifest{{Kind: "CustomResourceDefinition", Name: "as.b", JSON: data}}
}

func entry(manifests []bundle.Manifest) *fbc.Bundle {
	return &fbc.Bundle{
		Properties: []fbc.Property{
			{
				Type:  "olm.bundle.object",
				Value: fmt.Appendf(nil, `{"data":%q}`, base64.StdEncoding.EncodeToString(manifests[0].JSON)),
			},
		},
	}
}

func served(name string, storage bool, spec string) string {
	return fmt.Sprintf(
		"{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: {%s}}}}}",
		name,
		storage,
		spec,
	)
}

func TestEachKindOfChange(t *testing.T) {
	one := func(field string) string {
		return "scope: Namespaced, versions: [" + served("v1", true, "properties: {a: {"+field+"}}") + "]"
	}
	const text, number = "type: string", "type: integer"
	two := fmt.Sprintf("versions: [%s, %s], scope: Namespaced",
		served("v1", true, "properties: {a: {"+text+"}}"), served("v2", false, "properties: {a: {"+number+"}}"))
	for _, c := range []struct{ old, next, want string }{
		{one(text), one(text + ", description: New."), ""},
		{one(text + ", enum: [x]"), one(text + ", enum: [x, z]"), ""},
		{one(number + ", maximum: 1"), one(number + ", maximum: 2"), ""},
		{one("type: object"), one("type: object, properties: {b: {" + text + "}}"), ""},
		{one(text), two + ", conversion: {strategy: Webhook}", ""},
		{one(text), two, `crd-incompatible as.b v1 -> v2 spec.a: type changed: "string" to "integer"`},
		{one(text + ", default: x"), one(text + ", default: z"), `crd-incompatible as.b v1 spec.a: default value changed: "x" to "z"`},
		{one(text), one(text + ", default: z"), "crd-incompatible as.b v1 spec.a: default added"},
		{one(text + ", enum: [x, z]"), one(text + ", enum: [x]"), "enum-shrunk as.b v1 spec.a: allowed enum values removed"},
		{one("type: object, properties: {b: {" + text + ", enum: [x]}}"), one("type: object"), "crd-incompatible as.b v1 spec.a.b: removed"},
		{one("items: {" + text + ", enum: [x]}"), one(""), "crd-incompatible as.b v1 spec.a.items: removed"},
		{one("type: [string]"), one(text), "unreadable as.b: its two schemas cannot be compared"},
		{one(text), one(text + ", enum: [x]"), "crd-incompatible as.b v1 spec.a: enum constraint added"},
		{one(number + ", maximum: 2"), one(number + ", maximum: 1"), "crd-incompatible as.b v1 spec.a: maximum decreased: 2 to 1"},
		{one(text), one(text + ", minLength: 1"), "crd-incompatible as.b v1 spec.a: minimum constraint added"},
		{one(text), one(text + ", pattern: x"), "crd-incompatible as.b v1 spec.a: pattern added"},
		{one("type: object"), one("type: object, required: [c, b]"), "crd-incompatible as.b v1 spec.a: new required fields: b and c"},
		{one("items: {properties: {b: {properties: {c: {" + text + "}}}}}"), one("items: {}"), "crd-incompatible as.b v1 spec.a.items.b: removed"},
		{one(text), one(text + ", format: uri"), "crd-incompatible as.b v1 spec.a: a change that no check knows to be safe: Format"},
		{one("additionalProperties: {description: Old.}"), one("additionalProperties: {description: New.}"), "crd-incompatible as.b v1 spec.a: a change that no check"},
		{one(text), strings.Replace(one(text), "Namespaced", "Cluster", 1), `crd-incompatible as.b: scope changed: "Namespaced" to "Cluster" under v0 too`},
		{one(text), strings.Replace(one(text), "name: v1", "name: v2", 1), "crd-version-removed as.b: the stored version v1 is removed under v0 too"},
	} {
		checker := NewChecker(nil)
		var got []string
		for _, r := range checker.CheckUpgrade(entry(manifest(t, c.old)), entry(manifest(t, c.next)), platform.Platform{}) {
			line := r.Rule + " " + r.String()
			if r.RefusedBy(graph.V0) {
				line += " under v0 too"
			}
			got = append(got, line)
		}
		if len(got) != min(1, len(c.want)) || !strings.HasPrefix(strings.Join(got, ""), c.want) {
			t.Errorf("%s\nto %s\ngot  %q\nwant %q", c.old, c.next, got, c.want)
		}
	}
}

func randomSchema(random *rand.Rand, vary func() bool, depth int) string {
	members := []string{"type: object"}
	for _, choice := range [][2]string{{"description: a", "description: b"}, {"maxLength: 1", "maxLength: 2"}, {"required: [a]", "required: [a, b]"}, {"format: a", ""}, {"enum: [a]", "enum: [a, b]"}} {
		if pick := random.IntN(2); vary() {
			members = append(members, choice[1-pick])
		} else {
			members = append(members, choice[pick])
		}
	}
	for _, child := range []string{"properties: {a: {%s}, b: {%s}}", "items: {%s}%.0s", "additionalProperties: {%s}%.0s"} {
		if depth == 0 {
			break
		}
		text := fmt.Sprintf(child, randomSchema(random, vary, depth-1), randomSchema(random, vary, depth-1))
		if present := random.IntN(3) > 0; present != vary() {
			members = append(members, text)
		}
	}
	return strings.Join(slices.DeleteFunc(members, func(member string) bool { return member == "" }), ", ")
}

func TestPruningChangesNoAnswer(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(3, 4)), 0
	for seed := range uint64(150) {
		// Each version is the same schema with a few changes, which its former self may share.
		side := func() []bundle.Manifest {
			var versions []string
			for i, name := range []string{"v1", "v2", "v3"}[:1+random.IntN(3)] {
				changes := rand.New(rand.NewPCG(seed, uint64(i*random.IntN(2)+10*random.IntN(2))))
				text := served(
					name,
					i == 0,
					randomSchema(rand.New(rand.NewPCG(seed, 0)), func() bool { return changes.IntN(60) == 0 }, 2),
				)
				versions = append(
					versions,
					strings.Replace(text, "served: true", fmt.Sprint("served: ", random.IntN(5) > 0), 1),
				)
			}
			conversion := []string{"", "", ", conversion: {strategy: Webhook}"}[random.IntN(3)]
			return manifest(t, "versions: ["+strings.Join(versions, ", ")+"]"+conversion)
		}
		old, next := side(), side()
		var before, after apiextensions.CustomResourceDefinition
		must(t, json.Unmarshal(old[0].JSON, &before))
		must(t, json.Unmarshal(next[0].JSON, &after))
		checker := NewChecker(nil)
		on := platform.FromName([]string{"", "v4.18"}[seed%2])
		// The text of an unhandled change is a diff, which holds what lies around it.
		brief := func(refusals []Refusal) []string {
			refusals = slices.DeleteFunc(refusals, func(r Refusal) bool { return r.Check == checkDescription })
			for i := range refusals {
				refusals[i].Reason = refusals[i].Check
			}
			return slices.Compact(version.Strings(refusals))
		}
		got, want := brief(
			checker.CheckUpgrade(entry(old), entry(next), on),
		), brief(
			runCrdify("as.b", &before, &after, crdCheckOf(on)),
		)
		if !slices.Equal(got, want) {
			t.Fatalf("got  %q\nwant %q\n%s\n%s", got, want, old[0].JSON, next[0].JSON)
		}
		refused += min(1, len(want))
	}
	if refused < 30 || refused > 120 {
		t.Errorf("%d of 150 pairs are refused, so one answer is hardly tried", refused)
	}
}

func TestTheRecordedVerdictsOfOLMV1(t *testing.T) {
	shared := filepath.Dir(testenv.Corpus(t))
	answers, err := os.Open(filepath.Join(shared, "olm-answers", "v1-crd-check.jsonl"))
	must(t, err)
	defer func() { _ = answers.Close() }()
	var cache Cache
	known := map[string]*bundle.Bundle{}
	read := func(dir string) *bundle.Bundle {
		if known[dir] == nil {
			b, err := bundle.Read(os.DirFS(filepath.Join(shared, dir)), dir, bundle.Options{})
			must(t, err)
			known[dir] = b
		}
		return known[dir]
	}
	upgrades := 0
	for lines := bufio.NewScanner(answers); lines.Scan(); upgrades++ {
		var want struct {
			Bundles, From, To string
			Refused           bool
			CRDs              []string
		}
		must(t, json.Unmarshal(lines.Bytes(), &want))
		var crds []string
		from, to := read(filepath.Join(want.Bundles, want.From)), read(filepath.Join(want.Bundles, want.To))
		checker := cache.NewChecker(nil, from, to)
		for _, r := range checker.CheckUpgrade(&fbc.Bundle{Name: from.Name}, &fbc.Bundle{Name: to.Name}, platform.Platform{}) {
			if r.OnlyCRDCheck() || r.Rule == "crd-version-removed" {
				crds = append(crds, r.Object)
			} else {
				t.Errorf("%+v: also %s", want, r)
			}
		}
		crds = slices.Compact(slices.Sorted(slices.Values(crds)))
		if len(crds) > 0 != want.Refused || !slices.Equal(crds, slices.Sorted(slices.Values(want.CRDs))) {
			t.Errorf("%+v: got %v", want, crds)
		}
	}
	if upgrades != 188 {
		t.Errorf("there are %d recorded upgrades", upgrades)
	}
}
