package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These are names in the project that "olmcompat init --example" writes, and in the manifests for it.
const (
	examplePackage      = "meshlens"
	exampleDeployment   = examplePackage + "-operator"
	exampleCatalog      = examplePackage + "-catalog"
	exampleInstaller    = examplePackage + "-installer"
	exampleSubscription = "subscriptions.operators.coreos.com/" + examplePackage
	exampleCRD          = "crd/meshlenses.meshlens.example.com"
)

func csvName(version string) string { return examplePackage + ".v" + version }

// project is a copy of the example, as init writes it.
type project struct {
	t   testing.TB
	dir string
}

func newProject(t testing.TB) project {
	p := project{t, t.TempDir()}
	p.mustRun("init", "--example")
	return p
}

// command prepares olmcompat to run in the project's folder, with no cluster unless a flag names one.
func (p project) command(args ...string) *exec.Cmd {
	cmd := newCommand(p.t.Context(), p.t, os.DevNull, builtProgram("olmcompat"), args...)
	cmd.Dir = p.dir
	return cmd
}

// run runs olmcompat, whatever its exit status.
func (p project) run(args ...string) commandResult {
	p.t.Helper()
	return run(p.t, p.command(args...))
}

// mustRun runs olmcompat, which must succeed, and returns its standard output.
func (p project) mustRun(args ...string) string {
	p.t.Helper()
	return mustRun(p.t, p.command(args...))
}

// release runs "olmcompat release" with arguments that are separated by spaces.
func (p project) release(args string) {
	p.t.Helper()
	p.mustRun(strings.Fields("release " + args)...)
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

// edit replaces the first occurrence of old in a file, which must have one.
func (p project) edit(path, old, replacement string) {
	p.t.Helper()
	text := readFile(p.t, path)
	if !strings.Contains(text, old) {
		p.t.Fatalf("%s lacks %q", path, old)
	}
	writeFile(p.t, path, strings.Replace(text, old, replacement, 1))
}

// hideRelease takes a release out of the project until restore is called.
func (p project) hideRelease(version string) (restore func()) {
	aside := filepath.Join(p.dir, "unreleased-"+version)
	must(p.t, os.Rename(p.bundle(version), aside))
	return func() { must(p.t, os.Rename(aside, p.bundle(version))) }
}

// meshLens returns the manifest of the example's custom resource.
func meshLens(namespace, name, spec string) string {
	return `{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
		"metadata": {"namespace": "` + namespace + `", "name": "` + name + `"}, "spec": ` + spec + `}`
}

// allowAnyJump makes stable offer 1.4.0 to 1.0.0, although the two share no Istio.
func (p project) allowAnyJump() {
	p.edit(p.matrix(), "\ndefaultChannel:", "\njumps: any\ndefaultChannel:")
}
