package supportpage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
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
	// Warn, if set, is told in a sentence of each limit that leaves plans out of the HTML page.
	Warn func(sentence string)
}

func (o Options) warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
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

// channelToStayIn returns the channel from which to install a release of the catalog.
func (t *Table) channelToStayIn(release Release) string {
	if t.inDefaultChannel(release) {
		return t.DefaultChannel
	}
	return release.Channels[0]
}

// approveFirst approves the InstallPlan that installs a release. Its commands approve no later one.
func (t *Table) approveFirst(o Options, release Release) task {
	request := t.installRequest(o, "")
	sub := olmobject.SubscriptionAt(request.Namespace, request.Name)
	approve := kubectl.Command(
		request.Namespace,
		"patch",
		"installplan",
	) + " " + sub.Value(
		".status.installPlanRef.name",
	) +
		" " + textutil.ShellCommand(
		"--type=merge",
		"-p",
		`{"spec":{"approved":true}}`,
	)
	return task{
		Text: approveAdvice,
		Code: sub.AwaitCondition("InstallPlanPending") + "\n" +
			sub.Require(".status.currentCSV", release.Bundle) + " && " + approve,
	}
}

// stayTasks shows how to stay on a release under each OLM, whether it is installed yet or not.
func (t *Table) stayTasks(o Options) []task {
	release, stay := t.sampleStay(o)
	request := t.installRequest(o, "")
	const installed = "If the release is installed already, this holds it under OLM "
	pin := kubectl.NestedJSON(kubectl.JSONString(release.Version), "spec", "source", "catalog", "version")
	manual := kubectl.NestedJSON(`"Manual"`, "spec", "installPlanApproval")
	return []task{
		{stayAdvice + " For " + release.Version + ":", stay.v0},
		t.approveFirst(o, release),
		{installed + "v0:", olmobject.SubscriptionAt(request.Namespace, request.Name).Patch(manual)},
		{stayAdviceV1, stay.v1},
		{installed + "v1:", olmobject.ExtensionAt(request.Name).Patch(pin)},
	}
}

func (t *Table) release(name string) Release {
	if i := slices.IndexFunc(t.Releases, func(r Release) bool { return r.Version == name }); i >= 0 {
		return t.Releases[i]
	}
	return Release{Version: name} // Only the published catalog has it.
}

// sampleStay returns an example of staying on a release: the one before the default channel's head.
func (t *Table) sampleStay(o Options) (Release, manifests) {
	newest := t.catalogNamed(t.Target)
	members := slices.DeleteFunc(slices.Clone(t.Releases), func(r Release) bool {
		return !slices.Contains(newest.channelsOf[r.Version], t.DefaultChannel)
	})
	release := members[max(0, len(members)-2)]
	return release, t.installManifests(o, t.DefaultChannel, &release)
}

const (
	stayAdvice = "On automatic approval OLM makes every upgrade to the head of the channel without waiting. " +
		"To stay on an older release, name it and use manual approval."
	approveAdvice = "Approve the first InstallPlan, which installs it, and leave later ones pending."
	stayAdviceV1  = "OLM v1 has no approval. Pin the version instead."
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
	works := func(stream string) bool { return support.Evaluate(stream, t.withOperand(v)).Claimed }
	if !v.In(support.OperandVersions()) || !t.InstallsOperand && works("") {
		return matrix.DefaultStream
	}
	working := slices.DeleteFunc(slices.Clone(support.Streams()), func(s matrix.Stream) bool {
		return s.IsAliasOrLatest() || !works(s.Name)
	})
	if len(working) == 0 {
		return matrix.DefaultStream
	}
	return slices.MinFunc(working, t.matrix.NewestFirst).Name
}
