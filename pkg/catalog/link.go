package catalog

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// linker gives each member of a channel its edges: it replaces the previous
// member, and its skipRange holds every lower version that may reach it.
//
// OLM v0 takes the successor nearest the head and v1 the highest, so with the
// chain in version order and no member skipped, both make the same hop. A
// range is no list of members, so it serves outsiders too.
type linker struct {
	*Project
	lines    []axis.Version
	releases map[axis.Version]version.Set
}

func newLinker(p *Project) linker {
	l := linker{Project: p, lines: p.Matrix.Lines(), releases: map[axis.Version]version.Set{}}
	if p.Matrix.Guard.Runs != "" {
		// A guard holds for good where the ends have different patches of a line.
		scale := p.Matrix.Scale(p.Matrix.Operand())
		l.lines = nil
		for _, line := range scale.Lines {
			l.lines = append(l.lines, scale.Points(line)...)
		}
	}
	for _, line := range l.lines {
		l.releases[line] = p.Matrix.ReleasesWith(p.Matrix.Operand(), line)
	}
	return l
}

func (l linker) link(channel matrix.Channel, members []Release) (fbc.Channel, []diag.Finding) {
	linked := fbc.Channel{
		Name:    channel.Name,
		Package: l.Matrix.Package,
		Entries: make([]fbc.Entry, len(members)),
		At:      channel.Rule.At,
	}
	var findings []diag.Finding
	for i, member := range members {
		entry := fbc.Entry{Name: member.Name, At: channel.Rule.At}
		sources := l.reach(channel.Rule.Jumps, member.Version)
		if i > 0 {
			entry.Replaces = members[i-1].Name
			sources = sources.Union(version.AtLeast(members[i-1].Version))
			findings = append(findings, l.checkGates(channel, members[i-1], member)...)
		}
		var unwritable version.Set
		entry.SkipRange, unwritable = l.gated(sources, member.Version).SkipRange()
		entry.Skips = l.outsiders(unwritable, members)
		linked.Entries[i] = entry
	}
	return linked, findings
}

// reach returns the versions from which jumps lets a release be reached.
func (l linker) reach(jumps matrix.Jumps, release version.Version) version.Set {
	switch jumps {
	case matrix.JumpsNone:
		return version.Set{}
	case matrix.JumpsShared:
		var sharing []version.Set
		for _, line := range l.lines {
			if l.releases[line].Contains(release) {
				sharing = append(sharing, l.releases[line])
			}
		}
		return version.Set{}.Union(sharing...)
	}
	return version.All()
}

// gated narrows sources to those below the release that its gates let through.
func (l linker) gated(sources version.Set, release version.Version) version.Set {
	sources = sources.Intersect(version.Below(release))
	for _, gate := range l.Matrix.Gates {
		if gate.To.Contains(release) {
			sources = sources.Intersect(gate.From.Union(gate.To))
		}
	}
	return sources
}

// outsiders names the releases in a set that are not members. Members have
// the chain, and OLM v0 would drop the edges of one that is skipped.
func (l linker) outsiders(set version.Set, members []Release) []string {
	if set.IsEmpty() {
		return nil
	}
	var names []string
	for _, release := range l.Releases {
		if !set.Contains(release.Version) {
			continue
		}
		if _, member := slices.BinarySearchFunc(members, release, compareReleases); !member {
			names = append(names, release.Name)
		}
	}
	return names
}

func (l linker) checkGates(channel matrix.Channel, previous, next Release) []diag.Finding {
	var findings []diag.Finding
	for _, gate := range l.Matrix.Gates {
		if !gate.Bars(previous.Version, next.Version) {
			continue
		}
		f := l.finding(
			diag.Error,
			diag.RuleNoUpgradePath,
			gate.At,
			fmt.Sprintf("channel %s goes from %s to %s with no stepping stone: this gate lets only %s upgrade to %s",
				channel.Name, previous.Version, next.Version, gate.From, gate.To),
			fmt.Sprintf(
				"let a release in %s into the channel just before %s, or end the channel at %s",
				gate.From,
				next.Version,
				previous.Version,
			),
		)
		f.Channel, f.Versions = channel.Name, []string{previous.Version.String()}
		findings = append(findings, f)
	}
	return findings
}
