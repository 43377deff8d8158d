package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// summary says, a sentence at a time, what changes for users who upgrade to the release.
func (n *nextRelease) summary(plan *Plan) ([]string, error) {
	m := plan.Project.Matrix
	var lines []string
	for _, a := range m.ConstrainedAxes() {
		if supported := m.Supported(n.Version, a); !supported.IsEmpty() {
			lines = append(lines, fmt.Sprintf("Works with %s %s.", a.Title, a.Describe(supported)))
		}
		if n.upgradeFrom != nil {
			lines = append(lines, n.summarizeAxis(m, a)...)
		}
	}
	if n.upgradeFrom != nil {
		lines = append(lines, n.summarizeStreams(m)...)
	}
	moved, err := n.summarizeDefault(plan.Project)
	if err != nil {
		return nil, err
	}
	return slices.Concat(lines, moved, n.summarizeEndOfLife(m), n.summarizeTargets(plan)), nil
}

// summarizeEndOfLife names the operand versions that have reached their end of life because asOf moved.
func (n *nextRelease) summarizeEndOfLife(m *matrix.Matrix) []string {
	ended := m.EOL.Without(n.project.Matrix.EOL)
	if ended.IsEmpty() {
		return nil
	}
	operand, asOf := m.Operand(), textutil.FormatDate(m.AsOf)
	return []string{fmt.Sprintf("By %s, %s %s has ended.", asOf, operand.Title, operand.Describe(ended))}
}

// summarizeAxis names the versions of an axis that the release gains and drops.
func (n *nextRelease) summarizeAxis(m *matrix.Matrix, a axis.Axis) []string {
	before, now := m.Supported(n.upgradeFrom.Version, a), m.Supported(n.Version, a)
	var sentences []string
	if gained := now.Without(before); !gained.IsEmpty() {
		sentences = append(sentences, fmt.Sprintf("Gains %s %s.", a.Title, a.Describe(gained)))
	}
	for _, line := range axis.Among(m.Scale(a).Lines, before.Without(now)) {
		sentences = append(sentences, fmt.Sprintf("Drops %s %s: %s.", a.Title, line, n.adviceForDropped(m, a, line)))
	}
	return sentences
}

// adviceForDropped says what the users of a line that the release drops must do.
func (n *nextRelease) adviceForDropped(m *matrix.Matrix, a axis.Axis, line axis.Version) string {
	answer, err := streamsync.Select(m, n.Version, streamsync.Request{With: map[string]string{a.Name: line.String()}})
	if err != nil {
		return fmt.Sprintf("whether a stream still serves it cannot be told (%v)", err)
	}
	if answer.Selection != nil {
		return fmt.Sprintf("its users must set %s to %s", m.Field(), answer.Stream)
	}
	stay := fmt.Sprintf("no stream serves it, so its users must stay on %s", n.upgradeFrom.Version)
	for _, later := range n.laterReleases() {
		if m.Supported(later, a).Overlaps(line.Set()) {
			return fmt.Sprintf("%s or go past it to %s", stay, later)
		}
	}
	return fmt.Sprintf("%s or upgrade %s first", stay, a.Title)
}

// summarizeStreams names the streams that are added or retired, and says where aliases move.
func (n *nextRelease) summarizeStreams(m *matrix.Matrix) []string {
	before, now := streamsync.TableOf(m, n.upgradeFrom.Version), streamsync.TableOf(m, n.Version)
	var lines []string
	if added := installableOnlyIn(now, before); added != "" {
		lines = append(lines, fmt.Sprintf("%s gains %s.", m.Field(), added))
	}
	if retired := installableOnlyIn(before, now); retired != "" {
		lines = append(lines,
			fmt.Sprintf("%s retires %s: whoever is pinned there must choose another.", m.Field(), retired))
	}
	refs := map[string]string{}
	for _, s := range before.Streams {
		refs[s.Name] = s.Ref
	}
	for _, s := range now.Streams {
		if old := refs[s.Name]; s.Ref != "" && old != "" && old != s.Ref {
			lines = append(lines, fmt.Sprintf("%s moves from %s to %s.", s.Name, old, s.Ref))
		}
	}
	return lines
}

// installableOnlyIn lists the streams that a can install and b cannot. It leaves out "default",
// which every release accepts.
func installableOnlyIn(a, b *selector.Table) string {
	var names []string
	for _, s := range a.Streams {
		inBoth := slices.ContainsFunc(b.Streams, func(other selector.Stream) bool {
			return other.Name == s.Name && !other.Retired
		})
		if !s.Retired && s.Name != matrix.DefaultStream && !inBoth {
			names = append(names, s.Name)
		}
	}
	return strings.Join(names, ", ")
}
