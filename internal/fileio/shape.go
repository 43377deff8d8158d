package fileio

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Limits on a YAML or JSON document's shape.
const (
	MaxDepth = 200
	// MaxAliasBytes is how much text all aliases of a file may stand for.
	MaxAliasBytes = 16 << 20
	// maxValues is twice what the largest cluster dump that may be read holds.
	maxValues = 4_000_000
)

// nodeCost is what an aliased node counts for beside its text.
const nodeCost = 32

// CheckValues refuses text that may hold more values than the limit. It does
// not parse, since a parser takes some hundred bytes for each.
func CheckValues(text []byte, limit int, at diag.Position) error {
	if len(text) <= limit {
		return nil
	}
	count := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- - "} {
		if count += bytes.Count(text, []byte(mark)); count > limit {
			return diag.Unreadable(
				at,
				fmt.Sprintf("this object has more than the limit of %d lines, commas and brackets", limit),
				"check that it is the right file, and that its objects are separated",
			)
		}
	}
	return nil
}

// TooDeepError is the error for nesting past [MaxDepth].
func TooDeepError(at diag.Position) error {
	return diag.Unreadable(
		at,
		fmt.Sprintf("values are nested deeper than the limit of %d levels", MaxDepth),
		"check for brackets that are never closed",
	)
}

// extent is the size and depth of a node once its aliases are expanded.
type extent struct{ bytes, depth int }

type shapeCheck struct {
	label   string
	anchors map[*yaml.Node]extent
	aliased int
}

func (c *shapeCheck) measure(node *yaml.Node, depth int) (extent, error) {
	at := diag.Position{File: c.label, Line: node.Line}
	size := extent{bytes: nodeCost + len(node.Value)}
	if node.Kind == yaml.AliasNode {
		var complete bool
		if size, complete = c.anchors[node.Alias]; !complete {
			return size, diag.Unreadable(
				at,
				fmt.Sprintf("the alias *%s refers to a value that holds it", node.Value),
				"write the value out",
			)
		}
		if c.aliased += size.bytes; c.aliased > MaxAliasBytes {
			return size, diag.Unreadable(
				at,
				fmt.Sprintf("aliases expand to more than the limit of %d MiB", MaxAliasBytes>>20),
				"use fewer or smaller aliases",
			)
		}
	}
	if depth+size.depth > MaxDepth {
		return size, TooDeepError(at)
	}
	for _, child := range node.Content {
		inner, err := c.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{bytes: size.bytes + inner.bytes, depth: max(size.depth, inner.depth+1)}
	}
	if node.Anchor != "" {
		c.anchors[node] = size
	}
	return size, nil
}
