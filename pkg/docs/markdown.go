package docs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/escape"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
)

// Markdown gives the tables, newest first, under second-level headings.
func (t *Table) Markdown(o Options) string {
	var b strings.Builder
	name := escape.Markdown(t.Package)
	if t.Deprecated != "" {
		fmt.Fprintf(&b, "> **%s is deprecated.** %s\n\n", name, escape.Markdown(t.Deprecated))
	}
	if t.aboutOperand() {
		fmt.Fprintf(&b, "## %s by %s version\n\n%s\n\n%s\n", name, escape.Markdown(t.Operand.Title), t.advice(escape.Markdown), t.byVersion())
	}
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

// aboutOperand is false for a matrix that speaks only of other axes.
func (t *Table) aboutOperand() bool { return len(t.Istio) > 0 || len(t.Axes) == 0 }

// advice passes the matrix's own words through an escape.
func (t *Table) advice(escaped func(string) string) string {
	title, field := escaped(t.Operand.Title), escaped(t.Field)
	advice := "No channel stops at the last release for " + prose.A(title) + " version, so check this table before each upgrade."
	if slices.ContainsFunc(t.Istio, func(row Istio) bool { return row.Channel != "" }) {
		advice = "Follow the channel for your " + title + " version: it holds only releases that support it."
	}
	switch {
	case t.InstallsIstio:
		advice += " " + field + " chooses the " + title + " that is installed."
	case t.hasStreams():
		advice += " Other releases work too if you set " + field + " as shown."
	}
	switch {
	case !slices.ContainsFunc(t.Releases, func(r Release) bool { return r.Default != "" }):
	case t.matrix.Selector.Follows():
		advice += " Left unset, it moves to each release's default, in any channel."
	default:
		advice += " Left unset, it stays at the default of the release that first installed it."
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

func (t *Table) byVersion() string {
	rows := [][]string{{escape.Markdown(t.Operand.Title), "Releases", "Channel", escape.Code(t.Field), "End of life", "Notes"}}
	for _, row := range newestFirst(t.Istio) {
		releases, eol := t.releaseRanges(row.Operators), ""
		if releases == "" {
			releases = "none"
		}
		if row.EOL {
			eol = "yes"
		}
		rows = append(rows, []string{
			row.Version, releases, codes(row.Channel), t.groupsCell(t.pinGroups(row)), eol, escape.Markdown(strings.Join(row.Notes, " ")),
		})
	}
	return markdownTable(rows)
}

func (t *Table) byRelease() string {
	var others []string
	for _, a := range t.Axes {
		others = append(others, escape.Markdown(a.Title))
	}
	rows := [][]string{slices.Concat([]string{"Release", escape.Markdown(t.Operand.Title)}, others, []string{escape.Code(t.Field), "Default", "Channels", "Notes"})}
	for _, release := range newestFirst(t.Releases) {
		cells, note := []string{release.Version, t.versionRanges(release.Istio)}, ""
		if t.aboutOperand() {
			cells[1] = cmp.Or(cells[1], noneListed)
		}
		for _, set := range release.With {
			cells = append(cells, escape.Markdown(cmp.Or(set, noneListed)))
		}
		if status := release.status(); status != "" {
			note = strings.TrimSpace("**" + status + ".** " + escape.Markdown(release.Note))
		}
		rows = append(rows, append(cells, t.groupsCell(t.streamGroups(release)), codes(release.Default), codes(release.Channels...), note))
	}
	return markdownTable(rows)
}

const noneListed = "none listed"

func codes(names ...string) string {
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i] = escape.Code(name)
	}
	return strings.Join(cells, ", ")
}

func (t *Table) groupsCell(groups []group) string {
	if !t.hasStreams() {
		return ""
	}
	cells := make([]string, len(groups))
	for i, g := range groups {
		cells[i] = strings.TrimSpace(codes(g.Names...) + " " + escape.Markdown(g.With))
	}
	return strings.Join(cells, "; ")
}

// markdownTable leaves out the columns that hold only their heading.
func markdownTable(rows [][]string) string {
	rows = slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0])))
	var used []int
	for column := range rows[0] {
		if column == 0 || len(rows) == 2 && column == 1 || slices.ContainsFunc(rows[2:], func(row []string) bool { return row[column] != "" }) {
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
