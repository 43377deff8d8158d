package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// followHold looks behind a CSV that OLM keeps pending. The Subscription soon calls that one installed, but the one before it runs.
func (c *Cluster) followHold(ctx context.Context, in *installation, sub subscription) bool {
	held, name := in.csv, cmp.Or(sub.Status.CurrentCSV, sub.Status.InstalledCSV)
	if name != sub.Status.InstalledCSV {
		o, _ := c.store.Get(ctx, installed.CSVKind, in.Metadata.Namespace, name) // most often it is only planned
		csv, _ := kube.Decode[installed.CSV](o)
		held = &csv
	}
	if held == nil || held.Status.Reason != "OperatorConditionNotUpgradeable" || held.Status.Phase != "Pending" {
		return false
	}
	if next := in.release(name, string(held.Spec.Version)); next != nil {
		in.route, in.hold = []graph.Release{*next}, cmp.Or(held.Status.Message, "the operator is not upgradeable")
	}
	for _, prefix := range []string{"operator is not upgradeable: ", "the operator is not upgradeable: "} {
		in.hold = strings.TrimPrefix(in.hold, prefix)
	}
	var stated string
	if in.csv = read[installed.CSV](ctx, c, in, installed.CSVKind, held.Spec.Replaces); in.csv != nil {
		stated = string(in.csv.Spec.Version)
	}
	in.installed = in.release(held.Spec.Replaces, stated)
	return true
}

// guards reports whether a release would hold back an upgrade that is not safe.
func (in *installation) guards(r *graph.Release) bool {
	switch {
	case r == nil || in.olm != graph.V0:
		return false
	case r == in.installed && in.csv != nil:
		return matrix.GuardTableHolds(string(in.csv.Metadata.Annotations[matrix.GuardTableAnnotation]))
	}
	return matrix.GuardTableHolds(in.checker.Table(in.checker.Entry(in.graph, *r)))
}

// stopsAt reports whether the guard of the release before would hold a hop of the route.
// It goes by the release's table, which may claim more than the matrix has come to.
func (j judge) stopsAt(from *graph.Release, to graph.Release) bool {
	if !j.guards(from) {
		return false
	}
	table, err := matrix.ParseGuardTable(j.checker.Table(j.checker.Entry(j.graph, to)), to.Version)
	if err != nil {
		return j.graph.Bundle(to.Name) != nil // without a table it is held, and without a catalog we cannot tell
	}
	c := j.Installation
	c.Matrix, c.Bench, c.Before, c.Releases = table, table.NewEvaluator(), j.Matrix, version.Of(to.Version)
	return len(c.Judge().Faults(to.Version)) > 0
}

// verdictUpToHold leaves out the hops that a guard will keep from happening, if there are any after the next.
func (j judge) verdictUpToHold() (s Subscription, cut bool) {
	from, short := j.installed, *j.installation
	for i, to := range j.route {
		if short.route = j.route[:max(i, 1)]; len(j.route) > 1 && j.stopsAt(from, to) {
			if s = newJudge(&short, j.Resources).verdict(); i > 0 {
				s.Reason += fmt.Sprintf("; the guard of %s will hold the upgrade to %s", from, to)
			}
			return s, true
		}
		from = &j.route[i]
	}
	return s, false
}

func (j judge) reportHold(s *Subscription) {
	s.Guarded, s.Hold = j.guards(j.installed), j.hold
	switch {
	case j.hold != "" && s.Safe && j.installed != nil:
		s.Advice = []string{
			"if the hold lasts, see what it says, or lift it: " + olmobject.Override(
				j.Metadata.Namespace,
				j.installed.Name,
			),
		}
	case j.hold == "" && len(j.route) > 0 && !s.Safe && j.stopsAt(j.installed, j.route[0]):
		s.Reason += "; the guard will hold it"
	}
}

// backportAdvice offers the newest release that works here, short of the one that is held.
func (j judge) backportAdvice() string {
	if j.hold == "" || j.installed == nil {
		return ""
	}
	channel := j.graph.Channel(cmp.Or(strings.Join(j.channels, ""), j.graph.DefaultChannel))
	if channel == nil {
		return ""
	}
	for _, r := range slices.Backward(graph.SortedReleases(channel.Members())) {
		if r.Compare(*j.installed) > 0 && channel.Accepts(r.Name, *j.installed) && len(j.Faults(r.Version)) == 0 {
			return fmt.Sprintf(
				"take %s, which OLM does not offer while it is held: %s",
				r,
				j.restart(channel.Name, r.Name),
			)
		}
	}
	return ""
}

// restartIn is how a held Subscription switches channel: OLM takes the held release for the installed one, and resolves nothing.
func (j judge) restartIn(channel string) string {
	start := *j.installed
	if c := j.graph.Channel(channel); c != nil {
		if _, member := c.Entry(start.Name); !member {
			start, _ = j.graph.Next(graph.Subscription{OLM: graph.V0, Channel: channel, Installed: j.installed})
		}
	}
	return j.restart(channel, cmp.Or(start.Name, j.installed.Name))
}

func (j judge) restart(channel, csv string) string {
	return olmobject.InstallRequest{
		Name:      j.Metadata.Name,
		Namespace: j.Metadata.Namespace,
		Channel:   channel,
		Bundle:    csv,
	}.Restart(
		j.route[0].Name,
		j.installed.Name,
	)
}
