package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// line is one sentence of a report, which text and Markdown each format in their own way.
type line struct {
	depth   int
	text    string
	harmful bool
}

// outline turns the change to a package into nested sentences.
type outline struct {
	Package
	lines []line
}

func (o *outline) add(depth int, format string, args ...any) {
	o.lines = append(o.lines, line{depth: depth, text: fmt.Sprintf(format, args...)})
}

func (o *outline) addHarmful(depth int, format string, args ...any) {
	o.lines = append(o.lines, line{depth: depth, text: fmt.Sprintf(format, args...), harmful: true})
}

// ranges writes versions as text, with a range for each run of consecutive releases.
func (o *outline) ranges(versions []string) string {
	releases := make([]graph.Release, len(versions))
	for i, text := range versions {
		v, _ := semver.Parse(text)
		releases[i] = graph.Release{Name: text, Version: v}
	}
	return graph.DescribeReleases(releases, o.releases)
}

func (p Package) title() string {
	title := p.Name
	if len(p.Targets) > 0 {
		title += " in " + textutil.List(p.Targets)
	}
	if p.Status != Changed {
		title += " is " + string(p.Status)
	}
	return title
}

func (p Package) outline() []line {
	o := &outline{Package: p}
	if len(p.Added) > 0 {
		o.add(0, "Releases added: %s", o.ranges(p.Added))
	}
	if len(p.Removed) > 0 {
		o.add(0, "Releases removed: %s", o.ranges(p.Removed))
	}
	o.edits()
	if p.DefaultChannel != nil {
		o.add(0, "The default channel moves from %s to %s", p.DefaultChannel.Old, p.DefaultChannel.New)
	}
	for _, d := range p.Deprecations {
		what := "The package"
		if d.Schema != fbc.SchemaPackage {
			what = "The " + strings.TrimPrefix(d.Schema, "olm.") + " " + d.Name
		}
		if d.Message.New == "" {
			o.add(0, "%s is no longer deprecated", what)
		} else {
			o.add(0, "%s is deprecated: %s", what, strings.Join(strings.Fields(d.Message.New), " "))
		}
	}
	for _, c := range p.Channels {
		o.channel(c)
	}
	return o.lines
}

func (o *outline) edits() {
	var versions, parts []string
	for _, edit := range o.Edited {
		versions = append(versions, edit.Version)
		parts = append(parts, edit.Parts...)
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)
	if len(versions) > 0 {
		o.addHarmful(0, "Edited after being published: %s (%s)", o.ranges(versions), strings.Join(parts, ", "))
	}
}

func (o *outline) channel(c Channel) {
	switch {
	case c.Status == Added:
		o.add(0, "Channel %s is new, with %s and the head %s",
			c.Name, textutil.Count(len(c.Joined), "release"), c.Head.New)
	case c.Status == Removed:
		o.add(0, "Channel %s is removed", c.Name)
	case c.Head.Old != c.Head.New:
		o.add(0, "Channel %s: the head moves from %s to %s", c.Name, c.Head.Old, c.Head.New)
	default:
		o.add(0, "Channel %s: the head stays at %s", c.Name, c.Head.New)
	}
	onlyHeadJoins := slices.Equal(c.Joined, []string{c.Head.New})
	if c.Status == Changed && len(c.Joined) > 0 && !onlyHeadJoins {
		o.add(1, "Joining: %s", o.ranges(c.Joined))
	}
	if c.Status == Changed && len(c.Left) > 0 {
		o.add(1, "Leaving: %s", o.ranges(c.Left))
	}
	for _, r := range c.Rerouted {
		o.reroute(r)
	}
	for _, j := range c.Opened {
		o.addHarmful(1, "A jump opens from %s to %s", o.ranges(j.From), j.To)
	}
	if len(c.Relinked) > 0 && len(c.Rerouted)+len(c.Opened) == 0 {
		o.add(1, "With other edges: %s, which changes no subscriber's next upgrade", o.ranges(c.Relinked))
	}
	for _, u := range c.Upgrades {
		o.upgrade(u)
	}
	for _, r := range c.Refused {
		o.addHarmful(1, "Refused under %s: the upgrade from %s to %s; %s",
			graph.DescribeOLMs(r.OLM), o.ranges(r.From), r.To, preflight.Summary(r.Refusals))
	}
	for _, d := range c.Doubts {
		o.doubt(d)
	}
	for _, s := range c.Stranded {
		o.addHarmful(1, "Stranded under %s: %s; %s", graph.DescribeOLMs(s.OLM), o.ranges(s.Versions), s.Reason)
	}
}

func (o *outline) doubt(d Doubt) {
	add, verdict := o.addHarmful, "Not checked"
	if d.Answer == upgrade.Unsafe {
		verdict = "Not safe"
	} else if d.Cause == upgrade.NoManifests {
		add = o.add // Most catalogs have no manifests, so this is not a fault of the change.
	}
	add(1, "%s under %s: the upgrade from %s to %s; %s",
		verdict, graph.DescribeOLMs(d.OLM), o.ranges(d.From), d.To, strings.Join(d.Reasons, "; "))
}

func (o *outline) reroute(r Reroute) {
	what := "now go to " + r.To + " instead of " + r.Before
	if r.Before == "" {
		what = "had no upgrade, and now go to " + r.To
	} else if r.To == "" {
		what = "no longer go to " + r.Before
	}
	o.add(1, "Subscribers on %s %s%s", o.ranges(r.From), what, olmSuffix(r.OLM))
}

// olmSuffix names the OLM if a sentence is true of only one, and is otherwise "".
func olmSuffix(olms []graph.OLM) string {
	return textutil.Plural(len(olms), ", under "+graph.DescribeOLMs(olms), "")
}

func (o *outline) upgrade(u Upgrade) {
	o.add(1, "Subscribers on %s now end on %s instead of %s%s", o.ranges(u.From), u.To, u.Before, olmSuffix(u.OLM))
	o.delta(u.operandAxis.Title, u.Operand)
	if len(u.NeedsStream) > 0 {
		o.addHarmful(
			2,
			"Unless they set %s, they lose %s %s",
			u.field,
			u.operandAxis.Title,
			textutil.List(u.NeedsStream),
		)
	}
	for _, other := range u.OtherAxes {
		o.delta(other.Title, other.Delta)
	}
	o.delta(u.field, u.Streams)
	if u.Default != nil {
		o.add(2, "The default of %s moves from %s to %s", u.field, u.Default.Old, u.Default.New)
	}
	if u.Example != nil && u.Example.Old != "" && u.Example.New != "" {
		o.add(2, "The console's default for %s moves from %s to %s", u.field, u.Example.Old, u.Example.New)
	}
}

func (o *outline) delta(what string, d Delta) {
	if len(d.Gained) > 0 {
		o.add(2, "They gain %s %s", what, textutil.List(d.Gained))
	}
	if len(d.Lost) > 0 {
		o.addHarmful(2, "They lose %s %s", what, textutil.List(d.Lost))
	}
}
