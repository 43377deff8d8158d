package cluster

import (
	"encoding/json"
	"testing"
)

// predict returns the upgrades that "olmcompat path" predicts in the published catalog.
func (o *olmV1) predict(p project, channel, from string) []string {
	o.t.Helper()
	var path struct{ Hops []string }
	cmd := p.command("path", "--olm", "v1", "--catalog", o.catalogImage(),
		"--channel", channel, "--from", from, "--format", "json")
	answer := mustRun(o.t, o.registry.trustedBy(cmd))
	must(o.t, json.Unmarshal([]byte(answer), &path))
	if len(path.Hops) == 0 {
		o.t.Fatalf("no upgrade from %s in %s: %s", from, channel, answer)
	}
	return path.Hops
}

func TestOLMv1InstallsWhatIsPublishedAndUpgradesAsPredicted(t *testing.T) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	var releases []func()
	for _, version := range example.versions()[1:] {
		releases = append(releases, example.hideRelease(version))
	}
	o.publish(example)
	o.apply(o.manifests(example, "--with", "istio=1.28"))
	// The manifests leave the account's rights to the user, and say so.
	o.waitForRefusal("is forbidden", exampleInstaller)
	o.grantClusterAdmin(examplePackage, exampleInstaller)
	o.waitForInstall(examplePackage, "1.0.0")

	want := []string{"1.0.0"}
	expectPredictedUpgrades := func(channel string) {
		t.Helper()
		want = append(want, o.predict(example, channel, want[len(want)-1])...)
		o.waitForInstall(examplePackage, want[len(want)-1])
		o.expectInstalled(want...)
	}
	for _, release := range releases {
		release()
	}
	o.publish(example)
	o.pollNow(exampleCatalog)
	expectPredictedUpgrades("stable-istio-1.28")
	if e := o.extension(examplePackage); e.condition("ChannelDeprecated").Status != "True" {
		t.Errorf("Istio 1.28 has reached its end, but the conditions are %+v", e.Status.Conditions)
	}

	for _, istio := range []string{"1.29", "1.30"} {
		o.apply(o.manifests(example, "--with", "istio="+istio))
		expectPredictedUpgrades("stable-istio-" + istio)
	}
	// A gate makes everyone pass through 1.4.0, so one prediction had two upgrades.
	o.expectInstalled("1.0.0", "1.2.0", "1.4.0", "2.0.0", "2.1.0")
}
