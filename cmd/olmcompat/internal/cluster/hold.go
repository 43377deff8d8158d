package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// newestCSV names the newest CSV that OLM has chosen for the Subscription.
func (s subscriptionObject) newestCSV() string {
	return cmp.Or(s.Status.CurrentCSV, s.Status.InstalledCSV)
}

// heldCSV returns the Subscription's newest CSV if OLM keeps it pending because the running operator is
// not upgradeable. Otherwise it returns nil.
func (c *Cluster) heldCSV(ctx context.Context, in *installation, sub subscriptionObject) *installed.CSV {
	csv := in.csv
	if name := sub.newestCSV(); name != sub.Status.InstalledCSV {
		var err error
		csv, _, err = getObject[installed.CSV](ctx, c, in, installed.CSVKind, name)
		// Usually the CSV is only planned, and does not exist yet.
		if err != nil && !errors.Is(err, kube.ErrNotFound) {
			in.addUnknown("%v", err)
		}
		in.noteCSV(name, csv)
	}
	if csv == nil || csv.Status.Phase != "Pending" || csv.Status.Reason != "OperatorConditionNotUpgradeable" {
		return nil
	}
	return csv
}

// readHeldUpgrade fills in an installation whose upgrade is held. The Subscription soon calls the held
// CSV installed, but the one that it replaces is still running.
func (c *Cluster) readHeldUpgrade(ctx context.Context, in *installation, sub subscriptionObject, held *installed.CSV) {
	if next := in.resolveRelease(sub.newestCSV(), string(held.Spec.Version)); next != nil {
		in.route = []graph.Release{*next}
		in.holdMessage = cmp.Or(held.Status.Message, "the operator is not upgradeable")
	}
	// OLM puts these before the message of the operator's condition.
	for _, prefix := range []string{"operator is not upgradeable: ", "the operator is not upgradeable: "} {
		in.holdMessage = strings.TrimPrefix(in.holdMessage, prefix)
	}
	c.readInstalledCSV(ctx, in, held.Spec.Replaces)
}

// hasGuard reports whether a release, which may be nil, would hold back an upgrade that is not safe.
func (in *installation) hasGuard(r *graph.Release) bool {
	switch {
	case r == nil || in.olm != graph.V0:
		return false
	case r == in.installed && in.csv != nil:
		return matrix.GuardIn(string(in.csv.Metadata.Annotations[matrix.GuardTableAnnotation])).Runs.IsEnabled()
	}
	return in.assessor.GuardOf(upgrade.State{Catalog: &upgrade.Catalog{Graph: in.graph}, Installed: r}).Runs.IsEnabled()
}

// guardWillHold reports whether the guard of a state's release would hold the upgrade to another.
func (in *installation) guardWillHold(state upgrade.State, to graph.Release) bool {
	return in.hasGuard(state.Installed) && in.assessor.GuardWouldHold(state, to)
}

// reportHold says whether the next upgrade is held.
func (in *installation) reportHold(s *Subscription) {
	s.Guarded = in.hasGuard(in.installed)
	s.Hold = cmp.Or(in.holdMessage, in.markerMessage)
	if s.Guarded && in.Matrix == nil && s.Safe && s.Next != "" {
		s.conclude(upgrade.Unknown, "cannot tell without a matrix which upgrades the guard of "+s.Installed+" allows")
		s.Advice = []string{"check with the operator's matrix"}
	}
	if s.Hold != "" && s.Safe && s.Next != "" && in.installed != nil {
		override := olmobject.OverrideCommand(in.Metadata.Namespace, in.installed.Name)
		s.Advice = []string{"if the hold lasts, see what it says, or lift it: " + override}
	}
}

// backportAdvice suggests the newest release that works here in place of one that is held, or returns "".
func (e evaluator) backportAdvice() string {
	if e.holdMessage == "" || e.installed == nil {
		return ""
	}
	channel := e.graph.Channel(cmp.Or(e.subscribedChannel(), e.graph.DefaultChannel))
	if channel == nil {
		return ""
	}
	for _, r := range slices.Backward(graph.SortedReleases(channel.Members())) {
		isUpgrade := r.Compare(*e.installed) > 0 && channel.Accepts(r.Name, *e.installed)
		if isUpgrade && e.advisor.Works(r.Version) {
			command := e.resubscribeCommand(channel.Name, r.Name)
			return fmt.Sprintf("take %s, which OLM does not offer while it is held: %s", r, command)
		}
	}
	return ""
}

// switchChannelCommand returns the command that moves a held Subscription to another channel. Editing
// it is not enough: OLM takes the held release for the installed one, and resolves nothing.
func (e evaluator) switchChannelCommand(channel string) string {
	start := *e.installed
	if c := e.graph.Channel(channel); c != nil {
		if _, isMember := c.Entry(start.Name); !isMember {
			start, _ = e.graph.Next(graph.Subscription{OLM: graph.V0, Channel: channel, Installed: e.installed})
		}
	}
	return e.resubscribeCommand(channel, cmp.Or(start.Name, e.installed.Name))
}

// resubscribeCommand returns the command that abandons the held upgrade, and subscribes again from a CSV.
func (e evaluator) resubscribeCommand(channel, startingCSV string) string {
	request := olmobject.InstallRequest{
		Name:      e.Metadata.Name,
		Namespace: e.Metadata.Namespace,
		Channel:   channel,
		Bundle:    startingCSV,
	}
	return request.ResubscribeCommand(e.route[0].Name, e.installed.Name)
}
