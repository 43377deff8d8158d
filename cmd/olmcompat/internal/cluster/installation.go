package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// installation is what the cluster shows of one Subscription or ClusterExtension.
type installation struct {
	kube.Object
	preparedPackage
	olm      graph.OLM
	channels []string
	// installed is the release that runs, or nil.
	installed *graph.Release
	// route holds the next upgrade, and those that OLM will make after it without asking.
	route []graph.Release
	// planned is how many upgrades at the start of the route OLM has planned, and asksAgain whether it will wait
	// for approval after the first.
	planned   int
	asksAgain bool
	// inManualNamespace is true if any Subscription of its namespace asks for manual approval.
	inManualNamespace bool
	// isApproved is true if the first upgrade of the route has been approved, and is not finished yet.
	isApproved bool
	// noUpgradeReason says why the route is empty.
	noUpgradeReason string

	// plan is the InstallPlan that waits for approval, or nil.
	plan *installPlan
	// csv is that of the installed release, or nil, and csvObject is the whole of it.
	csv       *installed.CSV
	csvObject kube.Object
	// missingPlan names the deleted InstallPlan on which the Subscription is stuck, or is "".
	missingPlan string
	// sourceIsGone is true if a live cluster lacks the Subscription's CatalogSource.
	sourceIsGone bool
	// holdMessage says why OLM keeps the first release of the route pending, or is "".
	holdMessage string
	// markerMessage is what a guard says on the Subscription of a release that its marker holds, or "".
	markerMessage string

	// subscription is set only under OLM v0, and extension only under OLM v1.
	subscription subscriptionObject
	extension    extension
	// entry describes the installed release as its CSV does. It is nil if a catalog describes it better.
	entry *fbc.Bundle

	// neighbours holds the Subscriptions and unmanaged CSVs that run in a Subscription's namespace, itself included.
	// It is set only with [Options.All].
	neighbours []*installation
	// running is the installed release, as its neighbours' dependencies see it. It is set with them.
	running graph.Resident

	// offered holds the upgrades that OLM chooses among. It is nil if there is no catalog.
	offered *graph.Package

	resources  []upgrade.Resource
	migrations upgrade.Migrations
	// shown holds the rest of what the cluster shows, and what could not be established about the resources.
	shown    upgrade.Cluster
	failures []failure
	// routeUnknowns describes what could not be established about the route.
	routeUnknowns []string
}

// requestedPackage names the package that a Subscription or ClusterExtension asks for.
func (in *installation) requestedPackage() string {
	return cmp.Or(in.subscription.Spec.Name, in.extension.Spec.Source.Catalog.PackageName)
}

func (in *installation) addUnknown(format string, args ...any) {
	in.routeUnknowns = append(in.routeUnknowns, fmt.Sprintf(format, args...))
}

// resolveRelease returns the release of a bundle name. A version that the cluster states takes
// precedence over the one in the name. If neither gives a version, it records an unknown and returns nil.
func (in *installation) resolveRelease(name, statedVersion string) *graph.Release {
	release, findErr := in.graph.Find(name)
	if v, err := version.Parse(statedVersion); err == nil {
		return &graph.Release{Name: name, Version: v, Rebuild: release.Rebuild}
	}
	if findErr != nil {
		in.addUnknown("cannot tell which release %q is", name)
		return nil
	}
	return &release
}

// predict appends the upgrades that OLM would choose in a graph to the route, and returns how they end.
func (in *installation) predict(g *graph.Package, s graph.Subscription) graph.End {
	in.offered = g
	if text := describeMissingBundle(in.graph, in.channels); text != "" {
		in.addUnknown("%s", text)
	}
	running, _ := installed.RunningOf(in.observations)
	s.Platform = in.platform.With(running.Newest())
	path := g.Path(s)
	in.route = append(in.route, path.Upgrades...)
	in.noUpgradeReason = "there is no upgrade"
	if path.End != graph.AtHead {
		in.noUpgradeReason += " (" + path.Reason + ")"
	}
	return path.End
}

// describeMissingBundle returns "" unless a channel that is followed lists a bundle which the catalog lacks,
// or whose version cannot be read. A prediction passes over such an entry, although it may be the next release.
func describeMissingBundle(g *graph.Package, followed []string) string {
	for _, channel := range g.Channels() {
		if len(followed) > 0 && !slices.Contains(followed, channel.Name) {
			continue
		}
		for _, entry := range channel.Entries() {
			if g.Bundle(entry.Name) == nil {
				const format = "cannot tell what comes next, as channel %s (%s) lists %s, which has no readable bundle"
				return fmt.Sprintf(format, channel.Name, channel.At, entry.Name)
			}
		}
	}
	return ""
}

// subscribedChannel returns the channel of a Subscription, which has at most one, or "".
func (in *installation) subscribedChannel() string { return strings.Join(in.channels, "") }
