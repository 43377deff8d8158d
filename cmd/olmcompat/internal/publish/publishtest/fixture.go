// Package publishtest has helpers for the tests of the publish packages. They make
// projects from the example's bundles, read and edit files, and run the real opm.
package publishtest

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Support is part of a matrix for the example's releases, 1.0.0 to 2.1.0. It gives each Istio version a channel.
const Support = `
support:
  - {istio: "1.28", operator: "1.0..1.2"}
  - {istio: "1.29", operator: "1.1..2.0"}
  - {istio: "1.30", operator: "1.4+"}
channels: [{name: stable}, {name: "stable-istio-{istio}"}]
`

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Bundles copies the example's bundles to a temporary folder, with their package renamed to pkg.
func Bundles(t testing.TB, pkg string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range Tree(t, testenv.Repo("bundles", "meshlens")) {
		Write(t, filepath.Join(dir, name), strings.ReplaceAll(text, "meshlens", pkg))
	}
	return dir
}

// Load returns one project. Its matrix has the bundles, which are a path or a YAML list, and the keys in rest.
func Load(t testing.TB, pkg, bundles, rest string) []*catalog.Project {
	t.Helper()
	if !strings.Contains(rest, "image:") {
		rest += "\nimage: registry.example.com/{package}-bundle:v{version}"
	}
	text := "schema: olmcompat/v1\npackage: " + pkg + "\nbundles: " + bundles + "\n" + rest + "\n"
	m, err := matrix.Parse([]byte(text), "matrix.yaml")
	Must(t, err)
	project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{Thorough: true})
	Must(t, err)
	return []*catalog.Project{project}
}

// Write writes a file and its folders.
func Write(t testing.TB, path, text string) {
	t.Helper()
	Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
}

// CSV returns the path of a release's CSV.
func CSV(t testing.TB, bundles, release string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(bundles, release, "manifests", "*.clusterserviceversion.yaml"))
	if len(paths) != 1 {
		t.Fatalf("%s has the CSVs %v", release, paths)
	}
	return paths[0]
}

// AddGuard makes a release's CSV name a guard's image, and claim some architectures.
func AddGuard(t testing.TB, bundles, release, image string, architectures ...string) {
	t.Helper()
	var csv map[string]any
	path := CSV(t, bundles, release)
	data, err := os.ReadFile(path)
	Must(t, errors.Join(err, yaml.Unmarshal(data, &csv)))
	labels := map[string]string{"operatorframework.io/arch.riscv64": "unsupported"}
	for _, architecture := range architectures {
		labels["operatorframework.io/arch."+architecture] = "supported"
	}
	csv["metadata"].(map[string]any)["labels"] = labels
	csv["spec"].(map[string]any)["relatedImages"] = []map[string]string{{"name": "olmcompat-guard", "image": image}}
	data, err = yaml.Marshal(csv)
	Must(t, err)
	Write(t, path, string(data))
}

// PushIndex pushes an image for each of some platforms, such as "linux/s390x", under one tag.
func PushIndex(t testing.TB, server *registrytest.Server, reference string, platforms ...string) {
	t.Helper()
	var index v1.ImageIndex = empty.Index
	for _, text := range platforms {
		platform, err := v1.ParsePlatform(text)
		Must(t, err)
		index = mutate.AppendManifests(index,
			mutate.IndexAddendum{Add: empty.Image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	tag, err := name.NewTag(reference)
	Must(t, err)
	Must(t, remote.WriteIndex(tag, index, remote.WithTransport(server)))
}

// Replace replaces the first occurrence of old in a file. The test fails if there is none.
func Replace(t testing.TB, path, old, with string) {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	if !bytes.Contains(data, []byte(old)) {
		t.Fatalf("%s does not hold %q", path, old)
	}
	Write(t, path, strings.Replace(string(data), old, with, 1))
}

// Tree returns the text of each file under dir.
func Tree(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

// WantRefusal checks that err is a [diag.RefusedError] whose findings contain each of the parts.
func WantRefusal(t testing.TB, err error, parts ...string) {
	t.Helper()
	refusal, ok := errors.AsType[*diag.RefusedError](err)
	if !ok {
		t.Fatalf("want a refusal, got %v", err)
	}
	WantFindings(t, refusal.Findings, parts...)
}

// WantFindings checks that the text of the findings contains each of the parts.
func WantFindings(t testing.TB, findings []diag.Finding, parts ...string) {
	t.Helper()
	text := (&diag.RefusedError{Findings: findings}).Error()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// OPM runs the real opm and returns what it prints.
func OPM(t testing.TB, args ...string) string {
	t.Helper()
	return RunOPM(t, testenv.OPM(t), args...)
}

// RunOPM is [OPM] for another build of it.
func RunOPM(t testing.TB, opm string, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	policy := filepath.Join(dir, "policy.json")
	Write(t, policy, `{"default": [{"type": "insecureAcceptAnything"}]}`)
	cmd := exec.CommandContext(t.Context(), opm, args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir, "CONTAINERS_POLICY_JSON=" + policy}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("opm %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout)
}
