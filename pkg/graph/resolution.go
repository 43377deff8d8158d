package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Obstacle is the kind of a [DependencyProblem].
type Obstacle int

// The obstacles.
const (
	// Unreadable means that OLM cannot read the dependency, so that no catalog can meet it.
	Unreadable Obstacle = iota
	// Absent means that the catalog has no such package or API.
	Absent
	// OutOfRange means that the catalog has the package, but no release in the range that OLM can install.
	OutOfRange
	// Conflict means that every provider needs what cannot be had, or cannot share a namespace with the rest.
	Conflict
	// NoSharedInstallMode means that no choice of providers works under the same OperatorGroup as the bundle.
	NoSharedInstallMode
	// PreferredSharesNoInstallMode means that some choice does, but not the one that OLM makes.
	PreferredSharesNoInstallMode
	// Undecided means that it is not known whether the dependency can be met.
	Undecided
)

// DependencyProblem says why a bundle's dependency is not known to be met.
type DependencyProblem struct {
	Obstacle Obstacle
	// Requirement describes the dependency, or several that fail only together.
	Requirement string
	// Reason is a clause that can follow "requires <Requirement>, ".
	Reason string
}

// Resolution is what OLM v0 makes of a bundle's dependencies, in a namespace that has no other operator.
type Resolution struct {
	Problems []DependencyProblem
	// PulledIn holds the bundles that OLM installs along with it, each with a Subscription of its own.
	PulledIn []PulledIn

	root *provider
}

// Resolve resolves the dependencies of a bundle that package p has. What a provider in turn
// requires, and this catalog does not have at all, is taken to come from another catalog.
func (x *Providers) Resolve(p *Package, name string) Resolution {
	return (&search{Providers: x}).resolve(p.nodes[name])
}

// ResolveAlone is like [Providers.Resolve], on a cluster that has no other catalog. It tries the packages of the
// lowest rank first, as OLM prefers what is installed already, and then the bundle's own CatalogSource.
func (x *Providers) ResolveAlone(p *Package, name string, rank func(pkg string) int) Resolution {
	return (&search{Providers: x, onlyCatalog: true, rank: rank}).resolve(p.nodes[name])
}

// resolve resolves a bundle's dependencies, in searches that have the settings of s.
func (s *search) resolve(n *node) Resolution {
	root := newProvider(n)
	result := Resolution{root: root}
	newSearch := func() *search { return new(*s) }
	// Each dependency is tried alone first, which names the one at fault and keeps the joint search small.
	var sound []dependency
	for _, d := range root.dependencies() {
		if problem, found := newSearch().problemOf(root, d); found {
			result.Problems = append(result.Problems, problem)
		} else {
			sound = append(sound, d)
		}
	}
	if len(sound) == 0 {
		return result
	}
	joint := newSearch()
	chosen := joint.choose([]*provider{root}, sound)
	if chosen == nil {
		result.Problems = append(result.Problems, joint.failure(sound...))
		return result
	}
	for _, p := range chosen[1:] {
		result.PulledIn = append(result.PulledIn, PulledIn{p})
	}
	// OLM does not look at install modes when it chooses, so the CSV that does not suit fails afterwards.
	if !shareInstallMode(chosen) {
		problem := DependencyProblem{NoSharedInstallMode, describeAll(sound), describeInstallModes(chosen)}
		joint = newSearch()
		if joint.byInstallMode = true; joint.choose([]*provider{root}, sound) != nil || joint.tries > maxTries {
			problem.Obstacle = PreferredSharesNoInstallMode
		}
		result.Problems = append(result.Problems, problem)
	}
	return result
}

// maxTries bounds a search, whose cost can grow exponentially with the number of dependencies.
const maxTries = 100_000

// search looks for providers in OLM's order of preference, and goes back on a choice that leads to a conflict.
type search struct {
	*Providers
	onlyCatalog, byInstallMode bool
	// rank, if set, orders the packages before OLM's preference within a catalog does.
	rank  func(pkg string) int
	tries int
	// conflict describes the first dead end, which is the one that OLM's preferred choice leads to.
	conflict string
}

// problemOf says why one dependency of a bundle cannot be met, whatever the others need.
func (s *search) problemOf(root *provider, d dependency) (DependencyProblem, bool) {
	problem := func(obstacle Obstacle, reason string) (DependencyProblem, bool) {
		return DependencyProblem{obstacle, d.String(), reason}, true
	}
	isOther := func(p *provider) bool { return p.bundle.Package != root.bundle.Package }
	switch {
	case d.isUnreadable():
		return problem(Unreadable, "which OLM cannot read")
	case d.hasCEL():
		return problem(Undecided, "and CEL is not evaluated here")
	case d.metBy(root):
		return DependencyProblem{}, false
	case d.Package != nil && d.Package.PackageName == root.bundle.Package:
		return problem(Conflict, "but a namespace can have only one release of a package")
	case slices.ContainsFunc(s.of(d), isOther):
		if s.choose([]*provider{root}, []dependency{d}) == nil {
			return s.failure(d), true
		}
		return DependencyProblem{}, false
	case s.hasPackageOf(d):
		return problem(OutOfRange, "and no release in this catalog is in range")
	}
	return problem(Absent, "which nothing in this catalog provides")
}

func (s *search) hasPackageOf(d dependency) bool {
	return d.Package != nil && s.packages[d.Package.PackageName]
}

// choose extends the chosen bundles until the pending dependencies and their own are met. It returns nil if it cannot.
func (s *search) choose(chosen []*provider, pending []dependency) []*provider {
	if len(pending) == 0 {
		return chosen
	}
	d, rest := pending[0], pending[1:]
	if d.hasCEL() || slices.ContainsFunc(chosen, d.metBy) {
		return s.choose(chosen, rest)
	}
	candidates := s.of(d)
	if s.rank != nil {
		candidates = slices.SortedStableFunc(slices.Values(candidates), func(a, b *provider) int {
			return cmp.Compare(s.rank(a.bundle.Package), s.rank(b.bundle.Package))
		})
	}
	if len(candidates) == 0 {
		if !s.onlyCatalog && !d.isUnreadable() && !s.hasPackageOf(d) {
			return s.choose(chosen, rest)
		}
		s.conflict = cmp.Or(s.conflict, fmt.Sprintf("that in turn requires %s, which the catalog lacks", d))
	}
	for _, candidate := range candidates {
		if s.tries++; s.tries > maxTries {
			return nil
		}
		more := append(slices.Clip(chosen), candidate)
		if !s.fits(candidate, chosen, d) || s.byInstallMode && !shareInstallMode(more) {
			continue
		}
		if all := s.choose(more, slices.Concat(rest, candidate.dependencies())); all != nil {
			return all
		}
	}
	return nil
}

// fits reports whether a provider of a dependency can share a namespace with the chosen bundles.
func (s *search) fits(candidate *provider, chosen []*provider, d dependency) bool {
	for i, other := range chosen {
		api, shared := sharedAPI(candidate, other)
		samePackage := candidate.bundle.Package == other.bundle.Package
		if !shared && !samePackage {
			continue
		}
		name := other.Name
		if i == 0 {
			name = other.bundle.Package + " itself" // Many releases have the same problem, and should read alike.
		}
		switch {
		case s.conflict != "":
		case samePackage:
			s.conflict = fmt.Sprintf("%s is met by %s, which cannot be installed beside %s", d, candidate.Name, name)
		default:
			s.conflict = fmt.Sprintf("%s and %s both provide %s, which can have only one provider in a namespace",
				candidate.Name, name, describeAPI(api))
		}
		return false
	}
	return true
}

// failure describes a search that has found nothing.
func (s *search) failure(dependencies ...dependency) DependencyProblem {
	if s.tries > maxTries {
		return DependencyProblem{Undecided, describeAll(dependencies), "and there are too many choices to try"}
	}
	return DependencyProblem{Conflict, describeAll(dependencies), "but " + s.conflict}
}

func describeAll(dependencies []dependency) string {
	texts := make([]string, len(dependencies))
	for i, d := range dependencies {
		texts[i] = d.String()
	}
	return textutil.List(texts)
}

// describeInstallModes says which modes a bundle, which comes first, and its providers support.
func describeInstallModes(chosen []*provider) string {
	var parts []string
	for i, p := range chosen {
		name := p.Name
		if i == 0 {
			name = p.bundle.Package
		}
		if modes := p.installModes(); len(modes) > 0 {
			parts = append(parts, name+" supports "+textutil.List(modes))
		}
	}
	return "but no OperatorGroup suits all that OLM installs (" + strings.Join(parts, "; ") + ")"
}
