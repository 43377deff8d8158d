// Package docs writes the support matrix for the people who run an operator.
//
// Their question is "I have this release and that operand: what can I install,
// and how do I move on?" A [Table] answers the first half by the operand's version
// and by release. It is made from the matrix and the catalog built from it, so it
// names only channels and releases that exist. It marshals to JSON, or with [Table.YAML], for a site's
// templates, and [Table.Markdown] can be kept between markers in a page that
// people also edit; see [Update]. [Table.HTML] is one self-contained page that
// answers the second half too, with plans that package plan has worked out.
//
// Types and fields that are named Istio are about the operand, whichever it is.
// For any other, JSON has "versions" and "installs" for "istio" and "installsIstio".
package supportpage

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Schema is the value of a table's schema key.
const Schema = "olmcompat/docs/v1"

// Table is one package's support matrix. Versions are listed oldest first, and no list is nil.
type Table struct {
	Schema  string `json:"schema"`
	Package string `json:"package"`
	// Target is "" if the matrix has none.
	Target         string `json:"target"`
	DefaultChannel string `json:"defaultChannel"`
	// If the package has ended, Deprecated tells its users where to go.
	Deprecated string `json:"deprecated"`
	// AsOf is the matrix's, or "". Dates are written as 2026-12-01.
	AsOf string `json:"asOf,omitempty"`
	// Operand is the matrix's first axis, and Field what picks a stream.
	Operand Axis   `json:"operand"`
	Field   string `json:"field"`
	// Axes are the others of which the matrix says anything.
	Axes []Axis `json:"axes"`
	// InstallsIstio says that the field chooses the operand that is installed.
	InstallsIstio bool      `json:"installsIstio"`
	Istio         []Istio   `json:"istio"`
	Releases      []Release `json:"releases"`
	Channels      []Channel `json:"channels"`
	Gates         []Gate    `json:"gates"`
	// Ranges gives, for each of the operand's versions, its Operators as text: "1.0.0, 1.1.1–1.2.0".
	Ranges map[string]string `json:"ranges"`
	// Groups holds the runs of releases of which the same can be said, but for when they were released.
	Groups [][]string `json:"groups"`

	project *catalog.Project
	built   catalog.Output
	// matrix is as it is on the target's platform.
	matrix *matrix.Matrix
	bench  *matrix.Evaluator
	// planner is nil if unplannable is set.
	planner     *plan.Planner
	unplannable error
}

// Axis names something that a release works with only in some versions.
type Axis struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// MarshalJSON leaves Istio's name out of the table of another operand.
func (t Table) MarshalJSON() ([]byte, error) {
	type plain Table
	if t.Operand.Name == "" || t.Operand.Name == axis.Istio {
		return json.Marshal(plain(t))
	}
	return neutralJSON(plain(t))
}

// A quote inside a JSON string is escaped, so only keys can match.
var neutralKeys = strings.NewReplacer(`,"istio":`, `,"versions":`, `,"installsIstio":`, `,"installs":`)

func neutralJSON[T any](value T) (json.RawMessage, error) {
	data, err := json.Marshal(value)
	return json.RawMessage(neutralKeys.Replace(string(data))), err
}

// Istio is what can be installed for one version of the operand.
type Istio struct {
	// Version is a line, or a version at which a row begins or ends inside one.
	Version string `json:"version"`
	// Channel holds only releases that support it. It is "" if there is none.
	Channel string `json:"channel"`
	// Operators are the catalog's releases that support it with no stream chosen.
	Operators []string `json:"operators"`
	EOL       bool     `json:"eol"`
	// Streams are the values of the field that work with it.
	Streams []Pin    `json:"streams"`
	Notes   []string `json:"notes"`
	// With holds, for each of the table's Axes, the versions with which some of the Operators support it.
	With []string `json:"with,omitempty"`
	Dates
}

// Dates are those that the matrix's lifecycle gives.
type Dates struct {
	Released string `json:"released,omitempty"`
	Ends     string `json:"ends,omitempty"`
}

func datesOf(life matrix.Life) Dates {
	return Dates{textutil.FormatDate(life.Released), textutil.FormatDate(life.Ends)}
}

// Pin is a stream, with the releases in which it works with a version of the operand.
type Pin struct {
	Name      string   `json:"name"`
	Operators []string `json:"operators"`
}

// Release is what one release works with.
type Release struct {
	Version string `json:"version"`
	// Bundle is the name of its ClusterServiceVersion.
	Bundle string `json:"bundle"`
	// Istio is what it supports with no stream chosen.
	Istio []string `json:"istio"`
	// With holds a version set for each of the table's Axes, in their order.
	With []string `json:"with"`
	// Streams are the values of the field that it ships.
	Streams []Stream `json:"streams"`
	// Default is the stream that the selector supplies for an unset field. It is "" if that is the release itself, or the CRD's to say.
	Default string `json:"default,omitempty"`
	// Channels is empty for a release that cannot be installed.
	Channels  []string `json:"channels"`
	Withdrawn bool     `json:"withdrawn"`
	// Note says why it is withdrawn.
	Note string `json:"note"`
	Dates
	// EOL says that it ended before AsOf.
	EOL bool `json:"eol,omitempty"`
	// OpenShift holds those whose target has it.
	OpenShift []string `json:"openshift,omitempty"`
	// Refused is nil unless OLM v1 refuses to install it, or some hop to it.
	Refused *Refused `json:"refusedByOLMv1,omitempty"`
}

// Stream is a value of the field, with the operand's versions that it works with in a release.
type Stream struct {
	Name  string   `json:"name"`
	Istio []string `json:"istio"`
}

// Channel is a channel of the catalog.
type Channel struct {
	Name string `json:"name"`
	Head string `json:"head"`
	// If the channel has ended, Deprecated is the catalog's message to its subscribers.
	Deprecated string `json:"deprecated"`
}

// Gate says that the releases in To accept upgrades only from those in From.
type Gate struct {
	To   string `json:"to"`
	From string `json:"from"`
	Note string `json:"note"`
}

// New returns the support matrix of a catalog that the project built.
func New(project *catalog.Project, built catalog.Output) *Table {
	m := project.Matrix.RestrictTo(project.Matrix.Target(built.Target).Platform.Versions())
	t := &Table{
		Schema:         Schema,
		Package:        m.Package,
		Target:         built.Target,
		DefaultChannel: built.Catalog.Packages[0].DefaultChannel,
		Deprecated:     m.Deprecated,
		AsOf:           textutil.FormatDate(m.AsOf),
		Ranges:         map[string]string{},
		Operand:        Axis{m.Operand().Name, m.Operand().Title},
		Field:          m.Field(),
		Axes:           []Axis{},
		InstallsIstio:  m.Installs(),
		Gates:          []Gate{},
		project:        project,
		built:          built,
		matrix:         m,
		bench:          m.NewEvaluator(),
	}
	others := slices.DeleteFunc(m.ConstrainedAxes(), func(a axis.Axis) bool { return a == m.Operand() })
	for _, a := range others {
		t.Axes = append(t.Axes, Axis{a.Name, a.Title})
	}
	versions := operandVersions(m)
	t.Channels, t.Releases = t.channels(), t.releases(versions, others)
	t.Istio = make([]Istio, len(versions))
	for i, v := range versions {
		t.Istio[i] = t.row(v, others)
		t.Ranges[v.String()] = t.releaseRanges(t.Istio[i].Operators)
	}
	if t.planner, t.unplannable = plan.New(m, built); t.unplannable == nil {
		t.markRefused()
	}
	t.markTargets()
	t.Groups = t.groups()
	for _, gate := range m.Gates {
		t.Gates = append(t.Gates, Gate{gate.To.String(), gate.From.String(), gate.Note})
	}
	return t
}

func operandVersions(m *matrix.Matrix) []axis.Version {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, row.Operand)
	}
	// Streams that install the operand are each a patch, and are shown under their line.
	if !m.Installs() {
		for _, stream := range m.Streams {
			sets = append(sets, stream.Operand)
		}
	}
	scale := m.Operand().Scale(sets...)
	var versions []axis.Version
	for _, line := range m.Lines() {
		// Where one row names patches, another may still hold every patch.
		if scale.Splits(line) &&
			slices.ContainsFunc(sets, func(set version.Set) bool { return set.Covers(line.Set()) }) {
			versions = append(versions, line)
		}
		versions = append(versions, scale.Points(line)...)
	}
	return versions
}
