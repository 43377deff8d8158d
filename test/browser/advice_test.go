package browser

import (
	"fmt"
	"strings"
	"testing"
)

// expectSeen is like expectText, but leaves out what is folded or hidden.
func (b tab) expectSeen(selector string, texts ...string) {
	b.Helper()
	got := b.seen(selector)
	for _, want := range texts {
		if !strings.Contains(got, want) {
			b.Errorf("%s does not show %q: %s", selector, want, got)
		}
	}
}

func (b tab) seen(selector string) string {
	b.Helper()
	return eval[string](b, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// click clicks the first element that has a text.
func (b tab) click(selector, text string) {
	b.Helper()
	const script = `{ const found = [...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q));
	  found?.click(); Boolean(found) }`
	if !eval[bool](b, fmt.Sprintf(script, selector, text)) {
		b.Fatalf("there is no %s that says %q", selector, text)
	}
}

// navigate runs a script that changes the address, and waits until the page has seen that.
func (b tab) navigate(script string) {
	b.Helper()
	eval[bool](
		b,
		`new Promise((done) => { addEventListener("hashchange", () => done(true), { once: true }); `+script+` })`,
	)
}

func TestTheAddressAlwaysHoldsTheChoice(t *testing.T) {
	b := newTab(t)
	b.openPage(kiali(t), "")
	usual := b.text("#answer")
	b.navigate(`location.hash = "istio=1.24&release=2.5.0&olm=v1"`)
	answer := b.text("#answer")
	b.navigate(`document.querySelector(".legend a").click()`)
	b.expectSeen("#olm-v1", "It refuses the upgrade to 2.30.0")
	address := eval[string](b, "location.hash.slice(1)")

	b.navigate("history.back()")
	if got := b.text("#answer"); got != answer {
		t.Errorf("back at the choice, the answer is %s", got)
	}
	b.navigate("history.back()")
	if got := b.text("#answer"); got != usual || got == answer {
		t.Errorf("back at the bare address, the answer is %s", got)
	}

	b.openPage(kiali(t), address)
	if got := b.text("#answer"); got != answer {
		t.Errorf("a colleague who opens #%s gets %s", address, got)
	}
	const isInView = `Math.abs(byId("olm-v1").getBoundingClientRect().top) < innerHeight / 2`
	if !eval[bool](b, isInView) {
		t.Errorf("#%s does not lead to the section", address)
	}
}

func TestAFoldedStepShowsItsWarnings(t *testing.T) {
	b := newTab(t)
	b.openPage(sail(t), "istio=1.28&release=1.29.0&stream=v1.28.0&to=1.30&olm=v1")
	b.expectSeen("#plan .steps", "CRD check off")
	b.openPage(editedExample(t, `support: [{istio: "1.29", operator: "..1.4"}, {istio: "1.29..1.30", operator: "2.0+"}]
gates: [{to: "2.0+", from: "1.4+", manual: dashboards}]
`), "istio=1.29&release=1.4.0&to=1.30")
	b.expectSeen("#plan .steps", "Migration by hand")
}

func TestAReaderWithAnOldIstioIsToldOfTheStream(t *testing.T) {
	b := newTab(t)
	b.openPage(example, "istio=1.28")
	b.expectSeen("#answer", "With spec.version set, it also works with 1.3.0–2.1.0.",
		"Follow channel stable-istio-1.28", "Or use channel stable, with spec.version set to v1.2")
	b.expectText("#install details", "channel: stable\n", "Then set spec.version to v1.2")
	b.pick("istio", "1.30")
	if got := b.text("#install"); strings.Contains(got, "Or use") {
		t.Errorf("the newest Istio needs no stream: %s", got)
	}
}

func TestAdviceToHoldComesWithItsCommand(t *testing.T) {
	b := newTab(t)
	b.openPage(sail(t), "istio=1.25")
	b.expectSeen("#install", "Install 1.27.3, and stay there", "Approve the first InstallPlan", `"approved":true`)

	// No channel keeps Istio 1.30 working, so these plans end by holding the release.
	b.pick("istio", "1.30", "release", "1.30.3", "stream", "v1.30.3")
	b.expectText("#plan .steps li:last-child", "manual approval", `"installPlanApproval":"Manual"`)
	b.pick("olm", "v1")
	b.expectText("#plan .steps li:last-child", `"version":"1.30.3"`)
	b.expectText("main > details:last-child", `"approved":true`, `"installPlanApproval":"Manual"`, `"version":"1.30.0"`)
}

func TestAStartWithoutAPlanOffersTheNearestThatHaveOne(t *testing.T) {
	b := newTab(t)
	b.openPage(kiali(t), "")
	// Whether a page has room for a plan from an unsupported start depends on its size.
	eval[bool](
		b,
		`{ const find = plans.find; plans.find = (from, ...rest) => from.release === "2.0.0" && from.operand === "1.22" ? undefined : find(from, ...rest); true }`,
	)
	b.pick("istio", "1.22", "release", "2.0.0")
	b.expectSeen("#answer", "This page has no plan from here.", "Release 1.87.0", "Release 2.4.0", "Istio 1.24")
	b.click("#plan .choices button", "Release 2.4.0")
	b.expectText("#verdict", "2.4.0 supports Istio 1.22.")
	b.expectText("#plan .steps", "Upgrade Istio to 1.23")
}

func TestAnEndOfLifeHasItsDate(t *testing.T) {
	b := newTab(t)
	b.openPage(kiali(t), "istio=1.24&release=2.5.0&to=1.25")
	b.expectSeen("#verdict", "Istio 1.24 has reached its end of life (2025-06-24).")
	b.expectSeen("#plan", "Istio 1.25 has reached its end of life (2025-09-30).")

	b.openPage(realMatrix(t, "kiali", "kiali/istio-support.2026.yaml", "istio/supportStatus.yml"), "istio=1.22")
	b.expectSeen("#verdict", "Istio 1.22 is expected to be supported until ~Jan 2025.")
	if got := b.text("body"); strings.Contains(got, "2025-01-31") {
		t.Error("the estimate is shown as a day")
	}
}

func TestSailReadsWell(t *testing.T) {
	b := newTab(t)
	b.emulate(375, 667, "light")
	b.openPage(sail(t), "")
	b.expectSeen("#answer", "Istio 1.30 works with 1.30.0–1.30.3.", "Install 1.30.3, and stay there")
	if width := eval[int](b, `document.querySelector("#grid tbody th").offsetWidth`); width > 375*2/5 {
		t.Errorf("the releases' names take %d pixels of the grid", width)
	}
	b.pick("istio", "1.31")
	b.expectSeen("#verdict", "1.31.0-nightly", "Only a prerelease supports Istio 1.31")

	b.emulate(1280, 720, "light")
	const height = `byId("olm-v1").offsetHeight`
	if folded := eval[int](b, height); folded > 100 {
		t.Errorf("the section on OLM v1 starts %d pixels high", folded)
	}
	b.click("#olm-v1 > summary", "Under OLM v1")
	if open := eval[int](b, height); open > 720 || strings.Contains(b.seen("#olm-v1"), `{"`) {
		t.Errorf("unfolded, it is %d pixels high: %s", open, b.seen("#olm-v1"))
	}
	b.click("#olm-v1 li summary", "to 1.27.0 from")
	b.expectSeen("#olm-v1", `"enforcement":"None"`, `"version":"1.27.0"`, "default value changed")
}

// everyAnswerScript picks each release with each version of the operand on each platform. It lists the answers
// that lack a plan or contradict it, or that send their reader to a hidden list or to the command.
const everyAnswerScript = `{
  const broken = [];
  for (const platform of data.platforms) for (const operand of data.versions) for (const release of [...data.releases, { version: "" }]) {
    const start = { [data.key]: operand.version, platform: platform.key, release: release.version };
    const choice = settle(start);
    for (const id of ["unsure", "plan-verdict", "plan", "install"]) show(id);
    show("verdict", verdict(choice), noteList(verdictNotes(choice)));
    (choice.release ? showPlan : showFirstInstall)(choice);
    const text = byId("answer").textContent, first = document.querySelector(".steps li");
    const isSupported = choice.release && !document.querySelector("#verdict .bad");
    const problem = isSupported && !first ? "no plan"
      : isSupported && first.matches(".unsupported") ? "an unsupported start"
      : !isShown("stream") && /choose yours/i.test(text) ? "a hidden list"
      : /undefined|olmcompat (plan|check)/.test(text) && "bad text";
    if (problem) broken.push([problem, ...Object.values(start)].join(" "));
  }
  broken }`

func TestEveryAnswerCanBeFollowed(t *testing.T) {
	for name, matrix := range everyMatrix {
		t.Run(name, func(t *testing.T) {
			b := newTab(t)
			b.openPage(matrix(t), "")
			if broken := eval[[]string](b, everyAnswerScript); len(broken) > 0 {
				t.Errorf("%d answers are wrong, such as %q", len(broken), broken[:min(10, len(broken))])
			}
		})
	}
}
