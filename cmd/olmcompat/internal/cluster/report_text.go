package cluster

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const (
	// defaultWidth is that of a terminal whose size is not known.
	defaultWidth = 80
	factFormat   = "  %-10s "
	// maxVersionWidth leaves room for the names. A longer version pushes the rest of its row to another line.
	maxVersionWidth = 14
	// minResultWidth fits the longest cause.
	minResultWidth = len(v1Unsupported) + 1
	columnGap      = 2
)

// String returns the report as text for people.
func (r *Report) String() string { return r.Text(0) }

// Text returns the report as text. That of a whole cluster is a table and its notes, which fit
// a terminal of the given width. The width may be 0.
func (r *Report) Text(width int) string {
	var text strings.Builder
	if !r.isOfAll {
		writeLines(&text, r.runningLines()...)
		for _, s := range r.Subscriptions {
			if text.Len() > 0 {
				writeLines(&text, "")
			}
			writeLines(&text, s.heading())
			for _, f := range s.upgradeFacts() {
				writeLines(&text, fmt.Sprintf(factFormat, f.Label)+f.Text)
			}
		}
		return text.String()
	}
	v, width := r.view(), max(cmp.Or(width, defaultWidth), defaultWidth*3/4)
	for _, line := range v.Running {
		text.WriteString(textutil.Wrap("", diag.Printable(line), width))
	}
	if len(v.Rows) > 0 {
		if text.Len() > 0 {
			writeLines(&text, "")
		}
		v.writeTable(&text, width)
	}
	for _, row := range v.Rows {
		if len(row.Facts) > 0 {
			text.WriteString("\n" + textutil.Wrap("", diag.Printable(row.Heading), width))
		}
		for _, f := range row.Facts {
			lead := fmt.Sprintf(factFormat, f.Label)
			if strings.Contains(f.Text, "kubectl ") {
				writeLines(&text, lead+f.Text) // A command has to stay on one line to be pasted.
			} else {
				text.WriteString(textutil.Wrap(lead, diag.Printable(f.Text), width))
			}
		}
	}
	if len(v.Notes) > 0 {
		writeLines(&text, "")
	}
	for _, note := range v.Notes {
		text.WriteString(textutil.Wrap("", diag.Printable(note), width))
	}
	return text.String() + "\n" + textutil.Wrap("", v.Title+" "+v.Summary, width)
}

func writeLines(text *strings.Builder, lines ...string) {
	for _, line := range lines {
		text.WriteString(diag.Printable(line) + "\n")
	}
}

// writeTable groups the rows by namespace. It cuts no name short: after a cell that is too wide for its column,
// the row goes on in the next line.
func (v view) writeTable(text *strings.Builder, width int) {
	rows := [][4]string{{"OPERATOR", "INSTALLED", strings.ToUpper(v.Ahead), "RESULT"}}
	namespace := ""
	for _, row := range v.Rows {
		if row.Namespace != namespace && row.Namespace != "" {
			rows = append(rows, [4]string{diag.Printable(row.Namespace) + "/"})
		}
		name := diag.Printable(row.Name)
		if namespace = row.Namespace; namespace != "" {
			name = "  " + name
		}
		rows = append(rows, [4]string{
			name, cmp.Or(row.Installed, "-"), cmp.Or(row.Ahead, "-"), row.Result,
		})
	}
	var widths [3]int
	isHeading := func(row [4]string) bool { return row[3] == "" }
	for _, row := range rows {
		for i := range widths {
			if !isHeading(row) {
				widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
			}
		}
	}
	widths[1], widths[2] = min(widths[1], maxVersionWidth), min(widths[2], maxVersionWidth)
	widths[0] = min(widths[0], width-widths[1]-widths[2]-minResultWidth-len(widths)*columnGap)
	for _, row := range rows {
		if isHeading(row) {
			writeLines(text, row[0])
			continue
		}
		line, end := "", 0
		for i, columnWidth := range widths {
			line, end = line+row[i], end+columnWidth+columnGap
			if utf8.RuneCountInString(line) >= end {
				text.WriteString(line + "\n")
				line = ""
			}
			line = fmt.Sprintf("%-*s", end, line)
		}
		text.WriteString(textutil.Wrap(line, row[len(widths)], width))
	}
}
