package release

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// laterReleases returns the full releases above the new one. If there are any, the new one is a backport.
func (n *nextRelease) laterReleases() []version.Version {
	return slices.DeleteFunc(
		n.project.Versions(),
		func(v version.Version) bool { return version.IsPrerelease(v) || v.LTE(n.Version) },
	)
}

// warnOfDeadEnds warns if a backport adds a stream or a supported version that no later release has.
// Those releases are already out, so anyone who starts to depend on the addition cannot upgrade.
func (n *nextRelease) warnOfDeadEnds(m *matrix.Matrix) {
	later := n.laterReleases()
	if len(later) == 0 || n.upgradeFrom == nil {
		return
	}
	others := append(slices.Clone(later), n.upgradeFrom.Version)
	var onlyInBackport []string
	for _, a := range m.ConstrainedAxes() {
		gained := m.Supported(n.Version, a)
		for _, v := range others {
			gained = gained.Without(m.Supported(v, a))
		}
		if !gained.IsEmpty() {
			onlyInBackport = append(onlyInBackport, a.Title+" "+a.Describe(gained))
		}
	}
	for _, s := range m.StreamsOf(n.Version) {
		inOthers := slices.ContainsFunc(others, func(v version.Version) bool {
			_, found := m.StreamOf(v, s.Name)
			return found
		})
		if !inOthers {
			onlyInBackport = append(onlyInBackport, s.Name)
		}
	}
	if len(onlyInBackport) > 0 {
		n.warn(diag.Position{File: m.File},
			fmt.Sprintf("no later release has %s, so its users will have nothing to upgrade to",
				textutil.List(onlyInBackport)),
			fmt.Sprintf("add it to the release after %s too", later[len(later)-1]))
	}
}

// addBackportHint improves the error for a backport that has no upgrade path, because it is newer than
// every release from which a gate allows an upgrade. Other errors are returned unchanged.
func (n *nextRelease) addBackportHint(err error) error {
	var refusal *diag.RefusedError
	if !errors.As(err, &refusal) {
		return err
	}
	for i, f := range refusal.Findings {
		if f.Rule == diag.RuleNoUpgradePath && slices.Equal(f.Versions, []string{n.Version.String()}) {
			refusal.Findings[i].Hint = fmt.Sprintf("if %s can upgrade as the release before it does, "+
				"add it to this gate's from; if not, keep it out of the channel", n.Version)
		}
	}
	return err
}
