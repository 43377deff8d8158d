package guard

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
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
	Names     []string `yaml:"resourceNames,flow,omitempty"`
	Verbs     []string `yaml:"verbs,flow"`
}

var listAndWatch = []string{"list", "watch"}

// setRules gives the guard's account exactly these rules, in the list with the given key.
func setRules(strategy *yaml.Node, key, account string, wanted []rule) {
	if slices.ContainsFunc(yamledit.Items(strategy, key), permission{account, wanted}.isIn) {
		return
	}
	removeEntries(strategy, key, func(entry *yaml.Node) bool {
		return yamledit.Text(entry, "serviceAccountName") == account
	})
	if wanted != nil {
		entry := &yaml.Node{}
		_ = entry.Encode(permission{account, wanted}) // strings and lists always encode
		yamledit.SetItems(strategy, key, append(slices.Clone(yamledit.Items(strategy, key)), entry))
	}
}

// isIn reports whether an entry of a CSV's permissions says exactly this.
func (p permission) isIn(entry *yaml.Node) bool {
	var other permission
	return p.Rules != nil && entry.Decode(&other) == nil && reflect.DeepEqual(p, other)
}

func removeEntries(strategy *yaml.Node, key string, matches func(*yaml.Node) bool) {
	if entries := yamledit.Items(strategy, key); slices.ContainsFunc(entries, matches) {
		setOrDelete(strategy, key, slices.DeleteFunc(slices.Clone(entries), matches))
	}
}

// removeFromOperator takes a guard out of the operator's pod and rights, where a bundle that an earlier olmcompat
// has synced still has it. previous is the table from which its rules were made, or nil.
func removeFromOperator(strategy, pod *yaml.Node, previous *matrix.Matrix, csv *installed.CSV) {
	removeByName(pod, "containers")
	if previous == nil {
		return
	}
	account := cmp.Or(yamledit.Text(pod, "serviceAccountName"), yamledit.Text(pod, "serviceAccount"), "default")
	removeEntries(strategy, "permissions", permission{account, namespaceRules(previous)}.isIn)
	removeEntries(strategy, "clusterPermissions", permission{account, clusterRules(previous, csv)}.isIn)
}

// workloadResources holds, by API group, the resources that make pods run.
var workloadResources = map[string][]string{
	"":      {"pods", "replicationcontrollers"},
	"apps":  {"deployments", "statefulsets", "daemonsets", "replicasets"},
	"batch": {"jobs", "cronjobs"},
}

// canCreateWorkloads reports whether a CSV lets any account but the guard's create pods in its own namespace.
func canCreateWorkloads(strategy *yaml.Node, guardAccount string) bool {
	allows := func(listed []string, wanted ...string) bool {
		return slices.ContainsFunc(
			listed,
			func(item string) bool { return item == "*" || slices.Contains(wanted, item) },
		)
	}
	createsPods := func(r rule) bool {
		for group, resources := range workloadResources {
			if len(r.Names) == 0 && allows(r.Verbs, "create") && allows(r.Groups, group) &&
				allows(r.Resources, resources...) {
				return true
			}
		}
		return false
	}
	entries := slices.Concat(yamledit.Items(strategy, "permissions"), yamledit.Items(strategy, "clusterPermissions"))
	return slices.ContainsFunc(entries, func(entry *yaml.Node) bool {
		var p permission
		return entry.Decode(&p) == nil && p.Account != guardAccount && slices.ContainsFunc(p.Rules, createsPods)
	})
}

// namespaceRules returns what the guard needs in its own namespace. The right to write its
// OperatorCondition is not among them, because OLM grants that itself.
func namespaceRules(m *matrix.Matrix) []rule {
	if !m.Guard.Runs.IsEnabled() {
		return nil
	}
	olm := []string{installed.OLMGroup}
	rules := []rule{
		{
			Groups:    olm,
			Resources: []string{"clusterserviceversions", "operatorconditions", "subscriptions"},
			Verbs:     listAndWatch,
		},
		{Groups: []string{"events.k8s.io"}, Resources: []string{"events"}, Verbs: []string{"create"}},
	}
	if !m.Guard.KeepsMarker() {
		return rules
	}
	marker := []string{olmobject.MarkerName(m.Package)}
	return append(
		rules,
		rule{
			Groups:    olm,
			Resources: []string{"clusterserviceversions"},
			Names:     marker,
			Verbs:     []string{"create", "patch"},
		},
		rule{Groups: olm, Resources: []string{"subscriptions/status"}, Verbs: []string{"patch"}},
		rule{
			Groups:    []string{packageManifestKind.Group},
			Resources: []string{"packagemanifests"},
			Verbs:     []string{"list"},
		},
	)
}

// clusterRules returns one rule for each API group in which the guard lists something. It learns the
// kinds by running the detector on an empty cluster, so that the rules cannot drift from the code.
func clusterRules(m *matrix.Matrix, csv *installed.CSV) []rule {
	if !m.Guard.Runs.IsEnabled() {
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
