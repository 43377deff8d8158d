package lint

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// lineInName reads a channel's name such as stable-kafka-3.9, for that operand.
func lineInName(operand axis.Axis, channel string) (axis.Version, bool) {
	match := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(operand.Name) + `[-_.]?v?(\d+(?:\.\d+)?)`).
		FindStringSubmatch(channel)
	if match == nil {
		return axis.Version{}, false
	}
	return matrix.StreamLine(operand, match[1])
}

// promises gives what each channel stands for: by the matrix's rule of that name, or else by the name alone.
func (s *subject) promises() map[string]matrix.Channel {
	promises := map[string]matrix.Channel{}
	if len(s.matrix.Support) == 0 {
		return promises
	}
	if !s.isMade() {
		for _, c := range s.Channels() {
			if line, named := lineInName(s.matrix.Operand(), c.Name); named {
				promises[c.Name] = matrix.Channel{Lines: []axis.Version{line}}
			}
		}
	}
	for _, c := range s.matrix.ChannelsOf(append(s.project.Versions(), graph.VersionsOf(s.releases)...)) {
		if c.Promises() {
			promises[c.Name] = c
		}
	}
	return promises
}

func (s *subject) checkPromise(c *graph.Channel, promise matrix.Channel) {
	if len(promise.With) > 0 && !s.isMade() {
		s.checkMembers(c, matrix.Channel{Rule: promise.Rule, With: promise.With}, s.matrix.Name(promise.With))
	}
	for _, line := range promise.Lines {
		one := promise
		one.Lines = []axis.Version{line}
		if s.isMade() || s.checkMembers(c, one, s.operand().Title+" "+line.String()) {
			s.checkDefaults(c, line, s.matrix.Promise(promise, line))
		}
	}
}

// checkMembers reports whether the support rows let every member into the channel.
func (s *subject) checkMembers(c *graph.Channel, promise matrix.Channel, what string) bool {
	unfit := slices.DeleteFunc(c.Members(), func(r graph.Release) bool { return s.book.Fits(promise, r.Version) })
	if len(unfit) == 0 {
		return true
	}
	operand := s.operand()
	why := "the matrix does not support with that"
	if len(promise.Lines) > 0 {
		why += " " + operand.Title
		if part := s.book.SupportOf(unfit[0].Version).
			Works("", operand).
			Intersect(promise.Lines[0].Set()); !part.IsEmpty() {
			why = fmt.Sprintf(
				"drops versions of it that lower releases support: whoever runs one outside %s is upgraded out of support",
				operand.Describe(part),
			)
		}
	}
	s.report(diag.Error, UnsupportedRule(operand), entryAt(c, unfit[0].Name), "channel %s is for %s but holds %s, which %s", c.Name, what, s.describe(unfit), why).
		in(c.Name).
		about(unfit...).
		fix("take %s out of the channel, or add the support row", textutil.Plural(len(unfit), "that", "those"))
	return false
}

// checkDefaults finds members whose default stream does not work as their rows
// say, and a head that serves only a part of what its channel's name promises.
func (s *subject) checkDefaults(c *graph.Channel, line axis.Version, promised version.Set) {
	operand := s.operand()
	works := func(r graph.Release) version.Set { return s.book.SupportOf(r.Version).Works("", operand) }
	if len(s.matrix.Streams) > 0 {
		if unfit := slices.DeleteFunc(
			c.Members(),
			func(r graph.Release) bool { return works(r).Overlaps(promised) },
		); len(
			unfit,
		) > 0 {
			s.report(diag.Error, UnsupportedRule(operand), s.matrix.At("streams"), "channel %s is for %s %s but holds %s, whose default stream does not work with that",
				c.Name, operand.Title, line, s.describe(unfit)).
				in(c.Name).
				about(unfit...).
				fix("make the support row and the default stream agree")
			return
		}
	}
	if head, sound := c.Head(); sound && !s.matrix.Installs() && !works(head).Covers(promised) {
		s.report(diag.Warning, UnsupportedRule(operand), entryAt(c, head.Name), "channel %s is for %s %s, but its head %s supports only %s of that, so whoever runs another version of it gets a release that does not work",
			c.Name, operand.Title, line, head, operand.Describe(works(head).Intersect(promised))).
			in(c.Name).
			about(head).
			fix("widen the support row; or, if the rest was never meant, give the channel that range as its %s", operand.Name)
	}
}
