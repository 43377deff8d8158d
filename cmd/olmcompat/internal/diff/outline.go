package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// line is one sentence of a report, which text and Markdown set in their own ways.
type line struct {
	depth   int
	text    string
	harmful bool
}

type outline struct {
	Package
	lines []line
}

func (o *outline) say(depth int, format string, args ...any) {
	o.lines = append(o.lines, line{depth: depth, text: fmt.Sprintf(format, args...)})
}

func (o *outline) warn(depth int, format string, args ...any) {
	o.lines = append(o.lines, line{depth: depth, text: fmt.Sprintf(format, args...), harmful: true})
}

// runs writes versions briefly.
func (o *outline) runs(versions []string) string {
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
		o.say(0, "Releases added: %s", o.runs(p.Added))
	}
	if len(p.Removed) > 0 {
		o.say(0, "Releases removed: %s", o.runs(p.Removed))
	}
	o.edits()
	if p.DefaultChannel != nil {
		o.say(0, "The default channel moves from %s to %s", p.DefaultChannel.Old, p.DefaultChannel.New)
	}
	for _, d := range p.Deprecations {
		what := "The package"
		if d.Schema != fbc.SchemaPackage {
			what = "The " + strings.TrimPrefix(d.Schema, "olm.") + " " + d.Name
		}
		if d.Message.New == "" {
			o.say(0, "%s is no longer deprecated", what)
		} else {
			o.say(0, "%s is deprecated: %s", what, strings.Join(strings.Fields(d.Message.New), " "))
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
		versions, parts = append(versions, edit.Version), append(parts, edit.Parts...)
	}
	if slices.Sort(parts); len(versions) > 0 {
		o.warn(0, "Edited after being published: %s (%s)", o.runs(versions), strings.Join(slices.Compact(parts), ", "))
	}
}

func (o *outline) channel(c Channel) {
	switch {
	case c.Status == Added:
		o.say(
			0,
			"Channel %s is new, with %s and the head %s",
			c.Name,
			textutil.Count(len(c.Joined), "release"),
			c.Head.New,
		)
	case c.Status == Removed:
		o.say(0, "Channel %s is removed", c.Name)
	case c.Head.Old != c.Head.New:
		o.say(0, "Channel %s: the head moves from %s to %s", c.Name, c.Head.Old, c.Head.New)
	default:
		o.say(0, "Channel %s: the head stays at %s", c.Name, c.Head.New)
	}
	for _, part := range []struct {
		what     string
		versions []string
	}{{"Joining", c.Joined}, {"Leaving", c.Left}} {
		if c.Status == Changed && len(part.versions) > 0 &&
			(part.what != "Joining" || !slices.Equal(part.versions, []string{c.Head.New})) {
			o.say(1, "%s: %s", part.what, o.runs(part.versions))
		}
	}
	for _, r := range c.Rerouted {
		o.reroute(r)
	}
	for _, j := range c.Opened {
		o.warn(1, "A jump opens from %s to %s", o.runs(j.From), j.To)
	}
	if len(c.Relinked) > 0 && len(c.Rerouted)+len(c.Opened) == 0 {
		o.say(1, "With other edges: %s, which changes no subscriber's next hop", o.runs(c.Relinked))
	}
	for _, u := range c.Upgrades {
		o.upgrade(u)
	}
	for _, r := range c.Refused {
		o.warn(
			1,
			"Refused under %s: the upgrade from %s to %s; %s",
			graph.DescribeOLMs(r.OLM),
			o.runs(r.From),
			r.To,
			preflight.Summary(r.Refusals),
		)
	}
	for _, s := range c.Stranded {
		o.warn(1, "Stranded under %s: %s; %s", graph.DescribeOLMs(s.OLM), o.runs(s.Versions), s.Reason)
	}
}

func (o *outline) reroute(r Reroute) {
	what := "now go to " + r.To + " instead of " + r.Before
	if r.Before == "" {
		what = "had no upgrade, and now go to " + r.To
	} else if r.To == "" {
		what = "no longer go to " + r.Before
	}
	o.say(1, "Subscribers on %s %s%s", o.runs(r.From), what, under(r.OLM))
}

func under(olms []graph.OLM) string {
	return textutil.Plural(len(olms), ", under "+graph.DescribeOLMs(olms), "")
}

func (o *outline) upgrade(u Upgrade) {
	o.say(1, "Subscribers on %s now end on %s instead of %s%s", o.runs(u.From), u.To, u.Before, under(u.OLM))
	// A report that a program made or decoded has neither.
	operand, field := cmp.Or(u.operand, new(matrix.Matrix).Operand()), cmp.Or(u.field, matrix.DefaultField)
	lines := u.With[operand.Name]
	if u.With == nil {
		lines = u.Istio
	}
	for _, part := range []struct {
		what string
		Delta
	}{{operand.Title, lines}, {field, u.Streams}} {
		if len(part.Gained) > 0 {
			o.say(2, "They gain %s %s", part.what, textutil.List(part.Gained))
		}
		if len(part.Lost) > 0 {
			o.warn(2, "They lose %s %s", part.what, textutil.List(part.Lost))
		}
	}
	if u.Default != nil {
		o.say(2, "The default of %s moves from %s to %s", field, u.Default.Old, u.Default.New)
	}
	if u.Example != nil && u.Example.Old != "" && u.Example.New != "" {
		o.say(2, "The console's default for %s moves from %s to %s", field, u.Example.Old, u.Example.New)
	}
}
