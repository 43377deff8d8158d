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

// linker generates a channel's edges. Each member replaces the previous one, and its skipRange holds every
// lower version that may upgrade straight to it.
//
// OLM v0 picks the successor nearest the head, and OLM v1 the highest version. Because the replaces chain is
// in version order and no member is in skips, both pick the same. A range also covers releases that are not
// in the channel, which gives an upgrade to subscribers who switch channels.
type linker struct {
	*Project
	// operandVersions are the versions that two releases can share, and releasesByOperand supports each.
	operandVersions   []axis.Version
	releasesByOperand map[axis.Version]version.Set
}

func newLinker(p *Project) linker {
	l := linker{Project: p, operandVersions: p.Matrix.Lines(), releasesByOperand: map[axis.Version]version.Set{}}
	if p.Matrix.Guard.Runs != "" {
		// A guard blocks an upgrade for ever if the two releases support different patches of a minor
		// version. So with a guard, they must have a patch in common.
		scale := p.Matrix.Scale(p.Matrix.Operand())
		l.operandVersions = nil
		for _, line := range scale.Lines {
			l.operandVersions = append(l.operandVersions, scale.Points(line)...)
		}
	}
	for _, line := range l.operandVersions {
		l.releasesByOperand[line] = p.Matrix.ReleasesWith(p.Matrix.Operand(), line)
	}
	return l
}

// link returns the channel with an entry for each member, and a finding for each gate that it cannot pass.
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
		sources := l.jumpSources(channel.Rule.Jumps, member.Version)
		if i > 0 {
			entry.Replaces = members[i-1].Name
			sources = sources.Union(version.AtLeast(members[i-1].Version))
			findings = append(findings, l.checkGates(channel, members[i-1], member)...)
		}
		// OLM's range syntax cannot express every set. What it cannot goes into skips.
		var unwritable version.Set
		entry.SkipRange, unwritable = l.allowedByGates(sources, member.Version).SkipRange()
		entry.Skips = l.nonMembersIn(unwritable, members)
		linked.Entries[i] = entry
	}
	return linked, findings
}

// jumpSources returns the versions that a channel's jumps setting allows to upgrade straight to a release.
func (l linker) jumpSources(jumps matrix.Jumps, release version.Version) version.Set {
	switch jumps {
	case matrix.JumpsNone:
		return version.Set{}
	case matrix.JumpsShared:
		var sharing []version.Set
		for _, line := range l.operandVersions {
			if l.releasesByOperand[line].Contains(release) {
				sharing = append(sharing, l.releasesByOperand[line])
			}
		}
		return version.Set{}.Union(sharing...)
	}
	return version.All()
}

// allowedByGates returns the sources that are below a release and that every gate lets upgrade to it.
func (l linker) allowedByGates(sources version.Set, release version.Version) version.Set {
	sources = sources.Intersect(version.Below(release))
	for _, gate := range l.Matrix.Gates {
		if gate.To.Contains(release) {
			sources = sources.Intersect(gate.From.Union(gate.To))
		}
	}
	return sources
}

// nonMembersIn returns the names of the releases in a set that are not members of the channel. Members can
// follow the replaces chain, and must not be skipped, since OLM v0 ignores the edges of a skipped entry.
func (l linker) nonMembersIn(set version.Set, members []Release) []string {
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

// checkGates reports each gate that forbids the upgrade between two consecutive members.
func (l linker) checkGates(channel matrix.Channel, previous, next Release) []diag.Finding {
	var findings []diag.Finding
	for _, gate := range l.Matrix.Gates {
		if !gate.Forbids(previous.Version, next.Version) {
			continue
		}
		const format = "channel %s goes from %s to %s with no stepping stone: this gate lets only %s upgrade to %s"
		message := fmt.Sprintf(format, channel.Name, previous.Version, next.Version, gate.From, gate.To)
		hint := fmt.Sprintf("let a release in %s into the channel just before %s, or end the channel at %s",
			gate.From, next.Version, previous.Version)
		f := l.finding(diag.Error, diag.RuleNoUpgradePath, gate.At, message, hint)
		f.Channel = channel.Name
		f.Versions = []string{previous.Version.String()}
		findings = append(findings, f)
	}
	return findings
}
