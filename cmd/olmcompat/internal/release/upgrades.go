package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// targetUpgrades answers what the project's OLM does in one target's catalog, and whether that is safe.
type targetUpgrades struct {
	graph *graph.Package
	catalog.Output
	matrix   *matrix.Matrix
	assessor *upgrade.Assessor
}

func upgradesOf(p *catalog.Project, outputs []catalog.Output) []targetUpgrades {
	assessor := upgrade.NewAssessor(p.Matrix, preflight.NewChecker(p.Matrix, p.Bundles()...))
	targets := make([]targetUpgrades, len(outputs))
	for i, o := range outputs {
		targets[i] = targetUpgrades{graph.Packages(o.Catalog)[0], o, p.Matrix, assessor}
	}
	return targets
}

func (t targetUpgrades) subscription(channel string, installed graph.Release) graph.Subscription {
	on := t.matrix.Target(t.Target).Platform
	return graph.Subscription{OLM: graph.OLM(t.matrix.OLM), Channel: channel, Installed: &installed, Platform: on}
}

// next returns the release that OLM installs next in a channel, if any.
func (t targetUpgrades) next(channel string, installed graph.Release) (graph.Release, bool) {
	return t.graph.Next(t.subscription(channel, installed))
}

// objection says what speaks against an upgrade, as the end of a sentence about it. It is "" if the upgrade is safe.
func (t targetUpgrades) objection(channel string, from, to graph.Release) string {
	s := t.subscription(channel, from)
	assessment := t.assessor.Assess(upgrade.State{
		Catalog:   &upgrade.Catalog{Name: t.Target, Graph: t.graph, Platform: s.Platform},
		OLM:       s.OLM,
		Channels:  []string{channel},
		Installed: &from,
	}, upgrade.Operator{To: to})
	switch assessment.Answer() {
	case upgrade.Safe:
		return ""
	case upgrade.Unknown:
		return "is not known to be safe: " + assessment.String()
	}
	return "is not safe: " + assessment.String()
}

// channelSentences collects sentences that name channels, and merges those that are otherwise the same.
type channelSentences struct {
	order    []aroundChannels
	channels map[aroundChannels][]string
}

// aroundChannels is the text before and after the channels in a sentence.
type aroundChannels struct{ before, after string }

// add adds a sentence that ends with the channel.
func (s *channelSentences) add(start, channel string) {
	s.insert(aroundChannels{start + ": ", "."}, channel)
}

// addObjection adds a sentence about the upgrade from some releases, which ends with what speaks against it.
func (s *channelSentences) addObjection(upgrade, objection, channel string) {
	s.insert(aroundChannels{"In ", fmt.Sprintf(", the upgrade %s %s.", upgrade, objection)}, channel)
}

func (s *channelSentences) insert(text aroundChannels, channel string) {
	if s.channels == nil {
		s.channels = map[aroundChannels][]string{}
	}
	if s.channels[text] == nil {
		s.order = append(s.order, text)
	}
	s.channels[text] = append(s.channels[text], channel)
}

func (s *channelSentences) lines() []string {
	lines := make([]string, len(s.order))
	for i, text := range s.order {
		lines[i] = text.before + strings.Join(s.channels[text], ", ") + text.after
	}
	return lines
}

// mergeTargets merges the summaries of all targets. A sentence that is true of only some targets is prefixed with
// their names.
func mergeTargets(targets []targetUpgrades, summarize func(targetUpgrades) []string) []string {
	var lines, all []string
	trueOf := map[string][]string{}
	for _, t := range targets {
		all = append(all, t.Target)
		for _, line := range summarize(t) {
			if len(trueOf[line]) == 0 {
				lines = append(lines, line)
			}
			if !slices.Contains(trueOf[line], t.Target) {
				trueOf[line] = append(trueOf[line], t.Target)
			}
		}
	}
	for i, line := range lines {
		if len(trueOf[line]) < len(all) {
			lines[i] = textutil.Ranges(trueOf[line], all) + ": " + line
		}
	}
	return lines
}
