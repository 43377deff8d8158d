package matrix

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (d *decoder) selector(node *yaml.Node) Selector {
	var s Selector
	var unset, defaultFrom, fieldType string
	dropdown := true
	given := d.mapping(node, "selector", fields{
		"field":         into(&s.Field, d.path),
		"type":          into(&fieldType, oneOf(d, "string", "integer")),
		"installsIstio": into(&s.InstallsOperand, d.boolean),
		"kinds":         into(&s.Kinds, listOf(d.kind)),
		"images":        into(&s.Images, d.images),
		"unset":         into(&unset, oneOf(d, "follow", "keep")),
		"defaultFrom":   into(&defaultFrom, oneOf(d, "crd", "selector")),
		"variables":     into(&s.Variables, d.naming),
		"relatedImages": into(&s.RelatedImages, d.naming),
		"container":     into(&s.Container, d.name),
		"dropdown":      into(&dropdown, d.boolean),
		"addEnum":       into(&s.AddEnum, d.boolean),
		"addDefault":    into(&s.AddDefault, d.boolean),
		"tables":        into(&s.Tables, listOf(d.table)),
	})
	_, stated := given["installsIstio"]
	s.FindsOperand = stated && !s.InstallsOperand
	s.KeepRunning = unset == "keep"
	s.NoDropdown = !dropdown
	s.Integer = fieldType == "integer"
	s.SuppliesDefault = defaultFrom == "selector"
	if s.Field != "" && !strings.HasPrefix(s.Field, "spec.") {
		d.fail(given["field"], s.Field+" is not in a resource's spec", "write its whole path, as in spec."+s.Field)
	}
	if s.SuppliesDefault && s.AddDefault {
		d.fail(given["addDefault"], "with defaultFrom: selector the CRD gains no default, since OLM v1 refuses that",
			"remove addDefault")
	} else if s.KeepRunning && s.AddDefault {
		d.fail(given["addDefault"],
			"the API server stores a CRD's default, so with one "+cmp.Or(s.Field, DefaultField)+" is never unset",
			"remove addDefault, or unset: keep")
	}
	checkUnique(d, "table", s.Tables, func(t Table) (string, diag.Position) { return path.Clean(t.Path), t.At })
	return s
}

func (d *decoder) kind(node *yaml.Node) Kind {
	k := Kind{Operand: version.All(), Aliases: true, At: d.at(node)}
	d.namedRow(node, "a kind", fields{
		"name":             into(&k.Name, d.name),
		d.m.Operand().Name: into(&k.Operand, d.set),
		"aliases":          into(&k.Aliases, d.boolean),
	})
	return k
}

var namingPattern = regexp.MustCompile(`^[-.\w{}]*\{(stream|STREAM)\}[-.\w{}]*$`)

func (d *decoder) naming(node *yaml.Node) Naming {
	if node.Tag == "!!bool" {
		return Naming{Off: !d.boolean(node)}
	}
	pattern := d.pattern(node, "{component}", "{stream}", "{COMPONENT}", "{STREAM}")
	if pattern != "" && !namingPattern.MatchString(pattern) {
		d.fail(d.at(node), fmt.Sprintf("%q does not give each stream a name of its own", pattern),
			`write false, or letters, digits and "_" around {stream}, as in RELATED_IMAGE_{component}_{stream}`)
	}
	return Naming{Pattern: pattern}
}

var tableFormats = map[string]TableFormat{".go": TableGo, ".yaml": TableYAML, ".yml": TableYAML, ".json": TableJSON}

func (d *decoder) table(node *yaml.Node) Table {
	t := Table{At: d.at(node)}
	known := fields{
		"path":       func(n *yaml.Node) { t.Path = strings.ReplaceAll(d.pattern(n, "{version}"), `\`, "/") },
		"format":     into(&t.Format, oneOf(d, TableGo, TableYAML, TableJSON, TableImages)),
		"package":    into(&t.Package, d.goName),
		"variable":   into(&t.Variable, d.goName),
		"component":  into(&t.Component, d.name),
		"camelCase":  into(&t.CamelCase, d.boolean),
		"defaultTag": into(&t.DefaultTag, d.name),
	}
	if node.Kind == yaml.ScalarNode {
		known["path"](node)
	} else {
		d.mapping(node, "a table", known, "path")
	}
	t.Format = cmp.Or(t.Format, tableFormats[strings.ToLower(path.Ext(t.Path))])
	switch {
	case t.Path == "":
	case t.Format == "":
		d.fail(t.At, "the name of table "+t.Path+" does not tell its format",
			"end it in .go, .yaml or .json, or give format")
	case t.Format != TableGo && t.Package+t.Variable != "":
		d.fail(t.At, "package and variable are only for a table in Go", "remove them")
	case t.Format != TableImages && (t.Component+t.DefaultTag != "" || t.CamelCase):
		d.fail(t.At, "camelCase, component and defaultTag are only for a table of images",
			"add format: images, or remove them")
	}
	return t
}

func (d *decoder) goName(node *yaml.Node) string {
	name := d.name(node)
	if name != "" && !token.IsIdentifier(name) {
		d.fail(d.at(node), fmt.Sprintf("%q is not a Go name", name), "use letters and digits")
	}
	return name
}
