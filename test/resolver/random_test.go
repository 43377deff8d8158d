package resolver

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func TestRandomMatrices(t *testing.T) {
	t.Parallel()
	const seeds = 60
	var tried, built, paths int
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			tried++
			project := randomProject(t, rand.New(rand.NewPCG(seed, 0)))
			outputs, err := project.Build()
			if _, refused := errors.AsType[*diag.RefusedError](err); refused {
				return // for example, some channel has no release from which to pass a gate
			}
			must(t, err)
			n, _ := compareCatalog(t, project, outputs[0])
			built++
			paths += n
		})
	}
	if built < tried/2 {
		t.Errorf("only %d of %d matrices gave a catalog", built, tried)
	}
	t.Logf("%d catalogs, %d paths", built, paths)
}

func randomProject(t *testing.T, random *rand.Rand) *catalog.Project {
	minors := 3 + random.IntN(5)
	releases := randomReleases(random, minors)
	var bundles strings.Builder
	for _, v := range releases {
		const blob = `{"schema": "olm.bundle", "package": "demo", "name": "demo.v%[1]s",
			"image": "registry.example.com/demo:v%[1]s",
			"properties": [{"type": "olm.package", "value": {"packageName": "demo", "version": %[1]q}}]}`
		fmt.Fprintf(&bundles, blob+"\n", v)
	}
	dir := t.TempDir()
	text := randomMatrix(random, minors, releases)
	must(t, os.WriteFile(filepath.Join(dir, "bundles.json"), []byte(bundles.String()), 0o600))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("releases %v\n%s", releases, text)
		}
	})
	m, err := matrix.Parse([]byte(text), filepath.Join(dir, "matrix.yaml"))
	must(t, err)
	project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{})
	must(t, err)
	return project
}

// randomReleases gives each minor version a few patch releases, and some of them a release candidate.
func randomReleases(random *rand.Rand, minors int) (releases []string) {
	for minor := range minors {
		if random.IntN(3) == 0 {
			releases = append(releases, fmt.Sprintf("1.%d.0-rc.1", minor))
		}
		for patch := range 1 + random.IntN(3) {
			releases = append(releases, fmt.Sprintf("1.%d.%d", minor, patch))
		}
	}
	return releases
}

func randomMatrix(random *rand.Rand, minors int, releases []string) string {
	var text strings.Builder
	text.WriteString(`schema: olmcompat/v1
package: demo
bundles: bundles.json
image: registry.example.com/demo:v{version}
support:
`)
	for istio := range 2 + random.IntN(3) {
		low := random.IntN(minors)
		// The second part may leave a hole, or be a backport to an older line.
		fmt.Fprintf(&text, "  - {istio: '1.%d', operator: '1.%d..1.%d, 1.%d.%d'}\n",
			20+istio, low, low+random.IntN(minors-low), random.IntN(minors), random.IntN(2))
	}
	if random.IntN(2) == 0 {
		fmt.Fprintf(&text, "avoid: [{operator: '%s'}]\n", releases[random.IntN(len(releases))])
	}
	if gate := 1 + random.IntN(minors-1); random.IntN(2) == 0 {
		fmt.Fprintf(&text, "gates: [{to: '1.%d+', from: '1.%d+'}]\n", gate, gate-1)
	}
	if random.IntN(2) == 0 {
		text.WriteString("eol: '..1.20'\n")
	}
	text.WriteString("channels:\n")
	for _, channel := range []string{
		"name: stable", "name: 'istio-{istio}'", "name: 'line-{operator}'", "name: candidate, prereleases: true",
	} {
		fmt.Fprintf(&text, "  - {%s, jumps: %s}\n", channel, []string{"any", "any", "shared", "none"}[random.IntN(4)])
	}
	return text.String()
}
