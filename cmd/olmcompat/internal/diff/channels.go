package diff

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// bothOLMs must not be modified.
var bothOLMs = []graph.OLM{graph.V0, graph.V1}

// compareChannel returns the change to a channel, and whether there is one to report.
func (c *comparison) compareChannel(name string) (Channel, bool) {
	before, after := c.Old.Channel(name), c.New.Channel(name)
	isEdited := func(r graph.Release) bool { return c.edited[r.Name] }
	if before != nil && after != nil && c.SameEdges(name) && !slices.ContainsFunc(after.Members(), isEdited) {
		return Channel{}, false
	}
	oldMembers, newMembers := members(before), members(after)
	channel := Channel{
		Name:     name,
		Status:   Changed,
		Head:     ValueChange{head(before), head(after)},
		Joined:   graph.VersionStrings(missingFrom(oldMembers, newMembers)),
		Left:     graph.VersionStrings(missingFrom(newMembers, oldMembers)),
		Relinked: []string{},
		Upgrades: []Upgrade{},
		Stranded: []Stranding{},
		Refused:  []Refused{},
		Doubts:   []Doubt{},
		Rerouted: []Reroute{},
		Opened:   []Jump{},
	}
	if after != nil {
		c.assessUpgrades(&channel)
		for _, jump := range c.NewJumps(name) {
			channel.Opened = append(channel.Opened, Jump{graph.VersionStrings(jump.From), jump.To.String()})
		}
	}
	switch {
	case before == nil:
		channel.Status = Added
		return channel, true
	case after == nil:
		const reason = "the channel is gone, which OLM reports as an error"
		channel.Status = Removed
		channel.Stranded = []Stranding{{graph.VersionStrings(oldMembers), bothOLMs, reason}}
		return channel, true
	}
	for _, group := range c.Stranded(name, oldMembers) {
		stranding := Stranding{graph.VersionStrings(group.Releases), group.OLMs, group.Outcome.Reason}
		channel.Stranded = append(channel.Stranded, stranding)
	}
	channel.Relinked = relinked(before, after)
	channel.Upgrades = c.upgrades(name, oldMembers)
	channel.Rerouted = c.rerouted(name, oldMembers)
	changes := len(channel.Joined) + len(channel.Left) + len(channel.Relinked) +
		len(channel.Upgrades) + len(channel.Stranded) + len(channel.Refused) + len(channel.Doubts) +
		len(channel.Opened) + len(channel.Rerouted)
	return channel, changes > 0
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

// relinked returns the value of [Channel.Relinked].
func relinked(before, after *graph.Channel) []string {
	return graph.VersionStrings(slices.DeleteFunc(after.Members(), func(r graph.Release) bool {
		was, stays := before.Entry(r.Name)
		is, _ := after.Entry(r.Name)
		sameEdges := was.Replaces == is.Replaces && was.SkipRange == is.SkipRange && slices.Equal(was.Skips, is.Skips)
		return !stays || sameEdges
	}))
}

// rerouted groups the subscribers whose next upgrade changes, by the old and the new one.
func (c *comparison) rerouted(channel string, subscribers []graph.Release) []Reroute {
	groups := []Reroute{}
	for _, release := range subscribers {
		for _, r := range c.reroutesOf(channel, release) {
			i := slices.IndexFunc(groups, func(g Reroute) bool {
				return g.Before == r.Before && g.To == r.To && slices.Equal(g.OLM, r.OLM)
			})
			if i < 0 {
				i = len(groups)
				groups = append(groups, r)
			}
			groups[i].From = append(groups[i].From, release.String())
		}
	}
	return groups
}

// reroutesOf returns how the next upgrade from a release changes, in one entry if both OLMs agree.
// It leaves out an upgrade to a release that is new, since that is what a release is added for.
func (c *comparison) reroutesOf(channel string, release graph.Release) (reroutes []Reroute) {
	for _, olm := range bothOLMs {
		sub := graph.Subscription{OLM: olm, Channel: channel, Installed: &release}
		oldNext, hadNext := c.Old.Next(c.Old.On(sub))
		newNext, hasNext := c.New.Next(c.New.On(sub))
		if oldNext.Name == newNext.Name || hasNext && c.Old.Bundle(newNext.Name) == nil {
			continue
		}
		r := Reroute{OLM: []graph.OLM{olm}}
		if hadNext {
			r.Before = oldNext.String()
		}
		if hasNext {
			r.To = newNext.String()
		}
		if len(reroutes) > 0 && reroutes[0].Before == r.Before && reroutes[0].To == r.To {
			reroutes[0].OLM = bothOLMs
		} else {
			reroutes = append(reroutes, r)
		}
	}
	return reroutes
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
		for _, olm := range bothOLMs {
			s := graph.Subscription{OLM: olm, Channel: channel, Installed: &release}
			was, is := c.Old.Outcome(c.Old.On(s)), c.New.Outcome(c.New.On(s))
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
		upgrade := c.compareReleases(r.before, r.to)
		upgrade.From = graph.VersionStrings(from[r])
		upgrade.OLM = bothOLMs
		if r.olm != "" {
			upgrade.OLM = []graph.OLM{r.olm}
		}
		upgrades = append(upgrades, upgrade)
	}
	return upgrades
}

// compareReleases says what is gained and lost between a bundle of the old catalog and one of the new.
func (c *comparison) compareReleases(before, to string) Upgrade {
	was, is := c.streamsOf(c.Old, before), c.streamsOf(c.New, to)
	if was.field.Err != nil || is.field.Err != nil {
		// A stream that cannot be read is not lost, so only the matrix's support is compared.
		was.Offer, is.Offer = streams.Offer{}, streams.Offer{}
	}
	operand := c.offers.Matrix.Operand()
	upgrade := Upgrade{
		Before:      was.release.String(),
		To:          is.release.String(),
		Operand:     delta(nil, nil),
		Streams:     delta(was.Names(), is.Names()),
		operandAxis: operand,
		field:       c.offers.Matrix.Field(),
	}
	// Without a matrix, the streams' names tell the operand's lines only if the operator is known to install it.
	installs := func(kind streams.Values) bool { return matrix.IsKnownInstaller(operand, "", kind.Scope) }
	if len(c.offers.Lines) > 0 || slices.ContainsFunc(was.field.Offered, installs) {
		upgrade.Operand = delta(version.Strings(was.Lines), version.Strings(is.Lines))
	}
	c.compareSupport(&upgrade, was.release.Version, is.release.Version)
	if was.Default != "" && is.Default != "" {
		upgrade.Default = valueChange(was.Default, is.Default)
	} else if len(is.Streams) > 0 {
		upgrade.Example = valueChange(was.field.ExampleVersion(), is.field.ExampleVersion())
	}
	return upgrade
}

// releaseStreams holds the streams that a release offers, and what its bundle says of the field that picks one.
type releaseStreams struct {
	streams.Offer
	field   *streams.Field
	release graph.Release
}

func (c *comparison) streamsOf(side *change.Side, bundle string) releaseStreams {
	release, _ := side.Release(bundle)
	field := c.offers.Read(side.Bundle(bundle), nil)
	return releaseStreams{c.offers.Of(release.Version, field), field, release}
}

func delta(before, after []string) Delta {
	lacking := func(list, values []string) []string {
		return slices.DeleteFunc(append([]string{}, values...), func(v string) bool { return slices.Contains(list, v) })
	}
	return Delta{Gained: lacking(before, after), Lost: lacking(after, before)}
}
