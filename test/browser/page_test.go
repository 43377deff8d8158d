package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// runbookScript reads the page's plan in the order in which the command prints it.
const runbookScript = `[
  document.querySelector("#plan-verdict .callout").textContent,
  ...[...document.querySelectorAll("#plan > .notes li")].map((li) => "- " + li.textContent),
  ...[...document.querySelectorAll("#plan .steps :is(.number, .title, .tag.bad, .state, .note, p, pre)")].map((e) => {
    const numbered = e.closest("li").querySelector(".number").textContent !== "";
    if (e.matches(".number")) return numbered ? e.textContent + "." : "";
    if (e.matches(".tag")) return "[UNSUPPORTED]";
    return (e.matches(".state") ? (numbered ? "Then: " : "Now: ") : e.matches(".note") ? "Note: " : "") + e.textContent;
  }),
].join(" ")`

func collapseSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }

// choiceHints matches the words that are meant to differ: the command names a flag where the page
// names one of its lists.
var choiceHints = regexp.MustCompile(` \(--[^)]*\)|(run plan with|choose) the other (--)?strategy`)

// expectSamePlans picks a start and a goal, and compares the page's whole runbook with the command's.
func (b tab) expectSamePlans(matrix, release, istio, stream, channel, to string) {
	b.Helper()
	for _, how := range [][2]string{{"RevisionBased", "v1"}, {"RevisionBased", "v0"}, {"InPlace", "v0"}} {
		strategy, olm := how[0], how[1]
		b.pick("istio", istio, "release", release, "stream", stream, "channel", channel,
			"to", to, "strategy", strategy, "olm", olm)
		b.expectSameRunbook("plan", matrix, "--operator", release, "--istio", istio, "--version", stream,
			"--channel", channel, "--to-istio", to, "--strategy", strategy, "--olm", olm)
	}
}

// expectSameRunbook compares the runbook that the page shows with the one that the command prints.
func (b tab) expectSameRunbook(args ...string) {
	b.Helper()
	_, printed, _ := strings.Cut(olmcompat(b.T, args...), "\n")
	printed = strings.ReplaceAll(collapseSpaces(printed), "olmcompat check then says", "The list under OLM v1 says")
	printed = strings.ReplaceAll(printed, "run plan with --version", "choose yours above")
	want := choiceHints.ReplaceAllString(printed, "")
	got := choiceHints.ReplaceAllString(collapseSpaces(eval[string](b, runbookScript)), "")
	if got != want {
		b.Errorf("%q: the page says\n%s\nand the command\n%s", args, got, want)
	}
}

// expectNoMentionOfFlags checks that no sentence of a plan, shown or not, speaks of the command or its flags.
func (b tab) expectNoMentionOfFlags() {
	b.Helper()
	flags := eval[[]string](b, `data.plans.pool.filter((text) => typeof text === "string" &&
	  !text.includes("kubectl") && /(^|[ (])--[a-z]|olmcompat /.test(text))`)
	if len(flags) > 0 {
		b.Errorf("these speak of the command: %q", flags[:min(5, len(flags))])
	}
}

func (b tab) expectText(selector string, texts ...string) {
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
	n := eval[int](b, `[...document.querySelectorAll("#grid tbody tr")]
	  .flatMap((row) => row.dataset.releases.split(" ")).length`)
	if n != 75 {
		t.Errorf("the grid has %d releases", n)
	}
	b.expectText("#install", "Follow channel stable-istio-1.30", "kind: Subscription")
	b.expectSamePlans(matrix, "1.87.0", "1.22", "default", "stable-istio-1.22", "1.30")
	b.expectText("#verdict", "1.87.0 supports Istio 1.22.")
	b.expectText("#plan-verdict", "every state on the way is supported")
	b.expectText("#install", "channel: stable-istio-1.30")
	b.expectSamePlans(matrix, "1.73.0", "1.18", "default", "stable", "1.24")
	b.expectText("#plan-verdict", "No safe route")
	b.expectSamePlans(matrix, "1.85.0", "1.22", "default", "stable", "1.23")
	b.expectText("#verdict", "does not support")
	// Automatic upgrades have taken these past their Istio.
	for _, istio := range []string{"1.24", "1.25", "1.26"} {
		b.expectSamePlans(matrix, "2.30.0", istio, "default", "stable", "1.30")
		b.expectText("#plan", "Upgrade Istio to 1.28")
	}
	b.expectText("#olm-v1", "It refuses the upgrade to 2.30.0 from 1.47.0–", "turn its CRD check off")
	b.expectNoMentionOfFlags()
}

func TestSailPage(t *testing.T) {
	b, matrix := newTab(t), sail(t)
	b.openPage(matrix, "istio=1.25&release=1.27.0&to=1.30")
	b.expectText("#verdict", "1.27.0 supports Istio 1.25 if your spec.version is one of these: v1.25-latest")
	b.expectText("#unsure", "kubectl get istio.sailoperator.io", "whatever it is now",
		"Set spec.version to v1.25.4")
	b.expectSameRunbook("plan", matrix, "--operator=1.27.0", "--istio=1.25", "--version=v1.25.4",
		"--channel=stable", "--to-istio=1.30")
	b.expectText("#plan-verdict", "every state on the way is supported")
	b.expectText("#install", "startingCSV: sailoperator.v1.30.3")
	b.expectSamePlans(matrix, "1.26.1", "1.26", "v1.26.1", "stable-1.26", "1.28")
	b.expectNoMentionOfFlags()
}

func TestExamplePage(t *testing.T) {
	b := newTab(t)
	b.emulate(1200, 1385, "light")
	b.openPage(example, "istio=1.28&release=1.0.0")
	b.expectText("#verdict", "1.0.0 supports Istio 1.28.")
	b.expectText("#plan", "channel stable")
	b.screenshot("support-page", chromedp.CaptureScreenshot())
	b.expectSamePlans(example, "1.0.0", "1.28", "default", "stable-istio-1.28", "1.30")
	b.expectSamePlans(example, "1.1.0", "1.29", "default", "stable", "1.29")
	b.expectText("#verdict", "1.1.0 is withdrawn. Leaks memory")
	b.expectSamePlans(example, "1.3.0", "1.28", "v1.2", "stable", "1.28")
	b.expectText("#install", "startingCSV: meshlens.v1.3.0", "installPlanApproval: Manual")
	b.pick("olm", "v1")
	b.expectText("#install", "kind: ClusterExtension", `version: "1.3.0"`)
	b.expectSamePlans(example, "2.1.0", "1.30", "v1.2", "stable", "1.30")
	b.expectText("#verdict", "Unset spec.version, and it does.")
	b.expectText("#plan", "Unset spec.version")
	b.pick("stream", "")
	b.expectText("#unsure", "kubectl get meshlens.meshlens.example.com",
		"Unset spec.version, which 2.1.0 supports with your Istio")
	b.expectNoMentionOfFlags()
}

func TestAnotherOperandsPage(t *testing.T) {
	b := newTab(t)
	b.openPage(postgres, "postgres=15.4&release=2.0.0&to=18")
	b.expectText("#verdict", "2.0.0 supports PostgreSQL 15 on OpenShift 4.20 if your spec.database.version is 15.",
		"It needs Kubernetes 1.30–1.33.")
	b.expectSameRunbook("plan", postgres, "--operator=2.0.0", "--channel=stable", "--version=15",
		"--with=postgres=15,openshift=4.20", "--to=postgres=18")
	b.expectText("#plan", "Upgrade PostgreSQL to 18")
	b.expectNoMentionOfFlags()
}

func TestTheAddressIsReadOrSaidToBeUnknown(t *testing.T) {
	b := newTab(t)
	page := olmcompat(t, "docs", example, "--format", "html")
	for address, want := range map[string][2]string{
		"istio=1.29.3":                      {"", "Istio 1.29 works with"},
		"istio=v1.28&release=1.2&olm=V1":    {"", "1.2.0 supports Istio 1.28"},
		"istio=1.31":                        {"“1.31” is not on offer for My Istio, so this is for 1.30.", ""},
		"release=%3Cb%3E":                   {"“<b>” is not on offer for My release", ""},
		"release=2.1.0&stream=v9&channel=x": {"so this is for Not set. “x” is not on offer for My channel, so this is for stable.", ""},
	} {
		b.open("text/html", page, address)
		if note := b.text("#unknown"); !strings.Contains(note, want[0]) || (note == "") != (want[0] == "") {
			t.Errorf("#%s gives the note %q", address, note)
		}
		b.expectText("#verdict", want[1])
	}
}

func TestEveryChoiceHasAnAnswer(t *testing.T) {
	b := newTab(t)
	b.openPage(example, "")
	broken := eval[[]string](b, `{
	  const broken = [], values = (id) => [...document.getElementById(id).options].map((o) => o.value);
	  for (const istio of values("istio")) for (const { version: release, anywhere } of data.releases) for (const channel of data.supports[anywhere].channels) for (const stream of ["default", "", "v1.2", "v2.0"]) {
	    render({ istio, release, stream, channel });
	    const [verdict, start] = [document.querySelector("#verdict .callout"), document.querySelector(".steps li")];
	    const agree = start && (/withdrawn/.test(verdict.textContent) || verdict.matches(".bad") === start.matches(".unsupported"));
	    if (!agree || /undefined|(?<!":)null|false/.test(document.querySelector("#guide").innerText)) broken.push([istio, release, stream, channel].join(" "));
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
	tabTo("#istio")
	b.do(chromedp.KeyEvent(kb.ArrowDown))
	tabTo("#install button")
	b.do(chromedp.KeyEvent(kb.Enter))
	copied := eval[string](b, "navigator.clipboard.readText()")
	if copied != b.text("#install pre") || !strings.Contains(copied, "stable-istio-1.29") {
		t.Errorf("copied %q", copied)
	}
	tabTo("#grid button")
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowRight + kb.Enter))
	b.expectText("#verdict", "2.0.0 supports Istio 1.29.")
	tabTo(".steps summary")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expectText(".steps details[open]", "kubectl")
}

// focusScript gives the focused element's top on the page, and whether any of it can be seen.
const focusScript = `{
  const e = document.activeElement, box = e.getBoundingClientRect();
  const at = document.elementFromPoint(box.left + box.width / 2, Math.max(box.top, 0) + Math.min(box.height / 2, 8));
  ({ Top: e.closest("#grid") ? -1 : box.top + scrollY, Seen: e.contains(at), Name: e.id || e.tagName }) }`

func TestOnAPhoneTheFocusGoesDownThePageInView(t *testing.T) {
	b := newTab(t)
	b.emulate(375, 667, "light")
	b.openPage(kiali(t), "istio=1.24&release=2.5.0")
	type place struct {
		Top  float64
		Seen bool
		Name string
	}
	var last place
	press := func(key string) place {
		b.do(chromedp.KeyEvent(key))
		now := eval[place](b, focusScript)
		if !now.Seen && now.Name != "BODY" {
			t.Errorf("after %q, %+v is out of view", key, now)
		}
		return now
	}
	for now := press(kb.Tab); now.Top >= 0; last, now = now, press(kb.Tab) {
		if now.Top < last.Top {
			t.Fatalf("the focus goes up from %+v to %+v", last, now)
		}
	}
	for _, key := range slices.Concat(slices.Repeat([]string{kb.ArrowDown}, 25), slices.Repeat([]string{kb.ArrowUp}, 40)) {
		press(key)
	}
	if now := press(kb.Enter); now.Name != "answer-title" {
		t.Errorf("a mark leads to %+v", now)
	}
}

func TestTheAnswerComesFirstAndTheGridKeepsItsHeader(t *testing.T) {
	b := newTab(t)
	b.emulate(1280, 720, "light")
	b.openPage(kiali(t), "istio=1.24&release=2.30.0")
	const firstStep = `document.querySelector(".steps li:nth-child(2)").getBoundingClientRect().toJSON()`
	if box := eval[struct{ Bottom, Width float64 }](b, firstStep); box.Bottom > 720 || box.Width < 700 {
		t.Errorf("the plan's first step is at %+v", box)
	}
	gap := eval[float64](b, `{
	  const frame = document.querySelector(".scroll"), topOf = (e) => e.getBoundingClientRect().top;
	  frame.scrollTop = 300;
	  frame.scrollTop > 0 ? Math.abs(topOf(frame.querySelector("thead th:last-child")) - topOf(frame)) : 999 }`)
	if gap > 1 {
		t.Errorf("the header is %v pixels from the top of the scrolled grid", gap)
	}

	// A sheet of A4 is about 700 pixels wide inside its margins.
	b.do(chromedp.EmulateViewport(700, 1000))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	must(t, err)
	cut := eval[[]string](b, `{
	  dispatchEvent(new Event("beforeprint"));
	  const overflows = (e) =>
	    e.scrollWidth > e.clientWidth + 1 || e.matches(".scroll") && e.scrollHeight > e.clientHeight + 1;
	  [...document.querySelectorAll("html, main *:not(option)")]
	    .filter((e) => e.matches("details:not([open])") || e.clientWidth > 0 && !e.matches(".mark") && overflows(e))
	    .map((e) => e.tagName + " " + e.className) }`)
	if len(cut) > 0 {
		t.Errorf("in print, these are folded or cut: %q", cut[:min(5, len(cut))])
	}
}

// faintTextScript lists the text whose contrast with its background is under WCAG's 4.5 to 1.
const faintTextScript = `{
  const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)).reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e) => (getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor);
  [...document.body.querySelectorAll("*")].filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .filter((e) => Math.abs(Math.log(light(getComputedStyle(e).color) / light(behind(e)))) < Math.log(4.5)).map((e) => e.textContent) }`

func TestWidthsAndThemes(t *testing.T) {
	fragments := map[string]string{
		"example":  "istio=1.28&release=1.3.0",
		"kiali":    "istio=1.25&release=2.30.0",
		"sail":     "istio=1.25&release=1.27.0",
		"postgres": "postgres=15&release=2.0.0",
	}
	for name, matrix := range everyMatrix {
		t.Run(name, func(t *testing.T) {
			b := newTab(t)
			b.openPage(matrix(t), fragments[name])
			eval[bool](b, `document.querySelector(".steps li:nth-child(2) details").open = true`)
			backgrounds := map[string]bool{}
			for _, width := range []int64{1440, 375} {
				for _, scheme := range []string{"light", "dark"} {
					b.emulate(width, 900, scheme)
					b.screenshot(fmt.Sprintf("%s-%d-%s", name, width, scheme), chromedp.FullScreenshot(100))
					backgrounds[eval[string](b, "getComputedStyle(document.body).backgroundColor")] = true
					if texts := eval[[]string](b, faintTextScript); len(texts) > 0 {
						t.Errorf("%s: too faint: %q", scheme, texts)
					}
				}
			}
			eval[int](b, `[...document.querySelectorAll("details")].filter((d) => (d.open = true)).length`)
			for _, width := range []int64{320, 768, 1024, 1440} {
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
	edited := strings.NewReplacer("../bundles", bundles, "Ambient mode needs 2.0 or later.", strconv.Quote(note)).
		Replace(string(source))
	must(t, os.WriteFile(matrix, []byte(edited+"deprecated: "+strconv.Quote(note)+"\n"), 0o666))
	b.openPage(matrix, "istio=1.30&release=2.0.0")
	for _, selector := range []string{"header", "#verdict", "#plan .notes", "#plan .steps", ".rows"} {
		b.expectText(selector, note)
	}
	if n := eval[int](b, `document.querySelectorAll("script, img").length`); n != 2 {
		t.Errorf("the page has %d scripts and images, and not just its own two scripts", n)
	}
}
