package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Problem is something that is wrong with an installed release today, or would be if the cluster made its move now.
type Problem struct {
	// Cause is "package-gone", "channel-gone", "stranded", "stuck", "max-openshift", "unsupported", or
	// "olm-v1-unsupported" if OLM v1 refuses the release, a later one or the channel's name.
	Cause upgrade.Cause `json:"cause"`
	// Target names the first OpenShift version that has the problem, such as "v4.19". It is "" on any other Kubernetes.
	Target string `json:"target"`
	// Reason explains the problem.
	Reason string `json:"reason"`
	// Advice lists the possible fixes. Any one of them is enough.
	Advice []string `json:"advice"`
	// Latest is the last OpenShift version on which the advice can be followed, such as "4.18", or "" if there is no
	// such limit.
	Latest string `json:"latest"`
	// Blocks names the other Subscriptions of the namespace, if this problem stops their upgrades too.
	Blocks []string `json:"blocks"`

	// step is the index of the target among the OpenShifts on the way.
	step int
	// breaksNamespace is true if OLM v0 then resolves nothing in the namespace.
	breaksNamespace bool
	// isFailure is true if it is what OLM reports or refuses, and not what the catalog lacks.
	isFailure bool
}

// unsupportedCauses are those by which a matrix says that an installed release does not work.
var unsupportedCauses = []upgrade.Cause{
	upgrade.Unsupported, upgrade.StreamMissing, upgrade.OperandJump, upgrade.Withdrawn,
}

// findings holds what speaks against an installation's staying as it is.
type findings struct {
	problems []Problem
	// unknowns holds what could not be established, and unknownAdvice what would help with that.
	unknowns, unknownAdvice []string
}

// add records a problem, unless an earlier OpenShift already has it. What a matrix says can differ on each.
func (f *findings) add(p Problem) {
	isKnown := func(earlier Problem) bool {
		return p.Cause == upgrade.Stranded && earlier.Cause == upgrade.Stuck ||
			earlier.Cause == p.Cause && (p.Cause != upgrade.Unsupported || earlier.Reason == p.Reason)
	}
	if p.step == 0 || !slices.ContainsFunc(f.problems, isKnown) {
		p.Advice, p.Blocks = append([]string{}, p.Advice...), []string{}
		f.problems = append(f.problems, p)
	}
}

func (f *findings) addUnknown(text, advice string) {
	if !slices.Contains(f.unknowns, text) {
		f.unknowns = append(f.unknowns, text)
	}
	if advice != "" && !slices.Contains(f.unknownAdvice, advice) {
		f.unknownAdvice = append(f.unknownAdvice, advice)
	}
}

// reportProblems adds the problems to an installation's entry, which is about its next upgrade so far.
func (s *survey) reportProblems(in *installation, entry *Subscription) {
	if !s.opts.All && entry.Safe {
		return // A check of one package asks only about its next upgrade.
	}
	c := newCourse(newEvaluator(in), s.openShifts)
	found, arrived := c.findProblems()
	c.advise(found.problems, entry.Advice)
	c.findFailures(&found, entry.Advice)
	last, doubt := len(c.steps)-1, ""
	if s.opts.OLMV1 {
		c.findV1Problems(&found, arrived)
	} else if doubt = in.unmetDependency(arrived, last, c.openShifts[last], nil); doubt != "" {
		found.addUnknown(doubt, dependencyAdvice)
	}
	slices.SortStableFunc(found.problems, func(a, b Problem) int { return cmp.Compare(a.step, b.step) })
	entry.Problems, entry.unknowns = append(entry.Problems, found.problems...), found.unknowns
	switch {
	case s.opts.asksAboutMove():
		c.concludeMove(entry, found)
	case s.opts.All && len(found.problems) > 0 && (entry.Next == "" || found.problems[0].breaksNamespace):
		entry.conclude(
			upgrade.Unsafe,
			strings.Join(append([]string{reasonsOf(found.problems)}, found.unknowns...), "; "),
		)
		entry.Advice = adviceOf(found.problems)
	case doubt != "" && entry.Safe && entry.InstallPlan == "":
		// A plan that OLM has made shows that it has found what the next upgrade needs.
		entry.conclude(upgrade.Unknown, doubt)
		entry.Advice = []string{dependencyAdvice}
	}
}

const dependencyAdvice = "install a provider in its namespace, or make sure that another CatalogSource has one"

// findProblems takes the installed release through every OpenShift on the way. It returns the state at the end.
func (c course) findProblems() (findings, upgrade.State) {
	var found findings
	state := c.start
	for step := range c.steps {
		var assessment upgrade.Assessment
		assessment, state = c.take(state, step)
		reasons := map[upgrade.Cause][]string{}
		var causes []upgrade.Cause
		for _, r := range c.faults(assessment, state, step) {
			cause := r.Cause
			if slices.Contains(unsupportedCauses, cause) {
				cause = upgrade.Unsupported
			}
			if reasons[cause] == nil {
				causes = append(causes, cause)
			}
			reasons[cause] = append(reasons[cause], r.String())
		}
		for _, cause := range causes {
			reason := strings.Join(slices.Compact(reasons[cause]), "; ")
			if within := c.extension.versionRange(); within != "" &&
				(cause == upgrade.Stuck || cause == upgrade.Stranded) {
				reason += " (only the releases in the version range " + within + " count)"
			}
			found.add(Problem{
				Cause: cause, Target: c.targetAt(step), Reason: reason,
				step: step, breaksNamespace: breaksNamespace(cause, state),
			})
		}
		c.findUnknowns(&found, assessment, step)
	}
	return found, state
}

// findUnknowns records what an assessment, or the catalog that it was made in, leaves open.
func (c course) findUnknowns(found *findings, assessment upgrade.Assessment, step int) {
	for _, r := range assessment.Reasons() {
		switch {
		case r.Cause.Answer() != upgrade.Unknown, r.Cause == upgrade.NoCatalog:
		case r.Cause == upgrade.UnknownRelease && c.csv == nil && c.graph.Bundle(c.installed.Name) == nil:
			found.addUnknown(r.String(), "check with a dump that has the ClusterServiceVersion "+c.installed.Name)
		default:
			found.addUnknown(r.String(), "")
		}
	}
	switch at := c.steps[step]; {
	case at.err != nil:
		found.addUnknown(at.err.Error(), "")
	case step > 0 && at.objects != nil:
		if text := describeMissingBundle(c.catalogs[step].catalog.Graph, c.channels); text != "" {
			found.addUnknown(text, "")
		}
	}
}

// breaksNamespace reports whether a problem makes OLM v0's resolution fail. Having no upgrade does not.
func breaksNamespace(cause upgrade.Cause, s upgrade.State) bool {
	switch {
	case s.OLM == graph.V1:
		return false
	case cause == upgrade.Stuck || cause == upgrade.Stranded:
		sub := graph.Subscription{Channel: strings.Join(s.Channels, ""), Installed: s.Installed}
		_, hasNext := s.Catalog.Graph.Next(sub)
		return !hasNext && s.Catalog.Graph.Outcome(sub).End == graph.Failed
	}
	return cause == upgrade.PackageGone || cause == upgrade.ChannelGone
}

// failureAdvice is for a failure that there is no better advice on.
const failureAdvice = "correct what OLM reports, and check again"

// findFailures records what keeps OLM from the next upgrade, although the catalog may have one.
// The advice is that of the entry for the next upgrade.
func (c course) findFailures(found *findings, advice []string) {
	reasons := slices.Clone(c.stateToday().Cluster.Failures)
	if len(c.route) > 0 && c.holdMessage == "" {
		next := c.assessor.Assess(c.start, upgrade.Operator{To: c.route[0], Stage: upgrade.Chosen})
		// Without the OperatorGroup, a dropped install mode may be one that this cluster does not use.
		refused := slices.DeleteFunc(next.Reasons(upgrade.Refused), func(r upgrade.Reason) bool {
			return r.Refusal.Rule == diag.RuleInstallModeDropped && c.shown.TargetNamespaces == nil
		})
		if len(refused) > 0 {
			reasons = append(reasons, refused[0].String())
		}
	}
	if len(reasons) == 0 {
		return
	}
	if len(advice) == 0 {
		advice = []string{failureAdvice}
	}
	if c.sourceIsGone {
		advice = []string{"restore the CatalogSource, or point the Subscription at another"}
	}
	found.add(Problem{
		Cause: upgrade.Stuck, Target: c.targetAt(0), Reason: strings.Join(reasons, "; "), Advice: advice,
		Latest: c.nameAt(0), isFailure: true, breaksNamespace: c.sourceIsGone,
	})
}

// concludeMove makes an entry's answer that for the cluster's move. The upgrades that OLM makes without asking
// count too, since the installed release would then be gone.
func (c course) concludeMove(entry *Subscription, found findings) {
	next := *entry
	entry.Answer, entry.Advice = "", adviceOf(found.problems)
	answer, reasons := upgrade.Safe, found.unknowns
	if c.installed == nil && len(reasons) == 0 {
		reasons = []string{"nothing is installed yet"}
	}
	if len(reasons) > 0 {
		answer = upgrade.Unknown
	}
	if len(found.problems) > 0 {
		answer, reasons = upgrade.Unsafe, append([]string{reasonsOf(found.problems)}, reasons...)
	} else if advice := slices.Concat(found.unknownAdvice, unknownVersionAdvice(c.observations)); len(advice) > 0 {
		entry.Advice = advice
	}
	switch {
	case len(found.problems) > 0:
	case next.Answer == upgrade.Unsafe && c.upgradesUnasked():
		unasked := "OLM upgrades it without asking, and " + next.Reason
		answer, reasons = upgrade.Unsafe, append(slices.Clip(reasons), unasked)
		entry.Advice = next.Advice
	case c.installed != nil:
		if later, reason := c.assessUnaskedUpgrades(); answer.And(later) != answer {
			answer, reasons = later, append(slices.Clip(reasons), reason)
			entry.Advice = c.holdAdvice()
		}
	}
	entry.conclude(answer, cmp.Or(strings.Join(reasons, "; "), "nothing is in the way"))
}

func reasonsOf(problems []Problem) string {
	var reasons []string
	for _, p := range problems {
		reasons = append(reasons, p.Reason)
	}
	return strings.Join(reasons, "; ")
}

// adviceOf returns fixes of which any one mends all the problems. The result is not nil.
func adviceOf(problems []Problem) []string {
	var firsts []string
	for _, p := range problems {
		if len(p.Advice) > 0 && !slices.Contains(firsts, p.Advice[0]) {
			firsts = append(firsts, p.Advice[0])
		}
	}
	switch len(firsts) {
	case 0:
		return []string{}
	case 1:
		return problems[slices.IndexFunc(problems, func(p Problem) bool { return len(p.Advice) > 0 })].Advice
	}
	return []string{strings.Join(firsts, "; also, ")}
}

// targetAt names the catalog of a step, and nameAt its OpenShift. Both are "" on any other Kubernetes.
func (c course) targetAt(step int) string { return targetName(c.openShifts[step]) }

func (c course) nameAt(step int) string { return openShiftName(c.openShifts[step]) }
