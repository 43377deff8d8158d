package bundle_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func render(t *testing.T, b *bundle.Bundle, image string, form fbc.Metadata) fbc.Bundle {
	t.Helper()
	rendered, err := b.Render(image, form)
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

func fromRendered(t *testing.T, rendered fbc.Bundle) *bundle.Bundle {
	t.Helper()
	b, err := bundle.FromRendered(rendered)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestRenderedBundleKeepsItsImageAndMigrates(t *testing.T) {
	const image = "registry.example.com/first"
	for _, odd := range oddities(t) {
		source := odd.files.read(t, bundle.Options{Thorough: true})
		for _, change := range [][2]fbc.Metadata{{"object", "object"}, {"object", "csv"}, {"csv", "csv"}} {
			b := fromRendered(t, render(t, source, image, change[0]))
			if diff := cmp.Diff(
				render(t, source, image, change[1]),
				render(t, b, "registry.example.com/second", change[1]),
			); diff != "" {
				t.Errorf("%s, %v:\n%s", odd.name, change, diff)
			}
			if !b.Version.EQ(source.Version) || b.Release != source.Release || b.Description != source.Description {
				t.Errorf(
					"%s, %v: got %s, release %q, described as %q",
					odd.name,
					change,
					b.Version,
					b.Release,
					b.Description,
				)
			}
		}
	}
}

func TestEqualContentIsKeptOnce(t *testing.T) {
	opts := bundle.Options{Thorough: true}
	a, b := gauge(t).read(t, opts), gauge(t).edit(csvFile, "version: 1.2.0", "version: 1.3.0").read(t, opts)
	if &a.Icon.Data[0] != &b.Icon.Data[0] || &a.Manifests[0].JSON[0] != &b.Manifests[0].JSON[0] {
		t.Error("each bundle has its own copy of the icon or the CRD")
	}
	runtime.KeepAlive(a)
}

func TestWithoutAnImageTheManifestsStay(t *testing.T) {
	b := gauge(t).read(t, bundle.Options{Thorough: true})
	if diff := cmp.Diff(render(t, b, "", fbc.MetadataObject), render(t, b, "", fbc.MetadataCSV)); diff != "" {
		t.Error(diff)
	}
}

func TestFormsThatCannotBeRendered(t *testing.T) {
	b := gauge(t).read(t, bundle.Options{})
	abridged := gauge(t).read(t, bundle.Options{Thorough: true, Abridge: func(bundle.Manifest) []byte { return nil }})
	for want, try := range map[string]struct {
		b     *bundle.Bundle
		image string
		form  fbc.Metadata
	}{
		"not read with that form": {b, "i", fbc.MetadataObject},
		"in the object form":      {abridged, "i", fbc.MetadataObject},
		"without an image":        {b, "", fbc.MetadataCSV},
		"the forms are":           {b, "i", "xml"},
		"lacks the manifests":     {fromRendered(t, render(t, b, "i", fbc.MetadataCSV)), "i", fbc.MetadataObject},
	} {
		if _, err := try.b.Render(try.image, try.form); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBadRenderedBundle(t *testing.T) {
	const identity = `{"type": "olm.package", "value": {"packageName": "p", "version": "1.0.0"}}`
	for want, properties := range map[string]string{
		"it has 0 olm.package":       "",
		"it has 2 olm.package":       identity + "," + identity,
		`property says "q"`:          strings.Replace(identity, `"p"`, `"q"`, 1),
		`"1.0" is not a semantic`:    strings.Replace(identity, "1.0.0", "1.0", 1),
		"olm.bundle.object property": identity + `, {"type": "olm.bundle.object", "value": {"data": "?"}}`,
		"olm.csv.metadata property":  identity + `, {"type": "olm.csv.metadata", "value": []}`,
	} {
		rendered := fbc.Bundle{Name: "p.v1", Package: "p"}
		if err := json.Unmarshal([]byte("["+properties+"]"), &rendered.Properties); err != nil {
			t.Fatal(err)
		}
		if _, err := bundle.FromRendered(rendered); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
