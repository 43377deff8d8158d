package matrix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// decoder reads YAML nodes rather than values, which keeps line numbers and
// the text of an unquoted 1.30. It notes each problem and goes on.
type decoder struct {
	file     string
	problems []diag.Finding
	// m is the matrix so far. Its axes are read before all else.
	m *Matrix
	// findsOperand is set by "installs: false".
	findsOperand bool
}

// fields maps each key of a mapping to what reads its value.
type fields map[string]func(*yaml.Node)

func into[T any](field *T, read func(*yaml.Node) T) func(*yaml.Node) {
	return func(node *yaml.Node) { *field = read(node) }
}

// listOf reads a list. One item may stand without a list around it.
func listOf[T any](item func(*yaml.Node) T) func(*yaml.Node) []T {
	return func(node *yaml.Node) []T {
		switch {
		case isNull(node):
			return nil
		case node.Kind != yaml.SequenceNode:
			return []T{item(node)}
		}
		items := make([]T, len(node.Content))
		for i, child := range node.Content {
			items[i] = item(resolved(child))
		}
		return items
	}
}

func (d *decoder) at(node *yaml.Node) diag.Position {
	return diag.Position{File: d.file, Line: node.Line}
}

func (d *decoder) fail(at diag.Position, message, hint string) {
	d.problems = append(
		d.problems,
		diag.Finding{Rule: diag.RuleInvalidMatrix, Severity: diag.Error, Message: message, Hint: hint, Position: at},
	)
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

type pair struct{ key, value *yaml.Node }

// pairs returns a mapping's entries, then those that "<<" merges in.
func (d *decoder) pairs(node *yaml.Node) []pair {
	var own, merged []pair
	lines := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := resolved(entry[0]), resolved(entry[1])
		if first, repeated := lines[key.Value]; repeated {
			d.fail(
				d.at(key),
				fmt.Sprintf("%q is given twice; the first is on line %d", key.Value, first),
				"join the two, or remove one",
			)
			continue
		}
		lines[key.Value] = key.Line
		if key.Tag == "!!merge" {
			merged = slices.Concat(listOf(d.mergedPairs)(value)...)
		} else {
			own = append(own, pair{key, value})
		}
	}
	for _, p := range merged {
		if _, overridden := lines[p.key.Value]; !overridden {
			lines[p.key.Value] = p.key.Line
			own = append(own, p)
		}
	}
	return own
}

func (d *decoder) mergedPairs(node *yaml.Node) []pair {
	if node.Kind != yaml.MappingNode {
		d.fail(d.at(node), `"<<" needs keys and values to merge`, "point it at a mapping")
		return nil
	}
	return d.pairs(node)
}

// mapping reads the known keys, and returns where each one stands.
func (d *decoder) mapping(node *yaml.Node, what string, known fields, required ...string) map[string]diag.Position {
	names := slices.Sorted(maps.Keys(known))
	if node.Kind != yaml.MappingNode {
		d.fail(d.at(node), what+" must be keys and values", "its keys are "+strings.Join(names, ", "))
		return nil
	}
	found, misspelt := map[string]diag.Position{}, map[string]bool{}
	for _, p := range d.pairs(node) {
		switch read, ok := known[p.key.Value]; {
		case ok:
			found[p.key.Value] = d.at(p.key)
			read(p.value)
		case p.key.Value != "$schema" && !strings.HasPrefix(p.key.Value, "x-"):
			misspelt[d.unknownKey(p, what, names)] = true
		}
	}
	for _, name := range required {
		if _, ok := found[name]; !ok && !misspelt[name] {
			d.fail(d.at(node), fmt.Sprintf("%s has no %q", what, name), "add "+name+": "+sampleValues[name])
		}
	}
	return found
}

var sampleValues = map[string]string{
	"schema": Schema, "package": "my-operator", "bundles": "../bundles", "name": "NAME",
	"image":    "registry.example.com/my-operator-bundle:v{version}",
	"operator": `"2.0..2.13"`, "to": `"2.20+"`, "from": `"2.13+"`,
}

// unknownKey returns the key that was probably meant.
func (d *decoder) unknownKey(p pair, what string, names []string) string {
	meant := textutil.Closest(p.key.Value, names)
	hint := "its keys are " + strings.Join(names, ", ")
	if _, err := version.ParseSet(p.key.Value); meant != "" {
		hint = fmt.Sprintf("did you mean %q?", meant)
	} else if err == nil || isNull(p.value) {
		hint = "inside { }, put quotes around a value that has a comma"
	} else if _, err := version.ParseSet(p.value.Value); err == nil && slices.Contains(names, d.m.Operand().Name) {
		hint += fmt.Sprintf("; to make it an axis, write axes: [{name: %s}]", textutil.YAMLFlowScalar(p.key.Value))
	}
	d.fail(d.at(p.key), fmt.Sprintf("%s has an unknown key %q", what, p.key.Value), hint)
	d.problems[len(d.problems)-1].Rule = diag.RuleUnknownKey
	return meant
}

// namedRow reads a row that has a name, or that is just its name.
func (d *decoder) namedRow(node *yaml.Node, what string, known fields) map[string]diag.Position {
	if node.Kind == yaml.ScalarNode {
		known["name"](node)
		return nil
	}
	return d.mapping(node, what, known, "name")
}
