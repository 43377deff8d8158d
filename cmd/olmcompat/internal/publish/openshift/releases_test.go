package openshift

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// TestEachKindOfReleaseInEachKindOfTemplate goes through both pull requests, and has the real opm judge the result.
func TestEachKindOfReleaseInEachKindOfTemplate(t *testing.T) {
	const nightly = "2.1.0-nightly.1"
	for kind, template := range map[string]string{basicTemplate: handWritten, semverTemplate: semver} {
		t.Run(kind, func(t *testing.T) {
			h := newHub(t, kind, template)
			bundles := filepath.Dir(h.next)
			for name, text := range publishtest.Tree(t, h.next) {
				publishtest.Write(t, filepath.Join(bundles, nightly, name), strings.ReplaceAll(text, "2.1.0", nightly))
			}
			publishBoth := func(keys string, more ...string) *fbc.Catalog {
				t.Helper()
				keys += "\npublished: " + h.dir + "/catalogs/{target}/meshlens"
				for _, step := range []Step{BundleStep, CatalogsStep} {
					projects := publishtest.Load(t, "meshlens", "["+strings.Join(more, ", ")+"]", keys)
					write(t, projects, Options{Dir: h.dir, Only: step})
				}
				folder := filepath.Join(h.dir, filepath.Dir(catalogFile))
				publishtest.OPM(t, "validate", folder)
				c, err := fbc.Load(folder, folder)
				publishtest.Must(t, err)
				return c
			}
			expectHead := func(c *fbc.Catalog, channel, head string) {
				t.Helper()
				i := indexOfChannel(c.Channels, channel)
				if i < 0 || c.Channels[i].Entries[published.Heads(c.Channels[i])[0]].Name != "meshlens.v"+head {
					t.Errorf("%s does not head %s in %v", head, channel, c.Channels)
				}
			}

			const backport = "channels: [{name: old, operator: '1.2..1.3'}]"
			expectHead(publishBoth(backport, bundles+"/1.3.0"), "old", "1.3.0")
			h.expectRendered()

			c := publishBoth(backport+"\navoid: [{operator: 1.3.0}]", bundles+"/1.3.0")
			if expectHead(c, "old", "1.2.0"); slices.Contains(published.Members(c), "meshlens.v1.3.0") {
				t.Error("the withdrawn release is still there")
			}
			h.expectRendered()

			expectHead(
				publishBoth("channels: [{name: nightly, prereleases: only}]", bundles+"/"+nightly),
				"nightly",
				nightly,
			)
		})
	}
}
