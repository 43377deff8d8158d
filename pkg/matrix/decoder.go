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

// decoder builds a Matrix from YAML nodes. Unlike decoded values, nodes keep their line
// numbers, and an unquoted 1.30 does not become 1.3. The decoder records each problem and
// continues, so that a user sees all of them in one run.
//
// Most of its methods read one kind of value or row, and are named for that.
type decoder struct {
	file     string
	problems []diag.Finding
	// m is the matrix as far as it has been read. Its axes are read first.
	m *Matrix
	// findsOperand is true if the operand's axis has "installs: false".
	findsOperand bool
	// isEmbedded is true for a matrix from a CSV, which has no lines and lacks the keys in localKeys.
	isEmbedded bool
	// record takes the place of its key published.
	record Source
}

// fields maps each key of a mapping to the function that reads its value.
type fields map[string]func(*yaml.Node)

// into returns a function for [fields] that reads a value and stores it in field.
func into[T any](field *T, read func(*yaml.Node) T) func(*yaml.Node) {
	return func(node *yaml.Node) { *field = read(node) }
}

// listOf returns a function that reads a list of items. A single item may be written without a list around it.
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
			items[i] = item(resolveAlias(child))
		}
		return items
	}
}

func (d *decoder) at(node *yaml.Node) diag.Position {
	if d.isEmbedded {
		return diag.Position{File: d.file}
	}
	return diag.Position{File: d.file, Line: node.Line}
}

// fail records a problem that makes the matrix invalid.
func (d *decoder) fail(at diag.Position, message, hint string) {
	d.problems = append(d.problems, diag.Finding{
		Rule:     diag.RuleInvalidMatrix,
		Severity: diag.Error,
		Message:  message,
		Hint:     hint,
		Position: at,
	})
}

// resolveAlias returns the node that a YAML alias refers to, or the node itself.
func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

type pair struct{ key, value *yaml.Node }

// pairs returns a mapping's own entries, followed by those that "<<" merges in. It reports repeated keys.
func (d *decoder) pairs(node *yaml.Node) []pair {
	var own, merged []pair
	lines := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := resolveAlias(entry[0]), resolveAlias(entry[1])
		if first, repeated := lines[key.Value]; repeated {
			d.fail(d.at(key), fmt.Sprintf("%q is given twice; the first is on line %d", key.Value, first),
				"join the two, or remove one")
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

// mapping reads the known keys of a mapping, and returns the position of each that is
// present. It reports unknown keys and missing required ones. what names the mapping in messages.
func (d *decoder) mapping(node *yaml.Node, what string, known fields, required ...string) map[string]diag.Position {
	names := slices.Sorted(maps.Keys(known))
	if node.Kind != yaml.MappingNode {
		d.fail(d.at(node), what+" must be keys and values", "its keys are "+strings.Join(names, ", "))
		return nil
	}
	found := map[string]diag.Position{}
	misspelt := map[string]bool{} // a key that was misspelt is not also reported as missing
	for _, p := range d.pairs(node) {
		switch read, ok := known[p.key.Value]; {
		case ok:
			found[p.key.Value] = d.at(p.key)
			read(p.value)
		case !isIgnoredKey(p.key.Value):
			meant := d.reportUnknownKey(p, what, names)
			misspelt[meant] = true
		}
	}
	for _, name := range required {
		if _, ok := found[name]; !ok && !misspelt[name] {
			d.fail(d.at(node), fmt.Sprintf("%s has no %q", what, name), "add "+name+": "+sampleValues[name])
		}
	}
	return found
}

// isIgnoredKey reports whether a key is for editors, or for the user's own anchors.
func isIgnoredKey(key string) bool { return key == "$schema" || strings.HasPrefix(key, "x-") }

// sampleValues holds an example value of each required key, for hints.
var sampleValues = map[string]string{
	"schema": Schema, "package": "my-operator", "bundles": "../bundles", "name": "NAME",
	"image":    "registry.example.com/my-operator-bundle:v{version}",
	"operator": `"2.0..2.13"`, "to": `"2.20+"`, "from": `"2.13+"`,
}

// reportUnknownKey reports a key that is not among names, and returns the one that was probably meant, or "".
func (d *decoder) reportUnknownKey(p pair, what string, names []string) string {
	isSet := func(text string) bool {
		_, err := version.ParseSet(text)
		return err == nil
	}
	meant := textutil.Closest(p.key.Value, names)
	hint := "its keys are " + strings.Join(names, ", ")
	switch {
	case meant != "":
		hint = fmt.Sprintf("did you mean %q?", meant)
	case isSet(p.key.Value) || isNull(p.value):
		// YAML reads {operator: 1.0, 2.0} as having a second key, 2.0.
		hint = "inside { }, put quotes around a value that has a comma"
	case isSet(p.value.Value) && slices.Contains(names, d.m.Operand().Name):
		hint += fmt.Sprintf("; to make it an axis, write axes: [{name: %s}]", textutil.YAMLFlowScalar(p.key.Value))
	}
	d.fail(d.at(p.key), fmt.Sprintf("%s has an unknown key %q", what, p.key.Value), hint)
	d.problems[len(d.problems)-1].Rule = diag.RuleUnknownKey
	return meant
}

// namedRow reads a mapping that has a name key. The row may also be written as just its name.
func (d *decoder) namedRow(node *yaml.Node, what string, known fields) map[string]diag.Position {
	if node.Kind == yaml.ScalarNode {
		known["name"](node)
		return nil
	}
	return d.mapping(node, what, known, "name")
}
