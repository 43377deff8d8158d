package release

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Withdrawal takes releases out of every channel. It has two steps, since a release that is withdrawn may have faults
// that would stop the project from loading: load the project of its Matrix, and then call [Withdrawal.Prepare].
type Withdrawal struct {
	// Matrix is the matrix with the releases in avoid.
	Matrix   *matrix.Matrix
	releases version.Set
	change   fileio.FileChange
}

// NewWithdrawal adds a row to the matrix's avoid, in memory, unless that has the releases already. The note says why.
func NewWithdrawal(m *matrix.Matrix, releases version.Set, note string) (*Withdrawal, error) {
	if releases.IsOpen() {
		return nil, fmt.Errorf("%s has no end, so it would withdraw future releases too", releases)
	}
	before, err := fileio.ReadFile(m.File, fileio.MaxMatrixSize)
	if err != nil {
		return nil, err
	}
	file, err := yamledit.Parse(before, m.File)
	if err != nil {
		return nil, err
	}
	var withdrawn version.Set
	for _, row := range m.Avoid {
		withdrawn = withdrawn.Union(row.Operator)
	}
	same := slices.IndexFunc(m.Avoid, func(row matrix.Withdrawal) bool { return row.Operator.Equal(releases) })
	row := []string{"operator", releases.String()}
	if note != "" {
		row = append(row, "note", note)
	}
	switch root := file.Roots[0]; {
	case !withdrawn.Covers(releases):
		appendRow(root, "avoid", row...)
	case same >= 0 && note != "" && note != m.Avoid[same].Note:
		rows := slices.Clone(yamledit.Items(root, "avoid"))
		if len(yamledit.Keys(rows[same])) > 0 {
			yamledit.SetText(rows[same], "note", note)
		} else {
			rows[same] = flowRow(row...)
			yamledit.SetItems(root, "avoid", rows)
		}
	}
	w := &Withdrawal{releases: releases, change: fileio.FileChange{Path: m.File, Before: before}}
	if w.change.After, err = file.Bytes(); err != nil {
		return nil, err
	}
	w.Matrix, err = matrix.Parse(w.change.After, m.File)
	return w, err
}

// Prepare works out the catalogs without the releases, and who is affected. It writes nothing.
// A [diag.RefusedError] means that the catalog would be unsafe without them.
func (w *Withdrawal) Prepare(p *catalog.Project) (*Plan, error) {
	withdrawn := slices.DeleteFunc(p.Versions(), func(v version.Version) bool { return !w.releases.Contains(v) })
	if len(withdrawn) == 0 {
		return nil, diag.Unreadable(p.Matrix.PositionOf("bundles"),
			fmt.Sprintf("there is no release %s to withdraw", w.releases),
			"the releases are "+version.Describe(p.Versions(), p.Versions()))
	}
	outputs, err := p.Build()
	if err != nil {
		return nil, err
	}
	plan := &Plan{Project: p, Outputs: outputs, Warnings: warningsOf(outputs)}
	plan.Changes = fileio.WithoutUnchanged([]fileio.FileChange{w.change})
	plan.Summary = []string{"Withdraws " + version.Describe(withdrawn, p.Versions()) + "."}

	if p.HubMode != "" {
		plan.Warnings = append(plan.Warnings, diag.Finding{
			Rule:     diag.RuleNotPublished,
			Severity: diag.Warning,
			Position: p.Matrix.PositionOf("published"),
			Package:  p.Matrix.Package,
			Message: "this changes only the generated catalog: a hub that builds its channels from the bundles " +
				"goes on offering the release until a later one passes it by",
			Hint: "run 'olmcompat publish' to see who still gets it there",
		})
	}

	kept, keptMatrix := *p, *p.Matrix
	kept.Matrix, keptMatrix.Avoid = &keptMatrix, slices.Clone(p.Matrix.Avoid)
	for i, row := range keptMatrix.Avoid {
		keptMatrix.Avoid[i].Operator = row.Operator.Without(w.releases)
	}
	before, err := kept.Build()
	if refusal, refused := errors.AsType[*diag.RefusedError](err); refused {
		const format = "Who is affected cannot be told, as there is no catalog to compare with: %s."
		plan.Summary = append(plan.Summary, fmt.Sprintf(format, refusal.Findings[0].Message))
		return plan, nil
	} else if err != nil {
		return nil, err
	}
	old := map[string]targetUpgrades{}
	for _, t := range upgradesOf(&kept, before) {
		old[t.Target] = t
	}
	plan.Summary = append(plan.Summary, mergeTargets(upgradesOf(p, outputs), func(now targetUpgrades) []string {
		return w.summarizeChannels(old[now.Target], now)
	})...)
	return plan, nil
}

// summarizeChannels says what becomes of the subscribers of each channel that had a withdrawn release.
func (w *Withdrawal) summarizeChannels(before, now targetUpgrades) []string {
	var sentences channelSentences
	for _, channel := range before.Channels {
		if !slices.ContainsFunc(channel.Members, w.releases.Contains) {
			continue
		}
		switch {
		case now.matrix.Target(now.Target).Frozen:
			sentences.add("The target is frozen, so it stays in", channel.Name)
		case now.graph.Channel(channel.Name) == nil:
			sentences.add("Subscribers must switch channels, as nothing is left in", channel.Name)
		default:
			w.describeRoutes(before, now, channel.Name, &sentences)
		}
	}
	if len(sentences.order) == 0 {
		return []string{"No channel had it."}
	}
	return sentences.lines()
}

// describeRoutes says where those go who run a withdrawn release of a channel, or who were about to upgrade to one.
func (w *Withdrawal) describeRoutes(before, now targetUpgrades, channel string, sentences *channelSentences) {
	type outcome struct {
		text     string
		isUnsafe bool
	}
	var outcomes []outcome
	who, objections := map[outcome][]graph.Release{}, map[outcome]string{}
	head, _ := now.graph.Channel(channel).Head()
	for _, from := range graph.SortedReleases(before.graph.Channel(channel).Members()) {
		was, hadUpgrade := before.next(channel, from)
		isWithdrawn := w.releases.Contains(from.Version)
		if !isWithdrawn && (!hadUpgrade || !w.releases.Contains(was.Version)) {
			continue
		}
		o := outcome{text: "wait for the next release"}
		if to, found := now.next(channel, from); found {
			o.text = "upgrade to " + to.String()
			if objection := now.objection(channel, from, to); objection != "" {
				o = outcome{text: "to " + to.String(), isUnsafe: true}
				objections[o] = objection
			}
		} else if head.Compare(from) > 0 {
			o.text = "have no upgrade"
		}
		if who[o] == nil {
			outcomes = append(outcomes, o)
		}
		who[o] = append(who[o], from)
	}
	for _, o := range outcomes {
		releases := graph.DescribeReleases(who[o], before.graph.Releases())
		if o.isUnsafe {
			sentences.addObjection(fmt.Sprintf("from %s %s", releases, o.text), objections[o], channel)
		} else {
			sentences.add(fmt.Sprintf("Subscribers on %s %s in", releases, o.text), channel)
		}
	}
}
