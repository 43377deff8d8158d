package fileio

import (
	"bytes"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Limits on a YAML or JSON document's shape.
const (
	MaxDepth = 200
	// MaxAliasBytes limits the total size to which a file's YAML aliases expand.
	MaxAliasBytes = 16 << 20
	// maxValues is twice the number of values in the largest cluster dump that may be read.
	maxValues = 4_000_000
)

// nodeCost is the number of bytes that a node counts for in addition to its text.
const nodeCost = 32

// LimitError reports input that may be valid, but exceeds a limit on its size or shape. Other programs might
// accept such input, so a caller must not treat it as malformed and skip it.
type LimitError struct {
	// Err is a [diag.InputError] that names the limit.
	Err error
}

func (e *LimitError) Error() string { return e.Err.Error() }

func (e *LimitError) Unwrap() error { return e.Err }

// IsLimitError reports whether err is or wraps a [LimitError].
func IsLimitError(err error) bool {
	var limit *LimitError
	return errors.As(err, &limit)
}

func limitError(at diag.Position, message, hint string) error {
	return &LimitError{Err: diag.Unreadable(at, message, hint)}
}

// CheckValues returns a [LimitError] if text may hold more than limit values. It estimates their number from
// the punctuation, since a parser would need hundreds of bytes of memory for each.
func CheckValues(text []byte, limit int, at diag.Position) error {
	if len(text) <= limit {
		return nil
	}
	count := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- - "} {
		count += bytes.Count(text, []byte(mark))
		if count > limit {
			message := fmt.Sprintf("this object has more than the limit of %d lines, commas and brackets", limit)
			return limitError(at, message, "check that it is the right file, and that its objects are separated")
		}
	}
	return nil
}

// TooDeepError returns the [LimitError] for values that are nested deeper than [MaxDepth].
func TooDeepError(at diag.Position) error {
	message := fmt.Sprintf("values are nested deeper than the limit of %d levels", MaxDepth)
	return limitError(at, message, "check for brackets that are never closed")
}

// nodeSize is the size and depth of a node once its aliases are expanded.
type nodeSize struct{ bytes, depth int }

// limitChecker checks the documents of one file against [MaxDepth] and [MaxAliasBytes].
type limitChecker struct {
	label string
	// anchors holds the size of each anchored node that has been measured to its end.
	anchors    map[*yaml.Node]nodeSize
	aliasBytes int
}

// measure returns the size that a node at the given depth would have with its aliases expanded, without
// expanding them.
func (c *limitChecker) measure(node *yaml.Node, depth int) (nodeSize, error) {
	at := diag.Position{File: c.label, Line: node.Line}
	size := nodeSize{bytes: nodeCost + len(node.Value)}
	if node.Kind == yaml.AliasNode {
		var complete bool
		size, complete = c.anchors[node.Alias]
		if !complete {
			message := fmt.Sprintf("the alias *%s refers to a value that holds it", node.Value)
			return size, diag.Unreadable(at, message, "write the value out")
		}
		c.aliasBytes += size.bytes
		if c.aliasBytes > MaxAliasBytes {
			message := fmt.Sprintf("aliases expand to more than the limit of %d MiB", MaxAliasBytes>>20)
			return size, limitError(at, message, "use fewer or smaller aliases")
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
		size = nodeSize{bytes: size.bytes + inner.bytes, depth: max(size.depth, inner.depth+1)}
	}
	if node.Anchor != "" {
		c.anchors[node] = size
	}
	return size, nil
}
