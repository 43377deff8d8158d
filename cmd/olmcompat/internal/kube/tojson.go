package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// appendJSON appends a YAML node as JSON. A float becomes a string, so that the version 1.30 does not turn into 1.3.
func appendJSON(out []byte, node *yaml.Node, label string) (_ []byte, err error) {
	switch node.Kind {
	case yaml.AliasNode:
		return appendJSON(out, node.Alias, label)
	case yaml.MappingNode:
		return appendMapping(out, node, label)
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range node.Content {
			if out, err = appendJSON(out, item, label); err != nil {
				return nil, err
			}
			out = append(out, ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']'), nil
	}
	plain := []byte(strings.ToLower(node.Value))
	switch {
	case node.Tag == "!!null":
		return append(out, "null"...), nil
	case (node.Tag == "!!int" || node.Tag == "!!bool") && json.Valid(plain):
		return append(out, plain...), nil
	}
	return appendString(out, node.Value), nil
}

func appendMapping(out []byte, node *yaml.Node, label string) (_ []byte, err error) {
	out = append(out, '{')
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		at := diag.Position{File: label, Line: key.Line}
		if seen[key.Value] {
			return nil, diag.Unreadable(at, fmt.Sprintf("the key %q is given twice", key.Value), dumpHint)
		}
		if key.Tag == "!!merge" {
			return nil, diag.Unreadable(at, "a dump cannot use merge keys", dumpHint)
		}
		seen[key.Value] = true
		out = append(appendString(out, key.Value), ':')
		if out, err = appendJSON(out, pair[1], label); err != nil {
			return nil, err
		}
		out = append(out, ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}'), nil
}

func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(out, quoted...)
}
