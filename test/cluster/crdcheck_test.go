package cluster

import "testing"

// startAtFirstRelease installs 1.0.0 from stable, pinned. Two later releases,
// 1.4.0 and 2.1.0, each change a default, which OLM v1 refuses.
func startAtFirstRelease(t *testing.T) (*olmV1, project) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	example.allowAnyJump()
	newDefaults := map[string]string{"1.4.0": "dark", "2.1.0": "auto"}
	theme := "light"
	for _, version := range example.versions() {
		if changed, ok := newDefaults[version]; ok {
			theme = changed
		}
		const field = "\n                version:\n"
		example.edit(example.crd(version), field, "\n                theme: {type: string, default: "+theme+"}"+field)
	}
	o.publish(example)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "1.0.0")
	return o, example
}

func TestARefusedCRDChangeWaitsUntilTheCheckIsTurnedOff(t *testing.T) {
	o, _ := startAtFirstRelease(t)
	expectRefusal := func(at string, fragments ...string) {
		t.Helper()
		e := o.waitForRefusal(fragments...)
		progress := e.condition("Progressing")
		if e.version() != at || e.condition("Installed").Status != "True" || progress.Status != "True" ||
			progress.Reason != "Retrying" {
			t.Fatalf("want it installed at %s and retrying, got %+v", at, e.Status)
		}
		t.Log(e)
	}
	const changedDefault = "^.spec.theme: default: "

	// OLM does not fall back to 1.3.0, which it would accept, nor give in when asked again.
	o.patch(examplePackage, `{"spec":{"source":{"catalog":{"version":null}}}}`)
	expectRefusal("1.0.0", `with version "1.4.0"`, changedDefault)
	o.pin(examplePackage, "1.4.0")
	expectRefusal("1.0.0", `with version "1.4.0"`, changedDefault)
	o.expectInstalled("1.0.0")

	// A pin chooses among the releases that are one upgrade away. It cannot name one that takes several.
	o.pin(examplePackage, "2.0.0")
	expectRefusal("1.0.0", `error upgrading from currently installed version "1.0.0"`, `matching version "2.0.0"`)
	o.pin(examplePackage, "1.3.0")
	o.waitForInstall(examplePackage, "1.3.0")

	// Without the pin, every later upgrade would go unchecked too.
	o.patch(examplePackage, `{"spec":{"install":{"preflight":{"crdUpgradeSafety":{"enforcement":"None"}}},
		"source":{"catalog":{"version":"1.4.0"}}}}`)
	o.waitForInstall(examplePackage, "1.4.0")
	o.patch(examplePackage, `{"spec":{"install":{"preflight":{"crdUpgradeSafety":{"enforcement":"Strict"}}}}}`)
	o.waitForInstall(examplePackage, "1.4.0")
	o.patch(examplePackage, `{"spec":{"source":{"catalog":{"version":null}}}}`)
	expectRefusal("1.4.0", `with version "2.1.0"`, changedDefault)

	o.pin(examplePackage, "2.0.0")
	o.waitForInstall(examplePackage, "2.0.0")
	o.patch(examplePackage, `{"spec":{"install":{"preflight":{"crdUpgradeSafety":{"enforcement":"None"}}},
		"source":{"catalog":{"version":null}}}}`)
	o.waitForInstall(examplePackage, "2.1.0")
	o.expectInstalled("1.0.0", "1.3.0", "1.4.0", "2.0.0", "2.1.0")
}
