package bundle_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

var forms = []fbc.Metadata{fbc.MetadataCSV, fbc.MetadataObject}

func imageOf(b *bundle.Bundle) string { return "registry.example.com/bundle:" + b.Name }

func opmRender(t *testing.T, form fbc.Metadata, format fbc.Format, dirs ...string) []byte {
	t.Helper()
	args := []string{
		"render",
		"-o",
		string(format),
		"--alpha-image-ref-template",
		"registry.example.com/bundle:{{.Name}}",
	}
	if form == fbc.MetadataCSV {
		args = append(args, "--migrate-level", "bundle-object-to-csv-metadata")
	}
	var messages bytes.Buffer
	opm := exec.CommandContext(t.Context(), testenv.OPM(t), append(args, dirs...)...)
	opm.Stderr = &messages
	out, err := opm.Output()
	if err != nil {
		t.Fatalf("opm: %v\n%s", err, &messages)
	}
	return out
}

func written(t *testing.T, form fbc.Metadata, format fbc.Format, bundles ...*bundle.Bundle) []byte {
	t.Helper()
	var catalog fbc.Catalog
	for _, b := range bundles {
		rendered, err := b.Render(imageOf(b), form)
		if err != nil {
			t.Fatal(err)
		}
		catalog.Bundles = append(catalog.Bundles, rendered)
	}
	var out bytes.Buffer
	if err := fbc.Write(&out, &catalog, format); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func readAll(t *testing.T, opts bundle.Options, dirs ...string) []*bundle.Bundle {
	t.Helper()
	var bundles []*bundle.Bundle
	for _, dir := range dirs {
		b, err := bundle.Read(os.DirFS(dir), dir, opts)
		if err != nil {
			t.Fatal(err)
		}
		bundles = append(bundles, b)
	}
	return bundles
}

func assertSameText(t *testing.T, got, want []byte) {
	t.Helper()
	if bytes.Equal(got, want) {
		return
	}
	ours, theirs := strings.Split(string(got)+"\n(end)", "\n"), strings.Split(string(want)+"\n(end)", "\n")
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			t.Fatalf("line %d differs\n got: %.200s\nwant: %.200s", i+1, ours[i], theirs[i])
		}
	}
	t.Fatal("the texts differ in length")
}

func bundleDirs(t testing.TB, pattern string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(pattern, "manifests"))
	if err != nil || len(found) == 0 {
		t.Fatalf("no bundles match %s: %v", pattern, err)
	}
	for i := range found {
		found[i] = filepath.Dir(found[i])
	}
	return found
}

func TestCorpusRendersAsOPMDoes(t *testing.T) {
	for _, pattern := range []string{"kiali/bundles/*", "sail/bundles/*", "odd-bundles/*/*"} {
		for _, form := range forms {
			t.Run(strings.Split(pattern, "/")[0]+"/"+string(form), func(t *testing.T) {
				t.Parallel()
				dirs := bundleDirs(t, testenv.Corpus(t, pattern))
				want := opmRender(t, form, fbc.YAML, dirs...)
				assertSameText(
					t,
					written(t, form, fbc.YAML, readAll(t, bundle.Options{Metadata: form}, dirs...)...),
					want,
				)
			})
		}
	}
}
