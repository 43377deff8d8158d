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
	evaluator         *matrix.Evaluator
	// guarded says which of the releases that were asked about run a guard.
	guarded map[string]bool
}

func newLinker(p *Project) linker {
	l := linker{
		Project:           p,
		operandVersions:   p.Matrix.Lines(),
		releasesByOperand: map[axis.Version]version.Set{},
		guarded:           map[string]bool{},
	}
	if p.Matrix.Guard.Runs != "" {
		l.evaluator = p.Matrix.NewEvaluator()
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
		linked.Entries[i] = l.entryAfter(channel, members[:i], member)
		if i > 0 {
			findings = append(findings, l.checkGates(channel, members[i-1], member)...)
		}
	}
	return linked, findings
}

// entryAfter returns the entry of a release that follows a chain of members.
func (l linker) entryAfter(channel matrix.Channel, chain []Release, release Release) fbc.Entry {
	entry := fbc.Entry{Name: release.Name, At: channel.Rule.At}
	sources := l.jumpSources(channel.Rule.Jumps, release.Version)
	if len(chain) > 0 {
		previous := chain[len(chain)-1]
		entry.Replaces = previous.Name
		sources = sources.Union(version.AtLeast(previous.Version)).Intersect(l.allowedByGuards(chain, release))
	}
	// OLM's range syntax cannot express every set. What it cannot goes into skips.
	var unwritable version.Set
	entry.SkipRange, unwritable = l.allowedByGates(sources, release.Version).SkipRange()
	entry.Skips = l.nonMembersIn(unwritable, chain)
	return entry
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
		const format = "channel %s goes from %s to %s with no release in between, " +
			"but this gate lets only %s upgrade to %s"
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
