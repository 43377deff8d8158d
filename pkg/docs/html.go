package docs

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"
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
	Data    pageData
}

type stay struct{ Advice, Manifest string }

// pageData is what the script reads.
type pageData struct {
	Package       string        `json:"package"`
	InstallsIstio bool          `json:"installsIstio"`
	Istio         []pageIstio   `json:"istio"`
	Releases      []pageRelease `json:"releases"`
	Plans         *plans        `json:"plans"`
}

type pageIstio struct {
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
// releases against Istio versions, and a picker that shows the channel, the
// manifest and the plan for the reader's cluster.
func (t *Table) HTML(o Options) ([]byte, error) {
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"istioRanges": t.istioRanges, "releaseRanges": t.releaseRanges, "pinGroups": t.pinGroups, "streamGroups": t.streamGroups,
		"status": Release.status, "hasStreams": t.hasStreams, "join": strings.Join,
		"newestIstio": newestFirst[Istio], "newestReleases": newestFirst[Release],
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
		Table: t, Style: template.CSS(style), Script: template.JS(script), Advice: t.advice(), Columns: t.columns(), Limits: t.limits(),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; style-src %s; script-src %s", hashSource(style), hashSource(script)),
		Stay:   [2]stay{{stayAdvice + " For " + sample.Version + ":", stays[0]}, {stayAdviceV1, stays[1]}},
	}
	p.Grid = t.grid(p.Columns)
	for _, f := range []fit{fitSupported, fitPinned, fitWithdrawn, fitNone} {
		if slices.ContainsFunc(p.Grid, func(row gridRow) bool { return slices.Contains(row.Cells, f) }) {
			p.Legend = append(p.Legend, f)
		}
	}
	p.Data = t.pageData(o, p.Columns)
	p.Data.Plans, err = t.plans(p.Columns, o.Cluster)
	return p, err
}

func (t *Table) pageData(o Options, columns []Istio) pageData {
	data := pageData{Package: t.Package, InstallsIstio: t.InstallsIstio, Istio: []pageIstio{}}
	for _, istio := range columns {
		row := pageIstio{Istio: istio, Ranges: t.releaseRanges(istio.Operators)}
		if i := slices.IndexFunc(t.Channels, func(c Channel) bool { return c.Name == istio.Channel }); i >= 0 {
			row.Head, row.Follow = t.Channels[i].Head, new(t.subscribe(o, istio.Channel, nil))
		}
		data.Istio = append(data.Istio, row)
	}
	for _, release := range newestFirst(t.Releases) {
		row := pageRelease{Release: release, Status: release.status()}
		if len(release.Channels) > 0 {
			row.Stay = new(t.stayOn(o, release))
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
