package diff

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/athand"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func build(rows string, releases ...string) (*fbc.Catalog, *matrix.Matrix) {
	project, output, err := catalogtest.Project(rows, releases...)
	if err != nil {
		panic(err)
	}
	return output.Catalog, project.Matrix
}

func compareCatalogs(before, after *fbc.Catalog, matrices ...*matrix.Matrix) Report {
	return compareTargets(
		context.Background(),
		[]fbc.Target{{Catalog: before}},
		[]fbc.Target{{Catalog: after}},
		athand.Project{Matrices: matrices},
	)
}

func ExampleReport_WriteText() {
	const rows = `streams:
- {name: v1.24, operator: "1.0", istio: "1.24"}
- {name: v1.25, operator: "1.0+", istio: "1.25", default: "1.0"}
- {name: v1.26, operator: "1.1+", istio: "1.26", default: "1.1+"}`
	before, _ := build(rows+"\nchannels: [stable, fast]", "1.0.0", "1.0.1")
	after, m := build(rows, "1.0.0", "1.0.1", "1.1.0")
	_ = compareCatalogs(before, after, m).WriteText(os.Stdout, false)
	// Output:
	// demo
	//   Releases added: 1.1.0
	//   Channel fast is removed
	//     Stranded under OLM v0 and v1: 1.0.0 and 1.0.1; the channel is gone, which OLM reports as an error
	//   Channel stable: the head moves from 1.0.1 to 1.1.0
	//     Subscribers on 1.0.0 and 1.0.1 now end on 1.1.0 instead of 1.0.1
	//       They gain Istio 1.26
	//       They lose Istio 1.24
	//       Unless they set spec.version, they lose Istio 1.25
	//       They gain spec.version v1.26
	//       They lose spec.version v1.24
	//       The default of spec.version moves from v1.25 to v1.26
	//     Not checked under OLM v1 only: the upgrade from 1.0.0 and 1.0.1 to 1.1.0; cannot tell what OLM v1 refuses without the manifests of 1.1.0
}

func text(t *testing.T, report Report) string {
	t.Helper()
	var out strings.Builder
	if err := report.WriteText(&out, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheDefaultIsReadFromTheCRD(t *testing.T) {
	before, _ := build("", "1.0.0")
	after, _ := build("", "1.0.0", "1.1.0")
	for i, b := range []*fbc.Bundle{&before.Bundles[0], &after.Bundles[1]} {
		value, err := json.Marshal(
			map[string][]byte{
				"data": fmt.Appendf(
					nil,
					`{"kind": "CustomResourceDefinition", "spec": {"versions": [{"name": "v1", "storage": true,
			"schema": {"openAPIV3Schema": {"properties": {"spec": {"properties": {"version": {"default": "v%d"}}}}}}}]}}`,
					i,
				),
			},
		)
		if err != nil {
			t.Fatal(err)
		}
		b.Properties = append(b.Properties, fbc.Property{Type: "olm.bundle.object", Value: value})
	}
	got := text(t, compareCatalogs(before, after))
	if !strings.Contains(got, "The default of spec.version moves from v0 to v1") {
		t.Error(got)
	}
}

func TestSailsNewMinorNeedsNoMatrix(t *testing.T) {
	load := func() *fbc.Catalog {
		c, err := fbc.Load(testenv.Corpus(t, "catalogs", "v4.20", "sailoperator"), "sail")
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	before := load()
	for i, c := range before.Channels {
		if c.Name == "stable" {
			before.Channels[i].Entries = c.Entries[:len(c.Entries)-2]
		}
	}
	got := text(t, compareCatalogs(before, load()))
	for _, want := range []string{"from 1.29.2 to 1.30.3", "They gain Istio 1.30\n", "They lose Istio 1.27\n", "default for spec.version moves from v1.29.2 to v1.30.3"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestOnlyOneOLMIsStranded(t *testing.T) {
	before, _ := build("channels: [{name: stable, jumps: none}]", "1.0.0", "1.1.0", "1.2.0")
	after := *before
	after.Deprecations = []fbc.Deprecations{{Package: "demo", Entries: []fbc.Deprecation{
		{
			Reference: fbc.Reference{Schema: fbc.SchemaBundle, Name: "demo.v1.1.0"},
			Message:   "<b>Ask</b> @all [here](x)\n# now",
		},
	}}}
	report := compareCatalogs(before, &after)
	var comment strings.Builder
	if err := report.WriteMarkdown(&comment); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"**It strands subscribers.**", "  - **Stranded under OLM v1 only: 1.0.0;", `&lt;b&gt;Ask&lt;/b&gt; @&#8288;all \[here\](x) \# now`} {
		if !strings.Contains(comment.String(), want) {
			t.Errorf("no %q in\n%s", want, &comment)
		}
	}
	if data, err := json.Marshal(report); err != nil || strings.Contains(string(data), "null") {
		t.Errorf("%s %v", data, err)
	}
}

func TestJSONHasTheKeyIstioOnlyForIstio(t *testing.T) {
	const lines = `{"gained":["1.26"],"lost":["1.25"]}`
	for operand, want := range map[string]string{
		"istio": `"with":{"istio":` + lines + `},"istio":` + lines + `,"streams"`,
		"kafka": `"with":{"kafka":` + lines + `},"streams"`,
	} {
		rows := fmt.Sprintf(`axes: [{name: %[1]s}]
support: [{%[1]s: "1.25", operator: "1.0"}, {%[1]s: "1.26", operator: "1.1"}]
channels: [stable]`, operand)
		before, _ := build(rows, "1.0.0")
		after, m := build(rows, "1.0.0", "1.1.0")
		data, err := json.Marshal(compareCatalogs(before, after, m))
		if err != nil || !strings.Contains(string(data), want) {
			t.Errorf("no %s in %s; error %v", want, data, err)
		}
	}
}

func TestEveryKindOfLostSupportIsShown(t *testing.T) {
	for rows, want := range map[string]string{
		`support: [{istio: 1.28..1.29, operator: "1.0"}, {istio: 1.29..1.30, operator: "2.0"}]
streams: [{name: v1.0, operator: 2.0+, istio: 1.28..1.29}]`: "Unless they set spec.version, they lose Istio 1.28\n",
		`support: [{istio: 1.28.1..1.28.4, operator: "1.0"}, {istio: 1.28.3..1.28.4, operator: "2.0"}]`: "They lose Istio 1.28.1..1.28.2\n",
		`support: [{kubernetes: 1.27+, operator: "1.0"}, {kubernetes: 1.29+, operator: "2.0"}]`:         "They lose Kubernetes 1.27..1.28\n",
	} {
		before, _ := build(rows, "1.0.0")
		after, m := build(rows, "1.0.0", "2.0.0")
		if got := text(t, compareCatalogs(before, after, m)); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestAnEditedBundleIsAssessedThoughItsEdgesStay(t *testing.T) {
	before, _ := build("", "1.0.0", "2.0.0")
	after, _ := build("", "1.0.0", "2.0.0")
	after.Bundles[1].Properties = append(after.Bundles[1].Properties,
		fbc.Property{Type: "olm.gvk.required", Value: []byte(`{"group":"example.com","version":"v1","kind":"Bucket"}`)})
	const want = "Refused under OLM v1 only: the upgrade from 1.0.0 to 2.0.0"
	if got := text(t, compareCatalogs(before, after)); !strings.Contains(got, want) {
		t.Errorf("want %q in\n%s", want, got)
	}
}
