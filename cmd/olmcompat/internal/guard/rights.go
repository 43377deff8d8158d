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

type permission struct {
	Account string `yaml:"serviceAccountName"`
	Rules   []rule `yaml:"rules"`
}

type rule struct {
	Groups    []string `yaml:"apiGroups,flow"`
	Resources []string `yaml:"resources,flow"`
	Verbs     []string `yaml:"verbs,flow"`
}

var watching = []string{"list", "watch"}

// grant keeps the guard's rules in an entry of their own, which is known again by what an earlier table needed.
func grant(strategy *yaml.Node, key, account string, earlier, wanted []rule) {
	has := func(rules []rule) func(*yaml.Node) bool {
		return func(entry *yaml.Node) bool {
			var p permission
			return rules != nil && entry.Decode(&p) == nil && reflect.DeepEqual(p, permission{account, rules})
		}
	}
	old := yamledit.Items(strategy, key)
	if slices.ContainsFunc(old, has(wanted)) {
		return
	}
	entries := slices.DeleteFunc(slices.Clone(old), has(earlier))
	if wanted != nil {
		entry := &yaml.Node{}
		_ = entry.Encode(permission{account, wanted}) // plain data
		entries = append(entries, entry)
	}
	if !slices.Equal(entries, old) {
		setOrDelete(strategy, key, entries)
	}
}

// localRights are for the guard's own namespace. OLM itself lets it write its condition.
func localRights(m *matrix.Matrix) []rule {
	if m == nil || !m.Guard.Runs.Holds() {
		return nil
	}
	return []rule{
		{
			[]string{installed.OLMGroup},
			[]string{"clusterserviceversions", "operatorconditions", "subscriptions"},
			watching,
		},
		{[]string{"events.k8s.io"}, []string{"events"}, []string{"create"}},
	}
}

// clusterRights are to the kinds that the judge of a release lists.
func clusterRights(m *matrix.Matrix, csv *installed.CSV) (rules []rule) {
	if m == nil || !m.Guard.Runs.Holds() {
		return nil
	}
	asked := &tally{}
	(&installed.Survey{Store: asked}).Of(context.Background(), m)
	owned, described := csv.Kinds(m.Field())
	for _, k := range slices.Concat(asked.kinds, installed.Kinds(m, owned, described)) {
		i := slices.IndexFunc(rules, func(r rule) bool { return r.Groups[0] == k.Group })
		if i < 0 {
			i, rules = len(rules), append(rules, rule{Groups: []string{k.Group}, Verbs: watching})
		}
		rules[i].Resources = slices.Compact(
			slices.Sorted(slices.Values(append(rules[i].Resources, pluralOf(k, m, csv)))),
		)
	}
	return rules
}

func pluralOf(k kube.Kind, m *matrix.Matrix, csv *installed.CSV) string {
	for _, a := range m.AllAxes() {
		if a.Find.Plural != "" && a.Find.Group == k.Group && a.Find.Kind == k.Name {
			return a.Find.Plural
		}
	}
	for _, crd := range slices.Concat(csv.Spec.CustomResourceDefinitions.Owned, csv.Spec.CustomResourceDefinitions.Required) {
		if kind, plural := crd.API(); kind == k {
			return plural
		}
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: k.Name})
	return plural.Resource
}

// tally is an empty cluster that notes what is listed.
type tally struct {
	kube.Dump
	kinds []kube.Kind
}

func (t *tally) List(_ context.Context, k kube.Kind, _ kube.Filter) ([]kube.Object, error) {
	t.kinds = append(t.kinds, k)
	return nil, nil
}

// Version takes no right.
func (*tally) Version(context.Context) (string, error) { return "", nil }
