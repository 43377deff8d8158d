package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

const kafkaRows = `axes: [{name: kafka, installs: true}]
support: [{kafka: "3.9", operator: "1.0..2.0"}, {kafka: "4.0", operator: "2.0+"}]
`

const kraftGate = `gates: [{to: 2.0+, from: 1.1+, manual: kraft, note: Move to KRaft.,
  done: {group: example.com, kind: Demo, field: status.storage, value: KRaft}}]
`

// outline has each step's action and release, and marks those that are unusual.
func outline(p *plan.Plan) string {
	var steps []string
	for _, step := range p.Steps {
		text := strings.TrimSpace(fmt.Sprint(step.Action, " ", step.Operator, " ", step.Migration))
		if step.WithoutEdge {
			text += " without an edge"
		}
		if step.Unattended {
			text += " unattended"
		}
		steps = append(steps, text)
	}
	return strings.Join(steps, ", ")
}

func expectPlan(t *testing.T, p projecttest.Project, r plan.Request, want string, fragments ...string) string {
	t.Helper()
	got, err := plannerOf(t, p.Load()).Plan(r)
	must(t, err)
	text := runbookText(t, got)
	if !got.Safe || outline(got) != want {
		t.Fatalf("got %s, want %s in a safe plan:\n%s", outline(got), want, text)
	}
	rest := text
	for _, fragment := range fragments {
		var found bool
		if _, rest, found = strings.Cut(rest, fragment); !found {
			t.Fatalf("want %q next in:\n%s", fragment, text)
		}
	}
	return text
}

func TestAMigrationComesBeforeTheUpgradeThatNeedsIt(t *testing.T) {
	p := onDisk(t, kafkaRows+kraftGate, "1.0.0", "1.1.0", "2.0.0")
	for olm, object := range map[graph.OLM]string{
		graph.V0: "subscriptions.operators.coreos.com/demo", graph.V1: "clusterextension/demo",
	} {
		r := ask(t, "1.0.0", "kafka=3.9", "kafka=4.0")
		r.OLM = olm
		expectPlan(t, p, r, "upgrade-operator 1.1.0, migrate 1.1.0 kraft, upgrade-operator 2.0.0, upgrade-kafka 2.0.0",
			"2. Finish the migration kraft", "Move to KRaft.", "shows KRaft", "VALUE:.status.storage",
			"annotate --overwrite "+object+" olmcompat.done=kraft", "3. Upgrade the operator to 2.0.0")
	}
}

func TestAPlanHandsNoChannelToOLMThatHasAMigrationAhead(t *testing.T) {
	p := onDisk(t, kafkaRows+kraftGate+"channels: ['kafka-{kafka}']\n", "1.0.0", "1.1.0", "2.0.0")
	r := ask(t, "1.0.0", "kafka=3.9", "operator=1.1")
	expectPlan(t, p, r, "upgrade-operator 1.1.0", "Use manual approval from here on", "needs the migration kraft")
}

// separateChannels publishes 2.0.0 in a channel that has no edge from 1.x, as Strimzi did with 1.0.0.
func separateChannels(p projecttest.Project) {
	p.Write("bundles/ci.yaml", "updateGraph: replaces-mode\n")
	addToSpec(p, "1.1.0", "replaces: demo.v1.0.0")
	p.Replace("bundles/2.0.0/metadata/annotations.yaml", "channels.v1: stable", "channels.v1: v2")
}

func TestAPlanCrossesAGateThatNoEdgeCrosses(t *testing.T) {
	const adopted = "published: {bundles: ../bundles, operator: '..2.0.0'}\nchannels: [{name: stable, operator: ..1.1}]\n"
	p := onDisk(t, adopted+kafkaRows+kraftGate, "1.0.0", "1.1.0", "2.0.0")
	separateChannels(p)
	const want = "upgrade-operator 1.1.0, migrate 1.1.0 kraft, upgrade-operator 2.0.0 without an edge, upgrade-kafka 2.0.0"
	r := ask(t, "1.0.0", "kafka=3.9", "kafka=4.0")
	r.Channel = "stable"
	expectPlan(t, p, r, want, "Delete no CRD", `"channel":"v2","startingCSV":"demo.v2.0.0"`,
		"delete clusterserviceversion/demo.v1.1.0")
	r.OLM = graph.V1
	if text := expectPlan(t, p, r, want, "SelfCertified", "CatalogProvided"); strings.Contains(text, "delete") {
		t.Errorf("deleting a ClusterExtension deletes its CRDs:\n%s", text)
	}

	// Without a migration, nothing says that the maintainers mean anyone to cross.
	p.Replace(projecttest.MatrixFile, kraftGate, "gates: [{to: 2.0+, from: 1.1+}]\n")
	got, err := plannerOf(t, p.Load()).Plan(r)
	if must(t, err); got.Safe {
		t.Errorf("got the safe plan %s", outline(got))
	}
}

func TestAMigrationMayRemoveAStoredVersionOnlyIfThereIsAnother(t *testing.T) {
	p := onDisk(t, kafkaRows+kraftGate, "1.1.0", "2.0.0")
	p.Replace(crdOf("1.1.0"), "name: v1\n", "name: v1beta1\n")
	p.Replace(csvOf("1.1.0"), "version: v1\n", "version: v1beta1\n")
	r := ask(t, "1.1.0", "kafka=3.9", "kafka=4.0")
	got, err := plannerOf(t, p.Load()).Plan(r)
	if must(t, err); got.Answer != upgrade.Unsafe {
		t.Errorf("the plan %s is %s, although 1.1.0 cannot store v1", outline(got), got.Answer)
	}

	_, v1, _ := strings.Cut(p.Read(crdOf("2.0.0")), "  versions:\n")
	p.Write(crdOf("1.1.0"), p.Read(crdOf("1.1.0"))+strings.Replace(v1, "storage: true", "storage: false", 1))
	expectPlan(t, p, r, "migrate 1.1.0 kraft, upgrade-operator 2.0.0, upgrade-kafka 2.0.0",
		"none shows v1beta1", "customresourcedefinition/demos.example.com", "olmcompat.done=kraft")
}

func TestAPlanLeavesASafeChannelToOLM(t *testing.T) {
	rows := `axes: [{name: kafka, installs: true}]
support: [{kafka: "3.9", operator: "1.0..1.6"}, {kafka: "4.0", operator: "1.5+"}]
jumps: none
`
	releases := strings.Fields("1.0.0 1.1.0 1.2.0 1.3.0 1.4.0 1.5.0 1.6.0 2.0.0")
	r := ask(t, "1.0.0", "kafka=3.9", "kafka=4.0")
	r.Channel = "stable"
	var byHand, byOLM string
	for _, release := range releases[1:7] {
		byOLM += "upgrade-operator " + release + " unattended, "
		if release != "1.6.0" {
			byHand += "upgrade-operator " + release + ", "
		}
	}
	// A later release of stable may drop Kafka 3.9, so nobody can leave that channel to OLM.
	expectPlan(t, onDisk(t, rows, releases...), r, byHand+"upgrade-kafka 1.5.0")

	p := onDisk(t, rows+"channels: [stable, 'kafka-{kafka}']\n", releases...)
	text := expectPlan(t, p, r, "switch-channel 1.0.0, "+byOLM+"upgrade-kafka 1.6.0",
		"2 to 7. Let OLM upgrade the operator to 1.6.0", `"installPlanApproval":"Automatic"`, "--timeout=60m",
		`"installPlanApproval":"Manual"`, "8. Upgrade kafka")
	if strings.Contains(text, `"approved":true`) {
		t.Errorf("the runbook approves an InstallPlan:\n%s", text)
	}
}

func TestNoPlanIsSafeUnderOLMv1BeforeOpenShiftHasIt(t *testing.T) {
	for target, want := range map[string]upgrade.Answer{"4.17": upgrade.Unknown, "4.18": upgrade.Safe} {
		p := onDisk(t, "targets: [v"+target+"]\n", "1.0.0", "2.0.0")
		r := ask(t, "1.0.0", "openshift="+target, "operator=2.0")
		r.OLM = graph.V1
		got, err := plannerOf(t, p.Load()).Plan(r)
		must(t, err)
		saysWhy := strings.Contains(runbookText(t, got), "OpenShift 4.17 has no OLM v1")
		if got.Answer != want || saysWhy != (want == upgrade.Unknown) {
			t.Errorf("on %s the answer is %s, want %s:\n%s", target, got.Answer, want, runbookText(t, got))
		}
	}
}
