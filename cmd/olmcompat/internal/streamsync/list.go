package streamsync

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// listUpdater brings a YAML list up to date, and leaves alone the items that sync does not manage.
type listUpdater struct {
	// keyOf returns the text that identifies an item.
	keyOf func(item *yaml.Node) string
	// stale reports whether an item that is not wanted must be removed.
	stale func(key string) bool
	// build makes an item in the style of model, which may be nil.
	build func(key string, model *yaml.Node) *yaml.Node
}

// scalarListUpdater returns the updater for a list of strings.
func scalarListUpdater(stale func(string) bool) listUpdater {
	return listUpdater{
		keyOf: func(item *yaml.Node) string { return item.Value },
		stale: stale,
		build: func(text string, model *yaml.Node) *yaml.Node { return yamledit.StringLike(model, text) },
	}
}

// update adds the wanted items to the list under parent's key, and removes the stale ones. Existing
// items keep their order. A new item goes after the one that precedes it in wanted.
func (l listUpdater) update(parent *yaml.Node, key string, wanted []string) {
	old := yamledit.Items(parent, key)
	isWanted := map[string]bool{}
	for _, k := range wanted {
		isWanted[k] = true
	}
	isManaged := func(item *yaml.Node) bool { return isWanted[l.keyOf(item)] || l.stale(l.keyOf(item)) }

	// New items start at the first managed item and copy its style. If there is none, they go at the end.
	next := len(old)
	var model *yaml.Node
	if first := slices.IndexFunc(old, isManaged); first >= 0 {
		next = first
		model = old[first]
	} else if len(old) > 0 {
		model = old[len(old)-1]
	}

	var items []*yaml.Node
	var keys []string
	for _, item := range old {
		if k := l.keyOf(item); isWanted[k] || !l.stale(k) {
			items = append(items, item)
			keys = append(keys, k)
		}
	}
	for _, k := range wanted {
		if i := slices.Index(keys, k); i >= 0 {
			next = i + 1
			continue
		}
		items = slices.Insert(items, next, l.build(k, model))
		keys = slices.Insert(keys, next, k)
		next++
	}
	yamledit.SetItems(parent, key, items)
}
