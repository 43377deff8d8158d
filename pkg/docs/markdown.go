package docs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/escape"
)

// Markdown gives the tables, newest first, under second-level headings.
func (t *Table) Markdown(o Options) string {
	var b strings.Builder
	name := escape.Markdown(t.Package)
	if t.Deprecated != "" {
		fmt.Fprintf(&b, "> **%s is deprecated.** %s\n\n", name, escape.Markdown(t.Deprecated))
	}
	fmt.Fprintf(&b, "## %s by Istio version\n\n%s\n\n%s\n", name, t.advice(), t.byIstio())
	fmt.Fprintf(&b, "## %s by release\n\n%s\n", name, t.byRelease())
	if limits := t.limits(); len(limits) > 0 {
		b.WriteString("## Limits on upgrades\n\n")
		for _, limit := range limits {
			fmt.Fprintf(&b, "- %s\n", escape.Markdown(limit))
		}
		b.WriteString("\n")
	}
	release, stay := t.sampleStay(o)
	fmt.Fprintf(&b, "## Staying on a release\n\n%s For %s:\n\n%s\n%s\n\n%s",
		stayAdvice, release.Version, escape.Fence("yaml", stay[0]), stayAdviceV1, escape.Fence("yaml", stay[1]))
	return b.String()
}

func (t *Table) advice() string {
	advice := "No channel stops at the last release for an Istio version, so check this table before each upgrade."
	if slices.ContainsFunc(t.Istio, func(row Istio) bool { return row.Channel != "" }) {
		advice = "Follow the channel for your Istio version: it holds only releases that support it."
	}
	switch {
	case t.InstallsIstio:
		advice += " spec.version chooses the Istio that is installed."
	case t.hasStreams():
		advice += " Other releases work too if you set spec.version as shown."
	}
	return advice
}

// limits describes the gates, and the channels that were ended by hand.
func (t *Table) limits() []string {
	var limits []string
	for _, gate := range t.Gates {
		limits = append(limits, strings.TrimSpace(fmt.Sprintf("Releases %s accept upgrades only from %s. %s", gate.To, gate.From, gate.Note)))
	}
	for _, channel := range t.built.Channels {
		if channel.Rule.Deprecated != "" {
			limits = append(limits, fmt.Sprintf("Channel %s is deprecated. %s", channel.Name, channel.Rule.Deprecated))
		}
	}
	return limits
}

func (t *Table) byIstio() string {
	rows := [][]string{{"Istio", "Releases", "Channel", "`spec.version`", "End of life", "Notes"}}
	for _, row := range newestFirst(t.Istio) {
		releases, eol := t.releaseRanges(row.Operators), ""
		if releases == "" {
			releases = "none"
		}
		if row.EOL {
			eol = "yes"
		}
		rows = append(rows, []string{
			row.Version, releases, codes(row.Channel), groupsCell(t.pinGroups(row)), eol, escape.Markdown(strings.Join(row.Notes, " ")),
		})
	}
	return markdownTable(rows)
}

func (t *Table) byRelease() string {
	rows := [][]string{{"Release", "Istio", "`spec.version`", "Channels", "Notes"}}
	for _, release := range newestFirst(t.Releases) {
		istio, note := t.istioRanges(release.Istio), ""
		if istio == "" {
			istio = "none listed"
		}
		if status := release.status(); status != "" {
			note = strings.TrimSpace("**" + status + ".** " + escape.Markdown(release.Note))
		}
		rows = append(rows, []string{release.Version, istio, groupsCell(t.streamGroups(release)), codes(release.Channels...), note})
	}
	return markdownTable(rows)
}

func codes(names ...string) string {
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i] = escape.Code(name)
	}
	return strings.Join(cells, ", ")
}

func groupsCell(groups []group) string {
	cells := make([]string, len(groups))
	for i, g := range groups {
		cells[i] = strings.TrimSpace(codes(g.Names...) + " " + g.With)
	}
	return strings.Join(cells, "; ")
}

// markdownTable leaves out the columns that hold only their heading.
func markdownTable(rows [][]string) string {
	rows = slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0])))
	var used []int
	for column := range rows[0] {
		if column < 2 || slices.ContainsFunc(rows[2:], func(row []string) bool { return row[column] != "" }) {
			used = append(used, column)
		}
	}
	var b strings.Builder
	for _, row := range rows {
		for _, column := range used {
			b.WriteString("| " + row[column] + " ")
		}
		b.WriteString("|\n")
	}
	return b.String()
}
