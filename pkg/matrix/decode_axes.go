package matrix

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxAxes bounds the judge's work, which multiplies with each.
const maxAxes = 6

// readAxes comes first, wherever the key stands, since axes name the keys of other rows.
func (d *decoder) readAxes(root *yaml.Node) {
	if root.Kind != yaml.MappingNode {
		return
	}
	// What is wrong with the other keys is for the second reading to report.
	for _, p := range new(decoder).pairs(root) {
		if p.key.Value != "axes" {
			continue
		}
		for _, node := range listOf(resolved)(p.value) {
			a := d.axis(node)
			if slices.ContainsFunc(d.m.Axes, func(other axis.Axis) bool { return other.Name == a.Name }) {
				d.fail(d.at(node), fmt.Sprintf("axis %s is listed twice", a.Name), "join the two")
			} else if a.Name != "" {
				d.m.Axes = append(d.m.Axes, a)
			}
		}
		if len(d.m.Axes) > maxAxes {
			d.fail(
				d.at(p.key),
				fmt.Sprintf("axes has %d rows, more than the limit of %d", len(d.m.Axes), maxAxes),
				"remove those that are no longer needed",
			)
			d.m.Axes = d.m.Axes[:maxAxes]
		}
	}
}

func (d *decoder) axis(node *yaml.Node) axis.Axis {
	var a axis.Axis
	given := d.namedRow(node, "an axis", fields{
		"name":     into(&a.Name, d.axisName),
		"title":    into(&a.Title, d.name),
		"by":       into(&a.By, oneOf(d, axis.Minor, axis.Major)),
		"installs": into(&a.Installs, d.flag),
		"step":     into(&a.Step, d.count),
		"find":     into(&a.Find, d.finder),
	})
	usual := axis.Builtin(a.Name)
	a.Title, a.By, a.Step = cmp.Or(a.Title, usual.Title), cmp.Or(a.By, usual.By), cmp.Or(a.Step, usual.Step)
	switch at, stated := given["installs"]; {
	case a.Installs && (len(d.m.Axes) > 0 || axis.IsPlatform(a.Name)):
		d.fail(
			at,
			fmt.Sprintf("an operator installs only its operand, and %s is not that", a.Name),
			"remove installs, or list what it installs first",
		)
	case stated && !a.Installs && len(d.m.Axes) == 0:
		d.findsOperand = true
	}
	if axis.IsPlatform(a.Name) && a.By == axis.Major {
		d.fail(given["by"], usual.Title+" is upgraded a minor at a time", "remove by")
	}
	return a
}

var axisPattern = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// takenNames are the keys beside which an axis's name stands, in rows and in JSON, and the other placeholders.
var takenNames = strings.Fields(
	"aliases covers default deprecated images jumps latest major maturity name note operator prereleases ref retired",
)

func (d *decoder) axisName(node *yaml.Node) string {
	switch name := d.name(node); {
	case name == "":
	case !axisPattern.MatchString(name) || strings.HasPrefix(name, "x-"):
		d.fail(
			d.at(node),
			fmt.Sprintf("%q cannot be an axis's name, which becomes a key", name),
			"use lower-case letters, digits and hyphens, and put the name for people in title",
		)
	case slices.Contains(takenNames, name):
		d.fail(
			d.at(node),
			fmt.Sprintf("%q cannot be an axis's name, since rows have that key already", name),
			"choose another",
		)
	default:
		return name
	}
	return ""
}

func (d *decoder) finder(node *yaml.Node) (f axis.Finder) {
	before := len(d.problems)
	d.mapping(node, "find", fields{
		"group":  into(&f.Group, d.name),
		"kind":   into(&f.Kind, d.name),
		"field":  into(&f.Field, d.path),
		"plural": into(&f.Plural, d.name),
		"image":  into(&f.Image, d.name),
	})
	byField, byImage := f.Group != "" && f.Kind != "" && f.Field != "" &&
		f.Image == "", f.Image != "" &&
		f == axis.Finder{Image: f.Image}
	if byField && !resourcePattern.MatchString(f.Kind+"."+f.Group) {
		d.fail(
			d.at(node),
			fmt.Sprintf("%q and %q cannot be a kind and its API group", f.Kind, f.Group),
			"give the group without its version, as in group: example.com",
		)
	} else if !byField && !byImage && len(d.problems) == before {
		d.fail(
			d.at(node),
			"find needs either group, kind and field, or image",
			"write find: {group: example.com, kind: Server, field: status.version}",
		)
	}
	return f
}

var resourcePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*(\.[a-z0-9][-a-z0-9]*)+$`)

var pathPattern = regexp.MustCompile(`^[A-Za-z_][-\w]*(\.[A-Za-z_][-\w]*)+$`)

// path reads a dotted path in a resource. JSONPath's leading dot is allowed.
func (d *decoder) path(node *yaml.Node) string {
	path := strings.TrimPrefix(d.name(node), ".")
	if path != "" && !pathPattern.MatchString(path) {
		d.fail(
			d.at(node),
			fmt.Sprintf("%q is not the path of a field", path),
			"join its keys with dots, as in spec.server.version; it cannot pass through a list",
		)
		return ""
	}
	return path
}

func (d *decoder) kubernetes(node *yaml.Node) axis.Version {
	v, err := axis.Builtin(axis.Kubernetes).Parse(node.Value)
	if err != nil {
		d.fail(d.at(node), err.Error(), "a target is for one Kubernetes")
	}
	return v
}

// withAxes adds a key for each axis to those of a row.
func (d *decoder) withAxes(operand *version.Set, others *map[string]version.Set, known fields) fields {
	for k, a := range d.m.AllAxes() {
		known[a.Name] = func(node *yaml.Node) {
			if set := d.setOn(a)(node); k == 0 {
				*operand = set
			} else if *others == nil {
				*others = map[string]version.Set{a.Name: set}
			} else {
				(*others)[a.Name] = set
			}
		}
	}
	return known
}

var bareMajor = regexp.MustCompile(`(?:^|[\s,<>=–—]|\.\.)[vV]?\d+(?:$|[\s,+–—]|\.\.)`)

// setOn reads a set whose lines may each become a channel or a column.
func (d *decoder) setOn(a axis.Axis) func(*yaml.Node) version.Set {
	return func(node *yaml.Node) version.Set {
		set := d.set(node)
		switch {
		case set.IsEmpty():
		case len(a.Span(set)) > axis.MaxLines:
			d.fail(
				d.at(node),
				fmt.Sprintf("the %s range is wider than the limit of %d %ss", a.Title, axis.MaxLines, a.By),
				"check its ends for a typo",
			)
			return version.Set{}
		case len(a.Ends(set)) == 0 && !set.IsOpen():
			d.fail(
				d.at(node),
				fmt.Sprintf("%q names no %s %s", set, a.Title, a.By),
				`name minors, such as "1.22..1.24"`,
			)
		case a.By == axis.Minor && slices.ContainsFunc(listOf(resolved)(node), func(part *yaml.Node) bool { return bareMajor.MatchString(part.Value) }):
			d.missesGrain(a, node)
		}
		return set
	}
}

// missesGrain reports a major on an axis that goes by minor. A matrix without
// axes was released with that allowed, so there it is only a warning.
func (d *decoder) missesGrain(a axis.Axis, node *yaml.Node) {
	message := fmt.Sprintf(
		"this names a whole major, but %s goes by minor, so its channels and plans would stop at the first one",
		a.Name,
	)
	if axis.IsPlatform(a.Name) {
		d.fail(d.at(node), message, "name a minor, such as 5.0, or all of a major as 5.x")
		return
	}
	const hint = "if its lines are majors, give it by: major in axes; else name minors, such as 4.0, or all of a major as 4.x"
	if len(d.m.Axes) > 0 {
		d.fail(d.at(node), message, hint)
	} else if len(d.m.Warnings) == 0 {
		d.m.Warnings = append(
			d.m.Warnings,
			diag.Finding{
				Rule:     diag.RuleMissingGrain,
				Severity: diag.Warning,
				Message:  message,
				Hint:     hint,
				Position: d.at(node),
				Package:  d.m.Package,
			},
		)
	}
}

// settleInstalls joins the two keys that say whether the operator installs its
// operand. Where the axis says so, a stream that is named for a version installs that.
func (d *decoder) settleInstalls() {
	m, operand := d.m, d.m.Operand()
	if stated := m.Selector.InstallsOperand || m.Selector.OtherOperand; stated && operand.Name != axis.Istio {
		d.fail(
			m.At("selector"),
			"installsIstio is set, but the operand is "+operand.Title,
			"write installs on its row of axes instead",
		)
	} else if m.Selector.InstallsOperand && d.findsOperand || m.Selector.OtherOperand && operand.Installs {
		d.fail(m.At("selector"), "installsIstio contradicts installs in axes", "keep one")
	}
	if m.Selector.Integer && m.impliesStreams() && operand.By == axis.Minor {
		d.fail(
			m.At("selector"),
			fmt.Sprintf("%s is a whole number, which a minor of %s is not", m.Field(), operand.Title),
			"give the axis by: major, or list the streams",
		)
	}
	m.Selector.OtherOperand = m.Selector.OtherOperand || d.findsOperand
	for i, s := range m.Streams {
		if named, numbered := StreamVersions(
			operand,
			s.Name,
		); operand.Installs && numbered && s.Operand.IsEmpty() &&
			!s.IsAlias() {
			m.Streams[i].Operand = named
		}
	}
}
