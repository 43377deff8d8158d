package supportpage

import (
	"encoding/json"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// pageData is what the script reads. Versions and releases are newest first.
type pageData struct {
	Operand  Axis   `json:"operand"`
	Key      string `json:"key"`
	Field    string `json:"field"`
	Axes     []Axis `json:"axes"`
	Installs bool   `json:"installs"`
	// IgnoresOperand is true if the reader picks only a platform. Versions then holds just [anyVersion].
	IgnoresOperand bool `json:"ignoresOperand"`
	// Streams is true if there are streams to choose from.
	Streams bool `json:"streams"`
	// StreamHint is how a plan's notes refer to the list of streams.
	StreamHint string `json:"streamHint"`
	// Usual is the newest of the operand's versions that the default channel has a release for.
	Usual         string         `json:"usual"`
	UsualPlatform string         `json:"usualPlatform"`
	Versions      []pageVersion  `json:"versions"`
	Releases      []pageRelease  `json:"releases"`
	Platforms     []pagePlatform `json:"platforms"`
	// Most platforms give the same answers, so these are stored once and referred to by index.
	Offers   distinct[pageOffer]    `json:"offers"`
	Guides   distinct[installGuide] `json:"guides"`
	Supports distinct[pageSupport]  `json:"supports"`
	// Views holds lists with an index into Supports for each release.
	Views distinct[[]int] `json:"views"`
	Plans *pagePlans      `json:"plans"`
}

type pageVersion struct {
	Version string `json:"version"`
	EOL     bool   `json:"eol"`
	// Life is a sentence on its end of life, or "".
	Life string `json:"life"`
}

type pageRelease struct {
	Version    string   `json:"version"`
	Prerelease bool     `json:"prerelease"`
	With       []string `json:"with"`
	Withdrawn  bool     `json:"withdrawn"`
	Note       string   `json:"note"`
	Life       string   `json:"life"`
	// CanUnset is false where the field always names the operand that is installed.
	CanUnset bool `json:"canUnset"`
	// Anywhere is the index of what the release supports on some platform or other.
	Anywhere int `json:"anywhere"`
}

type pagePlatform struct {
	Key   string `json:"key"`
	Kind  string `json:"kind"`
	Label string `json:"label"`
	// Version is that of OpenShift or Kubernetes, or "".
	Version string `json:"version"`
	Title   string `json:"title"`
	OrNewer bool   `json:"orNewer"`
	// Target names the catalog for a Kubernetes, if there are several.
	Target string `json:"target"`
	// Offers and Views have an index for each version of the operand.
	Offers []int `json:"offers"`
	Views  []int `json:"views"`
}

// pageOffer says what a platform's catalog has for one version of the operand.
type pageOffer struct {
	Offered bool `json:"offered"`
	// Ranges names the releases that work with the field unset, and Pinned the others that work with a stream.
	Ranges string   `json:"ranges"`
	Pinned string   `json:"pinned"`
	Notes  []string `json:"notes"`
	// HasV1 is false on an OpenShift that has no OLM v1.
	HasV1 bool `json:"hasV1"`
	// Install holds, for each OLM, the indexes of the ways to install the operator, best first.
	Install map[string][]int `json:"install"`
}

// pageSupport says what a release supports on one platform.
type pageSupport struct {
	// Runs is false if the release does not support the platform with any version of the operand.
	Runs bool `json:"runs"`
	// Listed is true if the platform's catalog has the release.
	Listed   bool     `json:"listed"`
	Versions []string `json:"versions"`
	Ranges   string   `json:"ranges"`
	Channels []string `json:"channels"`
	// Streams holds, for each stream, its name and then the versions that it works with.
	Streams [][]string `json:"streams"`
}

// distinct is a list that holds no value twice.
type distinct[T any] struct {
	items   []json.RawMessage
	indexes map[string]int
}

// add returns the value's index.
func (d *distinct[T]) add(value T) int {
	encoded, _ := json.Marshal(value) // The page's data has only texts, numbers and booleans.
	index, known := d.indexes[string(encoded)]
	if !known {
		if d.indexes == nil {
			d.indexes = map[string]int{}
		}
		index = len(d.items)
		d.items = append(d.items, encoded)
		d.indexes[string(encoded)] = index
	}
	return index
}

// MarshalJSON writes the values as an array.
func (d distinct[T]) MarshalJSON() ([]byte, error) { return json.Marshal(d.items) }

// pageData returns all but the plans, for the operand's versions in columns.
func (t *Table) pageData(columns []OperandVersion, o Options) *pageData {
	data := &pageData{
		Operand:        t.Operand,
		Field:          t.Field,
		Axes:           t.Axes,
		Installs:       t.InstallsOperand,
		IgnoresOperand: t.ignoresOperand,
		Streams:        t.hasStreams(),
		StreamHint:     chooseStream,
		UsualPlatform:  t.usualPlatform().Key,
		Versions:       []pageVersion{},
	}
	for _, column := range columns {
		sentence := ""
		if !t.ignoresOperand {
			life := t.matrix.LifecycleOf(t.Operand.Name, t.operandVersion(column.Version).Set())
			sentence = life.DescribeEnd(t.subjectOf(column), column.EOL)
		}
		data.Versions = append(data.Versions, pageVersion{column.Version, column.EOL, sentence})
		inDefaultChannel := func(name string) bool { return t.inDefaultChannel(t.release(name)) }
		if data.Usual == "" && slices.ContainsFunc(column.Operators, inDefaultChannel) {
			data.Usual = column.Version
		}
	}
	for _, r := range newestFirst(t.Releases) {
		life := t.matrix.LifecycleOf(matrix.OperatorKey, version.Of(r.version()))
		data.Releases = append(data.Releases, pageRelease{
			Version:    r.Version,
			Prerelease: r.isPrerelease(),
			With:       describeSets(r.With),
			Withdrawn:  r.Withdrawn,
			Note:       r.Note,
			Life:       life.DescribeEnd("Release "+r.Version, r.EOL),
			CanUnset:   !t.InstallsOperand || r.Default != "",
			Anywhere:   data.Supports.add(t.pageSupport(r)),
		})
	}
	for _, choice := range t.platforms() {
		data.addPlatform(t, choice, columns, o)
	}
	return data
}

func (d *pageData) addPlatform(t *Table, choice platformChoice, columns []OperandVersion, o Options) {
	p := pagePlatform{Key: choice.Key, Kind: choice.Kind, Label: choice.Label, OrNewer: choice.OrNewer}
	if choice.Kind != "" {
		p.Title, p.Version = axis.Builtin(choice.Kind).Title, choice.Versions[choice.Kind].String()
	}
	if choice.Kind == axis.Kubernetes && len(t.catalogs) > 1 {
		p.Target = choice.Target
	}
	indexOfView := map[*Table]int{}
	for _, column := range columns {
		view := t.on(choice, column.Version)
		if _, known := indexOfView[view]; !known {
			var supports []int
			for _, r := range slices.Backward(view.Releases) {
				supports = append(supports, d.Supports.add(view.pageSupport(r)))
			}
			indexOfView[view] = d.Views.add(supports)
		}
		p.Views = append(p.Views, indexOfView[view])
		p.Offers = append(p.Offers, d.addOffer(view, view.operandRow(column.Version), o))
	}
	d.Platforms = append(d.Platforms, p)
}

func (d *pageData) addOffer(view *Table, row OperandVersion, o Options) int {
	var pinned []string
	for _, pin := range row.Streams {
		pinned = append(pinned, pin.Operators...)
	}
	pinned = slices.DeleteFunc(pinned, func(name string) bool { return slices.Contains(row.Operators, name) })
	offer := pageOffer{
		Offered: row.isOffered(),
		Ranges:  view.recommendedRanges(row.Operators),
		Pinned:  view.recommendedRanges(pinned),
		Notes:   row.Notes,
		HasV1:   view.hasOLMV1(row.Version),
		Install: map[string][]int{},
	}
	for _, guide := range view.firstInstall(o, row) {
		offer.Install[string(guide.olm)] = append(offer.Install[string(guide.olm)], d.Guides.add(guide))
	}
	return d.Offers.add(offer)
}

func (t *Table) pageSupport(r Release) pageSupport {
	support := pageSupport{
		Runs:     t.runs(r),
		Listed:   len(r.Channels) > 0,
		Versions: r.Operand,
		Ranges:   t.versionRanges(r.Operand),
		Channels: t.channelsOf(r),
		Streams:  [][]string{},
	}
	for _, stream := range r.Streams {
		support.Streams = append(support.Streams, append([]string{stream.Name}, stream.Operand...))
	}
	return support
}

// runs reports whether the matrix has nothing against a release on the table's platform.
func (t *Table) runs(r Release) bool {
	return len(t.platform) == 0 || t.evaluator.SupportOf(r.version()).Evaluate("", t.platform).Allows()
}
