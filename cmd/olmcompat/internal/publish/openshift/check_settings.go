package openshift

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// isTrue and isFalse accept the words of YAML 1.1, which is what the hub reads.
func isTrue(node *yaml.Node) bool  { return isPlainWord(node, "true", "yes", "on") }
func isFalse(node *yaml.Node) bool { return isPlainWord(node, "false", "no", "off") }

// isPlainWord reports whether a node is one of the words, without quotes and in any case.
func isPlainWord(node *yaml.Node, words ...string) bool {
	return node != nil && node.Style == 0 && node.Tag != "!!null" && slices.Contains(words, strings.ToLower(node.Value))
}

// valueType is a type in the hub's schema for ci.yaml.
type valueType struct {
	name    string
	matches func(*yaml.Node) bool
}

var (
	stringType = valueType{"text", func(n *yaml.Node) bool {
		return n.ShortTag() == "!!str" && !isTrue(n) && !isFalse(n)
	}}
	boolType = valueType{"true or false", func(n *yaml.Node) bool {
		return isTrue(n) || isFalse(n)
	}}
	listType = valueType{"a list", func(n *yaml.Node) bool {
		return n.Kind == yaml.SequenceNode
	}}
	nonEmptyListType = valueType{"a list that is not empty", func(n *yaml.Node) bool {
		return listType.matches(n) && len(n.Content) > 0
	}}
)

func enumType(words ...string) valueType {
	return valueType{
		"one of " + strings.Join(words, ", "),
		func(n *yaml.Node) bool { return slices.Contains(words, n.Value) },
	}
}

// checkSettings checks ci.yaml, with the changes made to it, against the hub's schema.
func (w *packageWriter) checkSettings() {
	const (
		checkName   = " (check_schema_operator_ci_config)"
		strategyKey = "version_promotion_strategy"
	)
	s := w.settings
	checkType := func(parent *yaml.Node, key string, want valueType) {
		if node := yamledit.Get(parent, key); node != nil && !want.matches(node) {
			w.reject(s.At(node), key+" must be "+want.name+checkName, "")
		}
	}
	checkStrings := func(parent *yaml.Node, key string) {
		checkType(parent, key, nonEmptyListType)
		for _, item := range yamledit.Items(parent, key) {
			if !stringType.matches(item) {
				w.reject(s.At(item), "each of "+key+" must be text"+checkName, "put it in quotes")
			}
		}
	}
	if line := secondDocumentLine(s.Original); line > 0 {
		at := diag.Position{File: s.Path, Line: line}
		w.reject(at, "a second document starts here, and the hub reads only files of one", oneDocumentHint)
	}
	checkStrings(s.Root, "reviewers")
	checkType(s.Root, "updateGraph", enumType(string(published.ReplacesMode), string(published.SemverMode)))
	checkType(s.Root, "merge", boolType)
	checkType(s.Root, "cert_project_id", stringType)
	section := yamledit.Get(s.Root, "fbc")
	checkType(section, "enabled", boolType)
	checkType(section, strategyKey, enumType("review-needed", "always", "never"))
	checkType(section, "catalog_mapping", listType)
	for _, key := range yamledit.Keys(section) {
		if !slices.Contains([]string{"enabled", "catalog_mapping", strategyKey}, key) {
			w.reject(s.At(yamledit.Get(section, key)), "fbc has no key "+key+checkName, "")
		}
	}
	mapped := map[string]bool{}
	for _, m := range yamledit.Items(section, "catalog_mapping") {
		checkType(m, "template_name", stringType)
		checkType(m, "type", enumType(basicTemplate, semverTemplate))
		checkStrings(m, "catalog_names")
		for _, item := range yamledit.Items(m, "catalog_names") {
			if mapped[item.Value] {
				w.reject(s.At(item), item.Value+" is mapped twice (check_catalog_usage_ci_config)", "")
			}
			mapped[item.Value] = true
		}
	}
}
