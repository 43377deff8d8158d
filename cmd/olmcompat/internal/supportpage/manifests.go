package supportpage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options names the objects in the manifests and commands shown. The zero
// value gives the names that 'olmcompat publish manifests' uses.
type Options struct {
	Cluster plan.Cluster
	// CatalogSource is by default the one that 'olmcompat publish manifests' makes.
	CatalogSource string
	// CatalogNamespace is by default the operator's.
	CatalogNamespace string
}

// manifests holds the same install as a Subscription, for OLM v0, and as a ClusterExtension, for OLM v1.
type manifests struct{ v0, v1 string }

func (m manifests) forOLM(olm graph.OLM) string {
	if olm == graph.V1 {
		return m.v1
	}
	return m.v0
}

func (t *Table) installRequest(o Options, channel string) olmobject.InstallRequest {
	return olmobject.InstallRequest{
		Name:      cmp.Or(o.Cluster.Name, t.Package),
		Namespace: cmp.Or(o.Cluster.Namespace, t.Package),
		Package:   t.Package,
		Channel:   channel,
	}
}

// installManifests returns the manifests that follow a channel or, if stay is not nil, stay on that
// release.
func (t *Table) installManifests(o Options, channel string, stay *Release) manifests {
	request := t.installRequest(o, channel)
	if stay != nil {
		request.Bundle = stay.Bundle
		request.Version = stay.Version
	}
	subscription := request.Subscription(
		cmp.Or(o.CatalogSource, olmobject.SourceName(t.Package)),
		cmp.Or(o.CatalogNamespace, request.Namespace),
	)
	return manifests{subscription.InReadingOrder(), request.Extension("").InReadingOrder()}
}

// stayManifests returns the manifests that install a release of the catalog and hold it there.
func (t *Table) stayManifests(o Options, release Release) manifests {
	channel := release.Channels[0]
	if t.inDefaultChannel(release) {
		channel = t.DefaultChannel
	}
	return t.installManifests(o, channel, &release)
}

// installGuide tells a reader how to install the operator for the first time, under one OLM.
type installGuide struct{ heading, advice, manifest string }

// firstInstall returns the guides for OLM v0 and v1, or nil if no release of the catalog works with
// the version. They follow the version's channel if it has one, and otherwise stay on one release.
func (t *Table) firstInstall(o Options, row OperandVersion) []installGuide {
	compatible := row.Operators
	if len(compatible) == 0 && len(row.Streams) > 0 {
		compatible = row.Streams[0].Operators
	}
	var heading, advice string
	var both manifests
	var release Release
	heldUnderV0 := row.Channel == ""
	channel := slices.IndexFunc(t.Channels, func(c Channel) bool { return c.Name == row.Channel })
	switch {
	case channel >= 0:
		release = t.release(t.Channels[channel].Head)
		both = t.installManifests(o, row.Channel, nil)
		heading = "Follow channel " + row.Channel
		advice = fmt.Sprintf("It holds only releases that support %s %s, and ends at %s.",
			t.Operand.Title, row.Version, release.Version)
		// A guard holds nothing under OLM v1, so that has every such gate.
		if gates := t.unheldMigrations(graph.V1, row.Channel); len(gates) > 0 {
			held := t.installManifests(o, row.Channel, &release)
			both.v1 = held.v1
			if heldUnderV0 = len(t.unheldMigrations(graph.V0, row.Channel)) > 0; heldUnderV0 {
				both.v0 = held.v0
			}
			advice += " An upgrade in it waits for the migration " + gates[0].Manual + "."
		}
	case len(compatible) > 0:
		release = t.release(compatible[len(compatible)-1])
		both = t.stayManifests(o, release)
		heading = stayHeading(release)
		advice = "No channel promises to keep this working, so this holds later releases back."
	default:
		return nil
	}

	var setStream string
	v, _ := version.Parse(release.Version) // The text was printed from a version.
	if stream := t.safestStream(row.Version, v); stream != matrix.DefaultStream {
		setStream = fmt.Sprintf(" Then set %s to %s.", t.Field, stream)
	}
	request := t.installRequest(o, "")
	needsV0 := fmt.Sprintf(" The namespace %s must exist, and have an OperatorGroup.", request.Namespace)
	if heldUnderV0 {
		needsV0 += " Approve the first InstallPlan only."
	}
	needsV1 := fmt.Sprintf(" The namespace %s must exist, and have the service account %s, "+
		"with the rights to install the operator.", request.Namespace, request.InstallerAccount())

	v0 := installGuide{heading, advice + needsV0 + setStream, both.v0}
	v1 := installGuide{heading, advice + needsV1 + setStream, both.v1}
	switch {
	case release.Refused != nil && len(release.Refused.From) == 0:
		v1 = installGuide{"OLM v1 cannot install " + release.Version, "The list under OLM v1 says why.", ""}
	case row.Channel != "" && !olmobject.V1CanFollow(row.Channel):
		why := "A ClusterExtension cannot name the channel " + row.Channel + ", so this pins its newest release."
		pinned := t.installManifests(o, row.Channel, &release)
		v1 = installGuide{stayHeading(release), why + needsV1 + setStream, pinned.v1}
	}
	return []installGuide{v0, v1}
}

// unheldMigrations returns the gates that a subscriber of a channel could be upgraded through too soon.
func (t *Table) unheldMigrations(olm graph.OLM, channel string) []matrix.Gate {
	c := t.catalogs[0]
	return t.assessor.UnheldMigrations(c.anyCluster(olm, nil), c.graph.Channel(channel))
}

func stayHeading(r Release) string { return "Install " + r.Version + ", and stay there" }

func (t *Table) release(name string) Release {
	if i := slices.IndexFunc(t.Releases, func(r Release) bool { return r.Version == name }); i >= 0 {
		return t.Releases[i]
	}
	return Release{Version: name} // Only the published catalog has it.
}

// sampleStay returns an example of staying on a release: the one before the default channel's head.
func (t *Table) sampleStay(o Options) (Release, manifests) {
	members := slices.DeleteFunc(slices.Clone(t.Releases), func(r Release) bool { return !t.inDefaultChannel(r) })
	release := members[max(0, len(members)-2)]
	return release, t.stayManifests(o, release)
}

const (
	stayAdvice = "On automatic approval OLM makes every hop to the head of the channel without waiting. " +
		"To stay on an older release, name it and use manual approval. " +
		"Approve the first InstallPlan, which installs it, and leave later ones pending."
	stayAdviceV1 = "OLM v1 has no approval. Pin the version instead."
)

func (t *Table) inDefaultChannel(r Release) bool {
	return slices.Contains(r.Channels, t.DefaultChannel)
}

// channelsOf returns the channels that someone on a release may follow, the default one first.
func (t *Table) channelsOf(r Release) []string {
	others := slices.DeleteFunc(slices.Clone(r.Channels), func(name string) bool { return name == t.DefaultChannel })
	return append([]string{t.DefaultChannel}, others...)
}

// safestStream returns the stream to which any other can be changed without harm. That is the default
// stream if it works and the operator does not install its operand, and otherwise the newest that
// works and is not an alias. If none works, it is the default stream too.
func (t *Table) safestStream(operand string, release version.Version) string {
	support := t.evaluator.SupportOf(release)
	v := t.operandVersion(operand)
	works := func(stream string) bool { return len(t.supported(support, stream, []axis.Version{v})) > 0 }
	if t.InstallsOperand || !works("") {
		for _, stream := range slices.SortedStableFunc(slices.Values(support.Streams()), t.matrix.NewestFirst) {
			if !stream.IsAliasOrLatest() && works(stream.Name) {
				return stream.Name
			}
		}
	}
	return matrix.DefaultStream
}
