package release

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// keepOutOfRecord keeps the new bundle from counting as published, where the record is a folder of bundles. Such a
// folder shows neither which of them are out nor in what order they came, so the matrix has to.
func (e *editor) keepOutOfRecord() error {
	cutoff := e.m.PublishedReleases
	isInFolder := fileio.IsInside(e.m.Path(e.m.Published.Ref), e.dir)
	if e.project.HubMode == "" || cutoff.IsEmpty() && !isInFolder || isListedBackport(e.m, e.Version) {
		return nil
	}
	higher := slices.DeleteFunc(e.project.Versions(), e.Version.GTE)
	switch {
	case len(higher) > 0:
		appendRow(e.root, "backports", "operator", e.Version.String(), "after", higher[len(higher)-1].String())
	case !e.m.IsRecorded(e.Version):
	case cutoff.IsEmpty():
		folder := yamledit.Get(e.root, "published")
		record := flowRow("bundles", folder.Value, "operator", version.Below(e.Version).String())
		record.LineComment = folder.LineComment
		yamledit.Set(e.root, "published", record)
	default:
		narrowed := cutoff.Intersect(version.Below(e.Version))
		yamledit.SetText(yamledit.Get(e.root, "published"), "operator", narrowed.String())
	}
	return nil
}

func isListedBackport(m *matrix.Matrix, release version.Version) bool {
	return slices.ContainsFunc(m.Backports, func(b matrix.Backport) bool { return b.Operator.EQ(release) })
}

// addChannel adds a rule for the channel that the options name, unless the matrix makes that channel already.
func (e *editor) addChannel() error {
	if e.Channel == "" || e.makesChannel() {
		return nil
	}
	if len(yamledit.Items(e.root, "channels")) == 0 {
		// The channel that a matrix has by default must stay, and stay first.
		appendRow(e.root, "channels", "name", e.m.Channels[0].Name)
	}
	if version.IsPrerelease(e.Version) {
		appendRow(e.root, "channels", "name", e.Channel, "prereleases", "only")
	} else {
		appendRow(e.root, "channels", "name", e.Channel, "operator", version.MinorOf(e.Version).String())
	}
	return nil
}

// makesChannel reports whether a rule has the requested name, or is a pattern that gives it to the new release.
func (e *editor) makesChannel() bool {
	return slices.ContainsFunc(e.m.Channels, func(rule matrix.ChannelRule) bool {
		return rule.Name == e.Channel || rule.Operator.Contains(e.Version) && rule.CanName(e.Channel)
	})
}

// appendRow adds a row of alternating keys and texts to a top-level list, in the style of its last row.
func appendRow(root *yaml.Node, list string, pairs ...string) {
	rows := slices.Clone(yamledit.Items(root, list))
	row := flowRow(pairs...)
	if len(rows) > 0 && rows[len(rows)-1].Kind == yaml.MappingNode {
		row.Style = rows[len(rows)-1].Style & yaml.FlowStyle
	}
	yamledit.SetItems(root, list, append(rows, row))
}

func flowRow(pairs ...string) *yaml.Node {
	row := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for _, text := range pairs {
		row.Content = append(row.Content, yamledit.String(text))
	}
	return row
}
