package supportpage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Markdown returns the tables, newest first, under second-level headings.
func (t *Table) Markdown(o Options) string {
	var b strings.Builder
	name := textutil.EscapeMarkdown(t.Package)
	if t.Deprecated != "" {
		fmt.Fprintf(&b, "> **%s is deprecated.** %s\n\n", name, textutil.EscapeMarkdown(t.Deprecated))
	}
	if t.AsOf != "" {
		fmt.Fprintf(&b, "As of %s.\n\n", t.AsOf)
	}
	if t.aboutOperand() {
		fmt.Fprintf(&b, "## %s by %s version\n\n", name, textutil.EscapeMarkdown(t.Operand.Title))
		fmt.Fprintf(&b, "%s\n\n%s\n", t.advice(textutil.EscapeMarkdown), t.byVersion().markdown())
		if note := t.otherAxesNote(); note != "" {
			fmt.Fprintf(&b, "%s\n\n", textutil.EscapeMarkdown(note))
		}
	}
	fmt.Fprintf(&b, "## %s by release\n\n%s\n", name, t.byRelease().markdown())
	if limits := t.limits(); len(limits) > 0 {
		b.WriteString("## Limits on upgrades\n\n")
		for _, limit := range limits {
			fmt.Fprintf(&b, "- %s\n", textutil.EscapeMarkdown(limit))
		}
		b.WriteString("\n")
	}
	b.WriteString(t.refusalsInMarkdown(o))
	release, stay := t.sampleStay(o)
	b.WriteString("## Staying on a release\n\n")
	fmt.Fprintf(&b, "%s %s For %s:\n\n", stayAdvice, approveAdvice, release.Version)
	fmt.Fprintf(&b, "%s\n", textutil.MarkdownFence("yaml", stay.v0))
	fmt.Fprintf(&b, "%s\n", textutil.MarkdownFence("bash", t.approveFirst(o, release).Code))
	fmt.Fprintf(&b, "%s\n\n%s", stayAdviceV1, textutil.MarkdownFence("yaml", stay.v1))
	return b.String()
}

// refusalsInMarkdown returns the section on OLM v1, or "". It has the commands for the newest release that needs any.
func (t *Table) refusalsInMarkdown(o Options) string {
	refusals := t.refusals(o)
	if len(refusals) == 0 {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "## Under OLM v1\n\n%s\n\n", refusalAdvice)
	var commands string
	for _, r := range refusals {
		fmt.Fprintf(&b, "- %s\n", textutil.EscapeMarkdown(r.sentence()))
		commands = cmp.Or(commands, r.Commands)
	}
	if commands != "" {
		fmt.Fprintf(&b, "\n%s\n\n%s", crdCheckAdvice, textutil.MarkdownFence("bash", commands))
	}
	return b.String() + "\n"
}

// aboutOperand is false for a matrix that limits only other axes than the operand.
func (t *Table) aboutOperand() bool { return len(t.OperandVersions) > 0 || len(t.Axes) == 0 }

// advice returns the paragraph that introduces the table by version. It applies escape to the words that
// come from the matrix.
func (t *Table) advice(escape func(string) string) string {
	title, field := escape(t.Operand.Title), escape(t.Field)
	advice := "No channel stops at the last release for " + textutil.WithArticle(title) +
		" version, so check this table before each upgrade."
	if slices.ContainsFunc(t.OperandVersions, func(row OperandVersion) bool { return row.Channel != "" }) {
		advice = "Follow the channel for your " + title + " version: it holds only releases that support it."
	}
	if t.matrix.Guard.Runs.IsEnabled() {
		advice += " Under OLM v0, a release that has the guard holds back by itself " +
			"any upgrade that does not suit your " + title + "."
	}
	switch {
	case t.InstallsOperand:
		advice += " " + field + " chooses the " + title + " that is installed."
	case t.hasStreams():
		advice += " Other releases work too if you set " + field + " as shown."
	}
	switch {
	case !slices.ContainsFunc(t.Releases, func(r Release) bool { return r.Default != "" }):
		return advice
	case t.matrix.Selector.FollowsDefault():
		return advice + " Left unset, it moves to each release's default, in any channel."
	}
	return advice + " Left unset, it stays at the default of the release that first installed it."
}

// otherAxesNote keeps a reader from combining any release in a row of the table by version with any version beside
// it. It is "" if the table has no other axes.
func (t *Table) otherAxesNote() string {
	if len(t.Axes) == 0 {
		return ""
	}
	var titles []string
	for _, a := range t.Axes {
		titles = append(titles, a.Title)
	}
	return "A row has every version of " + textutil.List(titles) + " that some of its releases work with. " +
		"The table by release says what each one needs."
}

// limits describes the gates, and the channels that the matrix deprecates.
func (t *Table) limits() []string {
	var limits []string
	for _, gate := range t.Gates {
		text := fmt.Sprintf("Releases %s accept upgrades only from %s", gate.To, gate.From)
		if gate.Manual != "" {
			text += ", and only once you have finished the migration " + gate.Manual
		}
		limits = append(limits, strings.TrimSpace(text+". "+gate.Note))
	}
	for _, c := range slices.Backward(t.catalogs) {
		for _, channel := range c.Channels {
			text := fmt.Sprintf("Channel %s is deprecated. %s", channel.Name, channel.Rule.Deprecated)
			if channel.Rule.Deprecated != "" && !slices.Contains(limits, text) {
				limits = append(limits, text)
			}
		}
	}
	return limits
}

func (s displayTable) markdown() string {
	var b strings.Builder
	line := func(texts []string) { b.WriteString("| " + strings.Join(texts, " | ") + " |\n") }
	headings := make([]string, len(s.Headings))
	for i, heading := range s.Headings {
		headings[i] = heading.markdown()
	}
	line(headings)
	line(slices.Repeat([]string{"---"}, len(headings)))
	for _, row := range s.Rows {
		texts := make([]string, len(row))
		for i, c := range row {
			texts[i] = c.markdown()
		}
		line(texts)
	}
	return b.String()
}

func (c cell) markdown() string {
	parts := make([]string, len(c))
	for i, p := range c {
		var words []string
		if p.Mark != "" {
			words = append(words, "**"+p.Mark+".**")
		}
		names := make([]string, len(p.Names))
		for k, name := range p.Names {
			names[k] = textutil.MarkdownCode(name)
		}
		if len(names) > 0 {
			words = append(words, strings.Join(names, ", "))
		}
		parts[i] = strings.TrimSpace(strings.Join(append(words, textutil.EscapeMarkdown(p.Text)), " "))
	}
	return strings.Join(parts, "; ")
}
