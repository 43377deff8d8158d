package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// asRunbook reads the page's plan in the order in which the command prints it.
const asRunbook = `[
  document.querySelector("#plan-verdict").textContent,
  ...[...document.querySelectorAll("#plan > .notes li")].map((li) => "- " + li.textContent),
  ...[...document.querySelectorAll("#plan .steps :is(.number, .title, .tag, .state, .note, p, pre)")].map((e) => {
    const numbered = e.closest("li").querySelector(".number").textContent !== "";
    if (e.matches(".number")) return numbered ? e.textContent + "." : "";
    if (e.matches(".tag")) return "[UNSUPPORTED]";
    return (e.matches(".state") ? (numbered ? "Then: " : "Now: ") : e.matches(".note") ? "Note: " : "") + e.textContent;
  }),
].join(" ")`

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// agrees picks a start and a goal, and compares the page's whole runbook with the command's.
func (b tab) agrees(matrix, release, istio, stream, to string) {
	b.Helper()
	for _, how := range [][2]string{{"InPlace", "v0"}, {"RevisionBased", "v1"}, {"RevisionBased", "v0"}} {
		b.pick("istio", istio, "release", release, "stream", stream, "to", to, "strategy", how[0], "olm", how[1])
		printed := olmcompat(b.T, "plan", matrix, "--operator", release, "--istio", istio, "--version", stream, "--to-istio", to, "--strategy", how[0], "--olm", how[1])
		_, want, _ := strings.Cut(printed, "\n")
		if got := words(eval[string](b, asRunbook)); got != words(want) {
			b.Errorf("%s on %s to %s, %v: the page says\n%s\nand the command\n%s", release, istio, to, how, got, words(want))
		}
	}
}

func (b tab) expect(selector string, texts ...string) {
	b.Helper()
	got := b.text(selector)
	for _, want := range texts {
		if !strings.Contains(got, want) {
			b.Errorf("%s lacks %q: %s", selector, want, got)
		}
	}
}

func TestKialiPage(t *testing.T) {
	b, matrix := newTab(t), kiali(t)
	b.openPage(matrix, "")
	if n := eval[int](b, `[...document.querySelectorAll("#grid tbody tr")].flatMap((row) => row.dataset.releases.split(" ")).length`); n != 75 {
		t.Errorf("the grid has %d releases", n)
	}
	b.agrees(matrix, "1.87.0", "1.22", "default", "1.30")
	b.expect("#verdict", "1.87.0 supports Istio 1.22.")
	b.expect("#install", "kind: Subscription", "channel: stable-istio-1.22", "ends at 2.5.0")
	b.expect("#plan-verdict", "every state on the way is supported")
	b.agrees(matrix, "1.73.0", "1.18", "default", "1.24")
	b.expect("#plan-verdict", "No safe route")
	b.agrees(matrix, "1.85.0", "1.22", "default", "1.23")
	b.expect("#verdict", "does not support")
	b.pick("istio", "1.13", "release", "2.30.0")
	b.expect("#plan", "olmcompat plan --operator 2.30.0 --with istio=1.13")
}

func TestSailPage(t *testing.T) {
	b, matrix := newTab(t), realMatrix(t, "sail")
	// Sail publishes no channel for an Istio minor, so its adopted matrix has to ask for them.
	adopted, err := os.ReadFile(matrix)
	if err == nil {
		err = os.WriteFile(matrix, []byte(strings.Replace(string(adopted), "\nchannels:\n", "\nchannels:\n  - stable-istio-{istio}\n", 1)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	b.openPage(matrix, "")
	b.agrees(matrix, "1.25.2", "1.23", "default", "1.30")
	b.expect("#plan-verdict", "every state on the way is supported")
	b.agrees(matrix, "1.26.1", "1.26", "v1.26.1", "1.28")
	b.expect("#install", "Follow channel stable-istio-1.26")
	// The head of Istio 1.23's channel has dropped this patch.
	b.pick("istio", "1.23", "release", "1.0.0", "stream", "v1.23.0")
	b.expect("#install", "Stay on 1.0.0")
	b.screenshot("sail", chromedp.FullScreenshot(100))
}

func TestExamplePage(t *testing.T) {
	b := newTab(t)
	b.emulate(1200, 1225, "light")
	b.openPage(example, "istio=1.28&release=1.0.0")
	b.expect("#verdict", "1.0.0 supports Istio 1.28.")
	b.screenshot("support-page", chromedp.CaptureScreenshot())
	b.screenshot("example", chromedp.FullScreenshot(100))
	b.agrees(example, "1.0.0", "1.28", "default", "1.30")
	b.agrees(example, "1.1.0", "1.29", "default", "1.29")
	b.expect("#verdict", "1.1.0 is withdrawn. Leaks memory")
	b.agrees(example, "1.3.0", "1.28", "v1.2", "1.30")
	b.expect("#install", "startingCSV: meshlens.v1.3.0", "installPlanApproval: Manual")
	b.pick("olm", "v1")
	b.expect("#install", "kind: ClusterExtension", `version: "1.3.0"`)
}

func TestAnotherOperandsPage(t *testing.T) {
	b, matrix := newTab(t), filepath.Join(filepath.Dir(example), "..", "examples", "postgres", "compat", "larder.yaml")
	b.openPage(matrix, "postgres=15&release=2.0.0&to=18")
	b.expect("#verdict", "2.0.0 supports PostgreSQL 15.", "It needs Kubernetes 1.30..1.33.")
	b.expect("#install", "channel: pg-15")
	_, want, _ := strings.Cut(olmcompat(t, "plan", matrix, "--operator", "2.0.0", "--with", "postgres=15,openshift=4.20", "--to", "postgres=18"), "\n")
	if got := words(eval[string](b, asRunbook)); got != words(want) || !strings.Contains(got, "Upgrade PostgreSQL to 18") {
		t.Errorf("the page says\n%s\nand the command\n%s", got, words(want))
	}
}

func TestEveryChoiceHasAnAnswer(t *testing.T) {
	b := newTab(t)
	b.openPage(example, "istio=nonsense&release=%3Cb%3E&olm=v9")
	broken := eval[[]string](b, `{
	  const broken = [], values = (id) => [...document.getElementById(id).options].map((o) => o.value);
	  for (const istio of values("istio")) for (const release of values("release").slice(1)) for (const stream of ["default", "v1.2", "v2.0"]) {
	    render({ istio, release, stream });
	    const [verdict, start] = [document.querySelector("#verdict .callout"), document.querySelector(".steps li")];
	    const agree = start && (/withdrawn/.test(verdict.textContent) || verdict.matches(".bad") === start.matches(".unsupported"));
	    if (!agree || /undefined|null|false/.test(document.querySelector("#guide").innerText)) broken.push([istio, release, stream].join(" "));
	  }
	  broken }`)
	if len(broken) > 0 {
		t.Errorf("no plan, or one that the picker contradicts, for %q", broken)
	}
}

func TestKeyboardAlone(t *testing.T) {
	b := newTab(t)
	b.openPage(example, "")
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: name}, Setting: browser.PermissionSettingGranted,
		})
		must(t, err)
	}
	tabTo := func(selector string) {
		for presses := 0; !eval[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector)); presses++ {
			if presses == 8 {
				t.Fatalf("Tab does not reach %s", selector)
			}
			b.do(chromedp.KeyEvent(kb.Tab))
		}
	}
	tabTo("#grid button")
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowRight + kb.Enter))
	b.expect("#verdict", "2.0.0 supports Istio 1.29.")
	tabTo("#release")
	b.do(chromedp.KeyEvent(kb.ArrowDown))
	b.expect("#verdict", "1.4.0 supports Istio 1.29.")
	tabTo("#install button")
	b.do(chromedp.KeyEvent(kb.Enter))
	if copied := eval[string](b, "navigator.clipboard.readText()"); copied != b.text("#install pre") || !strings.Contains(copied, "stable-istio-1.29") {
		t.Errorf("copied %q", copied)
	}
	tabTo(".steps summary")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expect(".steps details[open]", "kubectl")
}

// faint lists the text whose contrast with its background is under WCAG's 4.5 to 1.
const faint = `{
  const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)).reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e) => (getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor);
  [...document.body.querySelectorAll("*")].filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .filter((e) => Math.abs(Math.log(light(getComputedStyle(e).color) / light(behind(e)))) < Math.log(4.5)).map((e) => e.textContent) }`

func TestWidthsAndThemes(t *testing.T) {
	for name, matrix := range map[string]func(*testing.T) string{"example": func(*testing.T) string { return example }, "kiali": kiali} {
		t.Run(name, func(t *testing.T) {
			b := newTab(t)
			b.openPage(matrix(t), map[string]string{"example": "istio=1.28&release=1.3.0", "kiali": "istio=1.21&release=1.81.0&to=1.25"}[name])
			eval[bool](b, `document.querySelector(".steps li:nth-child(2) details").open = true`)
			backgrounds := map[string]bool{}
			for _, width := range []int64{1440, 375} {
				for _, scheme := range []string{"light", "dark"} {
					b.emulate(width, 900, scheme)
					b.screenshot(fmt.Sprintf("%s-%d-%s", name, width, scheme), chromedp.FullScreenshot(100))
					backgrounds[eval[string](b, "getComputedStyle(document.body).backgroundColor")] = true
					if texts := eval[[]string](b, faint); len(texts) > 0 {
						t.Errorf("%s: too faint: %q", scheme, texts)
					}
				}
			}
			eval[int](b, `[...document.querySelectorAll("details")].filter((d) => (d.open = true)).length`)
			for _, width := range []int64{320, 768, 1024} {
				b.emulate(width, 900, "light")
				if wide := eval[int64](b, "document.documentElement.scrollWidth"); wide > width {
					t.Errorf("at %d pixels the page is %d wide", width, wide)
				}
			}
			if len(backgrounds) != 2 {
				t.Errorf("the backgrounds of the two themes are %v", backgrounds)
			}
		})
	}
}

func TestNotesStayText(t *testing.T) {
	const note = "</script><script>document.title='ran'</script><img src=x> a|b `c` <!-- &amp;"
	b := newTab(t)
	source, err := os.ReadFile(example)
	must(t, err)
	bundles, err := filepath.Abs("../../bundles")
	must(t, err)
	matrix := filepath.Join(t.TempDir(), "matrix.yaml")
	edited := strings.NewReplacer("../bundles", bundles, "Ambient mode needs 2.0 or later.", strconv.Quote(note)).Replace(string(source))
	must(t, os.WriteFile(matrix, []byte(edited+"deprecated: "+strconv.Quote(note)+"\n"), 0o666))
	b.openPage(matrix, "istio=1.30&release=2.0.0")
	for _, selector := range []string{"header", "#install", "#plan .notes", "#plan .steps", ".rows"} {
		b.expect(selector, note)
	}
	if n := eval[int](b, `document.querySelectorAll("script, img").length`); n != 2 {
		t.Errorf("the page has %d scripts and images, and not just its own two scripts", n)
	}
}
