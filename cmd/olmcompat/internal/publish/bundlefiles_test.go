package publish

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
)

func TestOnlyTheBundleIsPublished(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "bundle")
	for name, text := range map[string]string{
		"manifests/windows.yaml":      "\xef\xbb\xbfkind: Service\r\n",
		"manifests/no-extension":      "kind: Service\n",
		"manifests/README.md":         "About this bundle\n",
		"manifests/.DS_Store":         "\x00\x01",
		"manifests/old/crd.yaml":      "kind: Service\n",
		"metadata/annotations.yaml":   "annotations: {}\n",
		"tests/scorecard/config.yaml": "stages: []\n",
		"release-config.yaml":         "catalog_templates: []\n",
		"../shared.yaml":              "kind: Role\n",
		"../private.yaml":             "password: secret\n",
	} {
		publishtest.Write(t, filepath.Join(dir, name), text)
	}
	for link, target := range map[string]string{"manifests/role.yaml": "shared.yaml", "tests/private.yaml": "private.yaml"} {
		if err := os.Symlink(filepath.Join(outer, target), filepath.Join(dir, link)); err != nil {
			t.Skip("cannot make links here:", err)
		}
	}
	files, err := ReadBundleFiles(dir)
	publishtest.Must(t, err)
	want := BundleFiles{
		"manifests/windows.yaml":      []byte("kind: Service\n"),
		"manifests/no-extension":      []byte("kind: Service\n"),
		"manifests/role.yaml":         []byte("kind: Role\n"),
		"metadata/annotations.yaml":   []byte("annotations: {}\n"),
		"tests/scorecard/config.yaml": []byte("stages: []\n"),
	}
	if diff := cmp.Diff(want, files); diff != "" {
		t.Error(diff)
	}
}
