package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// WithGuardFor returns the project with the guard that a release is to have. That is the matrix's, unless lackTable
// names later releases that have no table, the upgrade to which a guard would hold for good. The release then gets no
// guard, and a table only if an earlier one has a guard to read it.
//
// While a project that has published nothing gives its releases their guards, oldest first, none of them lacks one.
func (p *Project) WithGuardFor(release version.Version) (_ *Project, lackTable []version.Version, err error) {
	if !p.Matrix.Guard.Runs.IsEnabled() {
		return p, nil, nil
	}
	channels := p.Matrix.ChannelsOf(append(p.Versions(), release))
	// The nightlies of the next minor version are ahead of every patch, and do not make one a backport.
	canUpgradeTo := func(later version.Version) bool {
		return slices.ContainsFunc(channels, func(c matrix.Channel) bool {
			return c.Has(later) && (!version.IsPrerelease(later) || c.Has(release))
		})
	}
	isBackport := !slices.ContainsFunc(p.Versions(), release.EQ)
	var instead matrix.Guard
	for _, r := range p.Releases {
		guard, err := r.Guard()
		if err != nil {
			return nil, nil, err
		}
		switch {
		case r.Version.LTE(release):
			if guard.Runs != "" {
				instead.Runs = matrix.GuardNowhere
			}
		case guard.Runs != "":
			isBackport = true
		case canUpgradeTo(r.Version):
			lackTable = append(lackTable, r.Version)
			isBackport = isBackport || p.IsAdopted(r)
		}
	}
	if !isBackport || len(lackTable) == 0 {
		return p, nil, nil
	}
	m, project := *p.Matrix, *p
	// The guard that it goes without still implies the embedded matrix, since no other release's knows of this one.
	m.Embed = new(m.Embeds())
	m.Guard, project.Matrix = instead, &m
	return &project, lackTable, nil
}
