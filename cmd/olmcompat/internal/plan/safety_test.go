package plan_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// publish writes a target's published catalog. Each channel is its name and then its releases, of
// which each replaces the one before.
func publish(p projecttest.Project, target string, channels ...string) {
	text := `{"schema": "olm.package", "name": "demo", "defaultChannel": "stable"}` + "\n"
	for _, channel := range channels {
		words := strings.Fields(channel)
		var entries []string
		replaces := ""
		for _, release := range words[1:] {
			entries = append(entries, fmt.Sprintf(`{"name": "demo.v%s", "replaces": %q}`, release, replaces))
			replaces = "demo.v" + release
			bundle := fmt.Sprintf(`{"schema": "olm.bundle", "package": "demo", "name": "demo.v%[1]s",
				"image": "registry.example.com/bundle:v%[1]s",
				"properties": [{"type": "olm.package", "value": {"packageName": "demo", "version": %[1]q}}]}`, release)
			if !strings.Contains(text, bundle) {
				text += bundle + "\n"
			}
		}
		const format = `{"schema": "olm.channel", "package": "demo", "name": %q, "entries": [%s]}` + "\n"
		text += fmt.Sprintf(format, words[0], strings.Join(entries, ", "))
	}
	p.Write("published/"+target+"/demo/catalog.json", text)
}

func TestPlansThatCanBeFollowed(t *testing.T) {
	const (
		targets     = "targets: [v4.18, v4.19]\n"
		onOpenShift = "axes: [openshift]\nsupport: [{openshift: 4.18..4.19, operator: 1.0..3.0}]\n" + targets
		published   = "published: ../published/{target}/demo\n" +
			"targets: [{name: v4.18, frozen: true}, {name: v4.19, frozen: true}]\n"
		kafka = "axes: [{name: kafka, installs: true}]\nchannels: [{name: stable, jumps: none}]\n"
		istio = "channels: [{name: stable, jumps: none}]\nsupport:\n- {istio: '1.20', operator: 1.0..2.0}\n"
	)
	for name, c := range map[string]struct {
		rows string
		edit func(projecttest.Project)
		// damage comes after the project is loaded, which refuses a bundle that is damaged already.
		damage func(projecttest.Project)
		// The releases are 1.0.0, 2.0.0 and 3.0.0, and the plan starts on the first.
		with, to, channel string
		olm               graph.OLM
		route             string
		// answer is safe if it is "".
		answer upgrade.Answer
		// says and omits are patterns for the runbook.
		says, omits string
	}{
		"olm.maxOpenShiftVersion puts the operator first": {
			rows: onOpenShift, edit: func(p projecttest.Project) { limitOpenShift(p, "1.0.0") },
			with: "openshift=4.18", to: "openshift=4.19", route: "3.0.0, openshift 4.19",
		},
		"also in a matrix without rows": {
			rows: targets, edit: func(p projecttest.Project) { limitOpenShift(p, "1.0.0") },
			with: "openshift=4.18", to: "openshift=4.19", route: "3.0.0, openshift 4.19", omits: "(?i)istio",
		},
		"every release has that limit": {
			rows: targets, edit: func(p projecttest.Project) {
				for _, release := range []string{"1.0.0", "2.0.0", "3.0.0"} {
					limitOpenShift(p, release)
				}
			},
			with: "openshift=4.18", to: "openshift=4.19", route: "openshift 4.19", answer: upgrade.Unsafe,
			says: "Step 1 is not safe: 1.0.0 holds the cluster at OpenShift 4.18",
		},
		"minKubeVersion puts the platform first": {
			rows: targets, edit: func(p projecttest.Project) { addToSpec(p, "3.0.0", "minKubeVersion: 1.32.0") },
			with: "openshift=4.18", to: "openshift=4.19 operator=*", route: "openshift 4.19, 3.0.0",
			says: "may come from an older catalog",
		},
		"also on plain Kubernetes": {
			edit: func(p projecttest.Project) { addToSpec(p, "3.0.0", "minKubeVersion: 1.32.0") },
			with: "kubernetes=1.30", to: "kubernetes=1.32 operator=*", route: "kubernetes 1.31, kubernetes 1.32, 3.0.0",
		},
		"the platform stays below minKubeVersion": {
			edit: func(p projecttest.Project) { addToSpec(p, "3.0.0", "minKubeVersion: 1.32.0") },
			with: "kubernetes=1.30", to: "operator=*", route: "3.0.0", answer: upgrade.Unsafe, says: "minKubeVersion",
		},
		"the next catalog has no edge": {
			rows: published, edit: func(p projecttest.Project) {
				publish(p, "v4.18", "stable 1.0.0 2.0.0 3.0.0")
				publish(p, "v4.19", "stable 2.0.0 3.0.0")
			},
			with: "openshift=4.18", to: "openshift=4.19", route: "2.0.0, openshift 4.19",
		},
		"OLM v1 is not left pinned to a release that the next catalog lacks": {
			rows: "targets: [v4.18, {name: v4.19, operator: 2.0+}]", olm: graph.V1,
			with: "openshift=4.18", to: "openshift=4.19", route: "3.0.0, openshift 4.19",
		},
		"the next catalog lacks the channel": {
			rows: published, edit: func(p projecttest.Project) {
				publish(p, "v4.18", "stable 1.0.0 2.0.0 3.0.0", "old 1.0.0")
				publish(p, "v4.19", "stable 1.0.0 2.0.0 3.0.0")
			},
			with: "openshift=4.18", to: "openshift=4.19", channel: "old", route: "stable, openshift 4.19",
			omits: "Delete it unless",
		},
		"nothing leads into the next catalog": {
			rows: published, edit: func(p projecttest.Project) {
				publish(p, "v4.18", "stable 1.0.0 2.0.0")
				publish(p, "v4.19", "stable 3.0.0")
			},
			with: "openshift=4.18", to: "openshift=4.19", route: "openshift 4.19", answer: upgrade.Unsafe,
			says: "Step 1 is not safe: in the catalog v4.19, no entry",
		},
		"a platform on the way has no catalog": {
			rows: "targets: [v4.18, v4.20]", with: "openshift=4.18", to: "openshift=4.20",
			route: "openshift 4.19, openshift 4.20", answer: upgrade.Unknown, says: "no catalog for OpenShift 4.19",
		},
		"an unreadable bundle": {
			damage: func(p projecttest.Project) {
				p.Replace(crdOf("3.0.0"), "# a stream", "\n                description: a slip: of the pen")
			},
			to: "operator=*", olm: graph.V1, route: "3.0.0", answer: upgrade.Unknown, says: `crd\.yaml`,
		},
		"a change that needs the CRD check off": {
			edit: func(p projecttest.Project) { requireField(p, "3.0.0") },
			to:   "operator=*", olm: graph.V1, route: "3.0.0", says: `"None".*"Strict"`,
		},
		"untested states come last": {
			rows: kafka + `support:
- {kafka: 3.8..3.9, operator: "1.0"}
- {kafka: "3.9, 4.0", operator: "2.0"}
- {kafka: 4.0..4.1, operator: "3.0"}
- {kubernetes: 1.25+, operator: 1.0..3.0}`,
			with: "kafka=3.8 kubernetes=1.25", to: "kafka=4.1 kubernetes=1.27",
			route: "kafka 3.9, 2.0.0, kafka 4.0, 3.0.0, kafka 4.1, kubernetes 1.26, kubernetes 1.27",
		},
		"the rows name whole versions": {
			rows: kafka + `support: [{kafka: 3.8.0, operator: "1.0"}, {kafka: "3.8.0, 3.9.0", operator: 2.0+}]`,
			with: "kafka=3.8.0", to: "kafka=3.9", route: "2.0.0, kafka 3.9.0",
			says: `Upgrade kafka to 3.9.0 .* First take a backup .*"version":"3.9.0"`, omits: "takes a minor",
		},
		"only the request names a whole version": {
			rows: kafka + `support: [{kafka: 3.8..3.9, operator: 1.0+}]`,
			with: "kafka=3.9.0", to: "kafka=3.9.1", route: "set 3.9.1", says: `backup .*"version":"3.9.1"`,
		},
		"a whole version does not move with the operator": {
			rows: kafka + `support:
- {kafka: "3.9.0, 3.9.1", operator: "1.0"}
- {kafka: "3.9.1, 4.0.0", operator: 2.0+}`,
			with: "kafka=3.9.0", to: "kafka=4.0.0", route: "set 3.9.1, 2.0.0, kafka 4.0.0",
		},
		"the newest release": {
			rows: istio + "- {istio: '1.21', operator: 2.0+}", with: "istio=1.20", to: "istio=1.21 operator=*",
			route: "2.0.0, istio 1.21, 3.0.0", omits: "backup",
		},
		"a named release": {
			rows: istio, with: "istio=1.20", to: "operator=2.0", route: "2.0.0",
			says: "operator to 2.0.0, on Istio 1.20",
		},
		"the newest that is not withdrawn": {
			rows: "avoid: [{operator: 3.0.0}]", to: "operator=*", route: "2.0.0",
		},
		"the newest needs a newer operand": {
			rows: istio + "- {istio: '1.21', operator: 2.0+}", with: "istio=1.20", to: "operator=*",
			route: "2.0.0, 3.0.0!", answer: upgrade.Unsafe, says: "--to istio=VERSION",
		},
		"OLM v0 jumps over the release": {
			to: "operator=2.0.0", answer: upgrade.Unsafe,
			says: "No route that OLM v0 can take leads from here to release 2.0.0",
		},
		"OLM v1 can be pinned to it": {to: "operator=2.0.0", olm: graph.V1, route: "2.0.0"},
		"a note comes before the upgrade that it warns of": {
			rows: istio + "- {istio: '1.21', operator: 2.0+, note: Migrate before 2.0.}",
			with: "istio=1.20", to: "istio=1.21", route: "2.0.0, istio 1.21", says: `Migrate before 2\.0.* Approve `,
		},
		"only the Subscription's own InstallPlan is touched": {
			to: "operator=*", route: "3.0.0", says: "automatic approval on", omits: `installplans|\.items`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			project := onDisk(t, c.rows+"\n", "1.0.0", "2.0.0", "3.0.0")
			if c.edit != nil {
				c.edit(project)
			}
			request := ask(t, "1.0.0", c.with, c.to)
			request.Channel, request.OLM = c.channel, c.olm
			loaded := project.Load()
			if c.damage != nil {
				c.damage(project)
			}
			got := mustPlan(t, plannerOf(t, loaded), request)
			if c.answer == "" {
				c.answer = upgrade.Safe
			}
			text := runbookText(t, got)
			if route(got) != c.route || got.Answer != c.answer || got.Safe != (c.answer == upgrade.Safe) {
				t.Errorf("the route %q is %s, want %q and %s:\n%s", route(got), got.Answer, c.route, c.answer, text)
			}
			if !regexp.MustCompile(c.says).MatchString(text) ||
				c.omits != "" && regexp.MustCompile(c.omits).MatchString(text) {
				t.Errorf("the runbook should say %q and not %q:\n%s", c.says, c.omits, text)
			}
		})
	}
}

func TestAReleaseThatNoPlanCanAimFor(t *testing.T) {
	p := planner(t, overlaps+channels)
	for goal, want := range map[string]string{"1.0.0": "only upgrades", "7.0.0": "has no release 7.0.0"} {
		if _, err := p.Plan(ask(t, "1.1.0", "istio=1.21", "operator="+goal)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
