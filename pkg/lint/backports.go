package lint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// strandedVersions holds the versions of an axis whose users have no supported upgrade to one release.
type strandedVersions struct {
	to       graph.Release
	channel  *graph.Channel
	from     []graph.Release
	versions version.Set
}

// checkBackports finds the versions that a release supports, and that are newer than any which it shares with
// the release that OLM upgrades it to. A backport often has such a patch. Its users would have to downgrade first.
func (l *packageLinter) checkBackports(promises map[string]matrix.Channel) {
	for _, a := range l.matrix.ConstrainedAxes() {
		supported := map[string]version.Set{}
		for _, r := range l.releases {
			support := l.offerReader.SupportOf(r.Version)
			if supported[r.Name] = support.OperandVersions(); a != l.operand() {
				supported[r.Name] = support.SupportedVersions("", a)
			}
		}
		byDestination := map[string]*strandedVersions{}
		for _, c := range defaultFirst(l.Package) {
			if promises[c.Name].IsForAnyLine() {
				continue // checkPromise holds such a channel to the versions that its subscribers run.
			}
			for u := range l.upgrades(c, c.Members()) {
				if stranded := l.strandedBy(u, a, supported); !stranded.IsEmpty() {
					s := cmp.Or(byDestination[u.to.Name], &strandedVersions{to: u.to, channel: c})
					s.from, s.versions = append(s.from, u.from), s.versions.Union(stranded)
					byDestination[u.to.Name] = s
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(byDestination)) {
			s := byDestination[name]
			l.report(diag.Warning, GapRule(l.operand()), entryPosition(s.channel, name)).
				messagef("whoever runs %s %s on %s has no supported upgrade: channel %s goes on to %s, "+
					"which shares neither that version nor a later one with it",
					a.Title, a.Describe(s.versions), l.describe(s.from), s.channel.Name, s.to).
				inChannel(s.channel.Name).
				about(s.from...).
				hintf("add %s %s to the support of %s, or publish a release that has it and that OLM takes instead",
					a.Title, a.Describe(s.versions), s.to)
		}
	}
}

// strandedBy returns the versions of an axis from which an upgrade cannot be made, even after moving to a later one.
// It leaves out what another rule reports: a dropped stream, and an upgrade with no line of the operand in common.
func (l *packageLinter) strandedBy(u step, a axis.Axis, supported map[string]version.Set) version.Set {
	before, after := supported[u.from.Name], supported[u.to.Name]
	// A range with no end claims versions that do not exist yet, and nobody runs those.
	if before.IsOpen() || after.IsEmpty() || after.Covers(before) || u.to.Compare(u.from) < 0 {
		return version.Set{}
	}
	stranded := before
	if shared := before.Intersect(after); !shared.IsEmpty() {
		stranded = before.Intersect(shared.Above())
	}
	if stranded.IsEmpty() || a != l.operand() {
		return stranded
	}
	if l.shareNoVersion(u.from, u.to) {
		return version.Set{}
	}
	for _, stream := range l.offerReader.SupportOf(u.from.Version).Streams() {
		if _, kept := l.matrix.StreamOf(u.to.Version, stream.Name); !kept && len(l.matrix.Streams) > 0 {
			stranded = stranded.Without(stream.Operand)
		}
	}
	return stranded
}
