package openshift

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// settings is a package's ci.yaml. Only fbc.enabled and fbc.catalog_mapping are ever changed.
type settings struct {
	*hub.Settings
	mappings []*catalogMapping
	// unusedTemplates are the templates whose mappings have been dropped.
	unusedTemplates []string
}

// catalogMapping is an item of fbc.catalog_mapping. It says which catalogs are rendered from one template.
type catalogMapping struct {
	// node is the item in ci.yaml, or nil for a new mapping.
	node *yaml.Node
	// template is the template's file name, and kind is its schema.
	template, kind string
	catalogs       []string
	// text is the template's new content. If it is nil, the file is left alone.
	text []byte
}

func parseSettings(file *hub.Settings) (*settings, error) {
	s := &settings{Settings: file}
	section := yamledit.Get(s.Root, "fbc")
	if section != nil && section.Kind != yaml.MappingNode && section.Tag != "!!null" {
		return nil, diag.Unreadable(s.At(section), "fbc must be a mapping", "")
	}
	for _, node := range yamledit.Items(section, "catalog_mapping") {
		m := &catalogMapping{
			node:     node,
			template: yamledit.Text(node, "template_name"),
			kind:     yamledit.Text(node, "type"),
			catalogs: yamledit.Texts(node, "catalog_names"),
		}
		if m.template == "" || m.kind == "" || yamledit.Get(node, "catalog_names") == nil {
			return nil, diag.Unreadable(s.At(node), "a catalog mapping needs template_name, catalog_names and type", "")
		}
		s.mappings = append(s.mappings, m)
	}
	return s, nil
}

func (s *settings) fbcEnabled() bool { return isTrue(yamledit.Get(s.Root, "fbc", "enabled")) }

// catalogs returns the names of the catalogs in all mappings.
func (s *settings) catalogs() []string {
	var names []string
	for _, m := range s.mappings {
		names = append(names, m.catalogs...)
	}
	return names
}

// findMapping returns the first mapping that matches, or nil.
func (s *settings) findMapping(matches func(*catalogMapping) bool) *catalogMapping {
	if i := slices.IndexFunc(s.mappings, matches); i >= 0 {
		return s.mappings[i]
	}
	return nil
}

// addMapping adds a mapping for a new basic template, with no catalogs yet. The template gets a
// name that no other mapping or file has.
func (w *packageWriter) addMapping(target string, text []byte) *catalogMapping {
	isTaken := func(name string) bool {
		isMapped := slices.ContainsFunc(w.settings.mappings, func(m *catalogMapping) bool { return m.template == name })
		return isMapped || w.exists(templatesFolder, name)
	}
	name := "basic.yaml"
	for isTaken(name) {
		name = strings.TrimSuffix(name, ".yaml") + "-" + target + ".yaml"
	}
	m := &catalogMapping{template: name, kind: basicTemplate, text: text}
	w.settings.mappings = append(w.settings.mappings, m)
	return m
}

// dropEmptyMappings drops the mappings that have lost all their catalogs.
func (s *settings) dropEmptyMappings() {
	s.mappings = slices.DeleteFunc(s.mappings, func(m *catalogMapping) bool {
		unused := len(m.catalogs) == 0 && len(yamledit.Texts(m.node, "catalog_names")) > 0
		if unused {
			s.unusedTemplates = append(s.unusedTemplates, m.template)
		}
		return unused
	})
}

// toNode returns the mapping's node, with its catalogs up to date. Names that stay keep their comments.
func (m *catalogMapping) toNode() *yaml.Node {
	if m.node == nil {
		m.node = yamledit.Mapping(
			yamledit.String("template_name"), yamledit.String(m.template),
			yamledit.String("catalog_names"), &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle},
			yamledit.String("type"), yamledit.String(m.kind))
	}
	before := yamledit.Texts(m.node, "catalog_names")
	if slices.Equal(before, m.catalogs) {
		return m.node
	}
	var items []*yaml.Node
	for _, name := range m.catalogs {
		if i := slices.Index(before, name); i >= 0 {
			items = append(items, yamledit.Items(m.node, "catalog_names")[i])
		} else {
			items = append(items, yamledit.String(name))
		}
	}
	yamledit.SetItems(m.node, "catalog_names", items)
	return m.node
}

// enableFBC sets fbc.enabled, and returns the fbc section.
func (s *settings) enableFBC() *yaml.Node {
	section := yamledit.Get(s.Root, "fbc")
	if section == nil || section.Kind != yaml.MappingNode {
		section = yamledit.Mapping()
		yamledit.Set(s.Root, "fbc", section)
	}
	if !s.fbcEnabled() {
		yamledit.Set(section, "enabled", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"})
	}
	return section
}

// storeMappings writes the mappings back into fbc.catalog_mapping.
func (s *settings) storeMappings() {
	var nodes []*yaml.Node
	for _, m := range s.mappings {
		nodes = append(nodes, m.toNode())
	}
	yamledit.SetItems(s.enableFBC(), "catalog_mapping", nodes)
}

// saveSettings sets fbc.enabled, checks ci.yaml, and adds it to the checkout's changes.
func (w *packageWriter) saveSettings() error {
	w.settings.enableFBC()
	w.checkSettings()
	return w.checkout.SaveSettings(w.settings.Settings)
}
