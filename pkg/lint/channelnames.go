package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var (
	stableName     = regexp.MustCompile(`(?i)(^|[^a-z])stable([^a-z]|$)`)
	prereleaseWord = regexp.MustCompile(
		`(?i)(^|[^a-z])(rc|cr|alpha|beta|dev|pre|preview|nightly|snapshot|candidates?|test|canary|experimental)([^a-z]|$)`,
	)
)

// checkPrereleases finds prereleases in a stable channel. It goes by words such
// as rc, and not by any suffix, because many projects mark rebuilds with a suffix.
func (l *packageLinter) checkPrereleases(c *graph.Channel) {
	intended := l.matrix != nil && slices.ContainsFunc(l.matrix.Channels, func(r matrix.ChannelRule) bool {
		return r.Name == c.Name && r.Prereleases
	})
	if intended || l.generated || !stableName.MatchString(c.Name) || prereleaseWord.MatchString(c.Name) {
		return
	}
	early := filter(c.Members(), func(r graph.Release) bool {
		return !c.Skipped(r.Name) && prereleaseWord.MatchString(strings.Join(version.Strings(r.Version.Pre), "."))
	})
	if len(early) > 0 {
		l.report(diag.Warning, diag.RulePrerelease, entryPosition(c, early[len(early)-1].Name)).
			messagef("channel %s offers its subscribers the %s %s",
				c.Name, textutil.Plural(len(early), "prerelease", "prereleases"), l.describe(early)).
			inChannel(c.Name).
			about(early...).
			hint("keep prereleases in a channel of their own; let the next release skip any that is published here")
	}
}

// checkNewestIsOffered finds a newest release that is in no rolling channel, which is one without a number
// in its name. Any rolling channel will do, since a release in candidate is on its way to stable.
func (l *packageLinter) checkNewestIsOffered() {
	rolling := filter(defaultFirst(l.Package), func(c *graph.Channel) bool {
		numbered := strings.ContainsAny(c.Name, "0123456789")
		return !numbered && len(c.Heads()) == 1 && !isDeprecated(l.target, fbc.SchemaChannel, c.Name)
	})
	final := filter(l.releases, func(r graph.Release) bool {
		return !version.IsPrerelease(r.Version) && !l.Deprecated(r.Name)
	})
	// A generated catalog leaves out any release that no channel takes, so look in the project too.
	if l.generated && !l.matrix.Target(l.target.Name).Frozen {
		for _, v := range l.matrix.ReleasesIn(l.matrix.Target(l.target.Name), l.project.Versions()) {
			if !isWithdrawn(l.matrix, v) && !version.IsPrerelease(v) {
				final = append(final, graph.Release{Name: v.String(), Version: v})
			}
		}
	}
	if len(rolling) == 0 || len(final) == 0 {
		return
	}
	newest := slices.MaxFunc(final, graph.Release.Compare)
	offered := slices.ContainsFunc(rolling, func(c *graph.Channel) bool {
		return slices.MaxFunc(c.Members(), graph.Release.Compare).Version.GTE(newest.Version)
	})
	if offered {
		return
	}
	c := rolling[0]
	if i := slices.IndexFunc(rolling, func(c *graph.Channel) bool { return c.Name == "stable" }); i >= 0 {
		c = rolling[i]
	}
	if c.Name != "stable" && c.Name != l.DefaultChannel {
		return // Any other channel may simply have been abandoned.
	}
	l.report(diag.Warning, diag.RuleReleaseLeftOut, c.At).
		messagef("channel %s ends at %s, so its subscribers never get the newest release, %s",
			c.Name, c.Heads()[0], newest).
		inChannel(c.Name).
		about(newest).
		hint("let the release into the channel; or, if the channel has ended, deprecate it")
}
