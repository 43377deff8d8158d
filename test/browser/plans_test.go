package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

// coverageScript takes the supported starts from the JSON of docs, and follows the page's plan from each to the newest
// version of the operand. It returns the number of starts, and each start or state on the way that has no plan.
const coverageScript = `((table, platform) => {
  const operands = table.istio.map((row) => row.version);
  const to = { operand: table.istio.findLast((row) => row.operators.length > 0).version, platform };
  const without = new Set();
  const pick = (state) => ({
    platform,
    release: state.match(/operator ([^,]+)/)[1],
    operand: operands.findLast((v) => state.includes("Istio " + v + ",") || state.includes("Istio " + v + ".")),
    channel: state.match(/channel ([^,]+)/)[1],
    stream: state.match(/spec.version ([^,]+)/)?.[1] ?? "default",
  });
  let starts = 0;
  for (const release of table.releases) {
    const streams = [...(table.installsIstio ? [] : [{ name: "default", istio: release.istio }]), ...release.streams];
    for (const { name, istio } of streams) for (const operand of istio) for (const channel of release.channels) {
      starts++;
      for (const strategy of ["InPlace", "RevisionBased"]) for (const olm of ["v0", "v1"]) {
        const from = { platform, operand, release: release.version, stream: name, channel };
        const onTheWay = plans.find(from, to, strategy, olm)?.sections.filter((s) => s.steps > 0) ?? [];
        for (const state of [from, ...onTheWay.map((s) => pick(s.state))]) {
          if (state.operand && !plans.has(state, to, strategy, olm)) without.add(JSON.stringify([state, strategy, olm]));
        }
      }
    }
  }
  return { starts, without: [...without] };
})(%s, %q)`

func TestEverySupportedStartHasAPlan(t *testing.T) {
	for name, test := range map[string]struct {
		matrix    func(*testing.T) string
		platform  string
		minStarts int
	}{
		"the example": {func(*testing.T) string { return example }, "", 30},
		"Kiali":       {kiali, "", 400},
		"Sail":        {func(t *testing.T) string { return realMatrix(t, "sail") }, "openshift-4.18", 700},
	} {
		t.Run(name, func(t *testing.T) {
			b, matrix := newTab(t), test.matrix(t)
			b.openPage(matrix, "")
			found := eval[struct {
				Starts  int      `json:"starts"`
				Without []string `json:"without"`
			}](b, fmt.Sprintf(coverageScript, olmcompat(t, "docs", matrix, "--format=json"), test.platform))
			if found.Starts < test.minStarts || len(found.Without) > 0 {
				t.Errorf("of %d starts and the states on their way, %d have no plan, such as %s",
					found.Starts, len(found.Without), found.Without[:min(5, len(found.Without))])
			}
		})
	}
}

func TestThePlatformCanBeTheOperand(t *testing.T) {
	matrix := filepath.Join(t.TempDir(), "matrix.yaml")
	must(t, os.WriteFile(matrix, fmt.Appendf(nil, `schema: olmcompat/v1
package: larder
bundles: %q
image: registry.example.com/larder-bundle:v{version}
axes: [openshift]
support:
  - {openshift: "4.16..4.17", operator: "1.0"}
  - {openshift: "4.16..4.18", operator: "1.1"}
  - {openshift: "4.18..4.19", operator: "2.0"}
  - {openshift: "4.19..4.20", operator: "2.1"}
targets: [v4.16, v4.17, v4.18, v4.19, v4.20]
`, testenv.Repo("examples", "postgres", "bundles", "larder")), 0o644))
	b := newTab(t)
	b.openPage(matrix, "openshift=4.16&release=1.0.0&to=4.20")
	b.expectText("#plan-verdict", "every state on the way is supported")
	b.expectSameRunbook("plan", matrix, "--operator=1.0.0", "--with=openshift=4.16", "--to=openshift=4.20",
		"--channel=stable")
}
