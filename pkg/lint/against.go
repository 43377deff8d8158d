package lint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// GuardOptions says what [Guard] compares with.
type GuardOptions struct {
	// Against is the published catalog, as in [Options].
	Against string
	// Folder is where the catalog lies in a git revision; "" is catalog.
	Folder string
	// Waivers is a file; "" is [WaiversFile], if that exists.
	Waivers string
	Source  source.Options
}

// Guard compares newly built catalogs with the published ones. It returns a
// [diag.RefusedError] if they take a target, a channel or a route away from anyone
// and no waiver allows that; each finding says how to keep it. Other packages
// of the published catalog are left alone. What it finds besides, it returns as warnings.
func Guard(ctx context.Context, outputs []catalog.Output, opts GuardOptions) (warnings []diag.Finding, err error) {
	waivers, err := loadWaivers(opts.Waivers)
	if err != nil {
		return nil, err
	}
	in := inputs{targets: targetsOf(outputs), generated: true, onlyProjects: true}
	if opts.Folder == "" {
		opts.Folder = generatedFolder
	}
	if in.published, err = change.Load(ctx, opts.Against, opts.Folder, opts.Source); err != nil {
		return nil, err
	}
	in.checkPublished(opts.Against)
	report := Report{Findings: append(in.findings, in.checkAgainst()...)}
	waivers.apply(&report, scope{partial: true})
	diag.Sort(report.Findings)
	var refused []diag.Finding
	for _, f := range report.Findings {
		if f.Rule == diag.RuleBundleChanged || f.Rule == diag.RuleJumpOpened || f.Rule == diag.RuleNothingPublished {
			f.Severity = diag.Warning
			warnings = append(warnings, f)
			continue
		}
		f.Severity = diag.Error
		f.Hint += fmt.Sprintf("; to let it go, add %s to the waivers in %s", waiverFor(f), waivers.file)
		refused = append(refused, f)
	}
	if len(refused) > 0 {
		return warnings, &diag.RefusedError{Findings: refused}
	}
	return warnings, nil
}

// comparison is one package before and after, and what is found in that.
type comparison struct {
	change.Pair
	generated bool
	operand   axis.Axis
	findings  []diag.Finding
}

func (in *inputs) checkAgainst() []diag.Finding {
	if len(in.published) == 0 {
		return nil
	}
	pairs := change.Pairs(in.published, in.targets)
	present := map[string]bool{}
	for _, pair := range pairs {
		present[pair.Name()] = present[pair.Name()] || pair.New != nil
	}
	var found []targetFinding
	targets := map[string]int{}
	for _, pair := range pairs {
		c := comparison{Pair: pair, generated: in.generated}
		if project := in.projects[pair.Name()]; project != nil {
			c.operand = project.Matrix.Operand()
		}
		switch {
		case pair.Old == nil, in.unbuilt[pair.Name()], in.onlyProjects && !present[pair.Name()]:
			continue
		case pair.New == nil && len(in.damaged) == 0:
			c.reportPackage(present[pair.Name()])
		case pair.New != nil && !in.isDamaged(pair.New.Target.Catalog):
			c.checkChannels()
			c.checkEdits()
			c.checkJumps()
		}
		targets[pair.Name()]++
		for _, f := range c.findings {
			found = append(found, targetFinding{Finding: f, target: pair.Target()})
		}
	}
	return mergeTargets(found, targets)
}

func (c *comparison) report(severity diag.Severity, rule string, at diag.Position, format string, args ...any) note {
	return add(
		&c.findings,
		diag.Finding{
			Rule:     rule,
			Severity: severity,
			Position: at,
			Package:  c.Name(),
			Message:  fmt.Sprintf(format, args...),
		},
	)
}

func (c *comparison) reportPackage(livesElsewhere bool) {
	releases := c.Old.Releases()
	hint := "keep it, and deprecate it with an olm.deprecations entry that says where to go"
	switch {
	case c.generated && livesElsewhere:
		hint = fmt.Sprintf("keep {name: %s} in the matrix's targets", c.Target())
	case c.generated:
		hint = "keep its matrix, and set deprecated there to say where to go; if the package is someone else's, name the matrices to lint"
	}
	c.report(diag.Error, diag.RulePackageRemoved, c.Old.Target.Packages[0].At, "package %s was published and is gone, so its subscribers on %s get a resolution error",
		c.Name(), graph.DescribeReleases(releases, releases)).
		about(releases...).
		fix("%s", hint)
}

func (c *comparison) checkChannels() {
	all := c.Old.Releases()
	for _, old := range c.Old.Channels() {
		members := old.Members()
		if c.New.Channel(old.Name) == nil {
			c.report(diag.Error, diag.RuleChannelRemoved, c.New.Target.Packages[0].At, "channel %s was published and is gone, so its subscribers on %s get a resolution error",
				old.Name, graph.DescribeReleases(members, all)).
				in(old.Name).
				about(members...).
				fix("%s", c.keepChannel(old))
			continue
		}
		if c.SameEdges(old.Name) {
			continue
		}
		now := c.New.Channel(old.Name)
		head, _ := now.Head()
		stranded := c.Stranded(old.Name, members)
		for _, group := range stranded {
			c.report(diag.Error, diag.RuleSubscriberStranded, entryAt(now, head.Name), "subscribers of %s on %s could reach the head and no longer can, under %s: %s",
				old.Name, graph.DescribeReleases(group.Releases, all), graph.DescribeOLMs(group.OLMs), group.Outcome.Reason).
				in(old.Name).
				about(group.Releases...).
				fix("%s", c.keepRoute(now, group.Releases))
		}
		outsiders := slices.DeleteFunc(
			slices.Clone(all),
			func(r graph.Release) bool { _, member := old.Entry(r.Name); return member },
		)
		for _, group := range c.Stranded(old.Name, outsiders) {
			c.report(diag.Warning, diag.RuleRouteRemoved, entryAt(now, head.Name), "users of other channels on %s could switch to %s and reach its head, and no longer can, under %s",
				graph.DescribeReleases(group.Releases, all), old.Name, graph.DescribeOLMs(group.OLMs)).
				in(old.Name).
				about(group.Releases...).
				fix("%s", c.keepRoute(now, group.Releases))
		}
	}
}

func (c *comparison) keepChannel(old *graph.Channel) string {
	members := old.Members()
	if !c.generated || len(members) == 0 {
		return "keep the channel, and deprecate it with an olm.deprecations entry that says where to go"
	}
	span := fmt.Sprintf("%s..%s", members[0], members[len(members)-1])
	if line, named := lineInName(c.operand, old.Name); named {
		return fmt.Sprintf(
			"keep {%s: %q, operator: %q} in support, with those bundles, and put %[2]s in eol to deprecate the channel",
			c.operand.Name,
			line,
			span,
		)
	}
	return fmt.Sprintf(
		`keep {name: %s, operator: %q, deprecated: "where to go"} in channels, with those bundles`,
		old.Name,
		span,
	)
}

func (c *comparison) keepRoute(now *graph.Channel, releases []graph.Release) string {
	head, _ := now.Head()
	switch highest := releases[len(releases)-1]; {
	case highest.Compare(head) >= 0:
		return fmt.Sprintf("keep %s in the channel until a higher release can take its users", highest)
	case c.generated:
		return "keep those releases in the channel, or loosen the gate or jumps that now shuts them out"
	}
	return rangeHint(now, releases)
}

// checkJumps names each newly opened jump once, in the first channel that has it.
func (c *comparison) checkJumps() {
	const named = 3
	said, all := map[[2]string]bool{}, c.Old.Releases()
	for _, channel := range defaultFirst(c.New.Package) {
		var from []graph.Release
		var jumps []string
		var last graph.Release
		for _, jump := range c.Opened(channel.Name) {
			fresh := slices.DeleteFunc(
				jump.From,
				func(r graph.Release) bool { return said[[2]string{r.Name, jump.To.Name}] },
			)
			for _, r := range fresh {
				said[[2]string{r.Name, jump.To.Name}] = true
			}
			if len(fresh) > 0 {
				from, last = append(from, fresh...), jump.To
				jumps = append(jumps, fmt.Sprintf("from %s to %s", graph.DescribeReleases(fresh, all), jump.To))
			}
		}
		if more := len(jumps) - named; more > 0 {
			jumps = append(
				jumps[more:],
				fmt.Sprintf("and to %s before those, which olmcompat diff lists", textutil.Count(more, "release")),
			)
		}
		if len(jumps) > 0 {
			c.report(diag.Warning, diag.RuleJumpOpened, entryAt(channel, last.Name), "channel %s opens jumps that nothing published allows: %s", channel.Name, strings.Join(jumps, "; ")).
				in(channel.Name).
				about(from...).
				fix("if those upgrades have not been tried, narrow the edges: in a matrix, with jumps, gates or published")
		}
	}
}

// checkEdits makes one finding of bundles that changed in the same way.
func (c *comparison) checkEdits() {
	groups := map[string][]graph.Release{}
	for _, edit := range c.Edits() {
		parts := strings.Join(edit.Parts, ", ")
		groups[parts] = append(groups[parts], edit.Release)
	}
	for parts, releases := range groups {
		c.report(
			diag.Error,
			diag.RuleBundleChanged,
			c.New.Bundle(releases[0].Name).At,
			"%s changed after being published (%s); clusters that have %s never see the change, so one name stands for two things",
			graph.DescribeReleases(releases, c.Old.Releases()),
			parts,
			textutil.Plural(len(releases), "it", "them"),
		).
			about(releases...).fix("restore what was published, and ship the change as a new version")
	}
}
