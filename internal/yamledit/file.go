// Package yamledit changes a YAML or JSON file and keeps the rest of its bytes.
//
// Callers change the parsed nodes as they like. [File.Bytes] then finds what
// differs, splices only that into the original text, and parses the result to
// prove that it says what the nodes say.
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
	// Roots are its documents. Each alias is a copy of what it stood for, so a
	// change never reaches further than the node that was changed.
	Roots []*yaml.Node

	label    string
	data     []byte
	encoding fileio.Encoding
	source
	// indentLists says whether the file indents a list under its key.
	indentLists bool
}

// Parse reads a file's bytes. Errors call it label.
func Parse(data []byte, label string) (*File, error) {
	text, encoding := fileio.Decode(data)
	roots, err := fileio.ParseYAMLDocuments(text, label)
	if err != nil {
		return nil, err
	}
	f := &File{Roots: roots, label: label, data: data, encoding: encoding}
	f.source = source{text: string(text), isJSON: json.Valid(text), was: map[*yaml.Node]yaml.Node{}}
	for _, root := range roots {
		f.remember(root)
	}
	return f, nil
}

func (f *File) remember(node *yaml.Node) {
	was := *node
	was.Content = slices.Clone(node.Content)
	f.was[node] = was
	if node.Kind == yaml.AliasNode {
		*node = *Clone(node.Alias)
		node.Line = was.Line
		return
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && child.Kind == yaml.SequenceNode && isBlock(child) {
			f.indentLists = child.Column > node.Content[i-1].Column
		}
		f.remember(child)
	}
}

// Bytes returns the file with the changes made to its nodes, saved as it was.
func (f *File) Bytes() ([]byte, error) {
	first := f.firstChange(f.Roots)
	if first == nil {
		return f.data, nil
	}
	var edited strings.Builder
	done := 0
	for _, root := range f.Roots {
		f.renewEmptied(root)
		edited.WriteString(f.cut(done, f.start(root)) + f.render(root, false))
		done = f.end(root)
	}
	edited.WriteString(f.cut(done, len(f.text)))
	roots, err := fileio.ParseYAMLDocuments([]byte(edited.String()), f.label)
	if err != nil || !slices.EqualFunc(roots, f.Roots, Equal) {
		return nil, diag.Unreadable(diag.Position{File: f.label, Line: first.Line},
			"cannot edit the file without changing more than was meant",
			"write the values to be changed, the first of which is here, without anchors, tags or explicit keys")
	}
	return f.encode(edited.String()), nil
}

func (f *File) firstChange(nodes []*yaml.Node) *yaml.Node {
	for _, node := range nodes {
		was := f.was[node]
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

// Equal reports whether two nodes say the same, in the same order.
func Equal(a, b *yaml.Node) bool {
	if a.Kind == yaml.AliasNode {
		a = a.Alias
	}
	return a.Kind == b.Kind && a.Value == b.Value && a.ShortTag() == b.ShortTag() &&
		slices.EqualFunc(a.Content, b.Content, Equal)
}

func (f *File) encode(text string) []byte {
	if f.encoding.IsUTF16() || bytes.Equal(f.encoding.Encode([]byte(f.text)), f.data) {
		return f.encoding.Encode([]byte(text))
	}
	return fileio.Encoding{Mark: f.encoding.Mark}.Encode([]byte(withLineEnds(text, f.text, f.data)))
}
