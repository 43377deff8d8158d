package release_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

func wantWarnings(t *testing.T, plan *release.Plan, want ...string) {
	t.Helper()
	var got []string
	for _, f := range plan.Warnings {
		got = append(got, f.Message)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestACopyThatKeepsAnOperandsImageSaysSo(t *testing.T) {
	digest := "registry.example.com/other/ui@sha256:" + strings.Repeat("a", 64)
	for variable, want := range map[string][]string{
		`RELATED_IMAGE_ui, value: "` + digest + `"`:                         {"1.0.1 keeps " + digest + " from 1.0.0"},
		`UI_IMAGE, value: "registry.example.com/demo/ui:v1.0"`:              {"1.0.1 keeps registry.example.com/demo/ui:v1.0 from 1.0.0"},
		`RELATED_IMAGE_ui_v1_0, value: "` + digest + `"`:                    {"1.0.1 keeps " + digest + " from 1.0.0"},
		`RELATED_IMAGE_ui_v0_9, value: "` + digest + `"`:                    nil,
		`RELATED_IMAGE_ui, value: "registry.example.com/demo/ui:v1.0.0"`:    nil,
		`PROXY_IMAGE, value: "registry.example.com/elsewhere/proxy:v7.1.0"`: nil,
	} {
		p := installable(t, "streams: [v1.0, v0.9]\n", "1.0.0")
		const csv = "bundles/1.0.0/manifests/csv.yaml"
		p.Write(csv, p.Read(csv)+"                env:\n                - {name: "+variable+"}\n")
		wantWarnings(t, add(p, "1.0.1", release.Options{}), want...)
	}
}

func TestACopyOfAWithdrawnReleaseSaysSo(t *testing.T) {
	p := installable(t, "avoid: [1.0.1]\n", "1.0.0", "1.0.1")
	wantWarnings(t, add(p, "1.0.2", release.Options{}), "1.0.2 is a copy of 1.0.1, which is withdrawn")
	wantWarnings(t, add(p, "1.0.3", release.Options{}))
}

func TestACopyOfSailSaysThatItHasNoNewImages(t *testing.T) {
	const rows = `selector: {installsIstio: true, defaultFrom: crd}
streams: [{name: v1.30.3, operator: "1.30", istio: 1.30.3, default: "1.30"}]
`
	wantWarnings(
		t,
		add(
			sail(t, rows, "1.30.3"),
			"1.30.4",
			release.Options{Add: istio("1.30.4"), Image: "registry.example.com/sail:1.30.4"},
		),
		"the CSV has images for its other streams, but none for v1.30.4",
		"1.30.4 still installs v1.30.3 by default, with the images that 1.30.3 has",
	)
}

func TestABackportOfSailIsNotToldOfItsIstiosVersion(t *testing.T) {
	wantWarnings(t, add(sail(t, "", "1.30.0", "1.30.3"), "1.30.1", release.Options{}))
}

func TestOnlyALineThatMeansNoStreamStillSaysTheOldVersion(t *testing.T) {
	p := installable(t, "streams: [v1.0.0-beta.1]\n", "1.0.0")
	p.Replace("bundles/1.0.0/manifests/csv.yaml", "by hand", "by hand for 1.0.0")
	wantWarnings(t, add(p, "1.1.0", release.Options{}), "this line still says 1.0.0")
}

func TestSummaryAndWarningsOfABackport(t *testing.T) {
	p := installable(t, `support: [{istio: 1.28..1.29, operator: 1.0+}]
channels: [stable, {name: steps, jumps: none}, "v{operator}"]
`, "1.0.0", "1.1.0")
	plan := add(p, "1.0.1", release.Options{Add: istio("1.30"), Drop: istio("1.28")})
	wantWarnings(t, plan, "no later release has Istio 1.30, so its users will have nothing to upgrade to")
	want := []string{
		"Works with Istio 1.29..1.30.",
		"Gains Istio 1.30.",
		"Drops Istio 1.28: no stream serves it, so its users must stay on 1.0.0 or go past it to 1.1.0.",
		"Subscribers upgrade to it in: v1.0.",
		"Subscribers pass through it, on their way to the head, in: steps.",
		"Subscribers go past it, as it lies below the head, in: stable.",
	}
	if diff := cmp.Diff(want, plan.Summary); diff != "" {
		t.Error(diff)
	}
}

func TestABackportIsNotToldToRemoveTheDefault(t *testing.T) {
	p := installer(t, "addDefault: true")
	moveDefault(p, 1)
	plan := add(p, "1.0.1", release.Options{Add: istio("1.20.1"), Default: "v1.20.1"})
	if len(plan.Warnings) != 2 || !strings.Contains(plan.Warnings[0].Message, "no later release has v1.20.1") ||
		!strings.HasPrefix(plan.Warnings[1].Hint, "in a backport") {
		t.Errorf("got %v", plan.Warnings)
	}
}

func TestABackportBeforeAGateIsToldToJoinIt(t *testing.T) {
	_, err := try(
		installable(t, "gates: {to: 2.0+, from: 1.0.0}\n", "1.0.0", "2.0.0"),
		"1.0.1",
		release.Options{},
	)
	var refusal *diag.RefusedError
	if !errors.As(err, &refusal) || !strings.Contains(refusal.Findings[0].Hint, "add it to this gate's from") {
		t.Errorf("got %v", err)
	}
}

func TestTargetsShareOneSummary(t *testing.T) {
	p := installable(t, "targets: [{name: v4.17, operator: 1.0}, v4.18, v4.19]\n", "1.0.0")
	want := []string{"v4.17: No channel takes it.", "v4.18–v4.19: Subscribers upgrade to it in: stable."}
	if diff := cmp.Diff(want, add(p, "1.1.0", release.Options{}).Summary); diff != "" {
		t.Error(diff)
	}
}
