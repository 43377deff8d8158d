package graph

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// PulledIn is a bundle that OLM v0 installs because another depends on it. It stays
// when that dependency goes, and OLM upgrades it but never moves it to a lower version.
type PulledIn struct{ provider *provider }

// Package returns the name of its package.
func (p PulledIn) Package() string { return p.provider.bundle.Package }

// Release returns the release that OLM installs.
func (p PulledIn) Release() Release { return p.provider.Release }

// Channel returns the channel of the Subscription that OLM makes for it, or "" if no sound channel offers it.
func (p PulledIn) Channel() string { return p.provider.channel }

// LastingAPIs returns the APIs that it provides, and that no upgrade of it gives up.
func (p PulledIn) LastingAPIs() []fbc.API {
	return slices.DeleteFunc(slices.Clone(p.provider.apis()), func(api fbc.API) bool {
		return !slices.Contains(p.provider.newest.apis(), api)
	})
}

// TakesOver describes the first of the APIs that the resolved bundle provides itself. It returns "" if there is none.
func (r Resolution) TakesOver(apis []fbc.API) string {
	if i := slices.IndexFunc(apis, func(api fbc.API) bool { return slices.Contains(r.root.apis(), api) }); i >= 0 {
		return describeAPI(apis[i])
	}
	return ""
}

// NeedsDowngrade describes a dependency of the resolved bundle that only a lower release than
// one which is installed already can meet. It returns "" if there is none.
func (x *Providers) NeedsDowngrade(r Resolution, installed PulledIn) string {
	notLower := func(p *provider) bool { return p.Compare(installed.provider.Release) >= 0 }
	for _, d := range r.root.dependencies() {
		if d.Package == nil || d.Package.PackageName != installed.Package() {
			continue
		}
		if providers := x.of(d); len(providers) > 0 && !slices.ContainsFunc(providers, notLower) {
			return fmt.Sprintf("%s, which is below %s", d, installed.provider.Name)
		}
	}
	return ""
}
