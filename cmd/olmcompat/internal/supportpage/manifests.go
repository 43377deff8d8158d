package supportpage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options names the objects in the manifests and commands shown. The zero
// value gives the names that 'olmcompat publish manifests' uses.
type Options struct {
	// Cluster's OLM is ignored: readers are shown both.
	Cluster plan.Cluster
	// CatalogSource is by default the one that 'olmcompat publish manifests' makes.
	CatalogSource string
	// CatalogNamespace is by default the operator's.
	CatalogNamespace string
}

// manifests is one wish, written for OLM v0 and for OLM v1.
type manifests [2]string

func (t *Table) wish(o Options, channel string) olmobject.InstallRequest {
	return olmobject.InstallRequest{
		Name:      cmp.Or(o.Cluster.Name, t.Package),
		Namespace: cmp.Or(o.Cluster.Namespace, t.Package),
		Package:   t.Package,
		Channel:   channel,
	}
}

// subscribe returns what follows a channel or, with a release, stays on that.
func (t *Table) subscribe(o Options, channel string, stay *Release) manifests {
	wish := t.wish(o, channel)
	if stay != nil {
		wish.Bundle, wish.Version = stay.Bundle, stay.Version
	}
	subscription := wish.Subscription(
		cmp.Or(o.CatalogSource, olmobject.SourceName(t.Package)),
		cmp.Or(o.CatalogNamespace, wish.Namespace),
	)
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

// firstInstall returns a heading, advice and a manifest for each OLM, or nil if no release of the catalog works with the version.
func (t *Table) firstInstall(o Options, row Istio) (answers [][]string) {
	fitting, set := row.Operators, ""
	if len(fitting) == 0 && len(row.Streams) > 0 {
		fitting = row.Streams[0].Operators
	}
	var heading, advice string
	var both manifests
	var release Release
	if i := slices.IndexFunc(t.Channels, func(c Channel) bool { return c.Name == row.Channel }); i >= 0 {
		release, both = t.release(t.Channels[i].Head), t.subscribe(o, row.Channel, nil)
		heading, advice = "Follow channel "+row.Channel, fmt.Sprintf(
			"It holds only releases that support %s %s, and ends at %s.",
			t.Operand.Title,
			row.Version,
			release.Version,
		)
	} else if len(fitting) > 0 {
		release = t.release(fitting[len(fitting)-1])
		heading, advice, both = "Install "+release.Version+", and stay there", "No channel promises to keep this working, so this holds later releases back.", t.stayOn(
			o,
			release,
		)
	} else {
		return nil
	}
	v, _ := version.Parse(release.Version) // it was printed from one
	if stream := t.surest(row.Version, v); stream != matrix.DefaultStream {
		set = fmt.Sprintf(" Then set %s to %s.", t.Field, stream)
	}
	wish := t.wish(o, "")
	v0 := fmt.Sprintf(" The namespace %s must exist, and have an OperatorGroup.", wish.Namespace)
	v1 := fmt.Sprintf(
		" The namespace %s must exist, and have the service account %s, with the rights to install the operator.",
		wish.Namespace,
		wish.Installer(),
	)
	if row.Channel == "" {
		v0 += " Approve the first InstallPlan only."
	}
	answers = [][]string{{heading, advice + v0 + set, both[0]}, {heading, advice + v1 + set, both[1]}}
	if row.Channel != "" && !olmobject.V1CanFollow(row.Channel) {
		why := fmt.Sprintf(
			"A ClusterExtension cannot name the channel %s, so this pins its newest release.",
			row.Channel,
		)
		answers[1] = []string{
			"Install " + release.Version + ", and stay there",
			why + v1 + set,
			t.subscribe(o, row.Channel, &release)[1],
		}
	}
	if refused := release.Refused; refused != nil && len(refused.From) == 0 {
		answers[1] = []string{"OLM v1 cannot install " + release.Version, "The list under OLM v1 says why.", ""}
	}
	return answers
}

func (t *Table) release(name string) Release {
	if i := slices.IndexFunc(t.Releases, func(r Release) bool { return r.Version == name }); i >= 0 {
		return t.Releases[i]
	}
	return Release{Version: name} // only the hub has it
}

// sampleStay shows [Table.stayOn] for the release before the default channel's head.
func (t *Table) sampleStay(o Options) (Release, manifests) {
	members := slices.DeleteFunc(
		slices.Clone(t.Releases),
		func(r Release) bool { return !slices.Contains(r.Channels, t.DefaultChannel) },
	)
	release := members[max(0, len(members)-2)]
	return release, t.stayOn(o, release)
}

const (
	stayAdvice = "On automatic approval OLM makes every hop to the head of the channel without waiting. " +
		"To stay on an older release, name it and use manual approval. " +
		"Approve the first InstallPlan, which installs it, and leave later ones pending."
	stayAdviceV1 = "OLM v1 has no approval. Pin the version instead."
)
