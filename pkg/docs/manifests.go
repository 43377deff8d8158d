package docs

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/plan"
)

// Options names the objects in the manifests and commands shown. The zero
// value gives the names that 'olmcompat publish manifests' uses.
type Options struct {
	// Cluster's OLM is ignored: readers are shown both.
	Cluster plan.Cluster
	// CatalogSource is by default the package's name and "-catalog".
	CatalogSource string
	// CatalogNamespace is by default the operator's.
	CatalogNamespace string
}

// manifests is one wish, written for OLM v0 and for OLM v1.
type manifests [2]string

// subscribe returns what follows a channel or, with a release, stays on that.
func (t *Table) subscribe(o Options, channel string, stay *Release) manifests {
	wish := olmobject.Wish{Name: cmp.Or(o.Cluster.Name, t.Package), Namespace: cmp.Or(o.Cluster.Namespace, t.Package), Package: t.Package, Channel: channel}
	if stay != nil {
		wish.Bundle, wish.Version = stay.Bundle, stay.Version
	}
	subscription := wish.Subscription(cmp.Or(o.CatalogSource, t.Package+"-catalog"), cmp.Or(o.CatalogNamespace, wish.Namespace))
	return manifests{subscription.ForReaders(), wish.Extension("").ForReaders()}
}

// stayOn returns what installs a release of the catalog and holds it.
func (t *Table) stayOn(o Options, release Release) manifests {
	channel := release.Channels[0]
	if slices.Contains(release.Channels, t.DefaultChannel) {
		channel = t.DefaultChannel
	}
	return t.subscribe(o, channel, &release)
}

// sampleStay shows [Table.stayOn] for the release before the default channel's head.
func (t *Table) sampleStay(o Options) (Release, manifests) {
	members := slices.DeleteFunc(slices.Clone(t.Releases), func(r Release) bool { return !slices.Contains(r.Channels, t.DefaultChannel) })
	release := members[max(0, len(members)-2)]
	return release, t.stayOn(o, release)
}

const (
	stayAdvice = "On automatic approval OLM makes every hop to the head of the channel without waiting. " +
		"To stay on an older release, name it and use manual approval. " +
		"Approve the first InstallPlan, which installs it, and leave later ones pending."
	stayAdviceV1 = "OLM v1 has no approval. Pin the version instead."
)
