package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (b tab) expectOptions(id string, want ...string) {
	b.Helper()
	got := eval[[]string](b, fmt.Sprintf("[...document.getElementById(%q).options].map((o) => o.value)", id))
	if !slices.Equal(got, want) {
		b.Errorf("the list %s offers %q, want %q", id, got, want)
	}
}

func (b tab) expectValue(id, want string) {
	b.Helper()
	if got := eval[string](b, fmt.Sprintf("document.getElementById(%q).value", id)); got != want {
		b.Errorf("the list %s shows %q, want %q", id, got, want)
	}
}

// editedExample returns a matrix for the example's bundles that has the given keys.
func editedExample(t *testing.T, keys string) string {
	t.Helper()
	bundles, err := filepath.Abs("../../bundles/meshlens")
	must(t, err)
	const format = "schema: olmcompat/v1\npackage: meshlens\nbundles: %q\nimage: registry.example.com/b:v{version}\n%s"
	matrix := filepath.Join(t.TempDir(), "matrix.yaml")
	must(t, os.WriteFile(matrix, fmt.Appendf(nil, format, bundles, keys), 0o666))
	return matrix
}

func TestAnOlderTargetsReaderGetsAPlan(t *testing.T) {
	b := newTab(t)
	b.openPage(postgres, "postgres=14&release=1.0.0")
	b.expectValue("platform", "openshift-4.17")
	b.expectValue("to", "18")
	b.expectOptions("to-platform", "openshift-4.20", "openshift-4.19")
	b.expectValue("to-platform", "openshift-4.19")
	b.expectOptions("olm", "v0")
	b.pick("stream", "14", "to-platform", "openshift-4.20")
	b.expectText("#verdict", "1.0.0 with spec.database.version 14 supports PostgreSQL 14 on OpenShift 4.17.")
	b.expectSameRunbook("plan", postgres, "--operator=1.0.0", "--channel=stable", "--version=14",
		"--with=postgres=14,openshift=4.17", "--to=postgres=18,openshift=4.20")
	b.expectText("#plan", "Upgrade OpenShift to 4.18", "Upgrade PostgreSQL to 18")

	// A platform to go to is kept if the reader chose it, and otherwise follows the goal.
	b.pick("to", "17")
	b.expectValue("to-platform", "openshift-4.20")
	b.pick("to-platform", "openshift-4.17", "to", "18", "to", "16")
	b.expectValue("to-platform", "openshift-4.17")
}

func TestAPlanOnKubernetesUpgradesItFirst(t *testing.T) {
	b := newTab(t)
	b.openPage(postgres, "postgres=17&platform=kubernetes-1.30.4&release=2.0.0&stream=17&to=18")
	b.expectValue("to-platform", "kubernetes-1.32")
	b.expectText("#verdict", "supports PostgreSQL 17 on Kubernetes 1.30.", "use the catalog for v4.17")
	b.expectSameRunbook("plan", postgres, "--operator=2.0.0", "--channel=stable", "--version=17",
		"--with=postgres=17,kubernetes=1.30", "--to=postgres=18,kubernetes=1.32")
	b.expectText("#plan .steps li:nth-child(2) .title", "Upgrade Kubernetes to 1.31")
	b.pick("release", "2.1.0")
	b.expectText(
		"#verdict .bad",
		"does not support PostgreSQL 17 on Kubernetes 1.30.",
		"It needs Kubernetes 1.32–1.34.",
	)
}

func TestTheFirstInstallAndTheGridAreForThePlatform(t *testing.T) {
	b := newTab(t)
	b.openPage(postgres, "postgres=14&platform=openshift-4.20")
	b.expectText("#verdict", "No release in the catalog supports PostgreSQL 14 on OpenShift 4.20.",
		"There is one for OpenShift 4.17–4.18 and Kubernetes 1.28–1.31.")
	const supported = `[...document.querySelectorAll("#grid tr:has(.supported)")].map((row) => row.dataset.releases).join()`
	if got := eval[string](b, supported); got != "2.1.0,2.0.0" {
		t.Errorf("on OpenShift 4.20 the grid supports %s", got)
	}
	b.click("#install .choices button", "OpenShift 4.18")
	b.expectText("#install", "Follow channel pg-14", "ends at 1.1.0")

	// The channel pg-15 ends at a release that needs a newer Kubernetes.
	b.pick("postgres", "15", "platform", "kubernetes-1.28")
	b.expectText("#install", "Install 1.1.0, and stay there", "startingCSV: larder.v1.1.0")
	if got := eval[string](b, supported); got != "1.1.0,1.0.0" {
		t.Errorf("on Kubernetes 1.28 the grid supports %s", got)
	}
}

func TestSailNeedsANewEnoughOpenShift(t *testing.T) {
	b, matrix := newTab(t), sail(t)
	b.openPage(matrix, "istio=1.29&platform=openshift-4.16")
	b.expectOptions("platform", "openshift-4.18", "openshift-4.17", "openshift-4.16", "")
	b.expectText("#verdict", "Istio 1.29 on OpenShift 4.16 works with 1.29.0–1.29.2.")
	b.expectText("#install", "Install 1.29.2, and stay there")
	b.pick("release", "1.29.2", "stream", "v1.29.2", "to", "1.30")
	b.expectSameRunbook("plan", matrix, "--operator=1.29.2", "--channel=stable", "--version=v1.29.2",
		"--with=istio=1.29,openshift=4.16", "--to=istio=1.30,openshift=4.17")
	b.expectText("#plan", "Upgrade OpenShift to 4.17")
}

func TestOpenShiftAsTheOperandChoosesTheCatalog(t *testing.T) {
	b, matrix := newTab(t), editedExample(t, `axes: [openshift]
support:
  - {openshift: "4.18", operator: "..1.4"}
  - {openshift: "4.19", operator: "1.4..2.0"}
  - {openshift: "4.20", operator: "2.0+"}
targets: [v4.18, v4.19, v4.20]
`)
	b.openPage(matrix, "openshift=4.18")
	b.expectText("#install", "Install 1.4.0, and stay there")
	b.pick("openshift", "4.20")
	b.expectText("#verdict", "OpenShift 4.20 works with 2.0.0–2.1.0.")
}

func TestAMatrixWithOnlyPlatformRowsHasPlans(t *testing.T) {
	b, matrix := newTab(t), editedExample(t, `support:
  - {kubernetes: "1.30..1.31", operator: "..1.4"}
  - {kubernetes: "1.31..1.33", operator: "2.0+"}
channels: [stable, "kubernetes-{kubernetes}"]
`)
	b.openPage(matrix, "platform=kubernetes-1.30")
	b.expectText("#verdict", "Kubernetes 1.30 works with 1.0.0–1.4.0.")
	b.expectText("#install", "Follow channel kubernetes-1.30", "support your platform, and ends at 1.4.0")
	b.pick("release", "1.2.0")
	b.expectText("#verdict", "1.2.0 supports Kubernetes 1.30.")
	b.expectValue("to-platform", "kubernetes-1.33")
	b.expectSameRunbook("plan", matrix, "--operator=1.2.0", "--channel=stable",
		"--with=kubernetes=1.30", "--to=kubernetes=1.33")
	b.expectText("#plan-verdict", "Your plan to Kubernetes 1.33", "every state on the way is supported")
	if seen := b.seen("#guide"); strings.Contains(seen, "Istio") {
		t.Errorf("the picker asks about an operand that the matrix does not limit:\n%s", seen)
	}
	b.pick("platform", "kubernetes-1.33")
	b.expectText("#verdict .bad", "1.2.0 does not support Kubernetes 1.33.", "It needs Kubernetes 1.30–1.31.")
}

func TestAMatrixWithOnlyOpenShiftRowsClaimsNothingForOtherPlatforms(t *testing.T) {
	b, matrix := newTab(t), editedExample(t, `support:
  - {openshift: "4.18..4.19", operator: "..1.4"}
  - {openshift: "4.19..4.20", operator: "2.0+"}
`)
	b.openPage(matrix, "platform=openshift-4.18&release=1.2.0")
	b.expectSameRunbook("plan", matrix, "--operator=1.2.0", "--channel=stable",
		"--with=openshift=4.18", "--to=openshift=4.20")
	b.pick("platform", "")
	b.expectText("#verdict", "does not say which releases work on your platform")
	if got := b.text("#plan-verdict"); got != "" {
		t.Errorf("there is no version to go to, but the page says %q", got)
	}
}
