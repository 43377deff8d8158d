package matrix

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/registry"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// matrix reads a whole file, fills in the defaults and validates the result.
func (d *decoder) matrix(node *yaml.Node) *Matrix {
	m := &Matrix{File: d.file, root: node, Published: d.record}
	d.m = m
	d.readAxes(node)
	var jumps Jumps
	required := []string{"schema", "package", "bundles", "image"}
	if yamledit.Get(node, "published") != nil || yamledit.Get(node, "unreleased") != nil {
		// A published catalog contains its bundles, and a project's first release has none before it.
		required = slices.DeleteFunc(required, func(key string) bool { return key == "bundles" })
	}
	if d.isEmbedded {
		required = []string{"schema", "package"}
	}
	m.keys = d.mapping(node, "the matrix", fields{
		"schema":         d.schema,
		"package":        into(&m.Package, d.packageName),
		"bundles":        into(&m.Bundles, d.sources),
		"published":      d.published,
		"backports":      into(&m.Backports, listOf(d.backport)),
		"unreleased":     into(&m.Unreleased, d.source),
		"vars":           into(&m.Vars, d.vars),
		"follow":         into(&m.Follow, d.follow),
		"image":          into(&m.Image, d.imagePattern),
		"description":    into(&m.Description, d.text),
		"icon":           into(&m.Icon, d.source),
		"axes":           func(*yaml.Node) {}, // readAxes has read it
		"support":        into(&m.Support, listOf(d.support)),
		"supportFrom":    into(&m.SupportFrom, listOf(d.supportSource)),
		"streams":        into(&m.Streams, listOf(d.stream)),
		"selector":       into(&m.Selector, d.selector),
		"avoid":          into(&m.Avoid, listOf(d.withdrawal)),
		"gates":          into(&m.Gates, listOf(d.gate)),
		"eol":            into(&m.EOL, d.optionalSet),
		"asOf":           into(&m.AsOf, d.date),
		"lifecycle":      into(&m.Lifecycle, listOf(d.lifecycleRow)),
		"channels":       into(&m.Channels, listOf(d.channel)),
		"defaultChannel": into(&m.DefaultChannel, d.name),
		"olm":            into(&m.OLM, oneOf(d, "v0", "v1")),
		"guard":          into(&m.Guard, d.guard),
		"embed":          func(node *yaml.Node) { m.Embed = new(d.boolean(node)) },
		"jumps":          into(&jumps, d.jumps),
		"targets":        into(&m.Targets, listOf(d.target)),
		"deprecated":     into(&m.Deprecated, d.deprecationMessage),
	}, required...)
	if len(m.Channels) == 0 {
		m.Channels = []ChannelRule{{Name: "stable", Operator: version.All(), At: m.PositionOf("channels")}}
	}
	for i, rule := range m.Channels {
		m.Channels[i].Jumps = cmp.Or(rule.Jumps, jumps, m.defaultJumps(rule))
	}
	m.DefaultChannel = cmp.Or(m.DefaultChannel, m.Channels[0].Name)
	d.resolveInstalls()
	d.addEndedToEOL()
	d.validate(m)
	return m
}

// defaultJumps returns the value of jumps for a channel if neither its rule nor the matrix gives one.
func (m *Matrix) defaultJumps(rule ChannelRule) Jumps {
	switch {
	case m.Published.Ref != "" && !rule.Relink:
		return JumpsPublished
	case m.Published.Ref != "":
		return JumpsAny
	case strings.Contains(rule.Name, placeholder(m.Operand())) || !rule.Operand.IsEmpty():
		// Whoever subscribes to the channel runs its version of the operand, which every member supports.
		return JumpsAny
	case slices.ContainsFunc(m.Support, func(row Support) bool { return !row.Operand.IsEmpty() }):
		return JumpsShared
	}
	return JumpsAny
}

func (d *decoder) schema(node *yaml.Node) {
	if schema := d.name(node); schema != "" && schema != Schema {
		d.fail(d.at(node), fmt.Sprintf("unknown schema %q", schema),
			"write schema: "+Schema+", or upgrade olmcompat if the file is from a later one")
	}
}

// packagePattern matches a DNS label, which is all that opm accepts as a package's name.
var packagePattern = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

func (d *decoder) packageName(node *yaml.Node) string {
	name := d.name(node)
	if name != "" && !packagePattern.MatchString(name) {
		d.fail(d.at(node), fmt.Sprintf("%q cannot be a package's name", name),
			"use up to 63 lower-case letters, digits and hyphens, as in the bundles' package annotation")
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
	d.mapping(node, "published", fields{
		"bundles":  into(&d.m.Published, d.source),
		"operator": into(&d.m.PublishedReleases, d.set),
	}, "bundles", "operator")
}

func (d *decoder) imagePattern(node *yaml.Node) string {
	return d.pattern(node, "{version}", "{name}", "{package}")
}

func (d *decoder) jumps(node *yaml.Node) Jumps {
	return oneOf(d, JumpsAny, JumpsShared, JumpsNone, JumpsPublished)(node)
}

func (d *decoder) support(node *yaml.Node) Support {
	row := Support{At: d.at(node)}
	problemsBefore := len(d.problems)
	d.mapping(node, "a support row", d.addAxisKeys(&row.Operand, &row.With, fields{
		"operator": into(&row.Operator, d.set),
		"note":     into(&row.Note, d.text),
	}), "operator")
	if row.Operand.IsEmpty() && len(row.With) == 0 && len(d.problems) == problemsBefore {
		operand := d.m.Operand()
		d.fail(row.At, fmt.Sprintf("a support row has no %q", operand.Name),
			fmt.Sprintf("add %s: %q", operand.Name, operand.ExampleLine()))
	}
	return row
}

func (d *decoder) stream(node *yaml.Node) Stream {
	s := Stream{Operator: version.All(), At: d.at(node)}
	retired := false
	given := d.namedRow(node, "a stream", fields{
		"name":             into(&s.Name, d.name),
		"operator":         into(&s.Operator, d.set),
		d.m.Operand().Name: into(&s.Operand, d.axisSet(d.m.Operand())),
		"images":           into(&s.Images, d.images),
		"ref":              into(&s.Ref, d.name),
		"latest":           into(&s.Latest, d.set),
		"default":          into(&s.Default, d.set),
		"retired":          into(&retired, d.boolean),
		"maturity":         into(&s.Maturity, d.name),
		"note":             into(&s.Note, d.text),
	})
	if at, shipped := given["operator"]; retired && shipped {
		d.fail(at,
			fmt.Sprintf("stream %s is retired, which means that no release installs it, yet it has operator", s.Name),
			"remove retired: a stream is retired in every release after those in operator")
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

func (d *decoder) channel(node *yaml.Node) ChannelRule {
	rule := ChannelRule{Operator: version.All(), At: d.at(node)}
	given := d.namedRow(node, "a channel", d.addAxisKeys(&rule.Operand, &rule.With, fields{
		"name":     into(&rule.Name, d.channelName),
		"operator": into(&rule.Operator, d.set),
		"prereleases": func(node *yaml.Node) {
			rule.OnlyPrereleases = strings.EqualFold(node.Value, "only")
			rule.Prereleases = rule.OnlyPrereleases || d.boolean(node)
		},
		"jumps":      into(&rule.Jumps, d.jumps),
		"relink":     into(&rule.Relink, d.boolean),
		"mend":       into(&rule.Mend, d.set),
		"keep":       into(&rule.Keep, d.count),
		"covers":     into(&rule.Covers, d.count),
		"deprecated": into(&rule.Deprecated, d.deprecationMessage),
	}))
	rule.Given = given
	for _, name := range slices.Sorted(maps.Keys(rule.With)) {
		if !strings.Contains(rule.Name, "{"+name+"}") {
			d.fail(given[name],
				fmt.Sprintf("%s limits {%[1]s}, which the name of channel %s does not have", name, rule.Name),
				"add it to the name, or limit the members with operator")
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
		"frozen":        into(&t.Frozen, d.boolean),
		"lifecycle":     into(&t.Lifecycle, d.boolean),
		"metadata":      into(&t.Metadata, oneOf(d, fbc.MetadataCSV, fbc.MetadataObject)),
	})
	if named := platform.FromName(t.Name); named.IsOpenShift() {
		if at, stated := given[axis.Kubernetes]; stated {
			message := fmt.Sprintf("target %s is for OpenShift %s, which has Kubernetes %s",
				t.Name, named.OpenShift, named.Kubernetes)
			d.fail(at, message, "remove kubernetes")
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
		d.fail(d.at(node), fmt.Sprintf("%q cannot be a target's name, which becomes a folder", name),
			"name it for an OpenShift version, such as v4.20")
	}
	return name
}

func (d *decoder) guard(node *yaml.Node) Guard {
	g := Guard{Runs: GuardContainer}
	problemsBefore := len(d.problems)
	given := d.mapping(node, "guard", fields{
		"image":  into(&g.Image, d.name),
		"marker": func(node *yaml.Node) { g.Marker = new(d.boolean(node)) },
		"runs":   into(&g.Runs, oneOf(d, GuardContainer, GuardOperator, GuardNowhere)),
	})
	const hint = "write guard: {image: registry.example.com/olmcompat:v1}"
	switch {
	case len(d.problems) > problemsBefore, d.isEmbedded:
	case g.Runs == GuardContainer && g.Image == "":
		d.fail(d.at(node), `guard has no "image"`, hint)
	case g.Runs != GuardContainer && g.Image != "":
		d.fail(given["image"], "with runs: "+string(g.Runs)+" there is no container to take the image", "remove image")
	case g.Image != "" && (!registry.HasTagOrDigest(g.Image) || strings.ContainsAny(g.Image, " \t{}")):
		d.fail(given["image"], "the guard's image needs a name with a tag or a digest", hint)
	}
	return g
}

func (d *decoder) follow(node *yaml.Node) Follow {
	sources := listOf(d.source)(node)
	if !slices.ContainsFunc(sources, func(s Source) bool { return s.Ref == "bundles" }) {
		return Follow{Files: sources}
	}
	if len(sources) > 1 {
		d.fail(d.at(node), "follow names both the bundles and files, which may disagree", "keep one or the other")
	}
	return Follow{Bundles: true}
}

var variablePattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (d *decoder) vars(node *yaml.Node) map[string]string {
	if node.Kind != yaml.MappingNode {
		if !isNull(node) {
			d.fail(d.at(node), "vars must map each variable to its value",
				`write vars: {OPERATOR_IMAGE: "registry.example.com/operator:v{version}"}`)
		}
		return nil
	}
	vars := map[string]string{}
	for _, p := range d.pairs(node) {
		vars[p.key.Value] = d.text(p.value)
		if !variablePattern.MatchString(p.key.Value) {
			d.fail(d.at(p.key), fmt.Sprintf("%q cannot be a variable's name", p.key.Value), "write it without ${ and }")
		}
	}
	return vars
}
