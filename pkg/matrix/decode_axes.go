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

// maxAxes limits the work of evaluating a question, which multiplies with each axis.
const maxAxes = 6

// readAxes reads the key axes. It must run first, wherever that key is in the
// file, because the names of the axes are keys in the other rows.
func (d *decoder) readAxes(root *yaml.Node) {
	if root.Kind != yaml.MappingNode {
		return
	}
	// Use a throwaway decoder, so that a repeated key is reported only once, when all keys are read.
	for _, p := range new(decoder).pairs(root) {
		if p.key.Value != "axes" {
			continue
		}
		for _, node := range listOf(resolveAlias)(p.value) {
			a := d.axis(node)
			if slices.ContainsFunc(d.m.Axes, func(other axis.Axis) bool { return other.Name == a.Name }) {
				d.fail(d.at(node), fmt.Sprintf("axis %s is listed twice", a.Name), "join the two")
			} else if a.Name != "" {
				d.m.Axes = append(d.m.Axes, a)
			}
		}
		if len(d.m.Axes) > maxAxes {
			d.fail(d.at(p.key), fmt.Sprintf("axes has %d rows, more than the limit of %d", len(d.m.Axes), maxAxes),
				"remove those that are no longer needed")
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
		"installs": into(&a.Installs, d.boolean),
		"step":     into(&a.Step, d.count),
		"find":     into(&a.Find, d.finder),
	})
	defaults := axis.Builtin(a.Name)
	a.Title = cmp.Or(a.Title, defaults.Title)
	a.By = cmp.Or(a.By, defaults.By)
	a.Step = cmp.Or(a.Step, defaults.Step)
	isOperand := len(d.m.Axes) == 0
	at, stated := given["installs"]
	switch {
	case a.Installs && (!isOperand || axis.IsPlatform(a.Name)):
		d.fail(at, fmt.Sprintf("an operator installs only its operand, and %s is not that", a.Name),
			"remove installs, or list what it installs first")
	case stated && !a.Installs && isOperand:
		d.findsOperand = true
	}
	if axis.IsPlatform(a.Name) && a.By == axis.Major {
		d.fail(given["by"], defaults.Title+" is upgraded a minor at a time", "remove by")
	}
	return a
}

var axisPattern = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// reservedAxisNames cannot be the names of axes. They are the other keys of the rows and
// JSON objects in which an axis's name is a key, and the other placeholders in channel names.
var reservedAxisNames = strings.Fields(
	"aliases covers default deprecated images jumps latest major maturity name note operator prereleases ref retired",
)

func (d *decoder) axisName(node *yaml.Node) string {
	switch name := d.name(node); {
	case name == "":
	case !axisPattern.MatchString(name) || strings.HasPrefix(name, "x-"):
		d.fail(d.at(node), fmt.Sprintf("%q cannot be an axis's name, which becomes a key", name),
			"use lower-case letters, digits and hyphens, and put the name for people in title")
	case slices.Contains(reservedAxisNames, name):
		d.fail(d.at(node), fmt.Sprintf("%q cannot be an axis's name, since rows have that key already", name),
			"choose another")
	default:
		return name
	}
	return ""
}

func (d *decoder) finder(node *yaml.Node) (f axis.Finder) {
	problemsBefore := len(d.problems)
	d.mapping(node, "find", fields{
		"group":  into(&f.Group, d.name),
		"kind":   into(&f.Kind, d.name),
		"field":  into(&f.Field, d.path),
		"plural": into(&f.Plural, d.name),
		"image":  into(&f.Image, d.name),
	})
	byField := f.Group != "" && f.Kind != "" && f.Field != "" && f.Image == ""
	byImage := f.Image != "" && f == axis.Finder{Image: f.Image}
	if byField && !resourcePattern.MatchString(f.Kind+"."+f.Group) {
		d.fail(d.at(node), fmt.Sprintf("%q and %q cannot be a kind and its API group", f.Kind, f.Group),
			"give the group without its version, as in group: example.com")
	} else if !byField && !byImage && len(d.problems) == problemsBefore {
		d.fail(d.at(node), "find needs either group, kind and field, or image",
			"write find: {group: example.com, kind: Server, field: status.version}")
	}
	return f
}

var resourcePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*(\.[a-z0-9][-a-z0-9]*)+$`)

var pathPattern = regexp.MustCompile(`^[A-Za-z_][-\w]*(\.[A-Za-z_][-\w]*)+$`)

// path reads a dotted path in a resource. JSONPath's leading dot is allowed.
func (d *decoder) path(node *yaml.Node) string {
	path := strings.TrimPrefix(d.name(node), ".")
	if path != "" && !pathPattern.MatchString(path) {
		d.fail(d.at(node), fmt.Sprintf("%q is not the path of a field", path),
			"join its keys with dots, as in spec.server.version; it cannot pass through a list")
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

// addAxisKeys adds a key for each axis to the known keys of a row. The operand's
// versions are stored in operand, and those of the other axes in others.
func (d *decoder) addAxisKeys(operand *version.Set, others *map[string]version.Set, known fields) fields {
	for i, a := range d.m.AllAxes() {
		known[a.Name] = func(node *yaml.Node) {
			set := d.axisSet(a)(node)
			if i == operandIndex {
				*operand = set
				return
			}
			if *others == nil {
				*others = map[string]version.Set{}
			}
			(*others)[a.Name] = set
		}
	}
	return known
}

// hasBareMajor reports whether a set, or a list of sets, has a version with only one number, as "12..18" has.
func hasBareMajor(node *yaml.Node) bool {
	return slices.ContainsFunc(listOf(resolveAlias)(node), func(part *yaml.Node) bool {
		return bareMajorPattern.MatchString(part.Value)
	})
}

var bareMajorPattern = regexp.MustCompile(`(?:^|[\s,<>=–—]|\.\.)[vV]?\d+(?:$|[\s,+–—]|\.\.)`)

// axisSet returns a function that reads a set of versions of an axis. It limits the
// set's width, because each line may become a channel or a column of the support page.
func (d *decoder) axisSet(a axis.Axis) func(*yaml.Node) version.Set {
	return func(node *yaml.Node) version.Set {
		set := d.set(node)
		switch {
		case set.IsEmpty():
		case len(a.Span(set)) > axis.MaxLines:
			d.fail(d.at(node),
				fmt.Sprintf("the %s range is wider than the limit of %d %ss", a.Title, axis.MaxLines, a.By),
				"check its ends for a typo")
			return version.Set{}
		case len(a.BoundaryLines(set)) == 0 && !set.IsOpen():
			d.fail(d.at(node), fmt.Sprintf("%q names no %s %s", set, a.Title, a.By),
				`name minors, such as "1.22..1.24"`)
		case a.By == axis.Minor && hasBareMajor(node):
			d.reportBareMajor(a, node)
		}
		return set
	}
}

// reportBareMajor reports a version such as "16" on an axis whose lines are minor versions.
// In a matrix that declares no axes it is only a warning, so that existing files still load.
func (d *decoder) reportBareMajor(a axis.Axis, node *yaml.Node) {
	message := fmt.Sprintf(
		"this names a whole major, but %s goes by minor, so its channels and plans would stop at the first one", a.Name)
	const hint = "if only its major versions matter, give it by: major in axes; " +
		"else name minors, such as 4.0, or all of a major as 4.x"
	switch {
	case axis.IsPlatform(a.Name):
		d.fail(d.at(node), message, "name a minor, such as 5.0, or all of a major as 5.x")
	case len(d.m.Axes) > 0:
		d.fail(d.at(node), message, hint)
	case !d.m.bareMajors:
		d.m.bareMajors = true
		d.m.Warnings = append(d.m.Warnings, diag.Finding{
			Rule:     diag.RuleMissingGranularity,
			Severity: diag.Warning,
			Message:  message,
			Hint:     hint,
			Position: d.at(node),
			Package:  d.m.Package,
		})
	}
}

// resolveInstalls reconciles the two keys that say whether the operator installs its
// operand: installs on the axis, and selector.installsIstio. If the axis says that it
// does, a stream that is named for a version and gives no versions gets that one.
func (d *decoder) resolveInstalls() {
	m := d.m
	operand := m.Operand()
	selectorSays := m.Selector.InstallsOperand || m.Selector.FindsOperand
	contradicts := m.Selector.InstallsOperand && d.findsOperand || m.Selector.FindsOperand && operand.Installs
	switch {
	case selectorSays && operand.Name != axis.Istio:
		d.fail(m.PositionOf("selector"), "installsIstio is set, but the operand is "+operand.Title,
			"write installs on its row of axes instead")
	case contradicts:
		d.fail(m.PositionOf("selector"), "installsIstio contradicts installs in axes", "keep one")
	}
	if m.Selector.Integer && m.hasImplicitStreams() && operand.By == axis.Minor {
		message := fmt.Sprintf("%s is a whole number, which a minor of %s is not", m.Field(), operand.Title)
		d.fail(m.PositionOf("selector"), message, "give the axis by: major, or list the streams")
	}
	m.Selector.FindsOperand = m.Selector.FindsOperand || d.findsOperand
	if !operand.Installs {
		return
	}
	for i, s := range m.Streams {
		named, isVersion := StreamVersions(operand, s.Name)
		if isVersion && s.Operand.IsEmpty() && !s.IsAlias() {
			m.Streams[i].Operand = named
		}
	}
}
