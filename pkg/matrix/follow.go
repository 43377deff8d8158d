package matrix

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Follow names where a project keeps its streams, if that is not the matrix.
// sync then writes the matrix from there, and leaves the bundles' streams alone.
type Follow struct {
	// Bundles means that each release has what its own bundle offers.
	Bundles bool
	// Files list the streams of one release, the one being made.
	Files []Source
}

// IsSet reports whether the matrix follows anything.
func (f Follow) IsSet() bool { return f.Bundles || len(f.Files) > 0 }

func (d *decoder) follow(node *yaml.Node) Follow {
	sources := listOf(d.source)(node)
	if !slices.ContainsFunc(sources, func(s Source) bool { return s.Ref == "bundles" }) {
		return Follow{Files: sources}
	}
	if len(sources) > 1 {
		d.fail(d.at(node), "follow names both the bundles and files, which may disagree", "keep one or the other")
	}
	return Follow{Bundles: true}
}

func (d *decoder) checkFollow(m *Matrix) {
	for _, table := range m.Selector.Tables {
		if slices.ContainsFunc(
			m.Follow.Files,
			func(s Source) bool { return path.Clean(s.Ref) == path.Clean(table.Path) },
		) {
			d.fail(
				table.At,
				fmt.Sprintf("%s cannot be both followed and written", table.Path),
				"remove it from selector.tables, or from follow",
			)
		}
	}
}

var variablePattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (d *decoder) vars(node *yaml.Node) map[string]string {
	if node.Kind != yaml.MappingNode {
		if !isNull(node) {
			d.fail(
				d.at(node),
				"vars must map each variable to its value",
				`write vars: {OPERATOR_IMAGE: "registry.example.com/operator:v{version}"}`,
			)
		}
		return nil
	}
	vars := map[string]string{}
	for _, p := range d.pairs(node) {
		if vars[p.key.Value] = d.text(p.value); !variablePattern.MatchString(p.key.Value) {
			d.fail(d.at(p.key), fmt.Sprintf("%q cannot be a variable's name", p.key.Value), "write it without ${ and }")
		}
	}
	return vars
}
