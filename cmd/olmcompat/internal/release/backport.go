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

// later returns the full releases above this one, which make it a backport.
func (n *next) later() []version.Version {
	return slices.DeleteFunc(
		n.project.Versions(),
		func(v version.Version) bool { return version.IsPrerelease(v) || v.LTE(n.Version) },
	)
}

// noteDeadEnds warns of what a backport gains and no later release has, since those cannot gain it any more.
func (n *next) noteDeadEnds(m *matrix.Matrix) {
	later := n.later()
	if len(later) == 0 || n.former == nil {
		return
	}
	others := append(slices.Clone(later), n.former.Version)
	var alone []string
	for _, a := range m.ConstrainedAxes() {
		gained := m.Supported(n.Version, a)
		for _, v := range others {
			gained = gained.Without(m.Supported(v, a))
		}
		if !gained.IsEmpty() {
			alone = append(alone, a.Title+" "+a.Describe(gained))
		}
	}
	for _, s := range m.StreamsOf(n.Version) {
		if !slices.ContainsFunc(others, func(v version.Version) bool { _, has := m.StreamOf(v, s.Name); return has }) {
			alone = append(alone, s.Name)
		}
	}
	if len(alone) > 0 {
		n.warn(
			diag.Position{File: m.File},
			fmt.Sprintf(
				"no later release has %s, so whoever takes that up has nothing to upgrade to",
				textutil.List(alone),
			),
			fmt.Sprintf("give it to the release after %s too", later[len(later)-1]),
		)
	}
}

// adviseOnGates rewords the refusal of a backport that comes between a gate and its stepping stone.
func (n *next) adviseOnGates(err error) error {
	var refusal *diag.RefusedError
	if !errors.As(err, &refusal) {
		return err
	}
	for i, f := range refusal.Findings {
		if f.Rule == diag.RuleNoUpgradePath && slices.Equal(f.Versions, []string{n.Version.String()}) {
			refusal.Findings[i].Hint = fmt.Sprintf(
				"if %s can upgrade as the release before it does, add it to this gate's from; if not, keep it out of the channel",
				n.Version,
			)
		}
	}
	return err
}
