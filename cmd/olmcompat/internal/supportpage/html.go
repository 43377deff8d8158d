package supportpage

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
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
	//go:embed page/page.js
	pageScript string
)

// page is what the template shows.
type page struct {
	*Table
	Style   template.CSS
	Script  template.JS
	Policy  string
	Advice  string
	Columns []Istio
	Grid    []gridRow
	Legend  []fit
	Limits  []string
	// Older counts the operand's versions that the grid leaves out.
	Older                int
	ByVersion, ByRelease sheet
	Refusals             []string
	// Waiver holds the commands that turn OLM v1's CRD check off and on, or is "".
	Waiver string
	Names  string
	Stay   [2]stay
	// Subject is the title of the operand or, without AboutOperand, of the first axis that is judged.
	Subject      string
	AboutOperand bool
	// Key names the operand's picker, and its choice in the address.
	Key        string
	Strategies []plan.Strategy
	Data       pageData
}

type stay struct{ Advice, Manifest string }

// pageData is what the script reads.
type pageData struct {
	Operand  Axis   `json:"operand"`
	Key      string `json:"key"`
	Field    string `json:"field"`
	Axes     []Axis `json:"axes"`
	Installs bool   `json:"installs"`
	// Streams says that there are some to choose from.
	Streams bool `json:"streams"`
	// Usual is the newest of the operand's versions that the default channel has a release for.
	Usual    string        `json:"usual"`
	Versions []pageVersion `json:"versions"`
	Releases []pageRelease `json:"releases"`
	Plans    *plans        `json:"plans"`
}

type pageVersion struct {
	Version string   `json:"version"`
	EOL     bool     `json:"eol"`
	Notes   []string `json:"notes"`
	Ranges  string   `json:"ranges"`
	// Install holds the places of a first install's heading, advice and manifest, for each OLM. It is empty if no release will do.
	Install []int `json:"install"`
}

type pageRelease struct {
	Version   string   `json:"version"`
	Versions  []string `json:"versions"`
	Ranges    string   `json:"ranges"`
	With      []string `json:"with"`
	Channels  []string `json:"channels"`
	Withdrawn bool     `json:"withdrawn"`
	Note      string   `json:"note"`
	// Streams holds, for each, its name and then the versions that it works with.
	Streams [][]string `json:"streams"`
	// CanUnset is false where the field always names the operand that is installed.
	CanUnset bool `json:"canUnset"`
}

// HTML gives one page that needs no other file and no network: a grid of
// releases against the operand's versions, and a picker that shows the channel, the
// manifest and the plan for the reader's cluster.
func (t *Table) HTML(o Options) ([]byte, error) {
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"label":         t.label,
		"join":          strings.Join,
		"refusalAdvice": func() string { return refusalAdvice },
		"waiverAdvice":  func() string { return waiverAdvice },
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

func (t *Table) page(o Options) (p page, err error) {
	style, script := unixLines(pageStyle), unixLines(pageScript)
	sample, stays := t.sampleStay(o)
	columns := t.columns()
	p = page{
		Table:     t,
		Style:     template.CSS(style),
		Script:    template.JS(script),
		Advice:    t.advice(func(text string) string { return text }),
		Limits:    t.limits(),
		Columns:   columns[:min(len(columns), maxColumns)],
		Older:     max(0, len(columns)-maxColumns),
		ByVersion: t.byVersion(),
		ByRelease: t.byRelease(),
		Refusals:  t.refusals(),
		Waiver:    t.waiver(o),
		Names: fmt.Sprintf(
			"The commands call the operator %s, in the namespace %s. Change those, and the name of your resource, if yours differ.",
			t.wish(o, "").Name,
			t.wish(o, "").Namespace,
		),
		Policy: fmt.Sprintf(
			"default-src 'none'; base-uri 'none'; style-src %s; script-src %s",
			hashSource(style),
			hashSource(script),
		),
		Stay: [2]stay{{stayAdvice + " For " + sample.Version + ":", stays[0]}, {stayAdviceV1, stays[1]}},
	}
	if p.Subject, p.AboutOperand = t.Operand.Title, t.aboutOperand(); !p.AboutOperand {
		p.Subject = t.Axes[0].Title
	}
	p.Grid = t.grid(p.Columns)
	for _, f := range []fit{fitSupported, fitPinned, fitWithdrawn, fitNone} {
		if slices.ContainsFunc(p.Grid, func(row gridRow) bool { return slices.Contains(row.Cells, f) }) {
			p.Legend = append(p.Legend, f)
		}
	}
	if p.Key, p.Strategies = t.Operand.Name, []plan.Strategy{
		plan.InPlace,
	}; strings.Contains(
		pageTemplate,
		`id="`+p.Key+`"`,
	) {
		p.Key = "operand"
	}
	if profile.Of(t.matrix.Operand()).Revisions {
		p.Strategies = append(p.Strategies, plan.RevisionBased)
	}
	plans, err := t.plans(columns, p.Strategies, o)
	if err == nil {
		p.Data = t.pageData(columns, plans, o)
		p.Data.Key = p.Key
	}
	return p, err
}

func (t *Table) pageData(columns []Istio, plans *plans, o Options) pageData {
	data := pageData{
		Operand:  t.Operand,
		Field:    t.Field,
		Axes:     t.Axes,
		Installs: t.InstallsIstio,
		Streams:  t.hasStreams(),
		Versions: []pageVersion{},
		Plans:    plans,
	}
	for _, column := range columns {
		row := pageVersion{
			Version: column.Version,
			EOL:     column.EOL,
			Notes:   column.Notes,
			Ranges:  t.Ranges[column.Version],
			Install: []int{},
		}
		if data.Usual == "" &&
			slices.ContainsFunc(
				column.Operators,
				func(name string) bool { return slices.Contains(t.release(name).Channels, t.DefaultChannel) },
			) {
			data.Usual = column.Version
		}
		for _, texts := range t.firstInstall(o, column) {
			row.Install = append(row.Install, plans.Pool.lines(texts))
		}
		data.Versions = append(data.Versions, row)
	}
	for _, r := range newestFirst(t.Releases) {
		row := pageRelease{
			r.Version,
			r.Istio,
			t.versionRanges(r.Istio),
			r.With,
			t.channelsOf(r),
			r.Withdrawn,
			r.Note,
			[][]string{},
			!t.InstallsIstio || r.Default != "",
		}
		for _, stream := range r.Streams {
			row.Streams = append(row.Streams, append([]string{stream.Name}, stream.Istio...))
		}
		data.Releases = append(data.Releases, row)
	}
	return data
}

// unixLines undoes a Windows checkout. A browser hashes the text without its carriage returns.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// hashSource lets the page's own style or script run, and no other.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
