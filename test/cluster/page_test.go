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
	page := p.mustRun(strings.Fields("docs --format=html " + flags)...)
	embedded := regexp.MustCompile(`(?s)type="application/json">(.*?)</script>`).FindStringSubmatch(page)[1]
	var data struct {
		Plans struct{ Pool []json.RawMessage }
	}
	must(p.t, json.Unmarshal([]byte(embedded), &data))
	for _, item := range data.Plans.Pool {
		var text string
		isText := json.Unmarshal(item, &text) == nil
		if isText && strings.HasPrefix(text, "apiVersion:") && containsAll(text, fragments) {
			return text
		}
	}
	p.t.Fatalf("the page has no manifest with %q", fragments)
	return ""
}

func TestOLMv0TakesThePagesManifests(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	o.publish(example)
	const names = "--namespace=" + namespace + " --catalog-source=catalog"
	o.apply(example.manifestOf(names, "startingCSV: meshlens.v1.3.0", "channel: stable\n"))
	o.approve(o.waitForPlan("1.3.0"))
	o.waitForInstall(examplePackage, "1.3.0")
	waiting := o.waitForPlan("1.4.0")

	o.apply(example.manifestOf(names, "Automatic", "channel: stable-istio-1.29\n"))
	o.approve(waiting)
	o.waitForInstall(examplePackage, "2.0.0")
}

func TestOLMv1TakesThePagesManifests(t *testing.T) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	o.publish(example)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.createNamespace(examplePackage)
	o.mustKubectl("-n", examplePackage, "create", "serviceaccount", exampleInstaller)
	o.grantClusterAdmin(examplePackage, exampleInstaller)
	o.apply(example.manifestOf("", "ClusterExtension", `version: "1.3.0"`, "[stable]"))
	o.waitForInstall(examplePackage, "1.3.0")
	o.apply(example.manifestOf("", "ClusterExtension", "[stable-istio-1.30]"))
	o.waitForInstall(examplePackage, "2.1.0")
}
