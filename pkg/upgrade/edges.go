package upgrade

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/graph"
)

// followedChannels returns those of the state's channels that its catalog has, and adds a reason for each
// that it lacks. OLM v1 looks in all of them at once, and so needs only one. The state must have a catalog.
func followedChannels(s State, result *Assessment) []*graph.Channel {
	if s.Catalog.Graph == nil {
		result.addf(PackageGone, "%s does not have the package", s.Catalog)
		return nil
	}
	if len(s.Channels) == 0 {
		return s.Catalog.Graph.Channels()
	}
	var channels []*graph.Channel
	hasOne := slices.ContainsFunc(s.Channels, func(name string) bool { return s.Catalog.Graph.Channel(name) != nil })
	for _, name := range s.Channels {
		if channel := s.Catalog.Graph.Channel(name); channel != nil {
			channels = append(channels, channel)
		} else if !hasOne {
			result.addf(ChannelGone, "%s has no channel %q", s.Catalog, name)
		}
	}
	return channels
}

// assessEdge adds a reason unless a channel that is followed offers an upgrade or a first install.
func assessEdge(s State, to graph.Release, result *Assessment) {
	if s.Catalog == nil {
		result.addf(NoCatalog, "cannot tell whether OLM offers %s without a catalog", to)
		return
	}
	before := len(result.reasons)
	offered := slices.ContainsFunc(followedChannels(s, result), func(c *graph.Channel) bool {
		if s.Installed == nil {
			_, isMember := c.Entry(to.Name)
			return isMember
		}
		return c.Accepts(to.Name, *s.Installed)
	})
	if offered || len(result.reasons) > before {
		return
	}
	scope := "the package"
	if len(s.Channels) > 0 {
		scope = "channel " + strings.Join(s.Channels, ", ")
	}
	if s.Installed == nil {
		result.addf(NoEdge, "%s does not have %s", scope, to)
	} else {
		result.addf(NoEdge, "%s has no upgrade from %s to %s", scope, *s.Installed, to)
	}
}

// assessWayAhead adds a reason with the given cause unless OLM can take the installed release to the head of
// a channel that is followed. It adds nothing for a state without a catalog.
func assessWayAhead(s State, cause Cause, result *Assessment) {
	if s.Catalog == nil {
		return
	}
	channels := followedChannels(s, result)
	if len(channels) == 0 {
		return
	}
	// A subscription that names no channel is resolved in all of them at once.
	names := []string{""}
	if len(s.Channels) > 0 {
		names = slices.DeleteFunc(slices.Clone(s.Channels), func(name string) bool {
			return s.Catalog.Graph.Channel(name) == nil
		})
	}
	var outcome graph.Outcome
	for _, name := range names {
		sub := graph.Subscription{OLM: s.OLM, Channel: name, Installed: s.Installed, Platform: s.platform()}
		outcome = s.Catalog.Graph.Outcome(sub)
		if outcome.End == graph.AtHead {
			return
		}
	}
	headIsHigher := func(c *graph.Channel) bool {
		head, _ := c.Head()
		return head.Compare(*outcome.Last) > 0
	}
	if outcome.End == graph.Stuck && !slices.ContainsFunc(channels, headIsHigher) {
		cause = AboveHead
	}
	result.addf(cause, "in %s, %s", s.Catalog, outcome.Reason)
}
