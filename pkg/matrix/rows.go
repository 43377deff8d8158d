package matrix

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (d *decoder) matrix(node *yaml.Node) *Matrix {
	m := &Matrix{File: d.file}
	d.m = m
	d.readAxes(node)
	var jumps Jumps
	required := []string{"schema", "package", "bundles", "image"}
	if yamledit.Get(node, "published") != nil || yamledit.Get(node, "unreleased") != nil {
		required = slices.Delete(
			required,
			2,
			3,
		) // a published catalog has its bundles, and a first release none before it
	}
	m.keys = d.mapping(node, "the matrix", fields{
		"schema":         d.schema,
		"package":        into(&m.Package, d.packageName),
		"bundles":        into(&m.Bundles, d.sources),
		"published":      d.published,
		"unreleased":     into(&m.Unreleased, d.source),
		"vars":           into(&m.Vars, d.vars),
		"follow":         into(&m.Follow, d.follow),
		"image":          into(&m.Image, d.imagePattern),
		"description":    into(&m.Description, d.text),
		"icon":           into(&m.Icon, d.source),
		"axes":           func(*yaml.Node) {},
		"support":        into(&m.Support, listOf(d.support)),
		"streams":        into(&m.Streams, listOf(d.stream)),
		"selector":       into(&m.Selector, d.selector),
		"avoid":          into(&m.Avoid, listOf(d.withdrawal)),
		"gates":          into(&m.Gates, listOf(d.gate)),
		"eol":            into(&m.EOL, d.optionalSet),
		"asOf":           into(&m.AsOf, d.date),
		"lifecycle":      into(&m.Lifecycle, listOf(d.life)),
		"channels":       into(&m.Channels, listOf(d.channel)),
		"defaultChannel": into(&m.DefaultChannel, d.name),
		"olm":            into(&m.OLM, oneOf(d, "v0", "v1")),
		"guard":          into(&m.Guard, d.guard),
		"jumps":          into(&jumps, d.jumps),
		"targets":        into(&m.Targets, listOf(d.target)),
		"deprecated":     into(&m.Deprecated, d.ending),
	}, required...)
	if len(m.Channels) == 0 {
		m.Channels = []ChannelRule{{Name: "stable", Operator: version.All(), At: m.At("channels")}}
	}
	for i, rule := range m.Channels {
		usual := JumpsAny
		if m.Guard.Runs != "" {
			usual = JumpsShared
		} else if m.Published.Ref != "" && !rule.Relink {
			usual = JumpsPublished
		}
		m.Channels[i].Jumps = cmp.Or(rule.Jumps, jumps, usual)
	}
	m.DefaultChannel = cmp.Or(m.DefaultChannel, m.Channels[0].Name)
	d.settleInstalls()
	d.settleEnds()
	d.crossCheck(m)
	return m
}

func (d *decoder) schema(node *yaml.Node) {
	if schema := d.name(node); schema != "" && schema != Schema {
		d.fail(
			d.at(node),
			fmt.Sprintf("unknown schema %q", schema),
			"write schema: "+Schema+", or upgrade olmcompat if the file is from a later one",
		)
	}
}

// opm accepts only DNS labels as package names.
var packagePattern = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

func (d *decoder) packageName(node *yaml.Node) string {
	name := d.name(node)
	if name != "" && !packagePattern.MatchString(name) {
		d.fail(
			d.at(node),
			fmt.Sprintf("%q cannot be a package's name", name),
			"use up to 63 lower-case letters, digits and hyphens, as in the bundles' package annotation",
		)
	}
	return name
}

func (d *decoder) sources(node *yaml.Node) []Source {
	sources := listOf(d.source)(node)
	if len(sources) == 0 {
		d.fail(d.at(node), "bundles is empty", "name a folder of bundles, relative to this file")
	}
	return sources
}

func (d *decoder) source(node *yaml.Node) Source {
	// A matrix written on Windows must mean the same everywhere.
	return Source{Ref: strings.ReplaceAll(d.name(node), `\`, "/"), At: d.at(node)}
}

func (d *decoder) published(node *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		d.m.Published = d.source(node)
		return
	}
	d.mapping(
		node,
		"published",
		fields{"bundles": into(&d.m.Published, d.source), "operator": into(&d.m.Recorded, d.set)},
		"bundles",
		"operator",
	)
}

func (d *decoder) imagePattern(node *yaml.Node) string {
	return d.pattern(node, "{version}", "{name}", "{package}")
}

func (d *decoder) jumps(node *yaml.Node) Jumps {
	return oneOf(d, JumpsAny, JumpsShared, JumpsNone, JumpsPublished)(node)
}

func (d *decoder) support(node *yaml.Node) Support {
	row, before := Support{At: d.at(node)}, len(d.problems)
	d.mapping(node, "a support row", d.withAxes(&row.Operand, &row.With, fields{
		"operator": into(&row.Operator, d.set),
		"note":     into(&row.Note, d.text),
	}), "operator")
	if operand := d.m.Operand(); row.Operand.IsEmpty() && len(row.With) == 0 && len(d.problems) == before {
		d.fail(
			row.At,
			fmt.Sprintf("a support row has no %q", operand.Name),
			fmt.Sprintf("add %s: %q", operand.Name, operand.ExampleLine()),
		)
	}
	return row
}

func (d *decoder) stream(node *yaml.Node) Stream {
	s := Stream{Operator: version.All(), At: d.at(node)}
	retired := false
	given := d.namedRow(node, "a stream", fields{
		"name":             into(&s.Name, d.name),
		"operator":         into(&s.Operator, d.set),
		d.m.Operand().Name: into(&s.Operand, d.setOn(d.m.Operand())),
		"images":           into(&s.Images, d.images),
		"ref":              into(&s.Ref, d.name),
		"latest":           into(&s.Latest, d.set),
		"default":          into(&s.Default, d.set),
		"retired":          into(&retired, d.flag),
		"maturity":         into(&s.Maturity, d.name),
		"note":             into(&s.Note, d.text),
	})
	if at, shipped := given["operator"]; retired && shipped {
		d.fail(
			at,
			fmt.Sprintf("stream %s is retired, which means that no release installs it, yet it has operator", s.Name),
			"remove retired: a stream is retired in every release after those in operator",
		)
	}
	if retired {
		s.Operator = version.Set{}
	}
	return s
}

func (d *decoder) withdrawal(node *yaml.Node) Withdrawal {
	row := Withdrawal{At: d.at(node)}
	if node.Kind == yaml.ScalarNode {
		row.Operator = d.set(node)
		return row
	}
	d.mapping(node, "an avoid row", fields{
		"operator": into(&row.Operator, d.set),
		"note":     into(&row.Note, d.text),
	}, "operator")
	return row
}

func (d *decoder) gate(node *yaml.Node) Gate {
	gate := Gate{At: d.at(node)}
	d.mapping(node, "a gate", fields{
		"to":   into(&gate.To, d.set),
		"from": into(&gate.From, d.set),
		"note": into(&gate.Note, d.text),
	}, "to", "from")
	return gate
}

func (d *decoder) channel(node *yaml.Node) ChannelRule {
	rule := ChannelRule{Operator: version.All(), At: d.at(node)}
	given := d.namedRow(node, "a channel", d.withAxes(&rule.Operand, &rule.With, fields{
		"name":     into(&rule.Name, d.channelName),
		"operator": into(&rule.Operator, d.set),
		"prereleases": func(node *yaml.Node) {
			rule.NoFinals = strings.EqualFold(node.Value, "only")
			rule.Prereleases = rule.NoFinals || d.flag(node)
		},
		"jumps":      into(&rule.Jumps, d.jumps),
		"relink":     into(&rule.Relink, d.flag),
		"mend":       into(&rule.Mend, d.set),
		"keep":       into(&rule.Keep, d.count),
		"covers":     into(&rule.Covers, d.count),
		"deprecated": into(&rule.Deprecated, d.ending),
	}))
	for _, name := range slices.Sorted(maps.Keys(rule.With)) {
		if !strings.Contains(rule.Name, "{"+name+"}") {
			d.fail(
				given[name],
				fmt.Sprintf("%s limits {%[1]s}, which the name of channel %s does not have", name, rule.Name),
				"add it to the name, or limit the members with operator",
			)
		}
	}
	return rule
}

func (d *decoder) channelName(node *yaml.Node) string {
	var allowed []string
	for _, a := range d.m.AllAxes() {
		allowed = append(allowed, placeholder(a))
	}
	name := d.pattern(node, append(allowed, operatorPlaceholder, majorPlaceholder)...)
	if strings.Contains(name, "/") {
		d.fail(d.at(node), fmt.Sprintf("OLM v0 cannot resolve channel %q, whose name has a /", name), "use - instead")
	}
	return name
}

func (d *decoder) target(node *yaml.Node) Target {
	t := Target{Operator: version.All(), At: d.at(node)}
	given := d.namedRow(node, "a target", fields{
		axis.Kubernetes: into(&t.Platform.Kubernetes, d.kubernetes),
		"name":          into(&t.Name, d.targetName),
		"operator":      into(&t.Operator, d.set),
		"frozen":        into(&t.Frozen, d.flag),
		"lifecycle":     into(&t.Lifecycle, d.flag),
		"metadata":      into(&t.Metadata, oneOf(d, fbc.MetadataCSV, fbc.MetadataObject)),
	})
	if named := platform.FromName(t.Name); named.IsOpenShift() {
		if at, stated := given[axis.Kubernetes]; stated {
			d.fail(
				at,
				fmt.Sprintf(
					"target %s is for OpenShift %s, which has Kubernetes %s",
					t.Name,
					named.OpenShift,
					named.Kubernetes,
				),
				"remove kubernetes",
			)
		}
		t.Platform = named
	}
	t.Metadata = cmp.Or(t.Metadata, fbc.MetadataFor(t.Platform))
	return t
}

var targetPattern = regexp.MustCompile(`^[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)

func (d *decoder) targetName(node *yaml.Node) string {
	name := d.name(node)
	if name != "" && !targetPattern.MatchString(name) {
		d.fail(
			d.at(node),
			fmt.Sprintf("%q cannot be a target's name, which becomes a folder", name),
			"name it for an OpenShift version, such as v4.20",
		)
	}
	return name
}
