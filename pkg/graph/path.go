package graph

import (
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// OLM is a generation of the Operator Lifecycle Manager.
type OLM string

// The generations.
const (
	V0 OLM = "v0"
	V1 OLM = "v1"
)

// Subscription describes what a cluster has installed and which channel it follows.
// It stands for a Subscription of OLM v0, or a ClusterExtension of OLM v1.
type Subscription struct {
	// OLM is [V0] if empty.
	OLM OLM
	// Channel is the channel followed. Both OLMs take "" for every channel.
	Channel string
	// Installed is nil for a fresh install.
	Installed *Release
	// Dependencies makes the prediction consider what bundles require, and assumes
	// that the cluster has no other catalog. OLM v0 then passes over a bundle whose
	// dependencies the catalog does not meet, and OLM v1 refuses a bundle that has
	// any. If it is false, only the upgrade edges count.
	Dependencies bool
	// OrderRebuilds turns on OLM v1's BundleReleaseSupport feature gate,
	// without which it ignores a bundle's release field.
	OrderRebuilds bool
	// Platform says which OpenShift's OLM chooses. The zero value stands for the newest.
	Platform platform.Platform
}

// TiesBuilds reports whether the subscription's OLM takes 1.0.0+1 and 1.0.0 for the same version, and so
// chooses whichever the catalog lists first. OLM v1 does until OpenShift 4.22.
func (s Subscription) TiesBuilds() bool {
	return s.OLM == V1 && s.Platform.Lacks(platform.BuildOrderInV1)
}

// End is how a path ends.
type End string

// The ways in which a path can end.
const (
	// AtHead means that the channel's head is reached. OLM v1 has no notion of
	// a head, so there it means that version or a higher one.
	AtHead End = "head"
	// Stuck means that OLM stops before the head, and reports no error.
	Stuck End = "stuck"
	// Failed means that OLM reports an error.
	Failed End = "error"
	// Loop means that OLM comes back to an earlier release, and never stops upgrading.
	Loop End = "loop"
)

// Outcome is where a subscription ends up.
type Outcome struct {
	End End
	// Last is what is installed in the end: nil if a fresh install fails, and
	// for a [Loop] a release on the loop.
	Last *Release
	// Reason says in words why it ends there.
	Reason string
}

// Path lists every upgrade that OLM makes for a subscription, and how they end.
type Path struct {
	// Upgrades lists the releases that OLM installs, in order, without the one that is
	// installed at the start. A loop ends with the first release that comes twice.
	Upgrades []Release
	Outcome
}

// Next returns the release that OLM installs next, if any.
func (p *Package) Next(s Subscription) (Release, bool) {
	if next := p.resolver(s).next(s.Installed); next != nil {
		return next.Release, true
	}
	return Release{}, false
}

// NextAmong is like [Package.Next] under OLM v0, in a namespace where only some releases can be resolved.
// OLM then falls back to the next one that has an edge from the installed release, which must be set.
func (p *Package) NextAmong(s Subscription, resolves func(Release) bool) (Release, bool) {
	r := p.resolver(s)
	if r.next(s.Installed) == nil {
		return Release{}, false
	}
	for _, e := range r.candidates[r.edges.first(*s.Installed):] {
		if e.Name != s.Installed.Name && e.accepts(*s.Installed) && resolves(e.node.Release) {
			return e.node.Release, true
		}
	}
	return Release{}, false
}

// Path follows a subscription until OLM stops.
func (p *Package) Path(s Subscription) Path {
	r := p.resolver(s)
	path := Path{Upgrades: []Release{}}
	seen := map[string]bool{}
	installed := s.Installed
	for next := r.next(installed); next != nil; next = r.next(installed) {
		if installed != nil {
			seen[installed.Name] = true
		}
		path.Upgrades = append(path.Upgrades, next.Release)
		installed = new(next.Release)
		if seen[next.Name] {
			path.Outcome = r.loopOutcome(next)
			return path
		}
	}
	path.Outcome = r.stopOutcome(installed)
	return path
}

// Outcome is like [Package.Path], but returns only how the path ends. It caches its
// results, so calling it for every release of a channel takes linear time in total.
func (p *Package) Outcome(s Subscription) Outcome {
	r := p.resolver(s)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	at := r.next(s.Installed)
	if at == nil {
		return r.stopOutcome(s.Installed)
	}
	walked := map[*node]bool{}
	outcome, known := r.outcomes[at]
	for !known {
		walked[at] = true
		switch next := r.next(&at.Release); {
		case next == nil:
			outcome, known = r.stopOutcome(new(at.Release)), true
		case walked[next]:
			outcome, known = r.loopOutcome(next), true
		default:
			at = next
			outcome, known = r.outcomes[at]
		}
	}
	for n := range walked {
		r.outcomes[n] = outcome
	}
	return outcome
}
