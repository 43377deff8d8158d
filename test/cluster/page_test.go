package cluster

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

// manifestOf returns the manifest in a support page that has all the fragments.
func (p project) manifestOf(flags string, fragments ...string) string {
	p.t.Helper()
	page := succeed(p.t, p.olmcompat(strings.Fields("docs --format=html "+flags)...))
	var data struct{ Plans struct{ Pool []any } }
	must(
		p.t,
		json.Unmarshal(
			[]byte(regexp.MustCompile(`(?s)type="application/json">(.*?)</script>`).FindStringSubmatch(page)[1]),
			&data,
		),
	)
	for _, item := range data.Plans.Pool {
		text, _ := item.(string)
		found := strings.HasPrefix(text, "apiVersion:")
		for _, fragment := range fragments {
			found = found && strings.Contains(text, fragment)
		}
		if found {
			return text
		}
	}
	p.t.Fatalf("the page has no manifest with %q", fragments)
	return ""
}

func TestOLMv0TakesThePagesManifests(t *testing.T) {
	o, example := startOLM(startCluster(t)), newProject(t)
	o.publish(example)
	const names = "--namespace=" + namespace + " --catalog-source=catalog"
	o.apply(example.manifestOf(names, "startingCSV: meshlens.v1.3.0", "channel: stable\n"))
	succeed(
		t,
		o.kubectl(
			"-n",
			namespace,
			"patch",
			"installplan",
			o.waitForPlan("1.3.0").Name,
			"--type=merge",
			"-p",
			`{"spec":{"approved":true}}`,
		),
	)
	o.waitForInstall(examplePackage, "1.3.0")
	waiting := o.waitForPlan("1.4.0")

	o.apply(example.manifestOf(names, "Automatic", "channel: stable-istio-1.29\n"))
	succeed(
		t,
		o.kubectl(
			"-n",
			namespace,
			"patch",
			"installplan",
			waiting.Name,
			"--type=merge",
			"-p",
			`{"spec":{"approved":true}}`,
		),
	)
	o.waitForInstall(examplePackage, "2.0.0")
}

func TestOLMv1TakesThePagesManifests(t *testing.T) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	o.publish(example)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.createNamespace(examplePackage)
	succeed(t, o.kubectl("-n", examplePackage, "create", "serviceaccount", exampleInstaller))
	o.empower(examplePackage, exampleInstaller)
	o.apply(example.manifestOf("", "ClusterExtension", `version: "1.3.0"`, "[stable]"))
	o.waitForInstall(examplePackage, "1.3.0")
	o.apply(example.manifestOf("", "ClusterExtension", "[stable-istio-1.30]"))
	o.waitForInstall(examplePackage, "2.1.0")
}
