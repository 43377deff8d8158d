package matrix

import (
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DoneAnnotation is the annotation by which a Subscription or ClusterExtension says that migrations by hand
// are finished. Its value is a comma-separated list of their names; see [Gate.Manual].
const DoneAnnotation = "olmcompat.done"

// Gate forces upgrades through an intermediate release, such as one that migrates data.
// A release in To accepts upgrades only from a release in From, or from another
// release in To, which has already passed the gate.
type Gate struct {
	To, From version.Set
	// Manual, if set, names a migration that a person must finish before an upgrade crosses the gate.
	Manual string
	// Done, if set, says how a cluster shows that this migration is finished.
	Done DoneField
	Note string
	At   diag.Position
}

// DoneField says that a migration is finished once a field has a value in every resource of a kind.
type DoneField struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	// Field is a dotted path.
	Field string `json:"field"`
	Value string `json:"value"`
}

// Crosses reports whether an upgrade goes from before the gate to behind it.
func (g Gate) Crosses(from, to version.Version) bool {
	return g.To.Contains(to) && !g.To.Contains(from)
}

// Forbids reports whether the gate forbids a direct upgrade between two releases.
func (g Gate) Forbids(from, to version.Version) bool {
	return g.Crosses(from, to) && !g.From.Contains(from)
}

// Migrations returns the gates whose migrations a person must finish before an upgrade.
func (m *Matrix) Migrations(from, to version.Version) []Gate {
	var gates []Gate
	for _, g := range m.Gates {
		if g.Manual != "" && from.LT(to) && g.Crosses(from, to) {
			gates = append(gates, g)
		}
	}
	return gates
}

func (d *decoder) gate(node *yaml.Node) Gate {
	gate := Gate{At: d.at(node)}
	given := d.mapping(node, "a gate", fields{
		"to":     into(&gate.To, d.set),
		"from":   into(&gate.From, d.set),
		"manual": into(&gate.Manual, d.migrationName),
		"done":   into(&gate.Done, d.doneField),
		"note":   into(&gate.Note, d.text),
	}, "to", "from")
	_, isManual := given["manual"]
	if at, stated := given["done"]; stated && !isManual {
		d.fail(at, "done says when a migration by hand is finished, but the gate names none", "add manual: NAME")
	}
	return gate
}

var migrationPattern = regexp.MustCompile(`^[A-Za-z0-9][-.\w]*$`)

func (d *decoder) migrationName(node *yaml.Node) string {
	name := d.name(node)
	if node.Tag == "!!bool" || name != "" && !migrationPattern.MatchString(name) {
		d.fail(d.at(node), fmt.Sprintf("%q cannot be a migration's name, which users write in an annotation", name),
			"write one word, as in manual: kraft, and describe the work in note")
	}
	return name
}

func (d *decoder) doneField(node *yaml.Node) (f DoneField) {
	problemsBefore := len(d.problems)
	d.mapping(node, "done", fields{
		"group": into(&f.Group, d.name),
		"kind":  into(&f.Kind, d.name),
		"field": into(&f.Field, d.path),
		"value": into(&f.Value, d.name),
	})
	isWhole := resourcePattern.MatchString(f.Kind+"."+f.Group) && f.Field != "" && f.Value != ""
	if !isWhole && len(d.problems) == problemsBefore {
		d.fail(d.at(node), "done needs a group without its version, a kind, a field and a value",
			"write done: {group: example.com, kind: Server, field: status.storage, value: Migrated}")
	}
	return f
}
