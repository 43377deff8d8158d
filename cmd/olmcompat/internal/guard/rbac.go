package guard

import (
	"context"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// permission is an entry in a CSV's permissions or clusterPermissions.
type permission struct {
	Account string `yaml:"serviceAccountName"`
	Rules   []rule `yaml:"rules"`
}

type rule struct {
	Groups    []string `yaml:"apiGroups,flow"`
	Resources []string `yaml:"resources,flow"`
	Verbs     []string `yaml:"verbs,flow"`
}

var listAndWatch = []string{"list", "watch"}

// replaceRules keeps the guard's rules in an entry of their own, in the list with the given key.
// It recognises the entry that it wrote earlier by its rules, which are those of the previous table.
func replaceRules(strategy *yaml.Node, key, account string, previous, wanted []rule) {
	hasRules := func(rules []rule) func(*yaml.Node) bool {
		return func(entry *yaml.Node) bool {
			var p permission
			return rules != nil && entry.Decode(&p) == nil && reflect.DeepEqual(p, permission{account, rules})
		}
	}
	old := yamledit.Items(strategy, key)
	if slices.ContainsFunc(old, hasRules(wanted)) {
		return
	}
	entries := slices.DeleteFunc(slices.Clone(old), hasRules(previous))
	if wanted != nil {
		entry := &yaml.Node{}
		_ = entry.Encode(permission{account, wanted}) // strings and lists always encode
		entries = append(entries, entry)
	}
	if !slices.Equal(entries, old) {
		setOrDelete(strategy, key, entries)
	}
}

// namespaceRules returns what the guard needs in its own namespace. The right to write its
// OperatorCondition is not among them, because OLM grants that itself.
func namespaceRules(m *matrix.Matrix) []rule {
	if m == nil || !m.Guard.Runs.IsEnabled() {
		return nil
	}
	olmResources := []string{"clusterserviceversions", "operatorconditions", "subscriptions"}
	return []rule{
		{Groups: []string{installed.OLMGroup}, Resources: olmResources, Verbs: listAndWatch},
		{Groups: []string{"events.k8s.io"}, Resources: []string{"events"}, Verbs: []string{"create"}},
	}
}

// clusterRules returns one rule for each API group in which the guard lists something. It learns the
// kinds by running the detector on an empty cluster, so that the rules cannot drift from the code.
func clusterRules(m *matrix.Matrix, csv *installed.CSV) []rule {
	if m == nil || !m.Guard.Runs.IsEnabled() {
		return nil
	}
	recorder := &listRecorder{}
	detector := installed.Detector{Store: recorder}
	detector.Detect(context.Background(), m)
	owned, described := csv.Kinds(m.Field())
	_, _ = installed.ReadMigrations(context.Background(), recorder, nil, nil, m.Gates) // The recorder never fails.
	var rules []rule
	for _, k := range slices.Concat(recorder.kinds, installed.VersionedKinds(m, owned, described)) {
		i := slices.IndexFunc(rules, func(r rule) bool { return r.Groups[0] == k.Group })
		if i < 0 {
			i = len(rules)
			rules = append(rules, rule{Groups: []string{k.Group}, Verbs: listAndWatch})
		}
		if plural := pluralOf(k, m, csv); !slices.Contains(rules[i].Resources, plural) {
			rules[i].Resources = append(rules[i].Resources, plural)
			slices.Sort(rules[i].Resources)
		}
	}
	return rules
}

// pluralOf returns a kind's resource name, from the matrix or the CSV if either has it, and otherwise by guessing.
func pluralOf(k kube.Kind, m *matrix.Matrix, csv *installed.CSV) string {
	for _, a := range m.AllAxes() {
		if a.Find.Plural != "" && a.Find.Group == k.Group && a.Find.Kind == k.Name {
			return a.Find.Plural
		}
	}
	crds := csv.Spec.CustomResourceDefinitions
	for _, crd := range slices.Concat(crds.Owned, crds.Required) {
		if kind, plural := crd.API(); kind == k {
			return plural
		}
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: k.Name})
	return plural.Resource
}

// listRecorder is an empty cluster that records which kinds are listed.
type listRecorder struct {
	kube.Dump
	kinds []kube.Kind
}

// List implements [kube.Store].
func (r *listRecorder) List(_ context.Context, k kube.Kind, _ kube.Filter) ([]kube.Object, error) {
	r.kinds = append(r.kinds, k)
	return nil, nil
}

// ServerVersion implements [kube.Server], as a real cluster does. Reading the version needs no RBAC rule.
func (*listRecorder) ServerVersion(context.Context) (string, error) { return "", nil }
