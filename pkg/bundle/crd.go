package bundle

import (
	"path"
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const (
	crdV1      = "apiextensions.k8s.io/v1"
	crdV1beta1 = "apiextensions.k8s.io/v1beta1"
	// schemaKey is the key under which nearly all of a CRD's bytes are. The csv form needs none of them.
	schemaKey = "openAPIV3Schema"
)

// schemas remembers the parts of v1 CRDs' schemas that opm accepts. Most of them repeat from release to
// release, and are then neither parsed nor checked again.
var schemas = yamljson.NewOutliner(schemaKey)

// crdTypes holds the type that opm decodes a CRD into, by its apiVersion.
var crdTypes = map[string]func() *yamljson.Type{
	crdV1: sync.OnceValue(crdType[
		apiextensionsv1.CustomResourceDefinition, apiextensionsv1.JSONSchemaProps,
		apiextensionsv1.JSONSchemaPropsOrArray, apiextensionsv1.JSONSchemaPropsOrBool, apiextensionsv1.JSON,
	]),
	crdV1beta1: sync.OnceValue(crdType[
		apiextensionsv1beta1.CustomResourceDefinition, apiextensionsv1beta1.JSONSchemaProps,
		apiextensionsv1beta1.JSONSchemaPropsOrArray, apiextensionsv1beta1.JSONSchemaPropsOrBool,
		apiextensionsv1beta1.JSON,
	]),
}

// crdType describes the common types in a schema that decode themselves. Left to the decoder, they would take
// longer than all the rest of a command.
func crdType[CRD, Schema, SchemaOrList, SchemaOrBool, Raw any]() *yamljson.Type {
	schema, anything := reflect.TypeFor[Schema](), reflect.TypeFor[any]()
	return yamljson.TypeOf[CRD](yamljson.Unions{
		reflect.TypeFor[SchemaOrList](): {schema, reflect.SliceOf(schema), anything},
		reflect.TypeFor[SchemaOrBool](): {schema, reflect.TypeFor[bool]()},
		reflect.TypeFor[Raw]():          {anything},
	})
}

// crdNames is the part of a CRD that says which APIs it serves.
type crdNames struct {
	Spec struct {
		Group   string `json:"group"`
		Version string `json:"version"`
		Names   struct {
			Kind   string `json:"kind"`
			Plural string `json:"plural"`
		} `json:"names"`
		Versions []struct {
			Name string `json:"name"`
		} `json:"versions"`
	} `json:"spec"`
}

// addCRD checks a CRD as opm does, and records the APIs that it serves.
func (r *reader) addCRD(m *manifests, f *file, apiVersion string) error {
	const hint = "write apiVersion: " + crdV1
	version := path.Base(apiVersion)
	if version != "v1" && version != "v1beta1" {
		const message = "this CRD provides no API, as opm knows only v1 and v1beta1 CRDs"
		r.warn(diag.RuleBundleFileDropped, f.positionAt("apiVersion"), message, hint)
		return nil
	}
	crd := new(crdNames)
	if kjson.Unmarshal(yamljson.NullValuesOf(f.json, schemaKey), crd) != nil {
		fixed, unquoted, err := decode[crdNames](f)
		if err != nil {
			return err
		}
		crd = fixed
		r.warnUnquoted(unquoted)
	}
	if typeOf, known := crdTypes[apiVersion]; !known {
		message := "opm refuses this bundle, as " + apiVersion + " has no " + kindCRD
		r.warn(diag.RuleBundleFileDropped, f.positionAt("apiVersion"), message, hint)
	} else if r.checkTypes(f, typeOf()) && apiVersion == crdV1 {
		schemas.Pass(f.outline)
	}
	serve := func(version string) {
		kind := gvk{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind, Version: version}
		m.served = append(m.served, servedAPI{gvk: kind, plural: crd.Spec.Names.Plural})
	}
	for _, v := range crd.Spec.Versions {
		serve(v.Name)
	}
	if version == "v1beta1" && crd.Spec.Version != "" {
		serve(crd.Spec.Version)
	}
	return nil
}
