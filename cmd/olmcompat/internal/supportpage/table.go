// Package supportpage writes the support matrix for the people who run an operator.
//
// Their question is "I have this release and that version of the operand: what can I install, and how
// do I upgrade?" A [Table] answers the first half, by operand version and by release. It is made from
// the matrix and the catalog built from it, so it names only channels and releases that exist.
//
// A Table can be written as JSON or YAML for a site's templates, or as Markdown, which [Update] keeps
// between markers in a page that people also edit. [Table.HTML] writes one self-contained page that
// answers the second half too, with plans from package plan.
package supportpage

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Schema is the value of a table's schema key.
const Schema = "olmcompat/docs/v1"

// Table is one package's support matrix. Versions are listed oldest first, and no list is nil.
// The JSON keys that name Istio are changed for other operands; see [Table.MarshalJSON].
type Table struct {
	// Schema is always "olmcompat/docs/v1".
	Schema string `json:"schema"`
	// Package is the name of the operator's package.
	Package string `json:"package"`
	// Target is the newest of the targets that are described, or "" if the matrix has none.
	Target string `json:"target"`
	// Targets are all that are described, oldest first. The other lists hold what any of them has.
	Targets []Target `json:"targets,omitempty"`
	// DefaultChannel is the default channel of the newest target.
	DefaultChannel string `json:"defaultChannel"`
	// Deprecated tells the users of a deprecated package where to go. It is otherwise "".
	Deprecated string `json:"deprecated"`
	// AsOf is the matrix's date, written as 2026-12-01.
	AsOf string `json:"asOf,omitempty"`
	// Operand is the matrix's first axis.
	Operand Axis `json:"operand"`
	// Field is the field of the custom resource that picks a stream.
	Field string `json:"field"`
	// Axes are the other axes that the matrix limits.
	Axes []Axis `json:"axes"`
	// InstallsOperand is true if that field chooses the version of the operand that is installed.
	// For an operand other than Istio, the key is "installs".
	InstallsOperand bool `json:"installsIstio"`
	// OperandVersions says what can be installed for each version of the operand, oldest first.
	// For an operand other than Istio, this key and every other key "istio" is "versions".
	OperandVersions []OperandVersion `json:"istio"`
	// Releases says what each release works with, oldest first.
	Releases []Release `json:"releases"`
	// Channels describes each channel as it is in the newest target that has it.
	Channels []Channel `json:"channels"`
	// Gates are the matrix's limits on upgrades.
	Gates []Gate `json:"gates"`
	// Ranges gives the releases for each version of the operand as text, such as "1.0.0, 1.1.1–1.2.0".
	Ranges map[string]string `json:"ranges"`
	// Groups holds the runs of consecutive releases that differ only in their name and release date.
	Groups [][]string `json:"groups"`
	// Unchecked says, in sentences, where it could not be established what OLM v1 refuses.
	Unchecked []string `json:"unchecked,omitempty"`

	project *catalog.Project
	// catalogs holds those that the table describes, oldest first.
	catalogs []*builtCatalog
	// oneTarget is true if the user asked for one target. The matrix is then restricted to its platform.
	oneTarget bool
	matrix    *matrix.Matrix
	evaluator *matrix.Evaluator
	checker   *preflight.Checker
	assessor  *upgrade.Assessor
	// versions holds the version of each of OperandVersions.
	versions []axis.Version
	// allStreams is kept because it is slow to work out where the matrix only implies them.
	allStreams []matrix.Stream
	// platform is empty unless the table is a result of [Table.on], which views caches.
	platform axis.Versions
	views    map[viewKey]*Table
	// ignoresOperand is true for the copy that [Table.forPicker] makes, and for its views.
	ignoresOperand bool
	// hasUnreadable is true if Unchecked names something that could not be read.
	hasUnreadable bool
}

// Axis names something that a release works with only in some versions.
type Axis struct {
	// Name is its key in the matrix.
	Name string `json:"name"`
	// Title is what people call it.
	Title string `json:"title"`
}

// Target describes one of the catalogs.
type Target struct {
	// Name is its name in the matrix.
	Name string `json:"name"`
	// OpenShift is the OpenShift version that it is for.
	OpenShift string `json:"openshift,omitempty"`
	// Kubernetes is the Kubernetes version that it is for.
	Kubernetes string `json:"kubernetes,omitempty"`
	// DefaultChannel is its default channel.
	DefaultChannel string `json:"defaultChannel"`
	// Channels are its channels.
	Channels []Channel `json:"channels"`
}

// MarshalJSON writes the keys "istio" and "installsIstio" if the operand is Istio. For any other
// operand it writes "versions" and "installs".
func (t Table) MarshalJSON() ([]byte, error) {
	type withoutMethods Table
	data, err := json.Marshal(withoutMethods(t))
	if err != nil || t.Operand.Name == "" || t.Operand.Name == axis.Istio {
		return data, err
	}
	// A quote inside a JSON string is escaped, so only keys can match.
	rename := strings.NewReplacer(`,"istio":`, `,"versions":`, `,"installsIstio":`, `,"installs":`)
	return []byte(rename.Replace(string(data))), nil
}

// OperandVersion says what can be installed for one version of the operand.
type OperandVersion struct {
	// Version is a minor or major version, or a version inside one at which a row of the matrix begins or ends.
	Version string `json:"version"`
	// Channel is the channel that holds only releases which support it, or "" if there is none.
	Channel string `json:"channel"`
	// Operators are the catalog's releases that support it with no stream chosen.
	Operators []string `json:"operators"`
	// EOL is true if it has reached its end of life.
	EOL bool `json:"eol"`
	// Streams are the values of the field that work with it.
	Streams []Pin `json:"streams"`
	// Notes are those of its rows and streams.
	Notes []string `json:"notes"`
	// With holds, for each of the other axes, the versions with which some of those releases support it.
	With []string `json:"with,omitempty"`
	// Targets names the targets whose catalog has a release that works with it.
	Targets []string `json:"targets,omitempty"`
	Dates
}

// Dates are the release date and end of life, from the matrix's lifecycle.
type Dates struct {
	// Released is the day of release, as in 2026-12-01.
	Released string `json:"released,omitempty"`
	// Ends is the last day of support.
	Ends string `json:"ends,omitempty"`
	// ReleasedEstimate is the month in which the release is expected, as in "~Jan 2025", if its day is not known.
	ReleasedEstimate string `json:"releasedEstimate,omitempty"`
	// EndsEstimate is the month in which support is expected to end, if its last day is not known.
	EndsEstimate string `json:"endsEstimate,omitempty"`
}

func datesOf(life matrix.LifecycleRow) Dates {
	return Dates{
		Released:         textutil.FormatDate(life.Released),
		Ends:             textutil.FormatDate(life.Ends),
		ReleasedEstimate: textutil.FormatEstimate(life.ReleasedEstimate),
		EndsEstimate:     textutil.FormatEstimate(life.EndsEstimate),
	}
}

func (d Dates) releasedText() string { return cmp.Or(d.Released, d.ReleasedEstimate) }

func (d Dates) endsText() string { return cmp.Or(d.Ends, d.EndsEstimate) }

// Pin is a stream, with the releases in which it works with a version of the operand.
type Pin struct {
	// Name is the value of the field.
	Name string `json:"name"`
	// Operators are the releases in which it works with that version.
	Operators []string `json:"operators"`
}

// Release is what one release works with.
type Release struct {
	// Version is the release's version.
	Version string `json:"version"`
	// Bundle is the name of its ClusterServiceVersion.
	Bundle string `json:"bundle"`
	// Operand holds the operand versions that it supports with no stream chosen.
	Operand []string `json:"istio"`
	// With holds a version set for each of the other axes, in their order.
	With []string `json:"with"`
	// Streams are the values of the field that it ships.
	Streams []Stream `json:"streams"`
	// Default is the stream that the selector supplies for an unset field. It is "" if an unset
	// field means the release's own version, or if the CRD supplies the default.
	Default string `json:"default,omitempty"`
	// Channels are those that hold it in some target. There are none if it cannot be installed.
	Channels []string `json:"channels"`
	// Withdrawn is true if the matrix says to avoid it.
	Withdrawn bool `json:"withdrawn"`
	// Note says why it is withdrawn.
	Note string `json:"note"`
	Dates
	// EOL is true if its end of life is before the matrix's date.
	EOL bool `json:"eol,omitempty"`
	// OpenShift holds the OpenShift versions whose catalog has it.
	OpenShift []string `json:"openshift,omitempty"`
	// Targets names the targets whose catalog has it.
	Targets []string `json:"targets,omitempty"`
	// Refused is present if OLM v1 refuses to install it, or some upgrade to it.
	Refused *Refused `json:"refusedByOLMv1,omitempty"`
}

// Stream is a value of the field, with the operand's versions that it works with in a release.
type Stream struct {
	// Name is the value of the field.
	Name string `json:"name"`
	// Operand holds the versions of the operand that it works with.
	Operand []string `json:"istio"`
}

// Channel is a channel of the catalog.
type Channel struct {
	// Name is the channel's name.
	Name string `json:"name"`
	// Head is its newest release.
	Head string `json:"head"`
	// Deprecated is the catalog's message to the subscribers of a deprecated channel. It is otherwise "".
	Deprecated string `json:"deprecated"`
}

// Gate says that the releases in To accept upgrades only from those in From.
type Gate struct {
	// To is the set of releases that the gate limits.
	To string `json:"to"`
	// From is the set of releases that may upgrade to them.
	From string `json:"from"`
	// Note says why.
	Note string `json:"note"`
	// Manual names the migration that a person must finish first, if there is one.
	Manual string `json:"manual,omitempty"`
}

// ForEveryTarget returns the support matrix of all the catalogs that a project builds.
func ForEveryTarget(project *catalog.Project) (*Table, error) {
	outputs, err := project.Build()
	if err != nil {
		return nil, err
	}
	return newTable(project, outputs, outputs, false)
}

// New returns the support matrix of one catalog that the project built.
func New(project *catalog.Project, built catalog.Output) (*Table, error) {
	if built.Target == "" {
		return newTable(project, []catalog.Output{built}, nil, false)
	}
	all, err := project.Build()
	if err != nil {
		return nil, err
	}
	return newTable(project, []catalog.Output{built}, all, true)
}

// newTable returns the table of the described catalogs. It uses those of all targets to say which OpenShift
// versions have each release.
func newTable(project *catalog.Project, described, all []catalog.Output, oneTarget bool) (*Table, error) {
	m := project.Matrix
	catalogs, err := indexCatalogs(m, described)
	if err != nil {
		return nil, err
	}
	newest := catalogs[len(catalogs)-1]
	if oneTarget {
		m = m.RestrictTo(newest.platform.Versions())
	}
	// The table has a column for each of the operand's lines.
	if err := m.CheckLines(m.Operand()); err != nil {
		return nil, err
	}
	t := &Table{
		Schema:          Schema,
		Package:         m.Package,
		Target:          newest.Target,
		DefaultChannel:  newest.defaultChannel(),
		Deprecated:      m.Deprecated,
		AsOf:            textutil.FormatDate(m.AsOf),
		Ranges:          map[string]string{},
		Operand:         Axis{m.Operand().Name, m.Operand().Title},
		Field:           m.Field(),
		Axes:            []Axis{},
		InstallsOperand: m.InstallsOperand(),
		Gates:           []Gate{},
		project:         project,
		catalogs:        catalogs,
		oneTarget:       oneTarget,
		checker:         preflight.NewChecker(m, newest.Sources...),
		versions:        operandVersions(m),
		allStreams:      m.AllStreams(),
		views:           map[viewKey]*Table{},
		matrix:          m,
		evaluator:       m.NewEvaluator(),
	}
	others := slices.DeleteFunc(m.ConstrainedAxes(), func(a axis.Axis) bool { return a == m.Operand() })
	for _, a := range others {
		t.Axes = append(t.Axes, Axis{a.Name, a.Title})
	}
	t.assessor = upgrade.NewAssessor(m, t.checker)
	t.Channels = channelsIn(catalogs)
	t.Releases = t.releases(others)
	t.OperandVersions = make([]OperandVersion, len(t.versions))
	for i, v := range t.versions {
		t.OperandVersions[i] = t.newOperandRow(v, others)
	}
	t.markRefused()
	t.markOpenShifts(all)
	t.markTargets()
	for i, row := range t.OperandVersions {
		if axis.IsPlatform(t.Operand.Name) && len(catalogs) > 1 {
			// Each version of the platform can install only from its own catalog.
			t.on(platformChoice{}, row.Version).setOffer(&t.OperandVersions[i])
		}
		t.Ranges[row.Version] = t.releaseRanges(t.OperandVersions[i].Operators)
	}
	t.Groups = t.groups()
	for _, gate := range m.Gates {
		t.Gates = append(t.Gates, Gate{gate.To.String(), gate.From.String(), gate.Note, gate.Manual})
	}
	return t, nil
}

// operandVersions returns the versions of the operand that get a row, oldest first.
func operandVersions(m *matrix.Matrix) []axis.Version {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, row.Operand)
	}
	// Streams that install the operand are each a patch, and are shown under their line.
	if !m.InstallsOperand() {
		for _, stream := range m.Streams {
			sets = append(sets, stream.Operand)
		}
	}
	scale := m.Operand().Scale(sets...)
	var versions []axis.Version
	for _, line := range m.Lines() {
		// One row of the matrix may name patches while another covers the whole line. Both are shown.
		coversLine := func(set version.Set) bool { return set.Covers(line.Set()) }
		if scale.Splits(line) && slices.ContainsFunc(sets, coversLine) {
			versions = append(versions, line)
		}
		versions = append(versions, scale.Points(line)...)
	}
	return versions
}
