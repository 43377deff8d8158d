package cluster_test

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

const manualGate = `gates:
  - to: 2.0+
    from: 1.1+
    manual: kraft
    note: Move to KRaft.
    done: {group: lens.example.com, kind: Lens, field: spec.size, value: 3}
`

func annotated(object, done string) string {
	return strings.Replace(object, "metadata: {", "metadata: {annotations: {olmcompat.done: '"+done+"'}, ", 1)
}

func TestAMigrationByHandIsNotSafeUntilItIsFinished(t *testing.T) {
	p := lensProject(t, manualGate)
	waiting, v1 := subscribed("lens", "stable", "1.1.0", "2.0.0"), extension("1.1.0", "channels: [stable]")
	for name, c := range map[string]struct {
		objects   []string
		answer    upgrade.Answer
		fragments []string
	}{
		"nothing shows it": {objects(waiting), upgrade.Unsafe, []string{
			"2.0.0 needs the migration kraft first (Move to KRaft), and there is no Lens resource",
			"kubectl -n ops annotate --overwrite subscriptions.operators.coreos.com/lens olmcompat.done=kraft",
		}},
		"another is annotated": {objects(annotated(waiting, "kraft2")), upgrade.Unsafe, []string{"done=kraft2,kraft"}},
		"annotated":            {objects(annotated(waiting, "a, KRaft ,b")), upgrade.Safe, nil},
		"every resource":       {objects(waiting, lens("a", "size: 3"), lens("b", "size: 3")), upgrade.Safe, nil},
		"one resource of two": {
			objects(waiting, lens("a", "size: 3"), lens("b", "size: 1")), upgrade.Unsafe,
			[]string{`spec.size of Lens app/b is "1", not "3"`},
		},
		"annotated, but a resource says otherwise": {
			objects(annotated(waiting, "KRaft"), lens("a", "size: 1")), upgrade.Unsafe,
			[]string{`spec.size of Lens app/a is "1", not "3"`, "finish the migration kraft\n"},
		},
		"annotated, and the field is unset": {objects(annotated(waiting, "kraft"), lens("a", "")), upgrade.Safe, nil},
		"annotated, and the field is unreadable": {
			objects(annotated(waiting, "kraft"), lens("a", "size: [3]")), upgrade.Unsafe, []string{"is not text"},
		},
		"an unreadable field": {objects(waiting, lens("a", "size: [3]")), upgrade.Unsafe, []string{"is not text"}},
		"OLM v1":              {objects(v1), upgrade.Unsafe, []string{"--overwrite clusterextension/lens"}},
		"OLM v1, annotated":   {objects(annotated(v1, "kraft")), upgrade.Safe, nil},
		"before the gate":     {objects(subscribed("lens", "stable", "1.0.0", "1.1.0")), upgrade.Safe, nil},
		"OLM goes on to it": {
			objects(automatic(subscribed("lens", "stable", "1.0.0", ""))), upgrade.Unsafe,
			[]string{"OLM goes on to 2.0.0 without asking", "stop at 1.1.0, with manual approval; there, finish"},
		},
		"behind the gate": {objects(subscribed("lens", "stable", "2.0.0", "")), upgrade.Safe, nil},
	} {
		t.Run(name, func(t *testing.T) {
			expectAnswer(t, mustCheck(p, cluster.LoadOptions{}, c.objects...), c.answer, c.fragments...)
		})
	}
}

func TestAMigrationThatIsCalledFinishedDoesNotExcuseAStoredVersion(t *testing.T) {
	p := lensProject(t, manualGate)
	crd := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: lenses.lens.example.com}, status: {storedVersions: [v1beta1, v1]}}`
	for _, subscription := range []string{
		subscribed("lens", "stable", "1.1.0", "2.0.0"), automatic(subscribed("lens", "stable", "1.0.0", "")),
	} {
		report := mustCheck(p, cluster.LoadOptions{}, annotated(subscription, "kraft"), crd)
		expectAnswer(t, report, upgrade.Unsafe, "stored version v1beta1 is removed")
	}
}
