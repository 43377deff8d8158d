package openshift

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// The hub reads YAML 1.1, which has more words for true and false.
func isTrue(node *yaml.Node) bool  { return isWord(node, "true", "yes", "on") }
func isFalse(node *yaml.Node) bool { return isWord(node, "false", "no", "off") }

func isWord(node *yaml.Node, words ...string) bool {
	return node != nil && node.Style == 0 && node.Tag != "!!null" && slices.Contains(words, strings.ToLower(node.Value))
}

// kind is what a value of ci.yaml must be.
type kind struct {
	name string
	fits func(*yaml.Node) bool
}

var (
	aText = kind{"text", func(n *yaml.Node) bool { return n.ShortTag() == "!!str" && !isTrue(n) && !isFalse(n) }}
	aFlag = kind{"true or false", func(n *yaml.Node) bool { return isTrue(n) || isFalse(n) }}
	aList = kind{"a list", func(n *yaml.Node) bool { return n.Kind == yaml.SequenceNode }}
	some  = kind{"a list that is not empty", func(n *yaml.Node) bool { return aList.fits(n) && len(n.Content) > 0 }}
)

func oneOf(words ...string) kind {
	return kind{
		"one of " + strings.Join(words, ", "),
		func(n *yaml.Node) bool { return slices.Contains(words, n.Value) },
	}
}

// checkSettings follows the hub's schema for ci.yaml, as that is to be saved.
func (w *writer) checkSettings() {
	const check, strategy = " (check_schema_operator_ci_config)", "version_promotion_strategy"
	s := w.settings
	want := func(parent *yaml.Node, key string, k kind) {
		if node := yamledit.Get(parent, key); node != nil && !k.fits(node) {
			w.reject(s.At(node), key+" must be "+k.name+check, "")
		}
	}
	texts := func(parent *yaml.Node, key string) {
		want(parent, key, some)
		for _, item := range yamledit.Items(parent, key) {
			if !aText.fits(item) {
				w.reject(s.At(item), "each of "+key+" must be text"+check, "put it in quotes")
			}
		}
	}
	if line := secondDocument(s.Saved); line > 0 {
		w.reject(
			diag.Position{File: s.Path, Line: line},
			"a second document starts here, and the hub reads only files of one",
			oneDocumentHint,
		)
	}
	texts(s.Root, "reviewers")
	want(s.Root, "updateGraph", oneOf(string(published.ReplacesMode), string(published.SemverMode)))
	want(s.Root, "merge", aFlag)
	want(s.Root, "cert_project_id", aText)
	section := yamledit.Get(s.Root, "fbc")
	want(section, "enabled", aFlag)
	want(section, strategy, oneOf("review-needed", "always", "never"))
	want(section, "catalog_mapping", aList)
	for _, key := range yamledit.Keys(section) {
		if !slices.Contains([]string{"enabled", "catalog_mapping", strategy}, key) {
			w.reject(s.At(yamledit.Get(section, key)), "fbc has no key "+key+check, "")
		}
	}
	mapped := map[string]bool{}
	for _, m := range yamledit.Items(section, "catalog_mapping") {
		want(m, "template_name", aText)
		want(m, "type", oneOf(basicTemplate, semverTemplate))
		texts(m, "catalog_names")
		for _, item := range yamledit.Items(m, "catalog_names") {
			if mapped[item.Value] {
				w.reject(s.At(item), item.Value+" is mapped twice (check_catalog_usage_ci_config)", "")
			}
			mapped[item.Value] = true
		}
	}
}
