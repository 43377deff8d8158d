package graph

import "fmt"

func (r *resolver) loopAt(n *node) Outcome {
	return Outcome{End: Loop, Last: new(n.Release), Reason: fmt.Sprintf(
		"OLM %s comes back to %s and upgrades for ever, because an entry accepts a release that comes after it",
		r.OLM,
		n.Release,
	)}
}

// stopAt explains why OLM makes no move from at.
func (r *resolver) stopAt(at *Release) Outcome {
	stop := func(end End, format string, args ...any) Outcome {
		return Outcome{End: end, Last: at, Reason: fmt.Sprintf(format, args...)}
	}
	chosen := r.choose(at)
	switch {
	case r.failure != "":
		return stop(Failed, "%s", r.failure)
	case chosen != nil && r.refusedByV1(chosen):
		return stop(
			Failed,
			"OLM v1 chooses %s and refuses it, because it declares a dependency on %s",
			chosen.Release,
			needsOf(chosen.bundle)[0],
		)
	case at == nil:
		return stop(Failed, "%s has nothing that OLM %s can install", r.scope(), r.OLM)
	case chosen == nil && r.OLM == V1:
		return stop(
			Failed,
			"%s neither holds %s nor has an entry that replaces, skips or ranges over it, which OLM v1 reports as an error",
			r.scope(),
			at,
		)
	}
	head := r.head
	switch {
	case at.Name == head.Name:
		return stop(AtHead, "%s is the head of %s", at, r.scope())
	case r.OLM == V1 && r.compareV1(*at, head) >= 0:
		return stop(
			AtHead,
			"OLM v1 goes by version, and %s, the head of %s, is no higher than %s",
			head.Name,
			r.scope(),
			at,
		)
	}
	return stop(Stuck, "%s; the head is %s", r.whyStuck(*at), head)
}

func (r *resolver) scope() string {
	if r.Channel == "" {
		return "package " + r.pkg.Name
	}
	return "channel " + r.Channel
}

func (r *resolver) whyStuck(at Release) string {
	e, c := r.unusedEdge(at)
	switch {
	case e == nil:
		return fmt.Sprintf("no entry of %s replaces, skips or ranges over %s", r.scope(), at)
	case e.Name == at.Name:
		return fmt.Sprintf("%s is the highest entry that accepts %s", e.Name, at)
	case e.node == nil:
		return fmt.Sprintf("%s accepts %s, but the catalog has no such bundle", e.Name, at)
	case r.OLM == V1 && r.compareV1(e.node.Release, at) <= 0:
		return fmt.Sprintf("%s accepts %s, but OLM v1 moves only to a higher version", e.node.Release, at)
	case r.OLM == V1:
		return fmt.Sprintf(
			"%s accepts %s, but it is deprecated, and OLM v1 will not move onto a deprecated bundle",
			e.node.Release,
			at,
		)
	case e.skipped:
		return fmt.Sprintf(
			"%s accepts %s, but it is skipped itself, and OLM v0 ignores the edges of a skipped entry",
			e.node.Release,
			at,
		)
	case r.barredFromV0(e) != "":
		return fmt.Sprintf("%s accepts %s, but %s", e.node.Release, at, r.barredFromV0(e))
	}
	return fmt.Sprintf(
		"%s accepts %s, but it is not on the replaces chain from the head of %s, which is all that OLM v0 looks at",
		e.node.Release,
		at,
		c.Name,
	)
}

// unusedEdge finds an entry that accepts at, although OLM does not move there.
func (r *resolver) unusedEdge(at Release) (*entry, *Channel) {
	for _, c := range r.channels {
		edges := c.edges()
		if i := edges.first(at); i < len(edges.entries) {
			return edges.entries[i], c
		}
	}
	return nil, nil
}
