package diff

import (
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (c *comparison) channel(name string) (Channel, bool) {
	before, after := c.Old.Channel(name), c.New.Channel(name)
	if before != nil && after != nil && c.SameEdges(name) {
		return Channel{}, false
	}
	were, are := members(before), members(after)
	channel := Channel{
		Name:     name,
		Status:   Changed,
		Head:     Move{head(before), head(after)},
		Joined:   graph.VersionStrings(missingFrom(were, are)),
		Left:     graph.VersionStrings(missingFrom(are, were)),
		Relinked: []string{},
		Upgrades: []Upgrade{},
		Stranded: []Stranding{},
		Refused:  []Refused{},
		Rerouted: []Reroute{},
		Opened:   []Jump{},
	}
	if after != nil {
		channel.Refused = c.refused(after)
		for _, jump := range c.Opened(name) {
			channel.Opened = append(channel.Opened, Jump{graph.VersionStrings(jump.From), jump.To.String()})
		}
	}
	switch {
	case before == nil:
		channel.Status = Added
	case after == nil:
		channel.Status = Removed
		channel.Stranded = []Stranding{
			{
				graph.VersionStrings(were),
				[]graph.OLM{graph.V0, graph.V1},
				"the channel is gone, which OLM reports as an error",
			},
		}
	default:
		for _, group := range c.Stranded(name, were) {
			channel.Stranded = append(
				channel.Stranded,
				Stranding{graph.VersionStrings(group.Releases), group.OLMs, group.Outcome.Reason},
			)
		}
		channel.Relinked, channel.Upgrades = relinked(before, after), c.upgrades(name, were)
		channel.Rerouted = c.rerouted(name, were)
	}
	return channel, channel.Status != Changed ||
		len(channel.Joined)+len(channel.Left)+len(channel.Relinked)+len(channel.Upgrades)+len(channel.Stranded) > 0
}

func members(c *graph.Channel) []graph.Release {
	if c == nil {
		return nil
	}
	return c.Members()
}

func head(c *graph.Channel) string {
	if len(members(c)) == 0 {
		return ""
	}
	release, _ := c.Head()
	return release.String()
}

func relinked(before, after *graph.Channel) []string {
	return graph.VersionStrings(slices.DeleteFunc(after.Members(), func(r graph.Release) bool {
		was, stays := before.Entry(r.Name)
		is, _ := after.Entry(r.Name)
		return !stays ||
			was.Replaces == is.Replaces && was.SkipRange == is.SkipRange && slices.Equal(was.Skips, is.Skips)
	}))
}

// rerouted leaves out a hop to a new release, which is what a release is for.
func (c *comparison) rerouted(channel string, subscribers []graph.Release) []Reroute {
	routes := []Reroute{}
	for _, release := range subscribers {
		var own []Reroute
		for _, olm := range []graph.OLM{graph.V0, graph.V1} {
			s := graph.Subscription{OLM: olm, Channel: channel, Installed: &release}
			was, moved := c.Old.Next(s)
			is, moves := c.New.Next(s)
			r := Reroute{
				OLM:    []graph.OLM{olm},
				Before: map[bool]string{true: was.String()}[moved],
				To:     map[bool]string{true: is.String()}[moves],
			}
			switch {
			case was.Name == is.Name || moves && c.Old.Bundle(is.Name) == nil:
			case len(own) > 0 && own[0].Before == r.Before && own[0].To == r.To:
				own[0].OLM = append(own[0].OLM, olm)
			default:
				own = append(own, r)
			}
		}
		for _, r := range own {
			i := slices.IndexFunc(
				routes,
				func(o Reroute) bool { return o.Before == r.Before && o.To == r.To && slices.Equal(o.OLM, r.OLM) },
			)
			if i < 0 {
				i, routes = len(routes), append(routes, r)
			}
			routes[i].From = append(routes[i].From, release.String())
		}
	}
	return routes
}

// upgrades groups subscribers by where they ended and where they end now.
func (c *comparison) upgrades(channel string, subscribers []graph.Release) []Upgrade {
	type route struct {
		before, to string
		olm        graph.OLM // "" for both
	}
	var order []route
	from := map[route][]graph.Release{}
	for _, release := range subscribers {
		var routes []route
		for _, olm := range []graph.OLM{graph.V0, graph.V1} {
			s := graph.Subscription{OLM: olm, Channel: channel, Installed: &release}
			was, is := c.Old.Outcome(s), c.New.Outcome(s)
			if is.Last.Name != was.Last.Name && is.Last.Name != release.Name && is.End != graph.Loop {
				routes = append(routes, route{was.Last.Name, is.Last.Name, olm})
			}
		}
		if len(routes) == 2 && routes[0].before == routes[1].before && routes[0].to == routes[1].to {
			routes = []route{{before: routes[0].before, to: routes[0].to}}
		}
		for _, r := range routes {
			if from[r] == nil {
				order = append(order, r)
			}
			from[r] = append(from[r], release)
		}
	}
	upgrades := []Upgrade{}
	for _, r := range order {
		upgrade := c.effect(r.before, r.to)
		if upgrade.From, upgrade.OLM = graph.VersionStrings(from[r]), []graph.OLM{r.olm}; r.olm == "" {
			upgrade.OLM = []graph.OLM{graph.V0, graph.V1}
		}
		upgrades = append(upgrades, upgrade)
	}
	return upgrades
}

// effect compares a release of the old catalog with one of the new.
func (c *comparison) effect(before, to string) Upgrade {
	was, is := c.describe(c.Old, before), c.describe(c.New, to)
	upgrade := Upgrade{Before: was.release.String(), To: is.release.String(), Streams: delta(was.Names(), is.Names())}
	operand, lines := profile.Of(c.book.Matrix.Operand()), delta(nil, nil)
	// With no matrix, the streams' names tell the lines only if the operator is known to install them.
	if len(c.book.Lines) > 0 ||
		slices.ContainsFunc(
			was.traits.Offered,
			func(kind streams.Values) bool { return matrix.IsKnownInstaller(operand.Axis, "", kind.Scope) },
		) {
		lines = delta(version.Strings(was.Lines), version.Strings(is.Lines))
	}
	upgrade.With, upgrade.Istio = map[string]Delta{operand.Name: lines}, profile.IfIstio(operand.Axis, lines)
	upgrade.operand, upgrade.field = operand.Axis, c.book.Matrix.Field()
	if was.Default != "" && is.Default != "" {
		upgrade.Default = moved(was.Default, is.Default)
	} else if len(is.Streams) > 0 {
		upgrade.Example = moved(was.traits.ExampleVersion(), is.traits.ExampleVersion())
	}
	return upgrade
}

type description struct {
	streams.Offer
	traits  *streams.Field
	release graph.Release
}

func (c *comparison) describe(side *change.Side, name string) description {
	release, _ := side.Release(name)
	t := c.book.Read(side.Bundle(name), nil)
	return description{c.book.Of(release.Version, t), t, release}
}

func delta(before, after []string) Delta {
	lacking := func(list, values []string) []string {
		return slices.DeleteFunc(append([]string{}, values...), func(v string) bool { return slices.Contains(list, v) })
	}
	return Delta{Gained: lacking(before, after), Lost: lacking(after, before)}
}
