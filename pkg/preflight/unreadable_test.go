package preflight

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func TestUnreadableNamesTheFile(t *testing.T) {
	const other = "manifests/other.yaml"
	for name, c := range map[string]struct {
		damage func(demo) demo
		file   string
	}{
		"syntax":      {func(d demo) demo { return d.edit(crdFile, "{type: integer}", "a: b") }, crdFile},
		"wrong type":  {func(d demo) demo { return d.edit(crdFile, "integer", "[integer]") }, crdFile},
		"no storage":  {func(d demo) demo { return d.edit(crdFile, "storage:", "storag:") }, crdFile},
		"no schema":   {func(d demo) demo { return d.edit(crdFile, "schema:", "shema:") }, crdFile},
		"dropped":     {func(d demo) demo { return d.with(other, "x: [") }, other},
		"second part": {func(d demo) demo { return d.appendTo(crdFile, "---\nkind: Role\n") }, crdFile},
		"annotations": {func(d demo) demo { return d.with(annotationsFile, "x: [") }, annotationsFile},
	} {
		files := newDemo("1.0.0")
		source, entry := files.load(t)
		c.damage(files)
		err := NewChecker(nil, source).Unreadable(entry)
		if !strings.Contains(fmt.Sprint(err), "bundles/demo/"+c.file) {
			t.Errorf("%s: got %v, want an error that names %s", name, err, c.file)
		}
	}
}

func TestMissingManifestsAreNotUnreadable(t *testing.T) {
	source, entry := newDemo("1.0.0").load(t)
	for checker, want := range map[*Checker]bool{NewChecker(nil): false, NewChecker(nil, source): true} {
		must(t, checker.Unreadable(entry))
		if got := checker.HasManifests(entry); got != want {
			t.Errorf("HasManifests is %t, want %t", got, want)
		}
	}
}

func TestUnreadableProperties(t *testing.T) {
	source, _ := newDemo("1.0.0").load(t)
	for _, p := range []fbc.Property{
		{Type: "olm.bundle.object", Value: []byte(`{"data":"not base64"}`)},
		{Type: "olm.bundle.object", Value: []byte(`{"data":"e30="}`)},
		{Type: "olm.gvk", Value: []byte(`{"kind":1}`)},
		{Type: "olm.csv.metadata", Value: []byte(`{"installModes":"all"}`)},
	} {
		entry := &fbc.Bundle{Name: source.Name, Properties: []fbc.Property{p}, At: diag.Position{File: "catalog.yaml"}}
		// A sound bundle does not make up for a damaged copy in the catalog.
		for _, checker := range []*Checker{NewChecker(nil), NewChecker(nil, source)} {
			got := fmt.Sprint(checker.Unreadable(entry))
			if !strings.Contains(got, p.Type) || !strings.Contains(got, "catalog.yaml") {
				t.Errorf("%s: got %s, want an error that names %s and the catalog", p.Value, got, p.Type)
			}
		}
	}
}
