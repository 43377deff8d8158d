package cluster

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

// namesOnThePage makes the page's manifests and commands fit what [startOLMv0] sets up.
const namesOnThePage = "--namespace=" + namespace + " --catalog-source=catalog"

// answerOnPage returns the HTML of the answer that a browser shows for an address of the support page.
func (p project) answerOnPage(flags, address string) string {
	p.t.Helper()
	dir := p.t.TempDir()
	page := filepath.Join(dir, "support.html")
	p.mustRun(append([]string{"docs", "-o", page}, strings.Fields(flags)...)...)
	// Chromium's sandbox cannot start as root, which the tests are in their own namespace.
	browser := newCommand(p.t.Context(), p.t, os.DevNull,
		testenv.Program(p.t, "chromium", "chromium-browser", "google-chrome"),
		"--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir="+filepath.Join(dir, "profile"),
		"--dump-dom", "file://"+page+"#"+address)
	// It makes a socket in the temporary folder, and the path of a test's own is too long for one.
	browser.Env = append(browser.Env, "TMPDIR="+os.TempDir())
	_, answer, _ := strings.Cut(mustRun(p.t, browser), `<section id="answer"`)
	answer, _, _ = strings.Cut(answer, "</section>")
	if !strings.Contains(answer, `<div id="unknown"></div>`) || !strings.Contains(answer, "callout") {
		p.t.Fatalf("the page does not answer #%s: %s", address, answer)
	}
	return answer
}

// textsIn returns the text of each element that starts with a tag, such as <pre>.
func textsIn(source, tag string) (texts []string) {
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(tag)+`([^<]*)`).FindAllStringSubmatch(source, -1) {
		texts = append(texts, html.UnescapeString(match[1]))
	}
	return texts
}

// manifestOnPage returns the first manifest in the support page's answer.
func (p project) manifestOnPage(flags, address string) string {
	p.t.Helper()
	blocks := textsIn(p.answerOnPage(flags, address), "<pre>")
	i := slices.IndexFunc(blocks, func(text string) bool { return strings.HasPrefix(text, "apiVersion:") })
	if i < 0 {
		p.t.Fatalf("the page has no manifest for #%s", address)
	}
	return blocks[i]
}

// stayOnOldIstio is the address of a plan that ends by holding 1.3.0 in the channel stable.
const stayOnOldIstio = "istio=1.28&release=1.3.0&channel=stable&stream=v1.2&to=1.28"

func TestOLMv0TakesThePagesManifests(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	o.publish(example)
	o.apply(example.manifestOnPage(namesOnThePage, stayOnOldIstio))
	o.approve(o.waitForPlan("1.3.0"))
	o.waitForInstall(examplePackage, "1.3.0")
	waiting := o.waitForPlan("1.4.0")

	o.apply(example.manifestOnPage(namesOnThePage, "istio=1.29"))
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
	o.apply(example.manifestOnPage("", stayOnOldIstio+"&olm=v1"))
	o.waitForInstall(examplePackage, "1.3.0")
	o.apply(example.manifestOnPage("", "istio=1.30&olm=v1"))
	o.waitForInstall(examplePackage, "2.1.0")
}

// twoPlatforms has Istio 1.30 need release 2.0, which only the catalog for the newer Kubernetes holds.
const twoPlatforms = `schema: olmcompat/v1
package: meshlens
bundles: ../bundles/meshlens
image: registry.example.com/meshlens-bundle:v{version}
support:
  - {istio: "1.28", operator: "1.0..1.2"}
  - {istio: "1.29", operator: "1.1..2.0"}
  - {istio: "1.30", operator: "2.0+"}
  - {kubernetes: "1.31", operator: "1.0..1.4"}
  - {kubernetes: "1.32", operator: "1.4+"}
channels: [stable]
`

func TestThePagesPlanTakesOLMAcrossAPlatformUpgrade(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	setTargets := func(names string) { writeFile(t, example.matrix(), twoPlatforms+"targets: ["+names+"]\n") }
	setTargets("v4.18, v4.19")
	const reader = "istio=1.28&platform=kubernetes-1.31"
	install := textsIn(example.answerOnPage(namesOnThePage, reader), "<pre>")
	answer := example.answerOnPage(namesOnThePage, reader+"&release=1.2.0&to=1.30")
	if len(install) != 2 || !strings.Contains(answer, "every state on the way is supported") {
		t.Fatalf("the page says to install with %q, and then\n%s", install, answer)
	}

	setTargets("v4.18")
	o.publish(example)
	o.apply(install[0])
	o.followRunbook(install[1], func(string) {})
	o.waitForInstall(examplePackage, "1.2.0")

	_, steps, _ := strings.Cut(answer, `<ol class="steps">`)
	steps, _, _ = strings.Cut(steps, "</ol>")
	var seen []string
	for _, step := range strings.Split(steps, "<details>")[1:] {
		title := textsIn(step, `<span class="title">`)[0]
		if title == "Upgrade Kubernetes to 1.32" {
			// All that OLM sees of the platform's upgrade is that the CatalogSource serves the next catalog.
			setTargets("v4.19")
			o.publish(example)
			seen = append(seen, "Kubernetes 1.32")
		}
		o.followRunbook(strings.Join(textsIn(step, "<pre>"), "\n"), func(string) {})
		for _, state := range textsIn(step, `<span class="state">`) {
			installed := strings.TrimPrefix(o.subscription(examplePackage).Status.InstalledCSV, csvName(""))
			if !strings.HasPrefix(state, "operator "+installed+",") {
				t.Fatalf("after %q, %s is installed, and the page says %q", title, installed, state)
			}
			seen = append(seen, installed)
		}
	}
	if want := []string{
		"1.2.0",
		"1.4.0",
		"Kubernetes 1.32",
		"1.4.0",
		"2.0.0",
	}; !slices.Equal(
		slices.Compact(seen),
		want,
	) {
		t.Errorf("the cluster went through %q, want %q", seen, want)
	}
}
