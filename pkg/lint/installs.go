package lint

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// failedCheck is one check of the preflight, with the releases that fail it.
type failedCheck struct {
	releases []graph.Release
	// newest holds the check's refusals of the last of those releases.
	newest []preflight.Refusal
	// texts is the set of the check's distinct refusals of all of them.
	texts map[string]bool
}

// checkInstalls asks the preflight about each bundle, and makes one finding for each check that fails.
func (l *packageLinter) checkInstalls() {
	l.checker.Preload(l.Package)
	staleImages := l.checker.StaleImages(l.Package)
	on := l.platform()
	failures := map[string]*failedCheck{}
	for _, release := range l.releases {
		for _, r := range append(l.checker.CheckInstall(l.Bundle(release.Name), on), staleImages[release.Name]...) {
			isUnlistedImage := r.Rule == diag.RuleImageUnmirrored && r.Lost != nil
			if isUnlistedImage && slices.Contains(l.unlistedImages(release), r.Lost[0]) {
				continue // checkImagesListed reports it.
			}
			key := fmt.Sprint(r.Rule, " ", r.Check, " ", r.OLM, " ", r.Severity(l.olm))
			if failures[key] == nil {
				failures[key] = &failedCheck{texts: map[string]bool{}}
			}
			f := failures[key]
			if n := len(f.releases); n == 0 || f.releases[n-1].Name != release.Name {
				f.releases = append(f.releases, release)
				f.newest = nil
			}
			f.newest = append(f.newest, r)
			f.texts[r.String()] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(failures)) {
		l.reportFailedCheck(key, failures[key])
	}
}

func (l *packageLinter) reportFailedCheck(key string, f *failedCheck) {
	refusal, newest := f.newest[0], f.releases[len(f.releases)-1]
	reason := preflight.Summary(f.newest)
	if len(f.texts) > len(f.newest) {
		reason = fmt.Sprintf("in %s, for one, %s", newest, reason)
	}
	message := l.describe(f.releases) + ": " + reason
	severity, hint := refusal.Severity(l.olm), refusal.Hint
	wrongPlatform := refusal.Rule == diag.RulePlatformMismatch && refusal.Check != preflight.CheckUnquotedLimit
	switch {
	case wrongPlatform:
		message = "the catalog is for a platform that does not suit " + message
		hint += l.upgradeFirstHint(newest)
		if len(refusal.OLM) == 0 && !l.leadsInto(f.releases) {
			severity = diag.Warning
			message += "; no install or upgrade ends there"
		}
	case len(refusal.OLM) > 0:
		message = whoRefuses(refusal) + " cannot install " + message
	}
	l.report(severity, refusal.Rule, l.checker.Position(l.Bundle(newest.Name), refusal)).
		messagef("%s", message).
		about(f.releases...).
		hint(hint)
	l.setMergeOptions(mergeOptions{cause: key, alwaysNameTargets: wrongPlatform})
}

// whoRefuses names the OLMs of a refusal, as the subject of a sentence.
func whoRefuses(r preflight.Refusal) string {
	if len(r.OLM) == 1 {
		return "OLM " + string(r.OLM[0])
	}
	return graph.DescribeOLMs(r.OLM)
}

// leadsInto reports whether OLM installs one of the releases, which are sorted, or upgrades any other to one.
func (l *packageLinter) leadsInto(releases []graph.Release) bool {
	among := func(r graph.Release) bool {
		_, found := slices.BinarySearchFunc(releases, r, graph.Release.Compare)
		return found
	}
	enters := func(u step) bool { return among(u.to) && !among(u.from) }
	return slices.ContainsFunc(l.Channels(), func(c *graph.Channel) bool {
		return slices.ContainsFunc(c.Heads(), among) || len(groupByDestination(l.upgrades(c, c.Members()), enters)) > 0
	})
}

// upgradeFirstHint says to which release the users of one that blocks this catalog's OpenShift
// have to upgrade. It returns "" if the release does not block it, or if all later ones do too.
func (l *packageLinter) upgradeFirstHint(release graph.Release) string {
	refusal, blocks := preflight.BlocksOpenShiftUpgrade(l.Bundle(release.Name), l.target.Platform)
	if !blocks {
		return ""
	}
	for _, later := range l.releases {
		if later.Compare(release) <= 0 {
			continue
		}
		if _, blocks := preflight.BlocksOpenShiftUpgrade(l.Bundle(later.Name), l.target.Platform); !blocks {
			return fmt.Sprintf("; %s %s, where its users have to upgrade to %s or later",
				release, refusal.Reason, later)
		}
	}
	return ""
}
