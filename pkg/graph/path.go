package graph

// OLM is a generation of the Operator Lifecycle Manager.
type OLM string

// The generations.
const (
	V0 OLM = "v0"
	V1 OLM = "v1"
)

// Subscription is what a cluster has, and asks for.
type Subscription struct {
	// OLM is [V0] if empty.
	OLM OLM
	// Channel is the channel followed. Both OLMs take "" for every channel.
	Channel string
	// Installed is nil for a fresh install.
	Installed *Release
	// Dependencies takes the catalog for the only source of what bundles
	// require. OLM v0 then passes over a bundle whose needs it does not meet,
	// and OLM v1 refuses a bundle that has any. Otherwise only edges count.
	Dependencies bool
	// OrderRebuilds turns on OLM v1's BundleReleaseSupport feature gate,
	// without which it ignores a bundle's release field.
	OrderRebuilds bool
}

// End is how a path ends.
type End string

// The ends.
const (
	// AtHead is the channel's head. Under OLM v1, which knows no head, it is
	// that version or a higher one.
	AtHead End = "head"
	// Stuck is a stop short of the head, of which OLM says nothing.
	Stuck End = "stuck"
	// Failed is an error that OLM reports.
	Failed End = "error"
	// Loop is a round of upgrades that never ends.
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

// Path is every upgrade that OLM makes.
type Path struct {
	// Hops leaves out the installed release. A loop ends with the first release that comes twice.
	Hops []Release
	Outcome
}

// Next returns the release that OLM installs next, if any.
func (p *Package) Next(s Subscription) (Release, bool) {
	if next := p.resolver(s).next(s.Installed); next != nil {
		return next.Release, true
	}
	return Release{}, false
}

// Path follows a subscription until OLM stops.
func (p *Package) Path(s Subscription) Path {
	r, at := p.resolver(s), s.Installed
	path, seen := Path{Hops: []Release{}}, map[string]bool{}
	for next := r.next(at); next != nil; next = r.next(at) {
		if at != nil {
			seen[at.Name] = true
		}
		path.Hops, at = append(path.Hops, next.Release), new(next.Release)
		if seen[next.Name] {
			path.Outcome = r.loopAt(next)
			return path
		}
	}
	path.Outcome = r.stopAt(at)
	return path
}

// Outcome is [Package.Path] without the hops. It remembers what it has walked,
// so asking it for every release of a channel takes linear time in all.
func (p *Package) Outcome(s Subscription) Outcome {
	r := p.resolver(s)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	at := r.next(s.Installed)
	if at == nil {
		return r.stopAt(s.Installed)
	}
	walked := map[*node]bool{}
	outcome, known := r.outcomes[at]
	for !known {
		walked[at] = true
		switch next := r.next(&at.Release); {
		case next == nil:
			outcome, known = r.stopAt(new(at.Release)), true
		case walked[next]:
			outcome, known = r.loopAt(next), true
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
