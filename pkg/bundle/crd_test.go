package bundle_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/bundle"
)

func TestABundleHasADefectWhereOPMRefusesIt(t *testing.T) {
	g := gauge(t)
	inSchema := func(line string) fixture { return g.edit(crdFile, "minimum: 1", line) }
	old := func(more string) fixture { return g.with("manifests/old.yaml", oldCRD+more) }
	const validation = "  validation:\n    openAPIV3Schema:\n      required: true\n"
	for name, c := range map[string]struct {
		files  fixture
		defect string
	}{
		"list for text": {
			g.edit(crdFile, "type: integer", "type: [integer]"),
			"crd.yaml:24: error: opm refuses this bundle: spec.versions.0.schema.openAPIV3Schema.properties.spec." +
				"properties.interval.type must be text, not a list",
		},
		"text for a number":    {inSchema("maximum: ten"), `maximum must be a number, not "ten"`},
		"fraction":             {inSchema("maxLength: 1.5"), "maxLength must be a whole number, not 1.5"},
		"number for text":      {inSchema("pattern: 1"), "pattern must be text, not 1"},
		"inside items":         {inSchema("items: [{nullable: 1}]"), "items.0.nullable must be true or false"},
		"additionalProperties": {inSchema("additionalProperties: 1"), "additionalProperties cannot be 1"},
		"outside the schema":   {g.edit(crdFile, "served: true", `served: "true"`), "served must be true or false"},
		"label":                {g.edit(crdFile, "metadata:\n", "metadata:\n  labels: {a: 1}\n"), "labels.a must be text"},
		"another group":        {g.edit(crdFile, "apiextensions.k8s.io/v1", "v1"), "v1 has no CustomResourceDefinition"},
		"v1beta1":              {old(validation), "old.yaml:9: error: opm refuses this bundle: spec.validation"},
		"CSV's status":         {g.with(csvFile, g[csvFile]+"status: {phase: 1}\n"), "status.phase must be text"},

		"items takes anything":  {inSchema("items: ten"), ""},
		"so does default":       {inSchema("default: {type: [1]}"), ""},
		"unknown key":           {inSchema("Maximum: ten"), ""},
		"whole float":           {inSchema("maxLength: 1.0"), ""},
		"v1 has no validation":  {g.with(crdFile, g[crdFile]+validation), ""},
		"icon that is not data": {g.edit(csvFile, "base64data: ", "base64data: x"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, opts := range everyWay {
				defects := c.files.read(t, opts).Defects
				if (len(defects) == 0) != (c.defect == "") || !strings.Contains(fmt.Sprint(defects), c.defect) {
					t.Errorf("with %+v, want %q, got %v", opts, c.defect, defects)
				}
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, c.files.fs()); err != nil {
				t.Fatal(err)
			}
			output, err := exec.CommandContext(t.Context(), testenv.OPM(t), "render", dir, "--migrate-level=all",
				"--alpha-image-ref-template=registry.example.com/bundle").CombinedOutput()
			if (err == nil) != (c.defect == "") {
				t.Errorf("opm disagrees: %v\n%.300s", err, output)
			}
		})
	}
}

// fieldPaths returns the keys that lead to every field of a type, with "0" for a list's item. It follows a
// schema into the schemas that it holds, but no further.
func fieldPaths(goType reflect.Type, outer []reflect.Type) [][]string {
	paths := [][]string{nil}
	add := func(key string, inner reflect.Type) {
		for _, rest := range fieldPaths(inner, append(slices.Clip(outer), goType)) {
			paths = append(paths, append([]string{key}, rest...))
		}
	}
	switch goType.Kind() {
	case reflect.Pointer:
		return fieldPaths(goType.Elem(), outer)
	case reflect.Slice:
		add("0", goType.Elem())
	case reflect.Map:
		add("key", goType.Elem())
	case reflect.Struct:
		if slices.Contains(outer, goType) || strings.HasPrefix(goType.Name(), "JSONSchemaPropsOr") {
			return [][]string{nil, {"type"}, {"0"}, {"0", "type"}}
		}
		for field := range goType.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				add(name, field.Type)
			}
		}
	default:
	}
	return paths
}

func TestEveryFieldOfACRDTakesWhatOPMsDecoderTakes(t *testing.T) {
	g := gauge(t)
	for apiVersion, crd := range map[string]reflect.Type{
		"v1":      reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](),
		"v1beta1": reflect.TypeFor[apiextensionsv1beta1.CustomResourceDefinition](),
	} {
		for _, path := range fieldPaths(crd, nil)[1:] {
			for _, value := range []string{`null`, `"text"`, `true`, `3000000000`, `1.5`, `[]`, `{}`} {
				for _, key := range slices.Backward(path) {
					if key == "0" {
						value = "[" + value + "]"
					} else {
						value = fmt.Sprintf("{%q:%s}", key, value)
					}
				}
				text := `{"apiVersion":"apiextensions.k8s.io/` + apiVersion + `","kind":"CustomResourceDefinition",` + value[1:]
				if !json.Valid([]byte(text)) {
					t.Fatal(text)
				}
				want := kjson.Unmarshal([]byte(text), reflect.New(crd).Interface())
				b, err := bundle.Read(g.with("manifests/x.json", text).fs(), "b", bundle.Options{})
				if accepted := err == nil && len(b.Defects) == 0; accepted != (want == nil) {
					t.Errorf("%s: accepted is %t, but the decoder says %v", text, accepted, want)
				}
			}
		}
	}
}

func TestASchemaThatRepeatsHidesNoFault(t *testing.T) {
	long := gauge(t).edit(crdFile, "It must be > 0.", strings.Repeat("It must be long. ", 40))
	asValidation := func(apiVersion string) fixture {
		const schema = "  validation:\n    openAPIV3Schema:\n      required: true\n      description: "
		crd := strings.Replace(oldCRD, "v1beta1", apiVersion, 1)
		return long.with("manifests/old.yaml", crd+schema+strings.Repeat("long ", 200)+"\n")
	}
	for range 2 {
		for _, sound := range []fixture{long, asValidation("v1")} {
			if defects := sound.read(t, bundle.Options{}).Defects; len(defects) > 0 {
				t.Fatal(defects)
			}
		}
		for want, files := range map[string]fixture{
			"crd.yaml:23: error: not valid YAML": long.edit(crdFile, "minimum: 1", "minimum: 1: 2"),
			"minimum must be a number":           long.edit(crdFile, "minimum: 1", "minimum: x"),
			"required must be a list":            asValidation("v1beta1"),
		} {
			b, err := bundle.Read(files.fs(), "b", bundle.Options{})
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(b.Defects)
			}
			if !strings.Contains(got, want) {
				t.Errorf("want %q, got %s", want, got)
			}
		}
	}
}
