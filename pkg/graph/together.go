package graph

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Resident is a release that runs, or is to run, in a namespace.
type Resident struct{ provider *provider }

// NewResident returns the resident for a release of a package. Its bundle is nil if nothing describes it.
func NewResident(pkg string, release Release, b *fbc.Bundle) Resident {
	if b == nil {
		b = &fbc.Bundle{Package: pkg, Name: release.Name}
	}
	return Resident{newProvider(&node{Release: release, bundle: b})}
}

// HasDependencies reports whether the release declares any.
func (r Resident) HasDependencies() bool { return len(r.provider.dependencies()) > 0 }

// DependsOn reports whether another release meets one of its dependencies.
func (r Resident) DependsOn(other Resident) bool { return dependOn([]Resident{r}, []Resident{other}) }

// Affects reports whether OLM v0's choice among some releases can depend on which of the others runs beside it.
// That is so if one meets a dependency of the other, or if they provide the same API.
func Affects(some, others []Resident) bool {
	apis := map[fbc.API]bool{}
	for _, r := range some {
		for _, api := range r.provider.apis() {
			apis[api] = true
		}
	}
	sharesAPI := slices.ContainsFunc(others, func(r Resident) bool {
		return slices.ContainsFunc(r.provider.apis(), func(api fbc.API) bool { return apis[api] })
	})
	return sharesAPI || dependOn(some, others) || dependOn(others, some)
}

func dependOn(some, others []Resident) bool {
	tried := map[string]bool{}
	for _, r := range some {
		for _, d := range r.provider.dependencies() {
			if !tried[d.source] && d.metByAny(others) {
				return true
			}
			tried[d.source] = true
		}
	}
	return false
}

func (d dependency) metByAny(residents []Resident) bool {
	return slices.ContainsFunc(residents, func(r Resident) bool { return d.metBy(r.provider) })
}

// Lacks describes a dependency of an upgrade that neither a neighbour nor any bundle of some catalogs meets, or
// returns "". One that the installed release has too is taken to be met, as that runs. neighbours holds every release
// that the other operators of the namespace run or may upgrade to.
func (r Resident) Lacks(installed Resident, neighbours []Resident, catalogs ...*Providers) string {
	// OLM installs no second release of a neighbour's package.
	canBeAdded := func(p *provider) bool {
		isItsPackage := func(n Resident) bool { return n.provider.bundle.Package == p.bundle.Package }
		return !slices.ContainsFunc(neighbours, isItsPackage)
	}
	for _, d := range r.provider.dependencies() {
		isSame := func(other dependency) bool { return other.source == d.source }
		isMet := d.hasCEL() || d.metBy(r.provider) || d.metByAny(neighbours) ||
			slices.ContainsFunc(installed.provider.dependencies(), isSame) ||
			slices.ContainsFunc(catalogs, func(x *Providers) bool { return slices.ContainsFunc(x.of(d), canBeAdded) })
		if !isMet {
			return d.String()
		}
	}
	return ""
}

// Forbids returns the dependency that rules out the other release, or "" if there is none. No catalog can satisfy
// such a dependency, since a namespace holds only one release of each package.
func (r Resident) Forbids(other Resident) string {
	for _, d := range r.provider.dependencies() {
		if d.Package != nil && d.Package.PackageName == other.provider.bundle.Package && !d.metBy(other.provider) {
			return d.String()
		}
	}
	return ""
}

// ResolveTogether resolves the dependencies of all the releases that a namespace is to have. It adds providers from
// the catalog, but never a second release of a package. today holds the releases that are known to run there together.
// What those require and do not provide themselves is taken to come from something that the caller cannot see.
// Only the result's fields may be used.
func (x *Providers) ResolveTogether(residents, today []Resident) (result Resolution) {
	unseen, runs := map[string]bool{}, map[string]bool{}
	for _, r := range today {
		runs[r.provider.Name] = true
		for _, d := range r.provider.dependencies() {
			unseen[d.source] = !d.metByAny(today)
		}
	}
	s := &search{Providers: x, onlyCatalog: true}
	var chosen []*provider
	var pending []dependency
	for _, r := range residents {
		for _, other := range chosen {
			bothRun := runs[other.Name] && runs[r.provider.Name]
			if api, shared := sharedAPI(r.provider, other); shared && !bothRun {
				reason := "but " + other.Name + " provides it too"
				return Resolution{Problems: []DependencyProblem{{Conflict, "to provide " + describeAPI(api), reason}}}
			}
		}
		chosen = append(chosen, r.provider)
		for _, d := range r.provider.dependencies() {
			switch {
			case unseen[d.source]:
			case d.hasCEL():
				problem, _ := s.problemOf(r.provider, d)
				result.Problems = append(result.Problems, problem)
			case !d.metByAny(residents):
				pending = append(pending, d)
			}
		}
	}
	all := s.choose(chosen, pending)
	if all == nil && len(pending) > 0 {
		problem := s.failure(pending...)
		if i := slices.IndexFunc(pending, func(d dependency) bool { return len(x.of(d)) == 0 }); i >= 0 {
			problem = DependencyProblem{Absent, pending[i].String(), "which nothing in the catalog provides"}
		}
		return Resolution{Problems: []DependencyProblem{problem}}
	}
	for _, p := range all[len(chosen):] {
		result.PulledIn = append(result.PulledIn, PulledIn{p})
	}
	if len(result.PulledIn) > 0 && !shareInstallMode(all) {
		problem := DependencyProblem{PreferredSharesNoInstallMode, describeAll(pending), describeInstallModes(all)}
		result.Problems = append(result.Problems, problem)
	}
	return result
}

// IsPassedOver reports whether OLM v0 does not choose what was resolved, and tries its next candidate.
func (r Resolution) IsPassedOver() bool {
	return slices.ContainsFunc(r.Problems, func(p DependencyProblem) bool { return p.Obstacle <= Conflict })
}
