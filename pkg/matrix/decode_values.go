package matrix

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// text reads any scalar as it was written. It reads null as "".
func (d *decoder) text(node *yaml.Node) string {
	switch {
	case node.Kind != yaml.ScalarNode:
		d.fail(d.at(node), "expected text, not a list or mapping", "put quotes around text that starts with { or [")
	case !isNull(node):
		return node.Value
	}
	return ""
}

// name reads one line of text that is not empty.
func (d *decoder) name(node *yaml.Node) string {
	name := strings.TrimSpace(d.text(node))
	switch {
	case name == "" && node.Kind == yaml.ScalarNode:
		d.fail(d.at(node), "the value is empty", "give one, or remove the line")
	case strings.ContainsFunc(name, unicode.IsControl):
		d.fail(d.at(node), fmt.Sprintf("%q holds a line break or control character", name), "write it on one line")
		return ""
	}
	return name
}

func (d *decoder) boolean(node *yaml.Node) bool {
	switch strings.ToLower(node.Value) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		d.fail(d.at(node), fmt.Sprintf("%q is neither true nor false", node.Value), "write true or false")
	}
	return false
}

// count reads a whole number of at least 1.
func (d *decoder) count(node *yaml.Node) int {
	n, err := strconv.Atoi(strings.TrimSuffix(node.Value, ".0"))
	if err != nil || n < 1 {
		d.fail(d.at(node), fmt.Sprintf("%q is not a count", node.Value), "write a whole number from 1 up")
	}
	return n
}

// oneOf returns a function that reads one of the allowed words, in any letter case.
func oneOf[T ~string](d *decoder, allowed ...T) func(*yaml.Node) T {
	return func(node *yaml.Node) T {
		value := T(strings.ToLower(node.Value))
		if !slices.Contains(allowed, value) {
			d.fail(d.at(node), fmt.Sprintf("%q is not allowed here", node.Value),
				fmt.Sprintf("write one of %q", allowed))
		}
		return value
	}
}

const setHint = `write versions like "1.87, 2.4..2.8, 2.26+"`

// set reads a version set, or a list of them.
func (d *decoder) set(node *yaml.Node) version.Set {
	if isNull(node) || node.Kind == yaml.SequenceNode && len(node.Content) == 0 {
		d.fail(d.at(node), "the version set is empty", setHint)
	}
	return d.optionalSet(node)
}

// optionalSet is like set, but allows an empty value.
func (d *decoder) optionalSet(node *yaml.Node) version.Set {
	return version.Set{}.Union(listOf(d.setPart)(node)...)
}

func (d *decoder) setPart(node *yaml.Node) version.Set {
	if node.Kind != yaml.ScalarNode {
		d.fail(d.at(node), "expected a version set", setHint)
		return version.Set{}
	}
	set, err := version.ParseSet(node.Value)
	if err != nil {
		d.fail(d.at(node), err.Error(), setHint)
	}
	return set
}

func (d *decoder) images(node *yaml.Node) map[string]string {
	if node.Kind != yaml.MappingNode {
		d.fail(d.at(node), "images must map each component to its image",
			`write images: {server: "registry.example.com/server:v1"}`)
		return nil
	}
	images := map[string]string{}
	for _, p := range d.pairs(node) {
		images[d.name(p.key)] = d.name(p.value)
	}
	return images
}

// deprecationMessage reads the value of a deprecated key. It accepts false, but not true, which has no message.
func (d *decoder) deprecationMessage(node *yaml.Node) string {
	message := strings.TrimSpace(d.text(node))
	if node.Tag == "!!bool" && !d.boolean(node) {
		return ""
	}
	if node.Tag == "!!bool" || message == "" && node.Kind == yaml.ScalarNode {
		d.fail(d.at(node), "deprecated needs a message for the users it concerns",
			`say where to go: deprecated: "Switch to channel stable-v2."`)
	}
	return message
}

var placeholderPattern = regexp.MustCompile(`\{+[^{}]*\}*|\}`)

// pattern reads a name that may hold the given placeholders and no others.
func (d *decoder) pattern(node *yaml.Node, allowed ...string) string {
	text := d.name(node)
	for _, found := range placeholderPattern.FindAllString(text, -1) {
		if !slices.Contains(allowed, found) {
			d.fail(d.at(node), fmt.Sprintf("%s in %q is not a placeholder", found, text),
				"use "+strings.Join(allowed, " or "))
		}
	}
	return text
}
