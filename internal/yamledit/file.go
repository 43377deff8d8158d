// Package yamledit changes a YAML or JSON file and keeps the rest of its bytes.
//
// Callers change the parsed nodes as they like. [File.Bytes] then finds the nodes
// that differ, and replaces only their part of the original text. It parses the
// result again, and fails unless that equals the changed nodes.
package yamledit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// File is a parsed file.
type File struct {
	// Roots are the file's documents. Each alias is replaced by a copy of the
	// node that it refers to, so that changing one node never changes another.
	Roots []*yaml.Node

	label    string
	data     []byte
	encoding fileio.Encoding
	source
	// indentLists says whether the file indents a list under its key.
	indentLists bool
}

// Parse parses a file's content. label is the file's name in errors.
func Parse(data []byte, label string) (*File, error) {
	text, encoding := fileio.Decode(data)
	roots, err := fileio.ParseYAMLDocuments(text, label)
	if err != nil {
		return nil, err
	}
	f := &File{Roots: roots, label: label, data: data, encoding: encoding}
	f.source = source{text: string(text), isJSON: json.Valid(text), original: map[*yaml.Node]yaml.Node{}}
	for _, root := range roots {
		f.recordOriginal(root)
	}
	return f, nil
}

// recordOriginal saves a copy of each node for later comparison, expands aliases, and notes how lists are indented.
func (f *File) recordOriginal(node *yaml.Node) {
	was := *node
	was.Content = slices.Clone(node.Content)
	f.original[node] = was
	if node.Kind == yaml.AliasNode {
		*node = *Clone(node.Alias)
		node.Line = was.Line
		return
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && child.Kind == yaml.SequenceNode && isBlock(child) {
			f.indentLists = child.Column > node.Content[i-1].Column
		}
		f.recordOriginal(child)
	}
}

// Bytes returns the file's content with the changes made to its nodes, in its original encoding and line ends.
func (f *File) Bytes() ([]byte, error) {
	first := f.firstChange(f.Roots)
	if first == nil {
		return f.data, nil
	}
	var edited strings.Builder
	done := 0
	for _, root := range f.Roots {
		f.replaceEmptiedValues(root)
		edited.WriteString(f.slice(done, f.start(root)) + f.render(root, false))
		done = f.end(root)
	}
	edited.WriteString(f.slice(done, len(f.text)))
	roots, err := fileio.ParseYAMLDocuments([]byte(edited.String()), f.label)
	if err != nil || !slices.EqualFunc(roots, f.Roots, Equal) {
		return nil, diag.Unreadable(diag.Position{File: f.label, Line: first.Line},
			"cannot edit the file without changing more than was meant",
			"write the values to be changed, the first of which is here, without anchors, tags or explicit keys")
	}
	return f.encode(edited.String()), nil
}

// firstChange returns the first node, among these and their descendants, that has changed since it was parsed, or nil.
func (f *File) firstChange(nodes []*yaml.Node) *yaml.Node {
	for _, node := range nodes {
		was := f.original[node]
		if was.Kind == yaml.AliasNode {
			if !Equal(node, was.Alias) {
				return node
			}
			continue
		}
		if node.Value != was.Value || !slices.Equal(node.Content, was.Content) {
			return node
		}
		if changed := f.firstChange(node.Content); changed != nil {
			return changed
		}
	}
	return nil
}

// Equal reports whether two nodes have the same values in the same order. It ignores style and comments.
func Equal(a, b *yaml.Node) bool {
	if a.Kind == yaml.AliasNode {
		a = a.Alias
	}
	return a.Kind == b.Kind && a.Value == b.Value && a.ShortTag() == b.ShortTag() &&
		slices.EqualFunc(a.Content, b.Content, Equal)
}

// encode converts edited text, which is UTF-8 with LF line ends, back to the file's encoding.
func (f *File) encode(text string) []byte {
	if f.encoding.IsUTF16() || bytes.Equal(f.encoding.Encode([]byte(f.text)), f.data) {
		return f.encoding.Encode([]byte(text))
	}
	// The original text does not survive a round trip, so the file mixes kinds of line end.
	return fileio.Encoding{Mark: f.encoding.Mark}.Encode([]byte(restoreLineEnds(text, f.text, f.data)))
}
