package lint

import (
	"fmt"
	"regexp"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// lineInName returns the operand's version in a channel name such as stable-kafka-3.9.
func lineInName(operand axis.Axis, channel string) (axis.Version, bool) {
	pattern := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(operand.Name) + `[-_.]?v?(\d+(?:\.\d+)?)`)
	match := pattern.FindStringSubmatch(channel)
	if match == nil {
		return axis.Version{}, false
	}
	return matrix.StreamLine(operand, match[1])
}

// promises returns, by channel name, the versions that each channel promises to support.
// It goes by the matrix's channel of that name, or else by the name alone.
func (l *packageLinter) promises() map[string]matrix.Channel {
	promises := map[string]matrix.Channel{}
	if len(l.matrix.Support) == 0 {
		return promises
	}
	if !l.isFullyGenerated() {
		for _, c := range l.Channels() {
			if line, named := lineInName(l.matrix.Operand(), c.Name); named {
				promises[c.Name] = matrix.Channel{Lines: []axis.Version{line}}
			}
		}
	}
	for _, c := range l.matrix.ChannelsOf(append(l.project.Versions(), graph.VersionsOf(l.releases)...)) {
		if c.IsForAnyLine() {
			promises[c.Name] = c
		}
	}
	return promises
}

// checkPromise checks that a channel's members support the versions that the channel promises.
func (l *packageLinter) checkPromise(c *graph.Channel, promise matrix.Channel) {
	if len(promise.With) > 0 && !l.isFullyGenerated() {
		l.checkMembers(
			c,
			matrix.Channel{Rule: promise.Rule, With: promise.With},
			l.matrix.DescribeVersions(promise.With),
		)
	}
	for _, line := range promise.Lines {
		one := promise
		one.Lines = []axis.Version{line}
		if l.isFullyGenerated() || l.checkMembers(c, one, l.operand().Title+" "+line.String()) {
			l.checkDefaults(c, line, l.matrix.ChannelVersions(promise, line))
		}
	}
}

// checkMembers reports whether the support rows allow every member of the channel, and adds a finding if not.
func (l *packageLinter) checkMembers(c *graph.Channel, promise matrix.Channel, what string) bool {
	unfit := filter(c.Members(), func(r graph.Release) bool { return !l.offerReader.FitsChannel(promise, r.Version) })
	if len(unfit) == 0 {
		return true
	}
	operand := l.operand()
	why := "the matrix does not support with that"
	if len(promise.Lines) > 0 {
		why += " " + operand.Title
		works := l.offerReader.SupportOf(unfit[0].Version).SupportedVersions("", operand)
		if part := works.Intersect(promise.Lines[0].Set()); !part.IsEmpty() {
			why = fmt.Sprintf("drops versions of it that lower releases support: "+
				"whoever runs one outside %s is upgraded out of support", operand.Describe(part))
		}
	}
	l.report(diag.Error, UnsupportedRule(operand), entryPosition(c, unfit[0].Name)).
		messagef("channel %s is for %s but holds %s, which %s", c.Name, what, l.describe(unfit), why).
		inChannel(c.Name).
		about(unfit...).
		hint(l.edgeHint(c, "take "+textutil.Plural(len(unfit), "that", "those")+" out of the channel") +
			", or add the support row")
	return false
}

// checkDefaults finds members whose default stream works with none of the promised
// versions, and a head that supports only some of them.
func (l *packageLinter) checkDefaults(c *graph.Channel, line axis.Version, promised version.Set) {
	operand := l.operand()
	works := func(r graph.Release) version.Set {
		return l.offerReader.SupportOf(r.Version).SupportedVersions("", operand)
	}
	if len(l.matrix.Streams) > 0 {
		unfit := filter(c.Members(), func(r graph.Release) bool { return !works(r).Overlaps(promised) })
		if len(unfit) > 0 {
			l.report(diag.Error, UnsupportedRule(operand), l.matrix.PositionOf("streams")).
				messagef("channel %s is for %s %s but holds %s, whose default stream does not work with that",
					c.Name, operand.Title, line, l.describe(unfit)).
				inChannel(c.Name).
				about(unfit...).
				hint("make the support row and the default stream agree")
			return
		}
	}
	if head, hasHead := c.Head(); hasHead && !l.matrix.InstallsOperand() && !works(head).Covers(promised) {
		l.report(diag.Warning, UnsupportedRule(operand), entryPosition(c, head.Name)).
			messagef("channel %s is for %s %s, but its head %s supports only %s of that, "+
				"so whoever runs another version of it gets a release that does not work",
				c.Name, operand.Title, line, head, operand.Describe(works(head).Intersect(promised))).
			inChannel(c.Name).
			about(head).
			hintf("widen the support row; or, if the rest was never meant, give the channel that range as its %s",
				operand.Name)
	}
}
