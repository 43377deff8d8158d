package release_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// recordKind is one of the forms in which a package is published.
type recordKind struct {
	name string
	// keys are those of the matrix that name the record.
	keys string
	// mode is the updateGraph of a folder of bundles.
	mode string
	// publish brings the record up to date. It is nil if releases are made in the record's own folder.
	publish func(h *history, outputs []catalog.Output)
}

var recordKinds = []recordKind{
	{name: "catalog", keys: "published: ../hub", publish: (*history).publishCatalogs},
	{
		name:    "targets",
		keys:    "published: ../hub/{target}/demo\ntargets: [v4.19, v4.20]",
		publish: (*history).publishCatalogs,
	},
	{name: "basic template", keys: "published: ../hub", publish: (*history).publishTemplate},
	{name: "semver template", keys: "published: ../hub", publish: (*history).publishTemplate},
	{name: "replaces in place", keys: `published: {bundles: ../bundles, operator: "..1.2.0"}`, mode: "replaces-mode"},
	{name: "semver in place", keys: `published: {bundles: ../bundles, operator: "..1.2.0"}`, mode: "semver-mode"},
	{name: "no cutoff", keys: "published: ../bundles", mode: "replaces-mode"},
	{name: "replaces apart", keys: "published: ../hub", mode: "replaces-mode", publish: (*history).publishFolders},
	{name: "semver apart", keys: "published: ../hub", mode: "semver-mode", publish: (*history).publishFolders},
}

// history is an adopted package to which releases are added at random. Release 1.N works with Istio 1.N to 1.N+2.
type history struct {
	projecttest.Project
	kind               recordKind
	random             *rand.Rand
	hasRanges, hasGate bool
	// guarded holds the names of the releases that run a guard, each with its place in releases. It is nil without a guard.
	guarded             map[string]int
	releases, withdrawn []version.Version
	log                 []string
}

// gatedMinor is the first minor version that takes upgrades only from the one before it.
const gatedMinor = 4

// firstReleases is the number of releases with which a history starts.
const firstReleases = 3

func newHistory(t *testing.T, kind recordKind, random *rand.Rand) *history {
	h := &history{kind: kind, random: random, hasRanges: random.IntN(2) == 0, hasGate: random.IntN(3) == 0}
	rows := "support:\n"
	for istio := range 14 {
		rows += fmt.Sprintf("- {istio: '1.%d', operator: '1.%d..1.%[1]d'}\n", istio, max(istio-2, 0))
	}
	if h.hasGate {
		rows += fmt.Sprintf("gates: [{to: 1.%d+, from: '1.%d'}]\n", gatedMinor, gatedMinor-1)
	}
	channels := "channels:\n- stable\n"
	switch {
	case kind.name == "semver template":
		channels = "channels:\n- stable-v{major}\n"
	case random.IntN(2) == 0:
		channels += "- stable-{operator}\n"
	}
	if random.IntN(2) == 0 {
		channels += "- {name: nightly, prereleases: only, keep: 2}\n"
	}
	channels += "- istio-{istio}\n"
	h.Project = installable(t, kind.keys+"\n"+rows+channels, "1.0.0", "1.1.0", "1.2.0")
	for minor := range uint64(firstReleases) {
		h.releases = append(h.releases, version.Version{Major: 1, Minor: minor})
		h.writeEdges(h.releases[minor])
	}
	h.writeFirstRecord()
	return h
}

// writeEdges gives one of the first bundles its channel and edges.
func (h *history) writeEdges(v version.Version) {
	dir := "bundles/" + v.String()
	h.Write(dir+"/metadata/annotations.yaml", "annotations:\n"+
		"  operators.operatorframework.io.bundle.package.v1: demo\n"+
		"  operators.operatorframework.io.bundle.channels.v1: stable\n"+
		"  operators.operatorframework.io.bundle.channel.default.v1: stable\n")
	csv := dir + "/manifests/csv.yaml"
	if h.kind.mode != "semver-mode" {
		h.Write(csv, h.Read(csv)+fmt.Sprintf("  replaces: demo.v1.%d.0\n", int(v.Minor)-1))
	}
	if v.Minor == 0 && h.kind.mode != "semver-mode" {
		h.Replace(csv, "demo.v1.-1.0", "demo.v0.9.0")
	}
	if h.hasRanges {
		h.Replace(csv, "\nspec:\n", fmt.Sprintf("\n  annotations: {olm.skipRange: '>=0.9.0 <%s'}\nspec:\n", v))
	}
}

func (h *history) writeFirstRecord() {
	switch {
	case h.kind.keys == "":
	case h.kind.name == "semver template":
		h.Write("hub/catalog-templates/semver.yaml", "Schema: olm.semver\nGenerateMajorChannels: true\n"+
			"GenerateMinorChannels: false\nStable:\n  Bundles:\n"+
			"  - Image: registry.example.com/bundle:v1.0.0\n"+
			"  - Image: registry.example.com/bundle:v1.1.0\n"+
			"  - Image: registry.example.com/bundle:v1.2.0\n")
		h.hasRanges = false
	case h.kind.publish == nil:
		h.Write("bundles/ci.yaml", "updateGraph: "+h.kind.mode+"\n")
	default:
		// The first record is what a hub makes of the bundles.
		text := h.Read(projecttest.MatrixFile)
		_, targets, _ := strings.Cut(h.kind.keys, "\n")
		before, _, _ := strings.Cut(text, "published:")
		h.Write(projecttest.MatrixFile, before+"published: ../bundles\n"+targets+"\n")
		outputs, err := h.Load().Build()
		h.Must(err)
		h.Write(projecttest.MatrixFile, text)
		h.kind.publish(h, outputs)
	}
}

func (h *history) publishCatalogs(outputs []catalog.Output) {
	_, err := catalog.Write(h.T.Context(), h.Path("hub"), fbc.YAML, outputs)
	h.Must(err)
}

func (h *history) publishTemplate(outputs []catalog.Output) {
	c := *outputs[0].Catalog
	var entries []string
	for _, b := range c.Bundles {
		entries = append(entries, fmt.Sprintf(`{"schema": "olm.bundle", "image": %q}`, b.Image))
	}
	c.Bundles = nil
	var text strings.Builder
	h.Must(fbc.Write(&text, &c, fbc.JSON))
	for objects := json.NewDecoder(strings.NewReader(text.String())); objects.More(); {
		var object json.RawMessage
		h.Must(objects.Decode(&object))
		entries = append(entries, string(object))
	}
	h.Must(os.RemoveAll(h.Path("hub")))
	h.Write("hub/catalog-templates/basic.yaml",
		`{"schema": "olm.template.basic", "entries": [`+strings.Join(entries, ",\n")+"]}\n")
}

// publishFolders copies each bundle to the hub that is in a channel that it names. Nightlies stay behind, since a hub
// in replaces-mode would fill their channel with every full release.
func (h *history) publishFolders(outputs []catalog.Output) {
	h.Write("hub/ci.yaml", "updateGraph: "+h.kind.mode+"\n")
	for _, b := range outputs[0].Sources {
		isPlaced := slices.ContainsFunc(outputs[0].Channels, func(c matrix.Channel) bool {
			return c.Has(b.Version) && slices.Contains(b.Channels, c.Name)
		})
		dir := h.Path("hub/" + b.Version.String())
		if _, err := os.Stat(dir); err != nil && isPlaced && !version.IsPrerelease(b.Version) {
			h.Must(os.CopyFS(dir, os.DirFS(h.Path("bundles/"+b.Version.String()))))
		}
	}
}

// step makes a release, a backport, a nightly or a withdrawal, and reports whether it was the last of these.
func (h *history) step() (isWithdrawal bool, err error) {
	full := slices.DeleteFunc(slices.Clone(h.releases), version.IsPrerelease)
	newest := slices.MaxFunc(full, version.Compare)
	next := version.Version{Major: 1, Minor: newest.Minor + 1}
	var opts release.Options
	switch n := h.random.IntN(10); {
	case n < 2:
		v := h.releases[h.random.IntN(len(h.releases))]
		h.log = append(h.log, "withdraw "+v.String())
		if _, err = withdraw(h.Project, v.String(), ""); err == nil {
			h.withdrawn = append(h.withdrawn, v)
		}
		return true, err
	case n < 4:
		next, err = version.Parse(fmt.Sprintf("%s-nightly.%d", next, len(h.log)))
		h.Must(err)
		opts.Channel = "nightly"
	case n < 7:
		next.Minor = h.random.Uint64N(newest.Minor + 1)
		for slices.ContainsFunc(h.releases, next.EQ) {
			next.Patch++
		}
		if h.random.IntN(2) == 0 {
			opts.Channel = matrix.OfferedChannel("stable", next)
		}
	}
	h.log = append(h.log, fmt.Sprintf("release %s %s", next, opts.Channel))
	plan, err := try(h.Project, next.String(), opts)
	if err == nil {
		if name := "demo.v" + next.String(); plan.Project.HasGuard(name) {
			h.guarded[name] = len(h.releases)
		}
		h.releases = append(h.releases, next)
	}
	return false, err
}

// withdraw withdraws releases and writes the result.
func withdraw(p projecttest.Project, releases, note string) (*release.Plan, error) {
	m, err := matrix.Load(p.Path(projecttest.MatrixFile))
	p.Must(err)
	set, err := version.ParseSet(releases)
	p.Must(err)
	w, err := release.NewWithdrawal(m, set, note)
	if err != nil {
		return nil, err
	}
	project, err := catalog.Load(p.T.Context(), w.Matrix, catalog.LoadOptions{RefuseDefects: true})
	p.Must(err)
	plan, err := w.Prepare(project)
	if err == nil {
		_, err = plan.Apply(p.T.Context(), p.Path("catalog"), "")
	}
	return plan, err
}
