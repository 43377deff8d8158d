package openshift

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

const basicTemplate, semverTemplate = "olm.template.basic", "olm.semver"

// settings is ci.yaml, of which only fbc.enabled and fbc.catalog_mapping are ever changed.
type settings struct {
	*hub.Settings
	mappings []*mapping
	// retired are the templates that no mapping names any more.
	retired []string
}

// mapping says which catalogs one template makes.
type mapping struct {
	node           *yaml.Node
	template, kind string
	catalogs       []string
	// text is the template's new content; nil leaves it to its owners.
	text []byte
}

func readSettings(folder string) (*settings, error) {
	file, err := hub.ReadSettings(folder)
	if err != nil {
		return nil, err
	}
	s := &settings{Settings: file}
	if section := yamledit.Get(
		s.Root,
		"fbc",
	); section != nil && section.Kind != yaml.MappingNode &&
		section.Tag != "!!null" {
		return nil, diag.Unreadable(s.At(section), "fbc must be a mapping", "")
	}
	for _, node := range yamledit.Items(s.Root, "fbc", "catalog_mapping") {
		m := &mapping{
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

func (s *settings) catalogs() []string {
	var names []string
	for _, m := range s.mappings {
		names = append(names, m.catalogs...)
	}
	return names
}

// assign maps each catalog to a template, and returns the mappings whose
// template is generated. A catalog stays with its template where it can, and
// catalogs with the same content share one.
func (w *writer) assign(outputs []catalog.Output) ([]*mapping, error) {
	s, texts := w.settings, map[string][]byte{}
	for _, output := range outputs {
		text, err := templateOf(output.Catalog)
		if err != nil {
			return nil, err
		}
		texts[output.Target] = text
	}
	placed := map[string]bool{}
	for _, m := range s.mappings {
		m.keep(texts, placed)
	}
	for _, output := range slices.Backward(outputs) {
		if !placed[output.Target] {
			i := slices.IndexFunc(
				s.mappings,
				func(m *mapping) bool { return bytes.Equal(m.text, texts[output.Target]) },
			)
			if i < 0 {
				i, s.mappings = len(s.mappings), append(s.mappings, w.newMapping(output.Target, texts[output.Target]))
			}
			m := s.mappings[i]
			m.catalogs = append(m.catalogs, output.Target)
			slices.SortStableFunc(m.catalogs, platform.CompareNames)
		}
	}
	s.retire()
	for _, m := range s.mappings {
		if m.text == nil && len(m.catalogs) > 0 && w.OpenShift.IsEmpty() {
			w.warn(
				diag.RuleNotPublished,
				s.At(m.node),
				strings.Join(m.catalogs, ", ")+" stay with "+m.template+", as they are",
				"add them to the matrix's targets to generate them too",
			)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.mappings), func(m *mapping) bool { return m.text == nil }), nil
}

// retire drops the mappings that have lost all their catalogs.
func (s *settings) retire() {
	s.mappings = slices.DeleteFunc(s.mappings, func(m *mapping) bool {
		unused := len(m.catalogs) == 0 && len(yamledit.Texts(m.node, "catalog_names")) > 0
		if unused {
			s.retired = append(s.retired, m.template)
		}
		return unused
	})
}

// keep takes a mapping over if all of its catalogs are being written. Otherwise
// its template is still needed as it is, and the catalogs that are move out.
func (m *mapping) keep(texts map[string][]byte, placed map[string]bool) {
	if m.kind == basicTemplate && len(m.catalogs) > 0 &&
		!slices.ContainsFunc(m.catalogs, func(name string) bool { return texts[name] == nil }) {
		m.text = texts[slices.MaxFunc(m.catalogs, platform.CompareNames)]
	}
	m.catalogs = slices.DeleteFunc(m.catalogs, func(name string) bool {
		if texts[name] == nil {
			return false
		}
		stays := !placed[name] && bytes.Equal(texts[name], m.text)
		placed[name] = placed[name] || stays
		return !stays
	})
}

// newMapping takes a name that no mapping has. An adopted package's other files are not written over either.
func (w *writer) newMapping(target string, text []byte) *mapping {
	name := "basic.yaml"
	for slices.ContainsFunc(w.settings.mappings, func(m *mapping) bool { return m.template == name }) || len(w.project.Published) > 0 && w.exists(templatesFolder, name) {
		name = strings.TrimSuffix(name, ".yaml") + "-" + target + ".yaml"
	}
	return &mapping{template: name, kind: basicTemplate, text: text}
}

func (m *mapping) toNode() *yaml.Node {
	text := yamledit.String
	if m.node == nil {
		m.node = yamledit.Mapping(
			text("template_name"), text(m.template),
			text("catalog_names"), &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle},
			text("type"), text(m.kind))
	}
	if before := yamledit.Texts(m.node, "catalog_names"); !slices.Equal(before, m.catalogs) {
		var items []*yaml.Node
		for _, name := range m.catalogs {
			if i := slices.Index(before, name); i >= 0 {
				items = append(items, yamledit.Items(m.node, "catalog_names")[i])
			} else {
				items = append(items, text(name))
			}
		}
		yamledit.SetItems(m.node, "catalog_names", items)
	}
	return m.node
}

func (s *settings) enabled() bool { return isTrue(yamledit.Get(s.Root, "fbc", "enabled")) }

func (w *writer) saveSettings(withMappings bool) error {
	s := w.settings
	section := yamledit.Get(s.Root, "fbc")
	if section == nil || section.Kind != yaml.MappingNode {
		section = yamledit.Mapping()
		yamledit.Set(s.Root, "fbc", section)
	}
	if !s.enabled() {
		yamledit.Set(section, "enabled", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"})
	}
	if withMappings {
		var nodes []*yaml.Node
		for _, m := range s.mappings {
			nodes = append(nodes, m.toNode())
		}
		yamledit.SetItems(section, "catalog_mapping", nodes)
	}
	w.checkSettings()
	return w.checkout.Save(s.Settings)
}
