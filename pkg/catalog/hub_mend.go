package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// WidenForMend adds to a new bundle's skipRange the releases that the mend keys of its channels name, and that have
// no upgrade there in a hub's index. Such a hub reads the edges from bundles that never change, so the edge that
// the generated catalog adds to a published entry would not reach it. No added edge jumps a gate or a guard.
func (p *Project) WidenForMend(
	skipRange string, added version.Version, channels []matrix.Channel, index published.HubIndex,
) string {
	for _, channel := range channels {
		members := index.Members(channel.Name)
		for _, from := range index.Entries {
			if !channel.Rule.Mend.Contains(from.Version) || from.Version.GTE(added) {
				continue
			}
			hasUpgrade := slices.ContainsFunc(members, func(member published.HubEntry) bool {
				_, withdrawn := p.Matrix.Withdrawn(member.Version)
				return member.Name == from.Name || member.Accepts(from) && !withdrawn
			})
			jumpsGuard := !p.HasGuard(from.Name) && slices.ContainsFunc(members, func(member published.HubEntry) bool {
				return member.Version.GT(from.Version) && p.HasGuard(member.Name)
			})
			jumpsGate := slices.ContainsFunc(p.Matrix.Gates, func(gate matrix.Gate) bool {
				return gate.Forbids(from.Version, added)
			})
			if !hasUpgrade && !jumpsGuard && !jumpsGate {
				skipRange = published.WidenSkipRange(skipRange, from.Version.String())
			}
		}
	}
	return skipRange
}
