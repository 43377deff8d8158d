package diff

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

const noChange = "Nothing changes for subscribers."

// WriteText writes the report for a terminal, with the harmful changes in red if colour is true.
func (r Report) WriteText(w io.Writer, colour bool) error {
	out := bufio.NewWriter(w)
	if len(r.Packages) == 0 {
		fmt.Fprintln(out, noChange)
	}
	for i, p := range r.Packages {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, diag.Printable(p.title()))
		for _, l := range p.outline() {
			text := diag.Printable(l.text)
			if l.harmful && colour {
				text = "\x1b[31m" + text + "\x1b[0m"
			}
			fmt.Fprintln(out, strings.Repeat("  ", l.depth+1)+text)
		}
	}
	return out.Flush()
}

// maxCommentSize is below GitHub's limit of 65,536 characters.
const maxCommentSize = 60_000

// WriteMarkdown writes the report as a pull-request comment. If it would be too
// long for one, it is cut short and says so.
func (r Report) WriteMarkdown(w io.Writer) error {
	var b strings.Builder
	b.WriteString("## What this catalog change does\n\n")
	switch {
	case len(r.Packages) == 0:
		b.WriteString(noChange + "\n")
	case r.hasChannel(func(c Channel) bool { return len(c.Stranded) > 0 }):
		b.WriteString("**It strands subscribers.**\n")
	case r.hasChannel(func(c Channel) bool { return len(c.Refused) > 0 }):
		b.WriteString("**It opens upgrades that OLM refuses.**\n")
	case r.hasDoubt(func(d Doubt) bool { return d.Answer == upgrade.Unsafe }):
		b.WriteString("**It opens upgrades that are not safe.**\n")
	case r.hasDoubt(func(d Doubt) bool { return d.Cause != upgrade.NoManifests }):
		b.WriteString("**It opens upgrades that could not be checked.**\n")
	default:
		b.WriteString("It strands no one.\n")
	}
	for _, p := range r.Packages {
		fmt.Fprintf(&b, "\n### %s\n\n", markdownText(p.title()))
		for _, l := range p.outline() {
			text := markdownText(l.text)
			if l.harmful {
				text = "**" + text + "**"
			}
			fmt.Fprintf(&b, "%s- %s\n", strings.Repeat("  ", l.depth), text)
		}
	}
	comment := b.String()
	if len(comment) > maxCommentSize {
		lastLineEnd := strings.LastIndexByte(comment[:maxCommentSize], '\n')
		comment = comment[:lastLineEnd] + "\n\nThe rest is too long for a comment: run `olmcompat diff` to see it.\n"
	}
	_, err := io.WriteString(w, comment)
	return err
}

// markdownText keeps names and messages from becoming markup. GitHub looks for @mentions after it has
// undone escapes, so each @ is followed by an invisible word joiner instead.
func markdownText(text string) string {
	return strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "#", `\#`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8288;",
	).Replace(diag.Printable(strings.TrimSpace(text)))
}
