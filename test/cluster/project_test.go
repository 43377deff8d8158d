package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const examplePackage = "meshlens"

// project is a copy of the example, as init writes it.
type project struct {
	t   testing.TB
	dir string
}

func newProject(t testing.TB) project {
	p := project{t, t.TempDir()}
	succeed(t, p.olmcompat("init", "--example"))
	return p
}

func (p project) olmcompat(args ...string) *exec.Cmd {
	cmd := command(p.t, os.DevNull, built("olmcompat"), args...)
	cmd.Dir = p.dir
	return cmd
}

func (p project) matrix() string { return filepath.Join(p.dir, "compat", examplePackage+".yaml") }

func (p project) bundle(version string, elem ...string) string {
	return filepath.Join(p.dir, "bundles", examplePackage, version, filepath.Join(elem...))
}

func (p project) crd(version string) string {
	return p.bundle(version, "manifests", examplePackage+".crd.yaml")
}

func (p project) csv(version string) string {
	return p.bundle(version, "manifests", examplePackage+".clusterserviceversion.yaml")
}

// versions lists the releases, oldest first.
func (p project) versions() (versions []string) {
	folders, err := os.ReadDir(p.bundle(""))
	must(p.t, err)
	for _, folder := range folders {
		versions = append(versions, folder.Name())
	}
	return versions
}

func (p project) edit(path, old, replacement string) {
	p.t.Helper()
	text := readFile(p.t, path)
	if !strings.Contains(text, old) {
		p.t.Fatalf("%s lacks %q", path, old)
	}
	writeFile(p.t, path, strings.Replace(text, old, replacement, 1))
}

// holdBack takes a release out of the project until publish is called.
func (p project) holdBack(version string) (publish func()) {
	aside := filepath.Join(p.dir, "unreleased-"+version)
	must(p.t, os.Rename(p.bundle(version), aside))
	return func() { must(p.t, os.Rename(aside, p.bundle(version))) }
}

func meshLens(namespace, name, spec string) string {
	return `{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
		"metadata": {"namespace": "` + namespace + `", "name": "` + name + `"}, "spec": ` + spec + `}`
}
