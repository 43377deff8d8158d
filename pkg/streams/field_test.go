package streams

import (
	"fmt"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func TestFieldInEachMetadataForm(t *testing.T) {
	b := readBundle(t, "1.0.0", bundle.Options{Thorough: true}, "v2.0", "v1.0")
	for _, test := range []struct {
		form      fbc.Metadata
		manifests []bundle.Manifest
		want      string
	}{
		{fbc.MetadataCSV, nil, `false [] ""`},
		{fbc.MetadataCSV, b.Manifests, `true [{Server v1 [v1.0 v2.0]}] "v2.0"`},
		{fbc.MetadataObject, nil, `true [{Server v1 [v1.0 v2.0]}] "v2.0"`},
	} {
		rendered, err := b.Render("example.com/demo:v1.0.0", test.form)
		if err != nil {
			t.Fatal(err)
		}
		f := new(FieldReader).Read(&rendered, test.manifests)
		expect(t, "from the manifests", fmt.Sprintf("%v %v %q", f.HasManifests, f.Allowed, f.Default), test.want)
		expect(t, "dropdown", f.Offered, "[{Server [v2.0 v1.0]}]")
		expect(t, "example", f.ExampleVersion(), "v1.0")
		expect(t, "annotation keys", f.AnnotationKeys(), "[alm-examples support]")
		expect(t, "annotation", f.Annotation("support"), "Example")
		expect(t, "missing annotation", f.Annotation("other"), "")
	}
}

func TestFieldInACRDSchema(t *testing.T) {
	schema := func(field string) string {
		return `{"openAPIV3Schema":{"properties":{"spec":{"properties":{"major":` + field + `}}}}}`
	}
	for name, test := range map[string]struct{ spec, want string }{
		"the default is the storage version's": {
			`"versions":[{"name":"v1","schema":` + schema(`{"default":"a","enum":["a"]}`) + `},` +
				`{"name":"v2","storage":true,"schema":` + schema(`{"default":"b","enum":["a","b"]}`) + `}]`,
			`[{DB v1 [a]} {DB v2 [a b]}] "b" false`,
		},
		"an integer that may be null": {
			`"versions":[{"name":"v1","storage":true,"schema":` +
				schema(`{"type":"integer","default":17,"enum":[16,17,null]}`) + `}]`,
			`[{DB v1 [16 17]}] "17" true`,
		},
		"one schema for all versions": {
			`"validation":` + schema(`{"enum":["a"]}`) + `,"versions":[{"name":"v1"},{"name":"v2"}]`,
			`[{DB v1 [a]} {DB v2 [a]}] "" false`,
		},
		"a single version without a list": {
			`"validation":` + schema(`{"default":"a","enum":["a"]}`) + `,"version":"v1"`,
			`[{DB v1 [a]}] "a" false`,
		},
		"no schema": {`"versions":[{"name":"v1","storage":true}]`, `[] "" false`},
	} {
		crd := `{"kind":"CustomResourceDefinition","spec":{"names":{"kind":"DB"},` + test.spec + `}}`
		reader := FieldReader{Field: "spec.major"}
		f := reader.Read(&fbc.Bundle{}, []bundle.Manifest{{JSON: []byte(crd)}})
		expect(t, name, fmt.Sprintf("%v %q %v", f.Allowed, f.Default, f.Integer), test.want)
	}
}

func TestOffer(t *testing.T) {
	release := versions("1.0.0")[0]
	field := &Field{Default: "v1.24.1", Offered: []Values{
		{"Gateway", []string{"v1.24.1"}},
		{"Mesh", []string{"v1.24-latest", "v1.24.1", "v1.23-latest", "v1.22.0", "nightly"}},
	}}
	fromBundle := NewOfferReader(nil).Of(release, field)
	expect(t, "without a matrix", fromBundle,
		"{[{Gateway [v1.24.1]} {Mesh [v1.24-latest v1.24.1 v1.22.0 nightly]}] [1.22 1.24] v1.24.1}")
	expect(t, "names", fromBundle.Names(), "[v1.24.1 v1.24-latest v1.22.0 nightly]")

	onlyAliases := &Field{Offered: []Values{{"Mesh", []string{"v1.23-latest"}}}}
	expect(t, "only aliases", NewOfferReader(nil).Of(release, onlyAliases).Names(), "[v1.23-latest]")

	m := parseMatrix(t, installer+`
support: [{mesh: "1.25", operator: "1.0"}, {mesh: "1.26", operator: "2.0"}]
streams: [{name: v1.25.0, operator: "1.0", default: "1.0"}, {name: v1.26.0, operator: "2.0"}]`)
	expect(t, "with a matrix", NewOfferReader(m).Of(release, field), "{[{ [v1.25.0]}] [1.25] v1.25.0}")
}
