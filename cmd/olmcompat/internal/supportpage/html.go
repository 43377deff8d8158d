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
	//go:embed page/plans.js
	plansScript string
)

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
	Refusals             []string
	// CRDCheckCommands holds the commands that turn OLM v1's CRD check off and on, or is "".
	CRDCheckCommands string
	// Names is a sentence on the names of the objects in the commands.
	Names string
	Stay  []stayExample
	// Subject is the title of the operand or, without AboutOperand, of the first axis that the matrix limits.
	Subject      string
	AboutOperand bool
	// Key is the ID of the operand's picker, and the name of its choice in the page's URL.
	Key        string
	Strategies []plan.Strategy
	Data       pageData
}

// stayExample shows how to stay on a release under one OLM.
type stayExample struct{ Advice, Manifest string }

// pageData is what the script reads.
type pageData struct {
	Operand  Axis   `json:"operand"`
	Key      string `json:"key"`
	Field    string `json:"field"`
	Axes     []Axis `json:"axes"`
	Installs bool   `json:"installs"`
	// Streams is true if there are streams to choose from.
	Streams bool `json:"streams"`
	// Usual is the newest of the operand's versions that the default channel has a release for.
	Usual    string        `json:"usual"`
	Versions []pageVersion `json:"versions"`
	Releases []pageRelease `json:"releases"`
	Platform string        `json:"platform"`
	Plans    *pagePlans    `json:"plans"`
}

type pageVersion struct {
	Version string   `json:"version"`
	EOL     bool     `json:"eol"`
	Notes   []string `json:"notes"`
	Ranges  string   `json:"ranges"`
	// Install holds, for each OLM, a first install's heading, advice and
	// manifest. It is empty if no release works with this version.
	Install [][]string `json:"install"`
}

type pageRelease struct {
	Version   string   `json:"version"`
	Versions  []string `json:"versions"`
	Ranges    string   `json:"ranges"`
	With      []string `json:"with"`
	Channels  []string `json:"channels"`
	Withdrawn bool     `json:"withdrawn"`
	Note      string   `json:"note"`
	// Streams holds, for each stream, its name and then the versions that it works with.
	Streams [][]string `json:"streams"`
	// CanUnset is false where the field always names the operand that is installed.
	CanUnset bool `json:"canUnset"`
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
	style, script := unixLines(pageStyle), unixLines(plansScript+pageScript)
	sample, sampleManifests := t.sampleStay(o)
	request := t.installRequest(o, "")
	columns := t.columns()
	p := page{
		Table:            t,
		Style:            template.CSS(style),
		Script:           template.JS(script),
		Policy:           fmt.Sprintf(policy, hashSource(style), hashSource(script)),
		Advice:           t.advice(func(text string) string { return text }),
		Limits:           t.limits(),
		Columns:          columns[:min(len(columns), maxColumns)],
		Older:            max(0, len(columns)-maxColumns),
		ByVersion:        t.byVersion(),
		ByRelease:        t.byRelease(),
		Refusals:         t.refusalSentences(),
		CRDCheckCommands: t.crdCheckCommands(o),
		Names:            fmt.Sprintf(names, request.Name, request.Namespace),
		Stay: []stayExample{
			{stayAdvice + " For " + sample.Version + ":", sampleManifests.v0},
			{stayAdviceV1, sampleManifests.v1},
		},
		Subject:      t.Operand.Title,
		AboutOperand: t.aboutOperand(),
		Key:          t.Operand.Name,
		Strategies:   []plan.Strategy{plan.InPlace},
	}
	if !p.AboutOperand {
		p.Subject = t.Axes[0].Title
	}
	if idIsTaken := strings.Contains(pageTemplate, `id="`+p.Key+`"`); idIsTaken {
		p.Key = "operand"
	}
	if profile.Of(t.matrix.Operand()).Revisions {
		p.Strategies = append(p.Strategies, plan.RevisionBased)
	}
	p.Grid = t.grid(p.Columns)
	for _, kind := range []cellKind{cellSupported, cellNeedsStream, cellWithdrawn, cellUnsupported} {
		if slices.ContainsFunc(p.Grid, func(row gridRow) bool { return slices.Contains(row.Cells, kind) }) {
			p.Legend = append(p.Legend, kind)
		}
	}
	plans, err := t.plans(columns, p.Strategies, o)
	if err != nil {
		return page{}, err
	}
	p.Data = t.pageData(columns, plans, o)
	p.Data.Key = p.Key
	return p, nil
}

func (t *Table) pageData(columns []OperandVersion, plans *pagePlans, o Options) pageData {
	data := pageData{
		Operand:  t.Operand,
		Field:    t.Field,
		Axes:     t.Axes,
		Installs: t.InstallsOperand,
		Streams:  t.hasStreams(),
		Versions: []pageVersion{},
		Platform: t.usualPlatform().Key,
		Plans:    plans,
	}
	for _, column := range columns {
		row := pageVersion{
			Version: column.Version,
			EOL:     column.EOL,
			Notes:   column.Notes,
			Ranges:  t.Ranges[column.Version],
			Install: [][]string{},
		}
		inDefaultChannel := func(name string) bool { return t.inDefaultChannel(t.release(name)) }
		if data.Usual == "" && slices.ContainsFunc(column.Operators, inDefaultChannel) {
			data.Usual = column.Version
		}
		view := t.on(t.usualPlatform(), column.Version)
		for _, guide := range view.firstInstall(o, view.operandRow(column.Version)) {
			texts := []string{guide.heading, guide.advice, guide.manifest}
			row.Install = append(row.Install, texts)
		}
		data.Versions = append(data.Versions, row)
	}
	for _, r := range newestFirst(t.Releases) {
		row := pageRelease{
			Version:   r.Version,
			Versions:  r.Operand,
			Ranges:    t.versionRanges(r.Operand),
			With:      r.With,
			Channels:  t.channelsOf(r),
			Withdrawn: r.Withdrawn,
			Note:      r.Note,
			Streams:   [][]string{},
			CanUnset:  !t.InstallsOperand || r.Default != "",
		}
		for _, stream := range r.Streams {
			row.Streams = append(row.Streams, append([]string{stream.Name}, stream.Operand...))
		}
		data.Releases = append(data.Releases, row)
	}
	return data
}

// unixLines removes the carriage returns that a Windows checkout adds. A browser hashes the style and the
// script without them.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// hashSource returns the Content-Security-Policy source that allows exactly this style or script.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
