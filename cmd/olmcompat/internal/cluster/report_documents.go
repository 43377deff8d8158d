package cluster

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Markdown returns the report as a document.
func (r *Report) Markdown() string {
	v, escape := r.view(), textutil.EscapeMarkdown
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\n**%s**\n", escape(v.Title), escape(v.Summary))
	if len(v.Running) > 0 {
		text.WriteString("\n")
	}
	for _, line := range v.Running {
		fmt.Fprintf(&text, "- %s\n", escape(line))
	}
	if len(v.Rows) > 0 {
		fmt.Fprintf(&text, "\n| Operator | Package | Channel | Installed | %s | Result |\n", v.Ahead)
		text.WriteString("|---|---|---|---|---|---|\n")
	}
	for _, row := range v.Rows {
		for _, cell := range []string{row.Operator(), row.Package, row.Channel, row.Installed, row.Ahead} {
			text.WriteString("| " + escape(cell) + " ")
		}
		result := escape(row.Result)
		if row.Answer != upgrade.Safe {
			result = "**" + result + "**"
		}
		text.WriteString("| " + result + " |\n")
	}
	for _, row := range v.Rows {
		if len(row.Facts) > 0 {
			fmt.Fprintf(&text, "\n## %s\n\n", escape(row.Heading))
		}
		for _, f := range row.Facts {
			fmt.Fprintf(&text, "- **%s:** %s\n", f.Label, escape(f.Text))
		}
	}
	if len(v.Notes) > 0 {
		text.WriteString("\n## Notes\n\n")
	}
	for _, note := range v.Notes {
		fmt.Fprintf(&text, "- %s\n", escape(note))
	}
	return text.String()
}

//go:embed report.html
var reportTemplate string

// WriteHTML writes the report as a page that has no script, and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report").Funcs(template.FuncMap{"text": diag.Printable}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, r.view())
}
