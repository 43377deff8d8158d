package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// setEarlierTargets gives each linter its package's catalogs for older platforms, from which clusters come.
func setEarlierTargets(linters []*packageLinter) {
	type seriesKey struct{ pkg, axis string }
	type member struct {
		*packageLinter
		version axis.Version
	}
	// Targets for OpenShift and those for plain Kubernetes are separate series.
	allSeries := map[seriesKey][]member{}
	for _, l := range linters {
		versions := l.platform().Versions()
		key := seriesKey{l.packageName, axis.OpenShift}
		if versions[axis.OpenShift].IsZero() {
			key.axis = axis.Kubernetes
		}
		if v := versions[key.axis]; !v.IsZero() && len(l.target.Packages) > 0 {
			allSeries[key] = append(allSeries[key], member{l, v})
		}
	}
	for _, series := range allSeries {
		slices.SortStableFunc(series, func(a, b member) int { return a.version.Compare(b.version) })
		for _, later := range series {
			for _, earlier := range series {
				if earlier.version.Compare(later.version) < 0 && !earlier.damaged {
					later.earlierTargets = append(later.earlierTargets, earlier.target)
				}
			}
		}
	}
}

// checkNextCatalogHasPackages finds the packages that the catalog for the next OpenShift lacks.
// Generated catalogs need no check, because a matrix puts its package in each of its targets.
func (in *inputs) checkNextCatalogHasPackages(linters []*packageLinter) {
	if in.generated || len(in.damaged) > 0 {
		return
	}
	for _, l := range linters {
		i := slices.IndexFunc(in.targets, func(t fbc.Target) bool {
			return t.Platform.OpenShift.Compare(l.target.Platform.OpenShift) > 0
		})
		if i < 0 || !l.target.Platform.IsOpenShift() || len(l.target.Packages) == 0 {
			continue
		}
		next := in.targets[i]
		if slices.ContainsFunc(next.Packages, func(p fbc.Package) bool { return p.Name == l.packageName }) {
			continue
		}
		severity, hint := diag.Warning, "add it to that catalog, or deprecate it here and say where to go"
		if isDeprecated(l.target, fbc.SchemaPackage, "") {
			severity, hint = diag.Info, "" // The deprecation has already told the subscribers.
		}
		l.report(severity, diag.RulePlatformUpgradeBlocked, l.target.Packages[0].At).
			messagef("%s has no package %s, so its subscribers get a resolution error once the cluster has moved there",
				next.Name, l.packageName).
			hint(hint)
	}
}

// platformUpgrade is a cluster's upgrade from the previous target's platform to the linter's,
// with which it changes from one catalog to the other.
type platformUpgrade struct {
	*packageLinter
	oldTarget  fbc.Target
	old        *graph.Package
	oldCatalog *upgrade.Catalog
	// assessor has no matrix, since what that says of each platform is checked with the platform's own catalog.
	assessor *upgrade.Assessor
}

// checkPlatformUpgrade checks that each channel's subscribers in the previous target can go on in this one.
func (l *packageLinter) checkPlatformUpgrade() {
	if len(l.earlierTargets) == 0 || l.damaged {
		return
	}
	u := platformUpgrade{packageLinter: l, oldTarget: l.earlierTargets[len(l.earlierTargets)-1]}
	u.old, _ = graph.New(u.oldTarget.Catalog, l.packageName) // An earlier target always declares the package.
	u.oldCatalog = &upgrade.Catalog{Name: u.oldTarget.Name, Graph: u.old, Platform: u.oldTarget.Platform}
	u.assessor = l.olmAssessor()
	for _, c := range u.old.Channels() {
		head, hasHead := c.Head()
		if now := l.Channel(c.Name); !hasHead || now != nil && len(now.Heads()) != 1 {
			continue
		}
		members := filter(c.Members(), func(r graph.Release) bool {
			return u.oldOutcome(c, r).End == graph.AtHead
		})
		if _, blocks := u.blockedBy(head); blocks || !u.reachesNewHead(c.Name, head) {
			u.reportDeadEnd(c, head, members)
			continue
		}
		stranded := filter(members, func(r graph.Release) bool { return !u.reachesNewHead(c.Name, r) })
		if len(stranded) > 0 {
			l.report(diag.Warning, diag.RulePlatformUpgradeBlocked, u.position()).
				messagef("subscribers of %s on %s have no upgrade once the cluster has left %s: "+
					"the last place to upgrade is there, to %s",
					c.Name, u.describeOld(stranded), u.oldTarget.Name, head).
				inChannel(c.Name).
				about(stranded...).
				hintf("let a release of %s take them, or tell them to upgrade first and waive this", l.target.Name)
		}
	}
}

// oldOutcome returns where OLM takes a release in a channel of the old catalog.
func (u platformUpgrade) oldOutcome(c *graph.Channel, from graph.Release) graph.Outcome {
	return u.old.Outcome(
		graph.Subscription{OLM: u.olm, Channel: c.Name, Installed: &from, Platform: u.oldTarget.Platform},
	)
}

// blockedBy reports whether an installed release keeps the cluster from upgrading. It is false
// for a release that does not suit the old platform either, since that is reported for the old target.
func (u platformUpgrade) blockedBy(r graph.Release) (preflight.Refusal, bool) {
	limits := u.assessMove(u.catalog, "", r).Reasons(upgrade.MaxOpenShift)
	if len(limits) == 0 || u.assessMove(u.oldCatalog, "", r).Has(upgrade.MaxOpenShift) {
		return preflight.Refusal{}, false
	}
	return *limits[0].Refusal, true
}

// assessMove asks about a cluster that goes from the old catalog to the platform of another.
func (u platformUpgrade) assessMove(to *upgrade.Catalog, channel string, r graph.Release) upgrade.Assessment {
	state := upgrade.State{Catalog: u.oldCatalog, OLM: u.olm, Channels: []string{channel}, Installed: &r}
	move := upgrade.Axis{Name: axis.Kubernetes, To: to.Platform.Kubernetes, Catalog: to}
	if to.Platform.IsOpenShift() {
		move.Name, move.To = axis.OpenShift, axis.OfMinor(to.Platform.OpenShift)
	}
	return u.assessor.Assess(state, move)
}

// reachesNewHead reports whether OLM takes a release to the head of a channel in the new catalog.
func (u platformUpgrade) reachesNewHead(channel string, r graph.Release) bool {
	return !u.assessMove(u.catalog, channel, r).Has(upgrade.ChannelGone, upgrade.Stranded, upgrade.AboveHead)
}

// position returns the new target's place in the matrix, or else the package's place in its catalog.
func (u platformUpgrade) position() diag.Position {
	if u.generated {
		return u.matrix.Target(u.target.Name).At
	}
	return u.target.Packages[0].At
}

func (u platformUpgrade) describeOld(releases []graph.Release) string {
	return graph.DescribeReleases(releases, u.old.Releases())
}

// reportDeadEnd reports a channel of the old catalog whose head blocks the cluster's upgrade, or is stranded by it.
func (u platformUpgrade) reportDeadEnd(c *graph.Channel, head graph.Release, members []graph.Release) {
	refusal, blocks := u.blockedBy(head)
	at := u.position()
	hint := "keep the channel in " + u.target.Name + ", with a release that takes " + head.String()
	var problem string
	switch {
	case blocks:
		at = u.checker.Position(u.old.Bundle(head.Name), refusal)
		problem = fmt.Sprintf("end on %s, which %s", head, refusal.Reason)
		hint = "let a release without that limit into the channel in " + u.oldTarget.Name
	case u.Channel(c.Name) == nil:
		problem = "lose their channel when the cluster leaves " + u.oldTarget.Name
	default:
		problem = fmt.Sprintf("end on %s, which has no upgrade once the cluster has left %s", head, u.oldTarget.Name)
	}
	severity := diag.Warning
	advice := u.switchAdvice(head, blocks)
	if advice == "" {
		severity = diag.Error
		advice = "no other channel gets them out"
	} else if isDeprecated(u.oldTarget, fbc.SchemaChannel, c.Name) {
		// The deprecation has already told the subscribers to switch.
		severity = diag.Info
		hint = ""
	}
	u.report(severity, diag.RulePlatformUpgradeBlocked, at).
		messagef("subscribers of %s on %s %s; %s", c.Name, u.describeOld(members), problem, advice).
		inChannel(c.Name).
		about(members...).
		hint(hint)
}

// switchAdvice names a channel through which the users of a release can go on, or returns "". It prefers
// a switch before the cluster's upgrade, and among those the channel with the lowest head.
func (u platformUpgrade) switchAdvice(from graph.Release, blocks bool) string {
	var bestChannel string
	var bestHead *graph.Release
	for _, c := range u.old.Channels() {
		outcome := u.oldOutcome(c, from)
		head := outcome.Last
		if outcome.End != graph.AtHead || head.Compare(from) < 0 || bestHead != nil && head.Compare(*bestHead) >= 0 {
			continue
		}
		if _, stillBlocks := u.blockedBy(*head); !stillBlocks && u.reachesNewHead(c.Name, *head) {
			bestChannel, bestHead = c.Name, head
		}
	}
	if bestHead != nil {
		return fmt.Sprintf("on %s at the latest they have to switch to %s, which ends at %s",
			u.oldTarget.Name, bestChannel, bestHead)
	}
	if blocks {
		return ""
	}
	for _, c := range defaultFirst(u.Package) {
		if u.reachesNewHead(c.Name, from) {
			return fmt.Sprintf("on %s they have to switch to %s", u.target.Name, c.Name)
		}
	}
	return ""
}
