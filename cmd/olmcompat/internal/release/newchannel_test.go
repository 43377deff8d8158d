package release_test

import (
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// withBreak returns a package as Strimzi is published: 2.0.0 drops the stored CRD version, and no edge leads to it.
func withBreak(t *testing.T, rows string) projecttest.Project {
	const channels = "channels: [{name: old, operator: 1.0..1.1}, {name: new, operator: 2.0+}]\njumps: none\n"
	p := installable(t, channels, "1.0.0", "1.1.0", "2.0.0")
	p.Replace("bundles/2.0.0/manifests/crd.yaml", "name: v1\n", "name: v2\n")
	p.Replace("bundles/2.0.0/manifests/csv.yaml", "version: v1\n", "version: v2\n")
	publish(p)
	p.Replace(projecttest.MatrixFile, channels,
		"published: ../hub\naxes: [kafka]\nsupport: [{kafka: 4.2, operator: 1.0..2.0}]\n"+rows)
	return p
}

func publish(p projecttest.Project) []catalog.Output {
	outputs, err := p.Load().Build()
	p.Must(err)
	_, err = catalog.Write(p.T.Context(), p.Path("hub"), fbc.YAML, outputs)
	p.Must(err)
	return outputs
}

func TestANewChannelOpensNoUpgradeThatOLMRefuses(t *testing.T) {
	const pattern = "channels: ['kafka-{kafka}'"
	for rows, want := range map[string]string{
		pattern + "]\n":             "1.0.0 1.1.0",
		pattern + "]\njumps: any\n": "1.0.0 1.1.0",
		pattern + "]\ngates: [{to: 2.0+, from: 1.1, manual: convert}]\n": "1.0.0 1.1.0",
		pattern + ", {name: kafka-4.2, operator: 2.0+}]\n":               "2.0.0",
		pattern + ", {name: kafka-4.2, operator: 2.0+, jumps: any}]\n":   "2.0.0",
	} {
		p := withBreak(t, rows)
		// The upgrade must stay closed once the new channel is published too.
		for range 2 {
			outputs := publish(p)
			wantMembers(t, &release.Plan{Outputs: outputs},
				map[string]string{"old": "1.0.0 1.1.0", "new": "2.0.0", "kafka-4.2": want})
			upgrades := graph.Packages(outputs[0].Catalog)[0]
			for _, from := range upgrades.Releases() {
				if upgrades.Channel("kafka-4.2").Accepts("demo.v2.0.0", from) {
					t.Errorf("with %s, %s is upgraded to 2.0.0", rows, from)
				}
			}
			if warned := len(outputs[0].Warnings) > 0; warned != (want != "2.0.0") {
				t.Errorf("with %s, the warnings are %v", rows, outputs[0].Warnings)
			}
		}
	}
}

func TestARangeThatCannotBeReadIsNotCopiedIntoANewChannel(t *testing.T) {
	p := withBreak(t, "channels: [{name: all, operator: 1.0..1.1}]\n")
	p.Replace("hub/demo/catalog.yaml", "'>=1.0.0 <1.1.0'", "'from 1.0'")
	outputs, err := p.Load().Build()
	p.Must(err)
	entry, _ := graph.Packages(outputs[0].Catalog)[0].Channel("all").Entry("demo.v1.1.0")
	warnings := outputs[0].Warnings
	if entry.SkipRange != "" || len(warnings) == 0 || warnings[0].File != p.Path("hub/demo/catalog.yaml") {
		t.Errorf("got %+v and %v", entry, warnings)
	}
}

func TestABrokenLinkInARecordIsNotTakenForAbsent(t *testing.T) {
	for _, link := range []string{"ci.yaml", "catalog-templates", "1.3.0"} {
		p := inHubFolder(t, "semver-mode", "", false)
		m := p.Load().Matrix
		p.Must(os.RemoveAll(p.Path("bundles/" + link)))
		if err := os.Symlink("nowhere", p.Path("bundles/"+link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
		if _, err := catalog.Load(
			t.Context(),
			m,
			catalog.LoadOptions{},
		); err == nil ||
			!strings.Contains(err.Error(), link) {
			t.Errorf("%s: got %v", link, err)
		}
	}
}
