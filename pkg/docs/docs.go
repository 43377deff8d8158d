// Package docs writes the support matrix for the people who run an operator.
//
// Their question is "I have this release and that Istio: what can I install,
// and how do I move on?" A [Table] answers the first half by Istio version and
// by release. It is made from the matrix and the catalog built from it, so it
// names only channels and releases that exist. It marshals to JSON for a site's
// templates, and [Table.Markdown] can be kept between markers in a page that
// people also edit; see [Update]. [Table.HTML] is one self-contained page that
// answers the second half too, with plans that package plan has worked out.
package docs

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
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
	// InstallsIstio says that spec.version chooses the Istio that is installed.
	InstallsIstio bool      `json:"installsIstio"`
	Istio         []Istio   `json:"istio"`
	Releases      []Release `json:"releases"`
	Channels      []Channel `json:"channels"`
	Gates         []Gate    `json:"gates"`

	project *catalog.Project
	built   catalog.Output
}

// Istio is what can be installed for one Istio version.
type Istio struct {
	// Version is a minor, unless the matrix lists patches of that minor.
	Version string `json:"version"`
	// Channel holds only releases that support it. It is "" if there is none.
	Channel string `json:"channel"`
	// Operators are the catalog's releases that the support rows give it.
	Operators []string `json:"operators"`
	EOL       bool     `json:"eol"`
	// Streams are the values of spec.version that work with it.
	Streams []Pin    `json:"streams"`
	Notes   []string `json:"notes"`
}

// Pin is a value of spec.version, with the releases in which it works with an Istio.
type Pin struct {
	Name      string   `json:"name"`
	Operators []string `json:"operators"`
}

// Release is what one release works with.
type Release struct {
	Version string `json:"version"`
	// Bundle is the name of its ClusterServiceVersion.
	Bundle string `json:"bundle"`
	// Istio is what the support rows give it.
	Istio []string `json:"istio"`
	// Streams are the values of spec.version that it ships.
	Streams []Stream `json:"streams"`
	// Channels is empty for a release that cannot be installed.
	Channels  []string `json:"channels"`
	Withdrawn bool     `json:"withdrawn"`
	// Note says why it is withdrawn.
	Note string `json:"note"`
}

// Stream is a value of spec.version, with the Istio versions that it works with in a release.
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
	m := project.Matrix
	t := &Table{
		Schema: Schema, Package: m.Package, Target: built.Target, DefaultChannel: built.Catalog.Packages[0].DefaultChannel,
		Deprecated: m.Deprecated, InstallsIstio: mesh.IsOperand(m), Gates: []Gate{}, project: project, built: built,
	}
	istios := istioVersions(m)
	t.Channels, t.Releases = t.channels(), t.releases(istios)
	t.Istio = make([]Istio, len(istios))
	for i, istio := range istios {
		t.Istio[i] = t.istio(istio)
	}
	for _, gate := range m.Gates {
		t.Gates = append(t.Gates, Gate{gate.To.String(), gate.From.String(), gate.Note})
	}
	return t
}

func istioVersions(m *matrix.Matrix) []mesh.Version {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, row.Istio)
	}
	// Streams that install Istio are each a patch, and are shown under their minor.
	if !mesh.IsOperand(m) {
		for _, stream := range m.Streams {
			sets = append(sets, stream.Istio)
		}
	}
	listed := mesh.List(sets)
	var versions []mesh.Version
	for _, minor := range m.IstioMinors() {
		versions = slices.Concat(versions, listed.Of(minor))
	}
	return versions
}
