package manifests

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// refusals warns of a release that the OLM does not install, and of the upgrades to it
// that it refuses where these manifests are applied over an earlier release of the channel.
func (in install) refusals(olm graph.OLM) (findings []diag.Finding) {
	p, err := graph.New(in.built.Catalog, in.matrix.Package)
	if err != nil {
		return nil // a catalog that was built has its package
	}
	checker := preflight.NewChecker(in.matrix, in.built.Sources...)
	warn := func(refusals []preflight.Refusal, what, hint string) {
		rule := refusals[0].Rule
		if rule == diag.RuleOLMV1Unsupported {
			rule = diag.RuleOLMV1
		}
		findings = append(findings, diag.Finding{
			Rule: rule, Severity: diag.Warning, Package: p.Name, Channel: in.channel.Name, Hint: hint,
			Message: fmt.Sprintf("%s: OLM %s refuses %s: %s", p.Name, olm, what, preflight.Summary(refusals)),
		})
	}
	to, _ := p.Release(in.release.Name)
	on := in.matrix.Target(in.built.Target).Platform.With(in.with)
	if refusals := slices.DeleteFunc(
		checker.Install(p.Bundle(to.Name), on),
		func(r preflight.Refusal) bool { return !r.By(olm) },
	); len(
		refusals,
	) > 0 {
		hint := refusals[0].Hint
		if refusals[0].Rule == diag.RuleOLMV1Unsupported {
			hint = "use --olm v0"
		}
		warn(refusals, "to install "+in.release.Name, hint)
		return findings
	}
	channel := p.Channel(in.channel.Name)
	stopped := slices.DeleteFunc(channel.Members(), func(from graph.Release) bool {
		return olm != graph.V1 || !channel.Accepts(to.Name, from) || len(checker.Step(p, olm, from, to, on)) == 0
	})
	if len(stopped) > 0 {
		last := stopped[len(stopped)-1]
		way := checker.WayOut(
			p,
			in.wish().Name,
			[]string{channel.Name},
			last,
			to,
			func(r graph.Release) bool { return in.bench.SupportOf(r.Version).Evaluate(in.stream, in.with).Allows() },
		)
		if way != "" {
			way = fmt.Sprintf("from %s, %s", last, way)
		}
		warn(
			checker.Step(p, olm, last, to, on),
			fmt.Sprintf(
				"the upgrade to %s on a cluster that has %s",
				to,
				graph.DescribeReleases(stopped, p.Releases()),
			),
			way,
		)
	}
	return findings
}
