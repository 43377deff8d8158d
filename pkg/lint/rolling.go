package lint

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkNewest finds a newest release that only numbered channels hold. One that
// waits in another rolling channel, such as candidate, is on its way.
func (s *subject) checkNewest() {
	rolling := slices.DeleteFunc(defaultFirst(s.Package), func(c *graph.Channel) bool {
		return strings.ContainsAny(c.Name, "0123456789") || len(c.Heads()) != 1 || isDeprecated(s.target, c)
	})
	final := slices.DeleteFunc(
		slices.Clone(s.releases),
		func(r graph.Release) bool { return version.IsPrerelease(r.Version) || s.Deprecated(r.Name) },
	)
	if s.generated && !s.matrix.Target(s.target.Name).Frozen {
		for _, v := range s.matrix.ReleasesIn(s.matrix.Target(s.target.Name), s.project.Versions()) {
			if _, withdrawn := s.matrix.Withdrawn(v); !withdrawn && !version.IsPrerelease(v) {
				final = append(final, graph.Release{Name: v.String(), Version: v})
			}
		}
	}
	if len(rolling) == 0 || len(final) == 0 {
		return
	}
	newest := slices.MaxFunc(final, graph.Release.Compare)
	if slices.ContainsFunc(rolling, func(c *graph.Channel) bool {
		return slices.MaxFunc(c.Members(), graph.Release.Compare).Version.GTE(newest.Version)
	}) {
		return
	}
	c := rolling[max(0, slices.IndexFunc(rolling, func(c *graph.Channel) bool { return c.Name == "stable" }))]
	if c.Name != "stable" && c.Name != s.DefaultChannel {
		return // a channel that the package has left behind
	}
	s.report(diag.Warning, diag.RuleReleaseLeftOut, c.At, "channel %s ends at %s, so its subscribers never get the newest release, %s", c.Name, c.Heads()[0], newest).
		in(c.Name).
		about(newest).
		fix("let the release into the channel; or, if the channel has ended, deprecate it")
}

func isDeprecated(target fbc.Target, c *graph.Channel) bool {
	return slices.ContainsFunc(target.Deprecations, func(d fbc.Deprecations) bool {
		return slices.ContainsFunc(d.Entries, func(e fbc.Deprecation) bool {
			return e.Reference == fbc.Reference{Schema: fbc.SchemaChannel, Name: c.Name}
		})
	})
}
