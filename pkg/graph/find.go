package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Find returns the release for a bundle name or a version that a user has typed. The
// release need not be in the catalog, but then a bundle name must end in its version.
func (p *Package) Find(nameOrVersion string) (Release, error) {
	if release, ok := p.Release(nameOrVersion); ok {
		return release, nil
	}
	if v, err := version.Parse(nameOrVersion); err == nil {
		return p.ReleaseByVersion(v), nil
	}
	if release, ok := p.ReleaseByName(nameOrVersion); ok {
		return release, nil
	}
	return Release{}, fmt.Errorf("%q is neither a version nor the name of a bundle of %s", nameOrVersion, p.Name)
}

// ReleaseByName is like [Package.Release], but also finds a bundle that the catalog lacks.
// It then takes the version from the end of the name.
func (p *Package) ReleaseByName(name string) (Release, bool) {
	if release, ok := p.Release(name); ok {
		return release, true
	}
	v, ok := VersionIn(name)
	return Release{Name: name, Version: v}, ok
}

// ReleaseByVersion returns the release with the given version. If the catalog lacks it, it guesses the
// bundle's name: from a replaces or skips that mentions it, or else from the other bundles' names.
func (p *Package) ReleaseByVersion(v version.Version) Release {
	i, found := slices.BinarySearchFunc(p.releases, v, func(r Release, v version.Version) int {
		return version.Compare(r.Version, v)
	})
	if found {
		return p.releases[i]
	}
	for _, ch := range p.Channels() {
		for _, entry := range ch.entries {
			for _, name := range append([]string{entry.Replaces}, entry.Skips...) {
				if p.nodes[name] != nil {
					continue
				}
				if named, ok := VersionIn(name); ok && version.Compare(named, v) == 0 {
					return Release{Name: name, Version: v}
				}
			}
		}
	}
	name := p.Name + ".v" + v.String()
	if len(p.releases) > 0 {
		neighbour := p.releases[min(i, len(p.releases)-1)]
		if prefix, ok := strings.CutSuffix(neighbour.Name, neighbour.String()); ok {
			name = prefix + v.String()
		}
	}
	if p.nodes[name] != nil {
		name = v.String() // the usual name belongs to a bundle of another version
	}
	return Release{Name: name, Version: v}
}

// VersionIn reads the version at the end of a bundle's name, such as demo.v1.2.0.
func VersionIn(name string) (version.Version, bool) {
	const longestName = 253
	for i := range min(len(name), longestName) {
		if (name[i] == '.' || name[i] == '-') && strings.Count(name[i+1:], ".") >= 2 {
			if v, err := version.Parse(name[i+1:]); err == nil {
				return v, true
			}
		}
	}
	return version.Version{}, false
}
