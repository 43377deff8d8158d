package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// defect is one check of the preflight, and the releases that fail it.
type defect struct {
	releases []graph.Release
	// newest holds what the check says of the last of them.
	newest []preflight.Refusal
	said   map[string]bool
}

const otherPlatform = "the catalog is for a platform that does not suit "

// checkInstalls asks the preflight about each bundle.
func (s *subject) checkInstalls() {
	s.checker.ReadAll(s.Package)
	defects, stale, on := map[string]*defect{}, s.checker.StaleImages(s.Package), s.on()
	for _, release := range s.releases {
		for _, r := range append(s.checker.Install(s.Bundle(release.Name), on), stale[release.Name]...) {
			if r.Rule == diag.RuleImageUnmirrored && r.Lost != nil &&
				slices.Contains(s.unlistedImages(release), r.Lost[0]) {
				continue // stream-image-missing says so
			}
			key := fmt.Sprint(r.Rule, " ", r.Check, " ", r.OLM, " ", r.Severity(s.olm))
			if defects[key] == nil {
				defects[key] = &defect{said: map[string]bool{}}
			}
			d := defects[key]
			if n := len(d.releases); n == 0 || d.releases[n-1].Name != release.Name {
				d.releases, d.newest = append(d.releases, release), nil
			}
			d.newest, d.said[r.String()] = append(d.newest, r), true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(defects)) {
		s.reportDefect(defects[key])
		s.blame(key)
	}
}

func (s *subject) reportDefect(d *defect) {
	first, last, those := d.newest[0], d.releases[len(d.releases)-1], s.describe(d.releases)
	severity, hint, why := first.Severity(s.olm), first.Hint, preflight.Summary(d.newest)
	if len(d.said) > len(d.newest) {
		why = fmt.Sprintf("in %s, for one, %s", last, why)
	}
	message := those + ": " + why
	switch {
	case first.Rule == diag.RulePlatformMismatch && first.Check != "number":
		message, hint = otherPlatform+message, hint+s.wayPast(last)
		if len(first.OLM) == 0 && !s.leadsInto(d.releases) {
			severity, message = diag.Warning, message+"; no install or upgrade ends there"
		}
	case len(first.OLM) > 0:
		message = whoRefuses(first) + " cannot install " + message
	}
	s.report(severity, first.Rule, s.checker.Place(s.Bundle(last.Name), first), "%s", message).
		about(d.releases...).
		fix("%s", hint)
}

// leadsInto reports whether OLM installs one of some releases, or upgrades another release to one.
func (s *subject) leadsInto(releases []graph.Release) bool {
	among := func(r graph.Release) bool {
		_, found := slices.BinarySearchFunc(releases, r, graph.Release.Compare)
		return found
	}
	return slices.ContainsFunc(s.Channels(), func(c *graph.Channel) bool {
		return slices.ContainsFunc(c.Heads(), among) ||
			len(landings(s.hops(c, c.Members()), func(h hop) bool { return among(h.to) && !among(h.from) })) > 0
	})
}

// wayPast says when and to what the users of a release that limits OpenShift have to upgrade.
func (s *subject) wayPast(release graph.Release) string {
	blocks, limited := preflight.Blocks(s.Bundle(release.Name), s.target.Platform)
	for _, later := range s.releases {
		if !limited || later.Compare(release) <= 0 {
			continue
		}
		if _, too := preflight.Blocks(s.Bundle(later.Name), s.target.Platform); !too {
			return fmt.Sprintf("; %s %s, where its users have to upgrade to %s or later", release, blocks.Reason, later)
		}
	}
	return ""
}

// checkDependencies knows a package or API to be missing only in a catalog that is more than this project's.
func (s *subject) checkDependencies() {
	if len(s.whole.Packages) < 2 || s.damaged {
		return
	}
	type lack struct {
		needs    []string
		releases []graph.Release
	}
	var outOfRange, absent lack
	known := map[string][2][]string{}
	for _, release := range s.releases {
		needs := strings.Join(s.Requires(release.Name), "\n")
		if _, asked := known[needs]; !asked {
			a, b := s.Unmet(release.Name, s.whole)
			known[needs] = [2][]string{a, b}
		}
		for i, l := range []*lack{&outOfRange, &absent} {
			if unmet := known[needs][i]; len(unmet) > 0 {
				l.needs, l.releases = append(l.needs, unmet...), append(l.releases, release)
			}
		}
	}
	report := func(severity diag.Severity, l lack, why string) {
		if n := len(l.releases); n > 0 {
			s.report(severity, diag.RuleDependencyUnmet, s.placeOfLast(l.releases), "%s %s %s, %s; OLM v0 passes over %s unless another catalog meets that",
				s.describe(l.releases),
				textutil.Plural(n, "requires", "require"),
				textutil.List(slices.Compact(slices.Sorted(slices.Values(l.needs)))),
				why, textutil.Plural(n, "it", "them")).
				about(l.releases...).
				fix("correct the dependency, or add what it needs to the catalog")
			s.blame(why)
		}
	}
	if report(diag.Error, outOfRange, "and no release in this catalog is in range"); !s.generated {
		report(diag.Warning, absent, "which nothing in this catalog provides")
	}
}
