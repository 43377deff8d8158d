package plan

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Text returns the runbook for a terminal. Each command has a line to itself.
func (r Runbook) Text() string {
	var b strings.Builder
	b.WriteString(textutil.EscapeLine(r.Title) + "\n\n")
	wrap(&b, "", r.Verdict)
	for _, note := range r.Notes {
		wrap(&b, "- ", note.String())
	}
	for _, s := range r.Sections {
		b.WriteString("\n" + textutil.EscapeLine(s.heading()))
		if s.Unsupported {
			b.WriteString("  [UNSUPPORTED]")
		}
		b.WriteString("\n")
		if s.State != "" {
			b.WriteString("   " + textutil.EscapeLine(s.stateLabel()+s.State) + "\n")
		}
		for _, note := range s.Notes {
			wrap(&b, "   Note: ", note.String())
		}
		for _, task := range s.Tasks {
			wrap(&b, "   ", task.Instruction.String())
			for _, command := range task.Commands {
				b.WriteString("     " + command + "\n")
			}
		}
	}
	return b.String()
}

// Markdown returns the runbook as a document.
func (r Runbook) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n**%s**\n", textutil.EscapeMarkdown(r.Title), textutil.EscapeMarkdown(r.Verdict))
	if len(r.Notes) > 0 {
		b.WriteString("\n")
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "- %s\n", textutil.EscapeMarkdown(note.String()))
	}
	for _, s := range r.Sections {
		s.Title = textutil.EscapeMarkdown(s.Title)
		b.WriteString("\n## " + s.heading())
		if s.Unsupported {
			b.WriteString(" (UNSUPPORTED)")
		}
		b.WriteString("\n")
		if s.State != "" {
			fmt.Fprintf(&b, "\n%s\n", textutil.EscapeMarkdown(s.stateLabel()+s.State))
		}
		for _, note := range s.Notes {
			fmt.Fprintf(&b, "\n> **Note:** %s\n", textutil.EscapeMarkdown(note.String()))
		}
		for _, task := range s.Tasks {
			fmt.Fprintf(&b, "\n%s\n", textutil.EscapeMarkdown(task.Instruction.String()))
			if len(task.Commands) > 0 {
				b.WriteString("\n" + textutil.MarkdownFence("bash", strings.Join(task.Commands, "\n")))
			}
		}
	}
	return b.String()
}

func (s Section) heading() string {
	if s.Number == 0 {
		return s.Title
	}
	if s.Steps > 1 {
		return fmt.Sprintf("%d to %d. %s", s.Number, s.Number+s.Steps-1, s.Title)
	}
	return fmt.Sprintf("%d. %s", s.Number, s.Title)
}

func (s Section) stateLabel() string {
	if s.Number == 0 {
		return "Now: "
	}
	return "Then: "
}

// wrap writes a paragraph after lead, and indents its later lines by the length of lead.
func wrap(b *strings.Builder, lead, text string) {
	const width = 100
	b.WriteString(textutil.Wrap(lead, textutil.EscapeLine(text), width))
}
