package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// misread matches what OLM's library accepts but gives another meaning than
// other tools: 1.x.x, ~1.2.x, ^1.x, !=1.2.x and "A - B".
var misread = regexp.MustCompile(`(^|[ =>])\d+\.x\.x|[~^]|!=? *[\d.]+x| - `)

func (s *subject) checkRanges(c *graph.Channel) {
	for _, entry := range c.Entries() {
		if entry.SkipRange == "" {
			continue
		}
		release, known := s.Release(entry.Name)
		report := func(severity diag.Severity, problem string, args ...any) note {
			n := s.report(severity, diag.RuleBadSkipRange, entryAt(c, entry.Name), "the skipRange %q of %s in channel %s %s",
				shorten(entry.SkipRange), entry.Name, c.Name, fmt.Sprintf(problem, args...)).
				in(c.Name)
			if known {
				n.about(release)
			}
			return n
		}
		spans, err := version.ParseOLMRange(entry.SkipRange)
		switch {
		case err != nil:
			report(
				diag.Error,
				"cannot be read by OLM, so it lets no one upgrade: %s",
				shorten(err.Error()),
			).fix("%s", rewriteRange(entry.SkipRange))
		case misreads(entry.SkipRange):
			report(
				diag.Error,
				"does not mean to OLM what it seems to: OLM reads it as %q",
				spans.OLMString(),
			).fix("%s", rewriteRange(entry.SkipRange))
		case spans.IsEmpty():
			report(diag.Warning, "holds no version").fix("put the lower bound first, and join alternatives with ||")
		case known:
			s.checkWidth(c, release, spans, report)
		}
	}
}

// misreads excuses a spelling that happens to give what was meant, as >=1.x.x does.
func misreads(text string) bool {
	for _, match := range misread.FindAllStringIndex(text, -1) {
		if !strings.HasPrefix(text[max(0, match[0]-1):], ">=") || !strings.HasSuffix(text[:match[1]], ".x.x") {
			return true
		}
	}
	return false
}

// checkWidth finds a range that reaches its own entry's version, or beyond.
func (s *subject) checkWidth(
	c *graph.Channel,
	own graph.Release,
	spans version.Set,
	report func(diag.Severity, string, ...any) note,
) {
	const listed = 100 // or a channel of such ranges would give findings of quadratic size
	above := version.AtLeast(version.After(own.Version))
	if !spans.Overlaps(above) {
		if spans.Contains(own.Version) && len(own.Version.Build) == 0 && own.Rebuild == "" {
			report(diag.Warning, "holds the entry's own version").fix("end it with <%s", own.Version)
		}
		return
	}
	var higher []graph.Release
	for from, to := range spans.Intersect(above).Runs(len(s.releases), func(i int) version.Version { return s.releases[i].Version }) {
		higher = append(higher, s.releases[from:min(to, from+listed-len(higher))]...)
	}
	movedDown := slices.DeleteFunc(higher, func(r graph.Release) bool {
		next, _ := s.Next(subscription(c, graph.V0, r))
		return next.Name != own.Name
	})
	if len(movedDown) > 0 {
		report(
			diag.Error,
			"holds higher versions, so OLM v0 moves %s down to it",
			s.describe(movedDown),
		).about(movedDown...).
			fix("end it with <%s", own.Version)
		return
	}
	report(
		diag.Warning,
		"holds higher versions, so OLM v0 would move a later release down to it",
	).fix("end it with <%s", own.Version)
}

func rewriteRange(text string) string {
	if meant, err := version.ParseSet(text); err == nil && !meant.IsEmpty() && !strings.Contains(text, ",") {
		if written, _ := meant.SkipRange(); written != "" {
			return fmt.Sprintf("write %q", strings.TrimSpace(strings.ReplaceAll(written+" ", "-0 ", " ")))
		}
	}
	return `write full versions with no "v" and no comma, as in ">=1.0.0 <1.2.0"`
}

func shorten(text string) string {
	const longest = 120
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

var (
	stableName   = regexp.MustCompile(`(?i)(^|[^a-z])stable([^a-z]|$)`)
	unstableWord = regexp.MustCompile(
		`(?i)(^|[^a-z])(rc|cr|alpha|beta|dev|pre|preview|nightly|snapshot|candidates?|test|canary|experimental)([^a-z]|$)`,
	)
)

// checkPrereleases goes by words such as rc, since many projects mark rebuilds with a suffix.
func (s *subject) checkPrereleases(c *graph.Channel) {
	asked := s.matrix != nil &&
		slices.ContainsFunc(
			s.matrix.Channels,
			func(r matrix.ChannelRule) bool { return r.Name == c.Name && r.Prereleases },
		)
	if asked || s.generated || !stableName.MatchString(c.Name) || unstableWord.MatchString(c.Name) {
		return
	}
	early := slices.DeleteFunc(c.Members(), func(r graph.Release) bool {
		return !unstableWord.MatchString(strings.Join(version.Strings(r.Version.Pre), "."))
	})
	if len(early) > 0 {
		s.report(diag.Warning, diag.RulePrerelease, entryAt(c, early[len(early)-1].Name), "channel %s offers its subscribers the %s %s",
			c.Name, textutil.Plural(len(early), "prerelease", "prereleases"), s.describe(early)).
			in(c.Name).
			about(early...).
			fix("keep prereleases in a channel of their own; let the next release skip any that is published here")
	}
}
