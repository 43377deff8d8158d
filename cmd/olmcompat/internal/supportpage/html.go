package supportpage

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/*.js
	scripts embed.FS
)

// scriptOrder lists the parts of the page's one script. Each may use what the parts before it define.
var scriptOrder = []string{"plans", "elements", "support", "picker", "verdict", "answer", "grid", "page"}

// page is what the template shows.
type page struct {
	*Table
	Style  template.CSS
	Script template.JS
	// Policy is the Content-Security-Policy.
	Policy  string
	Advice  string
	Columns []OperandVersion
	Grid    []gridRow
	Legend  []cellKind
	Limits  []string
	// Older counts the operand's versions that the grid leaves out.
	Older                int
	ByVersion, ByRelease displayTable
	// ByVersionNote stands below that table.
	ByVersionNote string
	Refusals      []refusalItem
	// OpenByRelease unfolds that table if it says more than the grid, unless the grid spares readers a long one.
	OpenByRelease bool
	// Names is a sentence on the names of the objects in the commands.
	Names string
	Stay  []task
	// Subject is the title of the operand or, without AboutOperand, of the first axis that the matrix limits.
	Subject      string
	AboutOperand bool
	// Key is the ID of the operand's picker, and the name of its choice in the page's URL.
	Key        string
	Strategies []plan.Strategy
	Data       *pageData
}

// HTML returns one page that needs no other file and no network: a grid of
// releases against the operand's versions, and a picker that shows the channel, the
// manifest and the plan for the reader's cluster.
func (t *Table) HTML(o Options) ([]byte, error) {
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"label":          t.label,
		"join":           strings.Join,
		"refusalAdvice":  func() string { return refusalAdvice },
		"crdCheckAdvice": func() string { return crdCheckAdvice },
	}).Parse(unixLines(pageTemplate))
	if err != nil {
		return nil, err
	}
	p, err := t.page(o)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = parsed.Execute(&html, p)
	return html.Bytes(), err
}

// page gathers everything that the template needs.
func (t *Table) page(o Options) (page, error) {
	const (
		names = "The commands call the operator %s, in the namespace %s. " +
			"Change those, and the name of your resource, if yours differ."
		policy = "default-src 'none'; base-uri 'none'; style-src %s; script-src %s"
	)
	style, script := unixLines(pageStyle), ""
	for _, name := range scriptOrder {
		part, err := scripts.ReadFile("page/" + name + ".js")
		if err != nil {
			return page{}, err
		}
		script += unixLines(string(part))
	}
	request := t.installRequest(o, "")
	columns := t.columns()
	p := page{
		Table:         t,
		Style:         template.CSS(style),
		Script:        template.JS(script),
		Policy:        fmt.Sprintf(policy, hashSource(style), hashSource(script)),
		Advice:        t.advice(func(text string) string { return text }),
		Limits:        t.limits(),
		Columns:       columns[:min(len(columns), maxColumns)],
		Older:         max(0, len(columns)-maxColumns),
		ByVersion:     t.byVersion(),
		ByVersionNote: t.otherAxesNote(),
		ByRelease:     t.byRelease(),
		Refusals:      t.refusals(o),
		Names:         fmt.Sprintf(names, request.Name, request.Namespace),
		Stay:          t.stayTasks(o),
		Subject:       t.Operand.Title,
		AboutOperand:  t.aboutOperand(),
		Key:           t.Operand.Name,
		Strategies:    []plan.Strategy{plan.InPlace},
	}
	if !p.AboutOperand {
		p.Subject = t.Axes[0].Title
	}
	if isTaken := p.Key == "show" || strings.Contains(pageTemplate, `id="`+p.Key+`"`); isTaken {
		p.Key = "operand"
	}
	if p.AboutOperand && profile.Of(t.matrix.Operand()).Revisions {
		p.Strategies = append(p.Strategies, plan.RevisionBased)
	}
	p.OpenByRelease = len(t.Axes) > 0 && (len(columns) == 0 || len(t.Releases) <= maxSeparateRows)
	p.Grid = t.grid(p.Columns)
	for _, kind := range []cellKind{cellSupported, cellNeedsStream, cellWithdrawn, cellUnsupported} {
		if slices.ContainsFunc(p.Grid, func(row gridRow) bool { return slices.Contains(row.Cells, kind) }) {
			p.Legend = append(p.Legend, kind)
		}
	}
	picker := t.forPicker()
	plans, err := picker.plans(picker.columns(), p.Strategies, o)
	if err != nil {
		return page{}, err
	}
	p.Data = picker.pageData(picker.columns(), o)
	p.Data.Key, p.Data.Plans = p.Key, plans
	return p, nil
}

// unixLines removes the carriage returns that a Windows checkout adds. A browser hashes the style and the
// script without them.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// hashSource returns the Content-Security-Policy source that allows exactly this style or script.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
