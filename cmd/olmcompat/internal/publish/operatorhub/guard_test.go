package operatorhub

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

func TestAHubTakesNoReleaseWhoseGuardLacksAnArchitecture(t *testing.T) {
	server, bundles := registrytest.Start(t), publishtest.Bundles(t, "meshlens")
	guard := server.Host + "/team/guard:v1"
	publishtest.AddGuard(t, bundles, "2.1.0", guard, "amd64", "s390x")
	projects, dir := publishtest.Load(t, "meshlens", bundles, ""), t.TempDir()

	_, err := try(t, projects, dir, "")
	publishtest.WantRefusal(t, err, "does not exist", "--ignore-checks")
	publishtest.PushIndex(t, server, guard, "linux/amd64")
	_, err = try(t, projects, dir, "")
	publishtest.WantRefusal(t, err, "is not for s390x")
	if written, _ := os.ReadDir(dir); len(written) > 0 {
		t.Errorf("a refused run wrote %v", written)
	}

	// The command works without a network, and says what it could not check.
	server.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusNotImplemented)
	})
	publishtest.WantFindings(t, write(t, projects, dir, "").Warnings, "amd64, s390x, which could not be checked")
}

func TestTheHubsIndexKeepsTheMadeUpAPIsAndSendsEveryoneThroughAGuard(t *testing.T) {
	for _, mode := range []string{"replaces", "semver"} {
		t.Run(mode, func(t *testing.T) {
			server, bundles, dir := registrytest.Start(t), publishtest.Bundles(t, "meshlens"), t.TempDir()
			if mode == "semver" {
				dir = inSemverMode(t)
			}
			guard := server.Host + "/team/guard:v1"
			publishtest.PushIndex(t, server, guard, "linux/amd64")
			keys := publishtest.Support + "jumps: any\nimage: registry.example.com/bundle:v{version}\n" +
				"guard: {image: " + guard + "}"
			for _, release := range []string{"2.0.0", "2.1.0"} {
				update, err := streamsync.Sync(
					publishtest.Load(t, "meshlens", bundles, keys)[0],
					semver.MustParse(release),
				)
				publishtest.Must(t, err)
				var batch fileio.Batch
				fileio.Stage(&batch, update.Changes)
				publishtest.Must(t, batch.Commit(t.Context()))
			}
			for _, f := range write(t, publishtest.Load(t, "meshlens", bundles, keys), dir, "").Warnings {
				if strings.Contains(f.Message, "olm.properties") || strings.Contains(f.Message, "hold.olmcompat.io") {
					t.Errorf("the hub's checks say: %s", f.Message)
				}
			}

			index := buildIndex(t, dir, mode)
			i := slices.IndexFunc(index.Bundles, func(b fbc.Bundle) bool { return b.Name == "meshlens.v2.1.0" })
			if kinds := index.Bundles[i].MarkerKinds(); !slices.Contains(kinds, "Istio1x29") {
				t.Errorf("in the index, 2.1.0 provides %v", kinds)
			}
			upgrades := graph.Packages(index)[0]
			oldest, _ := upgrades.Release("meshlens.v1.0.0")
			path := upgrades.Path(graph.Subscription{OLM: graph.V0, Channel: "stable", Installed: &oldest})
			if len(path.Upgrades) != 2 || path.Upgrades[0].Name != "meshlens.v2.0.0" {
				t.Errorf("1.0.0 goes to %v", path.Upgrades)
			}
		})
	}
}
