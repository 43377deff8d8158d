package docs

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/plan"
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
	Stay    [2]stay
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
	// Versions and Releases hold each [pageVersion] and [pageRelease], with the keys that suit any operand.
	Versions json.RawMessage `json:"versions"`
	Releases json.RawMessage `json:"releases"`
	Plans    *plans          `json:"plans"`
}

type pageVersion struct {
	Istio
	Ranges string `json:"ranges"`
	Head   string `json:"head"`
	// Follow is nil if there is no channel to follow.
	Follow *manifests `json:"follow"`
}

type pageRelease struct {
	Release
	Status string `json:"status"`
	// Stay is nil if the release cannot be installed.
	Stay *manifests `json:"stay"`
}

// HTML gives one page that needs no other file and no network: a grid of
// releases against the operand's versions, and a picker that shows the channel, the
// manifest and the plan for the reader's cluster.
func (t *Table) HTML(o Options) ([]byte, error) {
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"versionRanges": t.versionRanges, "label": t.label, "releaseRanges": t.releaseRanges, "pinGroups": t.pinGroups, "streamGroups": t.streamGroups,
		"status": Release.status, "hasStreams": t.hasStreams, "join": strings.Join,
		"newestVersions": newestFirst[Istio], "newestReleases": newestFirst[Release],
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
	p = page{
		Table: t, Style: template.CSS(style), Script: template.JS(script), Advice: t.advice(func(text string) string { return text }), Columns: t.columns(), Limits: t.limits(),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; style-src %s; script-src %s", hashSource(style), hashSource(script)),
		Stay:   [2]stay{{stayAdvice + " For " + sample.Version + ":", stays[0]}, {stayAdviceV1, stays[1]}},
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
	if p.Key, p.Strategies = t.Operand.Name, []plan.Strategy{plan.InPlace}; strings.Contains(pageTemplate, `id="`+p.Key+`"`) {
		p.Key = "operand"
	}
	if profile.Of(t.matrix.Operand()).Revisions {
		p.Strategies = append(p.Strategies, plan.RevisionBased)
	}
	if p.Data, err = t.pageData(o, p); err != nil {
		return p, err
	}
	p.Data.Plans, err = t.plans(p.Columns, p.Strategies, o.Cluster)
	return p, err
}

func (t *Table) pageData(o Options, p page) (data pageData, err error) {
	versions, releases := []pageVersion{}, []pageRelease{}
	for _, column := range p.Columns {
		row := pageVersion{Istio: column, Ranges: t.releaseRanges(column.Operators)}
		if i := slices.IndexFunc(t.Channels, func(c Channel) bool { return c.Name == column.Channel }); i >= 0 {
			row.Head, row.Follow = t.Channels[i].Head, new(t.subscribe(o, column.Channel, nil))
		}
		versions = append(versions, row)
	}
	for _, release := range newestFirst(t.Releases) {
		row := pageRelease{Release: release, Status: release.status()}
		if len(release.Channels) > 0 {
			row.Stay = new(t.stayOn(o, release))
		}
		releases = append(releases, row)
	}
	data = pageData{Operand: t.Operand, Key: p.Key, Field: t.Field, Axes: t.Axes, Installs: t.InstallsIstio}
	if data.Versions, err = neutralJSON(versions); err == nil {
		data.Releases, err = neutralJSON(releases)
	}
	return data, err
}

// unixLines undoes a Windows checkout. A browser hashes the text without its carriage returns.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// hashSource lets the page's own style or script run, and no other.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
