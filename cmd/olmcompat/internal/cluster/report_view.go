package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// view is what every form of a report shows. All of it is plain text.
type view struct {
	Title, Summary string
	Answer         upgrade.Answer
	Running        []string
	// Ahead is the heading of the column that holds each row's Ahead.
	Ahead string
	Rows  []viewRow
	// Notes says what the answers rest on.
	Notes []string
}

type viewRow struct {
	Namespace, Name, Package, Channel, Installed string
	// Ahead is the next release or, for a move, the last OpenShift on which something has to be done.
	Ahead, Result string
	Answer        upgrade.Answer
	// Heading and Facts say more. There are no facts if the row says it all.
	Heading string
	Facts   []fact
}

// Operator names the row's object.
func (r viewRow) Operator() string { return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

type fact struct{ Label, Text string }

func (r *Report) view() view {
	v := view{
		Title:   "Are the next operator upgrades safe?",
		Answer:  r.answer(),
		Running: r.runningLines(),
		Ahead:   "Next",
	}
	good, bad := "safe", "not safe"
	if goal := r.To.String(); goal != "" {
		v.Title, v.Ahead = "Is the cluster ready for "+goal+"?", "Act on"
		good, bad = "ready", "not ready"
	}
	words := map[upgrade.Answer]string{upgrade.Safe: good, upgrade.Unsafe: bad, upgrade.Unknown: "unknown"}
	counts, isPartlyChecked := map[upgrade.Answer]int{}, false
	for _, s := range slices.Concat(r.Subscriptions, r.Unmanaged) {
		row := s.row(r.To != Goal{}, !r.isOfAll)
		if row.Result == "" && r.isPartlyChecked(s) {
			row.Result, isPartlyChecked = partlyChecked, true
		}
		row.Result = cmp.Or(row.Result, words[row.Answer])
		if len(s.BlockedBy) > 0 && len(s.Problems) == 0 {
			row.Result += ", but blocked"
		}
		if s.Kind == installed.CSVKind.Name {
			row.Result += ", unmanaged"
		}
		v.Rows = append(v.Rows, row)
		counts[row.Answer]++
	}
	var parts []string
	for _, answer := range []upgrade.Answer{upgrade.Unsafe, upgrade.Unknown, upgrade.Safe} {
		if counts[answer] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[answer], words[answer]))
		}
	}
	v.Summary = map[upgrade.Answer]string{upgrade.Safe: "Yes", upgrade.Unsafe: "No", upgrade.Unknown: "Unknown"}[v.Answer]
	if v.Answer == upgrade.Safe && isPartlyChecked {
		v.Summary += ", as far as could be checked"
	}
	if len(parts) == 0 {
		v.Summary += ". No operator was found."
	} else {
		v.Summary += fmt.Sprintf(". Of %s: %s.", textutil.Count(len(v.Rows), "operator"), strings.Join(parts, ", "))
	}
	v.Notes = r.notes()
	return v
}

// partlyChecked is the result of an upgrade that nothing speaks against, but whose manifests were not seen.
const partlyChecked = "safe as far as checked"

func (r *Report) isPartlyChecked(s Subscription) bool {
	return s.Safe && len(s.Unchecked) > 0 && r.To == Goal{}
}

func (r *Report) notes() (notes []string) {
	var withoutMatrix, unchecked, blocked int
	for _, s := range r.Subscriptions {
		if s.Matrix == "" {
			withoutMatrix++
		}
		if r.isPartlyChecked(s) {
			unchecked++
		}
		if len(s.BlockedBy) > 0 && len(s.Problems) == 0 {
			blocked++
		}
	}
	note := func(n int, noun, format string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(format, textutil.Count(n, noun)))
		}
	}
	note(blocked, "operator", "Blocked: a neighbour's problem stops the upgrades of %s.")
	note(len(r.Unmanaged), "CSV", "Unmanaged: no Subscription upgrades %s.")
	note(withoutMatrix, "operator", "There is no matrix for %s, so only what OLM does is checked there.")
	note(unchecked, "upgrade", "OLM may yet refuse %s whose manifests are not at hand.")
	for _, c := range r.Catalogs {
		on := ""
		if c.OpenShift != "" {
			on = " for " + c.OpenShift
		}
		notes = append(notes, "Catalog"+on+": "+c.Ref)
	}
	return notes
}

func (r *Report) runningLines() (lines []string) {
	for _, v := range r.Running {
		lines = append(lines, fmt.Sprintf("%s %s (%s)", v.Title, cmp.Or(v.Version, "of unknown version"), v.Source))
	}
	return lines
}

func (s Subscription) row(isAboutMove, showsAll bool) viewRow {
	row := viewRow{
		Namespace: s.Namespace, Name: s.Name, Package: s.Package, Heading: s.heading(),
		Channel: strings.Join(s.Channels, ", "), Installed: s.Installed, Ahead: s.Next, Answer: s.overall(),
	}
	var causes []string
	for _, p := range s.Problems {
		if !slices.Contains(causes, string(p.Cause)) {
			causes = append(causes, string(p.Cause))
		}
	}
	row.Result = strings.Join(causes, ", ")
	if isAboutMove {
		row.Ahead = ""
		if i := slices.IndexFunc(s.Problems, func(p Problem) bool { return p.Latest != "" }); i >= 0 {
			row.Ahead = s.Problems[i].Latest
		}
	}
	switch {
	case showsAll:
		row.Facts = s.upgradeFacts()
	case isAboutMove || len(s.Problems) > 0 && s.Next == "":
		row.Facts = s.obstacleFacts()
	case row.Answer != upgrade.Safe || s.InstallPlan+s.Hold != "" || s.Capped:
		row.Facts = append(s.upgradeFacts(), problemFacts(s.Problems)...)
	}
	return row
}

func (s Subscription) heading() string {
	heading := fmt.Sprintf("%s: package %s", kube.Describe(s.Kind, s.Namespace, s.Name), s.Package)
	if len(s.Channels) > 0 {
		heading += ", channel " + strings.Join(s.Channels, ", ")
	}
	return heading
}

// obstacleFacts says what is in the way, and what is not known.
func (s Subscription) obstacleFacts() []fact {
	if s.overall() == upgrade.Safe {
		return nil
	}
	if len(s.Problems) == 0 {
		return append([]fact{{string(s.Answer), s.Reason}}, adviceFacts(s.Advice)...)
	}
	facts := problemFacts(s.Problems)
	for _, text := range s.unknowns {
		facts = append(facts, fact{"unknown", text})
	}
	return facts
}

func problemFacts(problems []Problem) (facts []fact) {
	for i, p := range problems {
		cause := string(p.Cause)
		if p.Target != "" {
			cause += " on " + strings.TrimPrefix(p.Target, "v")
		}
		facts = append(facts, fact{"problem", cause + ": " + p.Reason})
		if i+1 == len(problems) || !slices.Equal(p.Advice, problems[i+1].Advice) {
			facts = append(facts, adviceFacts(p.Advice)...)
		}
	}
	return facts
}

func adviceFacts(advice []string) (facts []fact) {
	label := "advice"
	for _, text := range advice {
		facts, label = append(facts, fact{label, text}), "or"
	}
	return facts
}

func (r Resource) String() string { return kube.Describe(r.Kind, r.Namespace, r.Name) }

// upgradeFacts describes the present state and the next upgrade.
func (s Subscription) upgradeFacts() (facts []fact) {
	add := func(label, format string, args ...any) {
		facts = append(facts, fact{label, fmt.Sprintf(format, args...)})
	}
	for _, resource := range s.Resources {
		add("resource", "%s, %s %s", resource, cmp.Or(s.Field, matrix.DefaultField), cmp.Or(resource.Version, "unset"))
	}
	switch {
	case s.Installed == "":
		add("installed", "%s", s.Present)
	case s.Matrix == "":
		add("installed", "%s", s.Installed)
	case s.Supported:
		add("installed", "%s, supported: %s", s.Installed, s.Present)
	default:
		add("installed", "%s, NOT SUPPORTED: %s", s.Installed, s.Present)
	}
	add("next", "%s, %s: %s", cmp.Or(s.Next, "none"), s.safety(), s.Reason)
	if s.Safe && len(s.Unchecked) > 0 {
		add("unchecked", "%s", strings.Join(s.Unchecked, "; "))
	}
	switch {
	case s.InstallPlan == "":
	case s.Approved:
		add("plan", "%s is approved", s.InstallPlan)
	default:
		add("plan", "%s waits for approval", s.InstallPlan)
	}
	if s.Hold != "" {
		add("held", "%s", s.Hold)
	}
	if s.Capped {
		add("range", "is now %s", s.Range)
	}
	return append(facts, adviceFacts(s.Advice)...)
}

func (s Subscription) safety() string {
	switch {
	case s.Answer == upgrade.Unknown:
		return "UNKNOWN"
	case !s.Safe:
		return "NOT SAFE"
	case s.Verdict == axis.Untested:
		return "safe but untested"
	case len(s.Unchecked) > 0:
		return partlyChecked
	}
	return "safe"
}
