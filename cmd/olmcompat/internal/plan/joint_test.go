package plan_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// shop is a cluster on OpenShift 4.18 with its catalogs and matrices. Releases are named by their major version.
type shop struct {
	t        *testing.T
	dir      string
	objects  []string
	packages []cluster.Package
}

func newShop(t *testing.T) *shop { return &shop{t: t, dir: t.TempDir()} }

const (
	cappedAt418    = `{type: olm.maxOpenShiftVersion, value: "4.18"}`
	needsBucket    = `{type: olm.gvk.required, value: {group: example.com, version: v1, kind: Bucket}}`
	providesBucket = `{type: olm.gvk, value: {group: example.com, version: v1, kind: Bucket}}`
)

// publish writes a package into the catalogs of some OpenShift minors, such as "18 19". channels is like
// "stable:1,2,3 fast:1,3*". Each release replaces the one before it, and one with a star also skips to itself.
func (s *shop) publish(minors, name, channels string, properties map[int]string) {
	first, _, _ := strings.Cut(channels, ":")
	text := fmt.Sprintf("{schema: olm.package, name: %s, defaultChannel: %s}\n", name, first)
	written := map[string]bool{}
	for channel := range strings.FieldsSeq(channels) {
		channel, releases, _ := strings.Cut(channel, ":")
		var entries []string
		replaces := ""
		for release := range strings.SplitSeq(releases, ",") {
			release, skips := strings.CutSuffix(release, "*")
			bundle := name + ".v" + release + ".0.0"
			entry := fmt.Sprintf("name: %s, replaces: %q", bundle, replaces)
			if skips {
				entry += `, skipRange: "<` + release + `.0.0"`
			}
			if entries, replaces = append(entries, "{"+entry+"}"), bundle; !written[bundle] {
				written[bundle] = true
				text += bundleText(name, release, properties[int(release[0]-'0')])
			}
		}
		const format = "---\n{schema: olm.channel, package: %s, name: %s, entries: [%s]}\n"
		text += fmt.Sprintf(format, name, channel, strings.Join(entries, ", "))
	}
	for minor := range strings.FieldsSeq(minors) {
		dir := filepath.Join(s.dir, "v4."+minor, name)
		must(s.t, os.MkdirAll(dir, 0o755))
		must(s.t, os.WriteFile(filepath.Join(dir, "catalog.yaml"), []byte("---\n"+text), 0o600))
	}
}

func bundleText(name, release, properties string) string {
	csv, _ := json.Marshal(fmt.Appendf(nil, `{"apiVersion": "operators.coreos.com/v1alpha1",
		"kind": "ClusterServiceVersion", "metadata": {"name": "%s.v%s.0.0"}, "spec": {"version": "%[2]s.0.0",
		"displayName": "Empty", "installModes": [{"type": "AllNamespaces", "supported": true}],
		"install": {"strategy": "deployment", "spec": {"deployments": []}}}}`, name, release))
	return fmt.Sprintf(`---
{schema: olm.bundle, package: %[1]s, name: %[1]s.v%[2]s.0.0, image: "example.com/%[1]s:%[2]s", properties: [
  {type: olm.package, value: {packageName: %[1]s, version: %[2]s.0.0}},
  {type: olm.bundle.object, value: {data: %[3]s}}, %[4]s]}
`, name, release, csv, properties)
}

// describe gives a package a matrix.
func (s *shop) describe(name, rows string) {
	const header = "schema: olmcompat/v1\nbundles: none\nimage: example.com/b:{version}\npackage: "
	m, err := matrix.Parse([]byte(header+name+"\n"+rows), name+".yaml")
	must(s.t, err)
	s.packages = append(s.packages, cluster.Package{Matrix: m, Releases: version.All()})
}

// subscribe adds a Subscription to release 1 of each package, in a namespace of its own if that is "".
func (s *shop) subscribe(namespace string, names ...string) {
	for _, name := range names {
		own := namespace
		if own == "" {
			own = name
		}
		s.objects = append(s.objects, subscriptionText(name, own, "stable", "1.0.0"))
	}
}

func subscriptionText(name, namespace, channel, release string) string {
	return fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription,
  metadata: {name: %[1]s, namespace: %[2]s}, status: {installedCSV: %[1]s.v%[4]s},
  spec: {name: %[1]s, channel: %[3]q, source: shop, sourceNamespace: olm, installPlanApproval: Manual}}`,
		name, namespace, channel, release)
}

func extensionText(name, channel, release string) string {
	if channel != "" {
		channel = "channels: [" + channel + "], "
	}
	return fmt.Sprintf(`{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension, metadata: {name: %[1]s},
  spec: {source: {catalog: {%[2]spackageName: %[1]s}}},
  status: {install: {bundle: {name: %[1]s.v%[3]s, version: %[3]s}}}}`,
		name, channel, release)
}

func (s *shop) open() *cluster.Cluster {
	c, err := cluster.ReadDump(strings.NewReader("---\n"+strings.Join(s.objects, "\n---\n")), "dump")
	must(s.t, err)
	return c
}

func (s *shop) options(openShift, istio string) cluster.Options {
	with := map[string][]string{axis.OpenShift: {openShift}}
	if len(s.packages) > 0 && istio != "" {
		with[axis.Istio] = []string{istio}
	}
	return cluster.Options{All: true, Catalog: s.dir, With: with}
}

// plan plans from an Istio, which may be "", to pairs such as "openshift=4.19 istio=1.30".
func (s *shop) plan(istio, pairs string) (*cluster.Inventory, *plan.Joint) {
	s.t.Helper()
	to, options := map[string]string{}, s.options("4.18", istio)
	for pair := range strings.FieldsSeq(pairs) {
		name, text, _ := strings.Cut(pair, "=")
		if to[name] = text; name == axis.OpenShift {
			goal, err := axis.Parse(text)
			must(s.t, err)
			options.OpenShift = goal.Minor()
		}
	}
	inventory, err := s.open().Inventory(s.t.Context(), s.packages, options)
	must(s.t, err)
	joint, err := plan.ForCluster(inventory, plan.JointRequest{To: to})
	must(s.t, err)
	return inventory, joint
}

// expect compares a plan's steps and its answer for the operators that stay, and looks for fragments in its runbook.
func (s *shop) expect(joint *plan.Joint, answer upgrade.Answer, want string, fragments ...string) {
	s.t.Helper()
	var steps []string
	for _, step := range joint.Steps {
		switch name, _ := strings.CutPrefix(string(step.Action), "upgrade-"); {
		case step.Action == plan.UpgradeOperator:
			steps = append(steps, step.Of.Package+" "+step.Operator[:1])
		case step.Action == plan.SwitchChannel:
			steps = append(steps, step.Of.Package+" to "+step.Channel)
		case !step.With[name].IsZero():
			steps = append(steps, step.With[name].String())
		default:
			steps = append(steps, string(step.Action)+" "+step.Of.Package)
		}
	}
	text := joint.Runbook().Text()
	if got := strings.Join(steps, ", "); got != want || joint.Remaining != answer {
		s.t.Errorf("got %s: %s\nwant %s: %s\n%s", joint.Remaining, got, answer, want, text)
	}
	if strings.Contains(want, "uninstall") {
		answer = upgrade.Unsafe
	}
	if joint.Answer != answer {
		s.t.Errorf("the plan as a whole is %s, want %s", joint.Answer, answer)
	}
	for _, fragment := range fragments {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), fragment) {
			s.t.Errorf("want %q in\n%s", fragment, text)
		}
	}
}

func TestAJointPlanDoesOnlyWhatTheNextOpenShiftNeeds(t *testing.T) {
	s := newShop(t)
	s.publish("18 19 20", "fine", "stable:1,2", nil)
	s.publish("18", "renamed", "stable:1 v2:1,2", nil)
	s.publish("19 20", "renamed", "v2:1,2", nil)
	s.publish("18 19", "pruned", "stable:1,2,3,4,5,6,7,8", nil)
	s.publish("20", "pruned", "stable:6,7,8", nil)
	s.publish("18 19 20", "capped", "stable:1,2,3", map[int]string{1: cappedAt418})
	s.publish("18 19", "gone", "stable:1", nil)
	s.publish("18 19 20", "blocker", "stable:1", map[int]string{1: cappedAt418})
	s.subscribe("", "fine", "renamed", "pruned", "capped", "gone", "blocker")
	_, joint := s.plan("", "openshift=4.20")
	s.expect(joint, upgrade.Safe, "uninstall blocker, capped 2, renamed to v2, 4.19, uninstall gone, "+
		"pruned 2, pruned 3, pruned 4, pruned 5, pruned 6, 4.20",
		"gone must be uninstalled: the catalog v4.20 does not have the package",
		"blocker must be uninstalled: 1.0.0 holds the cluster at OpenShift 4.18",
		"kubectl -n gone delete clusterserviceversion/gone.v1.0.0")

	encoded, err := json.Marshal(joint.JSON())
	must(t, err)
	if want := `{"action":"upgrade-operator","package":"capped","namespace":"capped"`; !strings.Contains(
		string(encoded),
		want,
	) ||
		!strings.Contains(string(encoded), `{"action":"upgrade-openshift","operator":""`) {
		t.Errorf("got %s", encoded)
	}
}

func TestAPackageThatIsGoneAlreadyIsUninstalledUnlessItReturns(t *testing.T) {
	const moves = "4.19, 4.20, 4.21"
	for name, want := range map[string]string{"lost": "uninstall lost, " + moves, "back": moves} {
		s := newShop(t)
		s.publish("18 19 20 21", "other", "stable:1", nil)
		s.publish("21", "back", "stable:1", nil)
		s.subscribe("", name)
		_, joint := s.plan("", "openshift=4.21")
		if name == "lost" {
			s.expect(joint, upgrade.Safe, want, "lost must be uninstalled: the catalog v4.18 does not have the package")
		} else {
			s.expect(joint, upgrade.Unknown, want, "Steps 1 and 2 are not known to be safe for back: cannot tell")
		}
	}
}

func twoOnOneIstio(t *testing.T, namespace string) *shop {
	s := newShop(t)
	s.publish("18", "lens", "stable:1,2", nil)
	s.publish("18", "gate", "stable:1,2", nil)
	s.describe("lens", `support: [{operator: "1.0", istio: "1.28"}, {operator: "2.0", istio: "1.28..1.30"}]`)
	s.describe("gate", `support: [{operator: "1.0", istio: "1.28..1.29"}, {operator: "2.0", istio: "1.29..1.30"}]`)
	s.subscribe(namespace, "lens", "gate")
	return s
}

func TestIstioMovesOnlyWhenEveryOperatorSupportsIt(t *testing.T) {
	s := twoOnOneIstio(t, "")
	_, joint := s.plan("1.28.3", "istio=1.30")
	s.expect(joint, upgrade.Safe, "lens 2, 1.29, gate 2, 1.30")
}

func TestAnApprovalUpgradesAWholeNamespace(t *testing.T) {
	s := twoOnOneIstio(t, "operators")
	_, joint := s.plan("1.28.3", "istio=1.30")
	s.expect(joint, upgrade.Unsafe, "1.29, gate 2, lens 2, 1.30", "By itself lens would have a safe route")

	// A channel that ends at its release keeps an operator out of the InstallPlan.
	s.publish("18", "gate", "stable:1,2 old:1", nil)
	_, joint = s.plan("1.28.3", "istio=1.30")
	s.expect(joint, upgrade.Safe, "gate to old, lens 2, 1.29, gate to stable, gate 2, 1.30",
		"Approve the InstallPlan that installs exactly lens.v2.0.0.")
}

func TestAJointPlanAllowsForDependencies(t *testing.T) {
	const needsOldBase = `{type: olm.package.required, value: {packageName: base, versionRange: "<2.0.0"}}`
	for name, c := range map[string]struct {
		app, base           map[int]string
		subscribed, outline string
		fragment            string
	}{
		"OLM installs a provider": {
			map[int]string{1: cappedAt418, 2: needsBucket}, map[int]string{3: providesBucket},
			"app", "app 2, install-operator base, 4.19", "exactly app.v2.0.0 and base.v3.0.0",
		},
		"the provider goes first": {
			map[int]string{1: cappedAt418, 2: needsBucket}, map[int]string{3: providesBucket},
			"app base", "base 2, app 2, base 3, 4.19", "exactly base.v2.0.0.",
		},
		"nothing provides it": {
			map[int]string{1: cappedAt418, 2: needsBucket}, nil,
			"app", "uninstall app, 4.19", "OLM passes over app 2.0.0, as it requires the API example.com/v1 Bucket",
		},
		"a dependant holds its provider back": {
			map[int]string{1: needsOldBase, 2: needsOldBase}, map[int]string{1: cappedAt418},
			"app base", "uninstall app, base 2, 4.19", "app in operators must be uninstalled: it keeps OLM",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.publish("18 19", "app", "stable:1,2", c.app)
			s.publish("18 19", "base", "stable:1,2,3", c.base)
			s.subscribe("operators", strings.Fields(c.subscribed)...)
			_, joint := s.plan("", "openshift=4.19")
			s.expect(joint, upgrade.Safe, c.outline, c.fragment)
		})
	}
}

func TestWhatCannotBeReadMakesAJointPlanUnknown(t *testing.T) {
	for _, minor := range []string{"18", "19"} {
		s := newShop(t)
		s.publish("18 19", "capped", "stable:1,2", map[int]string{1: cappedAt418})
		s.publish("18 19", "torn", "stable:1,2", nil)
		file := filepath.Join(s.dir, "v4."+minor, "torn", "catalog.yaml")
		must(t, os.WriteFile(file, []byte("{schema: olm.package, name: torn"), 0o600))
		s.subscribe("", "capped", "torn")
		_, joint := s.plan("", "openshift=4.19")
		s.expect(joint, upgrade.Unknown, "capped 2, 4.19", "not known to be safe for torn", file)
	}
}

func TestAJointPlanHasTheMigrationsThatAreNotDone(t *testing.T) {
	s := newShop(t)
	s.publish("18 19", "app", "stable:1,2,3", map[int]string{1: cappedAt418, 2: cappedAt418})
	s.describe("app", `gates: [{to: "2.0+", from: "1.0+", manual: first}, {to: "3.0+", from: "2.0+", manual: second}]`)
	s.subscribe("", "app")
	s.objects[0] = strings.Replace(s.objects[0], "metadata: {", "metadata: {annotations: {olmcompat.done: first}, ", 1)
	_, joint := s.plan("", "openshift=4.19")
	s.expect(joint, upgrade.Safe, "app 2, migrate app, app 3, 4.19", "olmcompat.done=first,second")
}

func TestAJointPlanPinsAClusterExtension(t *testing.T) {
	s := newShop(t)
	s.publish("18", "lens", "stable:1,2*,3*", nil)
	s.describe("lens", `support: [{operator: "1.0..2.0", istio: "1.28"}, {operator: "2.0+", istio: "1.29"}]`)
	s.objects = []string{extensionText("lens", "", "1.0.0")}
	_, joint := s.plan("1.28", "istio=1.29")
	s.expect(joint, upgrade.Safe, "lens 2, 1.29", `{"version":"1.0.0"}`, `{"version":"2.0.0"}`)
}

func TestACSVWithoutASubscriptionMustNotBlockTheCluster(t *testing.T) {
	s := newShop(t)
	s.publish("18 19", "fine", "stable:1", nil)
	s.subscribe("", "fine")
	s.objects = append(s.objects, `{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion,
  metadata: {name: left.v1.0.0, namespace: old, annotations: {operatorframework.io/properties: '{"properties": [
    {"type": "olm.package", "value": {"packageName": "left", "version": "1.0.0"}},
    {"type": "olm.maxOpenShiftVersion", "value": "4.18"}]}'}}, spec: {version: 1.0.0}, status: {phase: Succeeded}}`)
	_, joint := s.plan("", "openshift=4.19")
	s.expect(joint, upgrade.Safe, "uninstall left, 4.19", "kubectl -n old delete clusterserviceversion/left.v1.0.0")
}

func TestAnOperandThatNobodySharesIsUpgradedInItsOwnResource(t *testing.T) {
	s := newShop(t)
	s.publish("18", "broker", "stable:1,2", map[int]string{1: providesBucket, 2: providesBucket})
	s.describe("broker", `axes: [{name: kafka, installs: true}]
support: [{operator: "1.0", kafka: "3.7..3.8"}, {operator: "2.0", kafka: "3.8..3.9"}]`)
	s.subscribe("", "broker")
	s.objects = append(s.objects,
		`{apiVersion: example.com/v1, kind: Bucket, metadata: {name: main, namespace: apps}, spec: {version: 3.7.1}}`)
	_, joint := s.plan("", "kafka=3.9")
	s.expect(joint, upgrade.Safe, "3.8, broker 2, 3.9", "kubectl -n apps patch bucket.example.com/main")
	_, joint = s.plan("", "kafka=3.10")
	s.expect(joint, upgrade.Unsafe, "", "no route leads to kafka 3.10")
}

func TestADumpWithoutOperatorsHasNoSafePlan(t *testing.T) {
	s := newShop(t)
	s.publish("18 19", "fine", "stable:1", nil)
	s.objects = []string{`{apiVersion: v1, kind: Namespace, metadata: {name: apps}}`}
	_, joint := s.plan("", "openshift=4.19")
	s.expect(joint, upgrade.Unknown, "4.19", "The dump has no Subscription or ClusterExtension")
}

func TestAClusterExtensionLeavesAReleaseThatTheNextCatalogLacks(t *testing.T) {
	s := newShop(t)
	s.publish("18", "lens", "stable:1,2,3,4", nil)
	s.publish("19", "lens", "stable:3,4*", nil)
	// As in a published catalog, there are no manifests.
	for _, target := range []string{"v4.18", "v4.19"} {
		file := filepath.Join(s.dir, target, "lens", "catalog.yaml")
		text, err := os.ReadFile(file)
		must(t, err)
		must(t, os.WriteFile(file, []byte(strings.ReplaceAll(string(text), "olm.bundle.object", "other")), 0o600))
	}
	s.objects = []string{extensionText("lens", "stable", "1.0.0")}
	_, joint := s.plan("", "openshift=4.19")
	s.expect(joint, upgrade.Unknown, "lens 2, lens 3, 4.19")
}

func TestAProviderIsUninstalledAfterThoseThatDependOnIt(t *testing.T) {
	s := newShop(t)
	s.publish("18", "base", "stable:1", map[int]string{1: providesBucket})
	s.publish("18 19", "user", "stable:1", map[int]string{1: needsBucket})
	s.subscribe("operators", "base", "user")
	_, joint := s.plan("", "openshift=4.19")
	s.expect(joint, upgrade.Safe, "uninstall user, uninstall base, 4.19", "it depends on base, which has to go too")
}
