package matrix

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	istioPlaceholder    = "{istio}"
	operatorPlaceholder = "{operator}"
)

// Channel is a channel that a rule makes, with its members.
type Channel struct {
	Name string
	Rule ChannelRule
	// Istio holds the minors that every member supports. It is empty unless
	// this is an Istio channel.
	Istio []version.Minor
	// Members is in version order, and never empty.
	Members []version.Version
}

// Head returns the release at which subscribers end.
func (c Channel) Head() version.Version { return c.Members[len(c.Members)-1] }

// ChannelsOf sorts releases into channels: in the order of the rules, and
// oldest first within one. A channel with no member is left out.
func (m *Matrix) ChannelsOf(releases []version.Version) []Channel {
	releases = slices.SortedFunc(slices.Values(releases), version.Compare)
	releases = slices.CompactFunc(releases, func(a, b version.Version) bool { return version.Compare(a, b) == 0 })
	releases = slices.DeleteFunc(releases, func(v version.Version) bool {
		_, withdrawn := m.Withdrawn(v)
		return withdrawn
	})
	minors := m.IstioMinors()
	var channels []Channel
	for _, rule := range m.Channels {
		for _, channel := range rule.byIstio(minors) {
			admitted := rule.Operator
			for _, minor := range channel.Istio {
				admitted = admitted.Intersect(m.ReleasesFor(minor))
			}
			channels = append(channels, channel.fill(admitted, releases)...)
		}
	}
	return channels
}

// byIstio expands {istio}, into channels that have no members yet.
func (r ChannelRule) byIstio(known []version.Minor) []Channel {
	if !strings.Contains(r.Name, istioPlaceholder) {
		// A minor that no row names must empty the channel, not be overlooked.
		promised := r.Istio.Among(fillBetween(slices.Concat(known, r.Istio.Ends())))
		if len(promised) == 0 && !r.Istio.IsEmpty() {
			return nil
		}
		return []Channel{{Name: r.Name, Rule: r, Istio: promised}}
	}
	var channels []Channel
	for _, minor := range known {
		if r.Istio.IsEmpty() || r.Istio.Touches(minor) {
			name := strings.ReplaceAll(r.Name, istioPlaceholder, minor.String())
			channels = append(channels, Channel{Name: name, Rule: r, Istio: []version.Minor{minor}})
		}
	}
	return channels
}

// fill expands {operator}, and puts each admitted release in its channel.
func (c Channel) fill(admitted version.Set, releases []version.Version) []Channel {
	perMinor := strings.Contains(c.Name, operatorPlaceholder)
	var channels []Channel
	for _, v := range releases {
		if !admitted.Contains(v) || version.IsPrerelease(v) && !c.Rule.Prereleases {
			continue
		}
		if len(channels) == 0 || perMinor && version.MinorOf(channels[len(channels)-1].Head()) != version.MinorOf(v) {
			next := c
			next.Name = strings.ReplaceAll(c.Name, operatorPlaceholder, version.MinorOf(v).String())
			channels = append(channels, next)
		}
		last := &channels[len(channels)-1]
		last.Members = append(last.Members, v)
	}
	return channels
}

// DefaultOf picks the default among channels that [Matrix.ChannelsOf] made.
// It reports false if that channel has no member.
func (m *Matrix) DefaultOf(channels []Channel) (Channel, bool) {
	for _, channel := range slices.Backward(channels) {
		if channel.Name == m.DefaultChannel || channel.Rule.Name == m.DefaultChannel {
			return channel, true
		}
	}
	return Channel{}, false
}
