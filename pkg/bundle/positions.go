package bundle

import (
	"maps"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// lineIndex is a file parsed a second time, into nodes that have line numbers and values as they were typed.
// Only messages need it, so it is built on demand.
type lineIndex struct {
	root     *yaml.Node
	children map[*yaml.Node]map[string]*yaml.Node
}

func (f *file) root() *yaml.Node {
	if f.lines.root == nil {
		f.lines = lineIndex{root: &yaml.Node{Line: 1}, children: map[*yaml.Node]map[string]*yaml.Node{}}
		if roots, _ := fileio.ParseYAMLDocuments(f.document.Text, f.label); len(roots) > 0 {
			f.lines.root = roots[0]
		}
	}
	return f.lines.root
}

// child returns the value at a key or index, or else an empty node on parent's line.
func (f *file) child(parent *yaml.Node, key string) *yaml.Node {
	if f.lines.children[parent] == nil {
		f.lines.children[parent] = childrenOf(parent)
	}
	if found := f.lines.children[parent][key]; found != nil {
		return found
	}
	return &yaml.Node{Line: parent.Line}
}

// childrenOf returns a sequence's items by index, or a mapping's values by key, with merge keys applied.
func childrenOf(parent *yaml.Node) map[string]*yaml.Node {
	children := map[string]*yaml.Node{}
	for i, node := range parent.Content {
		node = resolveAlias(node)
		switch {
		case parent.Kind == yaml.SequenceNode:
			children[strconv.Itoa(i)] = node
		case i%2 == 0: // a key
		case parent.Content[i-1].Tag != "!!merge":
			children[parent.Content[i-1].Value] = node
		case node.Kind == yaml.SequenceNode:
			// Of several merged mappings, the first wins.
			for j := len(node.Content) - 1; j >= 0; j-- {
				maps.Copy(children, childrenOf(resolveAlias(node.Content[j])))
			}
		default:
			maps.Copy(children, childrenOf(node))
		}
	}
	return children
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// find returns the value that keys lead to, or an empty node on the line of the nearest one above it.
func (f *file) find(keys ...string) *yaml.Node {
	node := f.root()
	for _, key := range keys {
		node = f.child(node, key)
	}
	return node
}

func (f *file) positionOf(node *yaml.Node) diag.Position {
	return diag.Position{File: f.label, Line: f.document.Line + node.Line - 1}
}

// positionAt returns the position of the value that [file.find] finds.
func (f *file) positionAt(keys ...string) diag.Position { return f.positionOf(f.find(keys...)) }

// errorAt returns an error at the value that keys lead to.
func (f *file) errorAt(message, hint string, keys ...string) error {
	return diag.Unreadable(f.positionAt(keys...), message, hint)
}
