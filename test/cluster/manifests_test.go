package cluster

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// newRenamedProject is the example as another package, whose channels for Istio start with another word.
func newRenamedProject(t testing.TB, pkg, channel string) project {
	p := newProject(t)
	bundles := os.DirFS(p.bundle(""))
	annotations, err := fs.Glob(bundles, "*/metadata/annotations.yaml")
	must(t, err)
	for _, name := range annotations {
		p.edit(filepath.Join(p.bundle(""), name), "package.v1: "+examplePackage, fmt.Sprintf("package.v1: %q", pkg))
	}
	p.edit(p.matrix(), "package: "+examplePackage, fmt.Sprintf("package: %q", pkg))
	p.edit(p.matrix(), "name: stable-istio-{istio}", `name: "`+channel+`{istio}"`)
	return p
}

// manifestsFor returns what "olmcompat publish manifests" prints for Istio 1.29.
func (p project) manifestsFor(olm, image string, flags ...string) string {
	p.t.Helper()
	args := []string{"publish", "manifests", "--with", "istio=1.29", "--olm", olm, "--catalog-image", image}
	return p.mustRun(append(args, flags...)...)
}

func TestTheAPIServerAcceptsEveryManifest(t *testing.T) {
	const image = "registry.example.com/catalog:v1"
	c := startCluster(t)
	c.installCRDs(os.Getenv("OLMCOMPAT_OLM_CRDS"))
	c.installCRDs(os.Getenv("OLMCOMPAT_OLM_V1_MANIFEST"))
	for pkg, channel := range map[string]string{
		"capital":                          "Istio-",
		"underscore":                       "istio_",
		"3scale":                           "",
		"123":                              "",
		"no":                               "",
		strings.Repeat("long", 15) + "est": "istio-",
	} {
		p := newRenamedProject(t, pkg, channel)
		c.apply(p.manifestsFor("v0", image, "--scratch"))
		c.apply(p.manifestsFor("v1", image))
	}
	example := newProject(t)
	digest := "@sha256:" + strings.Repeat("0", 64)
	for _, image := range []string{
		"registry.example.com/catalog",
		"localhost:5000/catalog",
		"docker.io/catalog",
		"localhost:5000/catalog" + digest,
		image + digest,
	} {
		c.apply(example.manifestsFor("v0", image))
		c.apply(example.manifestsFor("v1", image))
	}

	// The server does refuse the values that olmcompat takes care never to print.
	sound := example.manifestsFor("v1", image)
	for _, fault := range []struct{ old, replacement, want string }{
		{"stable-istio-", "Istio-", "channels entries must be valid"},
		{"stable-istio-", "istio_", "channels entries must be valid"},
		{image, "registry.example.com/catalog", "must end with a digest or a tag"},
		{image, "catalog:v1", "a valid name is required"},
		{image, `"[::1]:5000/catalog:v1"`, "must start with a valid domain"},
		{image, "localhost:5000/catalog:" + strings.Repeat("a", 120), "more than 127 characters"},
	} {
		result := run(t, c.applyCommand(strings.Replace(sound, fault.old, fault.replacement, 1)))
		if result.status == 0 || !strings.Contains(result.stderr, fault.want) {
			t.Errorf("%s gives %s", fault.replacement, result)
		}
	}
}

func TestOLMMakesAServiceForAPackageThatStartsWithADigit(t *testing.T) {
	const pkg = "3scale"
	o := startOLMv0(startCluster(t))
	p := newRenamedProject(t, pkg, "istio-")
	o.apply(p.manifestsFor("v0", "registry.example.com/catalog:v1", "--namespace", pkg))
	o.eventually(func() error {
		return o.get(pkg, "catalog-"+pkg, &corev1.Service{})
	})
}

func TestOLMv1InstallsFromAChannelThatItCannotName(t *testing.T) {
	o, p := startOLMv1(startCluster(t)), newRenamedProject(t, examplePackage, "Istio_")
	o.publish(p)
	o.grantClusterAdmin(examplePackage, exampleInstaller)
	o.apply(p.manifestsFor("v1", strings.TrimSuffix(o.catalogImage(), ":latest")))
	o.waitForInstall(examplePackage, "2.0.0")
}
