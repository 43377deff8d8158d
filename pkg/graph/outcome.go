package graph

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// loopOutcome describes a path that has come back to n.
func (r *resolver) loopOutcome(n *node) Outcome {
	const format = "OLM %s comes back to %s and upgrades for ever, " +
		"because an entry accepts a release that comes after it"
	return Outcome{End: Loop, Last: new(n.Release), Reason: fmt.Sprintf(format, r.OLM, n.Release)}
}

// stopOutcome explains why OLM makes no upgrade from the installed release, which is nil for a fresh install.
func (r *resolver) stopOutcome(installed *Release) Outcome {
	stop := func(end End, format string, args ...any) Outcome {
		return Outcome{End: end, Last: installed, Reason: fmt.Sprintf(format, args...)}
	}
	chosen, unreadable := r.choose(installed), r.unreadableSuccessor(installed)
	switch {
	case r.failure != "":
		return stop(Failed, "%s", r.failure)
	case unreadable != nil:
		return stop(Failed, "OLM v0 considers %s and resolves nothing in the namespace, because %s",
			unreadable.node.Release, r.whyV0Excludes(unreadable))
	case chosen != nil && r.refusedByV1(chosen):
		return stop(Failed, "OLM v1 chooses %s and refuses it, because it declares a dependency on %s",
			chosen.Release, dependenciesOf(chosen.bundle)[0])
	case installed == nil:
		return stop(Failed, "%s has nothing that OLM %s can install", r.scope(), r.OLM)
	case chosen == nil && r.OLM == V1:
		return stop(Failed, "%s neither holds %s nor has an entry that replaces, skips or ranges over it, "+
			"which OLM v1 reports as an error", r.scope(), installed)
	case installed.Name == r.head.Name:
		return stop(AtHead, "%s is the head of %s", installed, r.scope())
	case r.OLM == V1 && r.compareV1(*installed, r.head) == 0 && version.Compare(installed.Version, r.head.Version) < 0:
		return stop(Stuck, "OLM v1 of OpenShift %s ignores build metadata, and of %s and the head %s "+
			"it takes the one that the catalog lists first", r.Platform.OpenShift, installed, r.head)
	case r.OLM == V1 && r.compareV1(*installed, r.head) >= 0:
		return stop(AtHead, "OLM v1 goes by version, and %s, the head of %s, is no higher than %s",
			r.head.Name, r.scope(), installed)
	}
	return stop(Stuck, "%s; the head is %s", r.whyStuck(*installed), r.head)
}

// scope names what the subscription follows, for a message.
func (r *resolver) scope() string {
	if r.Channel == "" {
		return "package " + r.pkg.Name
	}
	return "channel " + r.Channel
}

// whyStuck explains why OLM stops at a release that is not the head.
func (r *resolver) whyStuck(installed Release) string {
	e, channel := r.unusedEdge(installed)
	switch {
	case e == nil:
		return fmt.Sprintf("no entry of %s replaces, skips or ranges over %s", r.scope(), installed)
	case e.Name == installed.Name:
		return fmt.Sprintf("%s is the highest entry that accepts %s", e.Name, installed)
	case e.node == nil:
		return fmt.Sprintf("%s accepts %s, but the catalog has no such bundle", e.Name, installed)
	}
	var obstacle string
	switch {
	case r.OLM == V1 && r.compareV1(e.node.Release, installed) <= 0:
		obstacle = "OLM v1 moves only to a higher version"
	case r.OLM == V1:
		obstacle = "it is deprecated, and OLM v1 will not move onto a deprecated bundle"
	case e.skipped:
		obstacle = "it is skipped itself, and OLM v0 ignores the edges of a skipped entry"
	case r.whyV0Excludes(e) != "":
		obstacle = r.whyV0Excludes(e)
	default:
		obstacle = "it is not on the replaces chain from the head of " + channel.Name +
			", which is all that OLM v0 looks at"
	}
	return fmt.Sprintf("%s accepts %s, but %s", e.node.Release, installed, obstacle)
}

// unusedEdge returns the highest entry that accepts a release at which OLM has stopped, and its channel.
func (r *resolver) unusedEdge(at Release) (*entry, *Channel) {
	for _, c := range r.channels {
		edges := c.edges()
		if i := edges.first(at); i < len(edges.entries) {
			return edges.entries[i], c
		}
	}
	return nil, nil
}
