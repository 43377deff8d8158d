package operatorhub

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	gated = publishtest.Support + "avoid: [{operator: 1.1.0}]\ngates: [{to: 2.0+, from: 1.4+}]\n"
	// forked has a line that stable's chain passes by.
	forked = `channels: [{name: stable, operator: "1.0, 1.3+"}, {name: candidate}, {name: stable-1.1, operator: "1.1"}]`
)

func load(t *testing.T, rest string) []*catalog.Project {
	return publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), rest)
}

func try(t *testing.T, projects []*catalog.Project, dir, operator string) (*Report, error) {
	opts := Options{Dir: dir}
	if operator != "" {
		var err error
		opts.Operator, err = version.ParseSet(operator)
		publishtest.Must(t, err)
	}
	return Write(t.Context(), projects, opts)
}

func write(t *testing.T, projects []*catalog.Project, dir, operator string) *Report {
	t.Helper()
	report, err := try(t, projects, dir, operator)
	publishtest.Must(t, err)
	return report
}

func inSemverMode(t *testing.T) string {
	dir := t.TempDir()
	publishtest.Write(t, filepath.Join(dir, "operators/meshlens/ci.yaml"), "updateGraph: semver-mode # for good\n")
	return dir
}

// channelsOf marks the default channel with a star.
func channelsOf(report *Report) map[string]string {
	channels := map[string]string{}
	for _, c := range report.Channels {
		channels[c.Name+map[bool]string{true: "*"}[c.Default]] = strings.Join(version.Strings(c.Members), " ")
	}
	return channels
}

func checkChannels(t *testing.T, report *Report, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, channelsOf(report)); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnsafeIstioChannelIsWithheld(t *testing.T) {
	dir := t.TempDir()
	report := write(t, load(t, gated), dir, "")
	checkChannels(
		t,
		report,
		map[string]string{
			"stable*":           "1.0.0 1.1.1 1.2.0 1.3.0 1.4.0 2.0.0 2.1.0",
			"stable-istio-1.28": "1.0.0 1.1.1 1.2.0",
		},
	)
	publishtest.WantFindings(
		t,
		report.Warnings,
		"channel stable-istio-1.29 is not published: the hub would put 1.0.0 in it",
		"stable-istio-1.30 is not",
		"subscribe to stable and approve each upgrade by hand",
	)
	published, err := hub.ReadPublished(filepath.Join(dir, "operators", "meshlens"))
	publishtest.Must(t, err)
	if b := published[5]; b.Replaces != "meshlens.v1.4.0" || !strings.HasPrefix(b.SkipRange, ">=1.4.0") ||
		!slices.Equal(b.Channels, []string{"stable"}) ||
		b.DefaultChannel != "stable" {
		t.Errorf("2.0.0 has %q %q %q %q", b.Replaces, b.SkipRange, b.Channels, b.DefaultChannel)
	}
	if got := publishtest.Tree(t, dir)["operators/meshlens/ci.yaml"]; got != "---\nupdateGraph: replaces-mode\n" {
		t.Errorf("ci.yaml is %q", got)
	}

	report = write(t, load(t, gated+"\nstreams: [{name: v1.2, operator: 1.3+, istio: '1.29'}]"), t.TempDir(), "")
	publishtest.WantFindings(t, report.Warnings, "subscribe to stable and set spec.version")
}

func TestSemverModeCanHoldIstioChannels(t *testing.T) {
	checkChannels(t, write(t, load(t, gated), inSemverMode(t), ""), map[string]string{
		"stable*": "1.0.0 1.1.1 1.2.0 1.3.0 1.4.0 2.0.0 2.1.0", "stable-istio-1.28": "1.0.0 1.1.1 1.2.0",
		"stable-istio-1.29": "1.1.1 1.2.0 1.3.0 1.4.0 2.0.0", "stable-istio-1.30": "1.4.0 2.0.0 2.1.0",
	})
}

func TestAPublishedBundleIsNeverAltered(t *testing.T) {
	dir := t.TempDir()
	write(t, load(t, "channels: [{name: stable}, {name: alpha}]"), dir, "..1.1.0")
	before := publishtest.Tree(t, dir)
	report := write(t, load(t, gated), dir, "")
	after := publishtest.Tree(t, dir)
	for name, text := range before {
		if after[name] != text {
			t.Errorf("%s was altered", name)
		}
	}
	publishtest.WantFindings(t, report.Warnings, "the hub's index keeps 1.1.0", "channel alpha is not in the matrix")
	published, err := hub.ReadPublished(filepath.Join(dir, "operators", "meshlens"))
	publishtest.Must(t, err)
	if b := published[2]; b.Replaces != "meshlens.v1.0.0" || !slices.Equal(b.Skips, []string{"meshlens.v1.1.0"}) {
		t.Errorf("1.1.1 does not skip the withdrawn release: %q %q", b.Replaces, b.Skips)
	}
	if report := write(t, load(t, gated), dir, ""); len(report.Changed) > 0 {
		t.Errorf("a second run changed %v", report.Changed)
	}
}

func TestAReleaseThatDiffersFromItsCopyIsReported(t *testing.T) {
	dir, bundles := t.TempDir(), publishtest.Bundles(t, "meshlens")
	write(t, publishtest.Load(t, "meshlens", bundles, ""), dir, "")
	publishtest.Replace(t, publishtest.CSV(t, bundles, "2.0.0"), "displayName: ", "displayName: New ")
	report := write(t, publishtest.Load(t, "meshlens", bundles, ""), dir, "")
	var changed []string
	for _, f := range report.Warnings {
		if f.Rule == "bundle-changed" {
			changed = append(changed, f.Versions...)
		}
	}
	if !slices.Equal(changed, []string{"2.0.0"}) || len(report.Changed) > 0 {
		t.Errorf("want a warning of 2.0.0 alone and nothing written, got %v and %v", changed, report.Changed)
	}
}

func TestAnUpdateGraphOfAnotherShapeIsNotOverwritten(t *testing.T) {
	dir := t.TempDir()
	publishtest.Write(t, filepath.Join(dir, "operators/meshlens/ci.yaml"), "updateGraph: [semver-mode]")
	_, err := try(t, load(t, ""), dir, "")
	if err == nil || !strings.Contains(err.Error(), "ci.yaml:1: error: updateGraph must be one word") {
		t.Errorf("got %v", err)
	}
}

func TestAnIstioChannelGoesOnPastAWithdrawnRelease(t *testing.T) {
	dir := t.TempDir()
	write(t, load(t, publishtest.Support), dir, "..1.1.0")
	if got := channelsOf(write(t, load(t, gated), dir, ""))["stable-istio-1.28"]; got != "1.0.0 1.1.0 1.1.1 1.2.0" {
		t.Errorf("got %s", got)
	}
}

func TestAChannelEndsBeforeAHole(t *testing.T) {
	dir := t.TempDir()
	projects := load(
		t,
		`support: [{istio: "1.28", operator: "1.0, 1.3"}]`+"\nchannels: [{name: stable}, {name: 'istio-{istio}'}]",
	)
	if got := channelsOf(write(t, projects, t.TempDir(), "")); len(got) != 1 {
		t.Errorf("half a channel was published: %v", got)
	}
	write(t, projects, dir, "1.0")
	publishtest.WantFindings(
		t,
		write(t, projects, dir, "").Warnings,
		"channel istio-1.28 stays at 1.0.0: the hub would add 1.1.0..1.2.0",
	)
}

func TestBackports(t *testing.T) {
	dir := t.TempDir()
	projects := load(t, "")
	write(t, projects, dir, "..1.1.0, 1.2+")
	_, err := try(t, projects, dir, "1.1.1")
	publishtest.WantRefusal(t, err, "1.1.1 cannot be added", "olmcompat release 1.1.1 --channel stable-1.1")
	publishtest.WantFindings(t, write(t, projects, dir, "").Warnings, "warning: 1.1.1 cannot be added")

	report := write(t, load(t, "channels: [{name: stable}, {name: stable-1.1, operator: '1.1'}]"), dir, "1.1.1")
	checkChannels(
		t,
		report,
		map[string]string{"stable*": "1.0.0 1.1.0 1.2.0 1.3.0 1.4.0 2.0.0 2.1.0", "stable-1.1": "1.0.0 1.1.0 1.1.1"},
	)
	publishtest.WantFindings(t, report.Warnings, "channel stable goes without 1.1.1")
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	begun := t.TempDir()
	write(t, load(t, ""), begun, "..1.2")
	_, err := try(
		t,
		load(t, `support: [{istio: "1.29", operator: "1.1+"}]`+"\nchannels: [{name: 'i-{istio}'}]"),
		begun,
		"",
	)
	publishtest.WantRefusal(t, err, "no safe channel", "add a channel stable without {istio}")
	_, err = try(t, load(t, gated), dir, "1.3.0, 2.0.0")
	publishtest.WantRefusal(t, err, "no release in between")

	bundles := publishtest.Bundles(t, "meshlens")
	publishtest.Replace(t, publishtest.CSV(t, bundles, "2.0.0"), "categories:", "formerCategories:")
	publishtest.Replace(t, publishtest.CSV(t, bundles, "2.1.0"), "containerImage: ", "containerImage: old.")
	_, err = try(t, publishtest.Load(t, "meshlens", bundles, ""), dir, "")
	publishtest.WantRefusal(
		t,
		err,
		"needs the annotation categories",
		"an image that the CSV does not use",
		"--ignore-checks",
	)
	if files := publishtest.Tree(t, dir); len(files) > 0 {
		t.Errorf("%d files were written", len(files))
	}
}

func TestKialiContinuesItsPublishedChain(t *testing.T) {
	bundles, dir := testenv.Corpus(t, "kiali", "bundles"), t.TempDir()
	folder := filepath.Join(dir, "operators", "kiali")
	for _, release := range []string{"2.28.0", "2.29.0"} {
		publishtest.Must(t, os.CopyFS(filepath.Join(folder, release), os.DirFS(filepath.Join(bundles, release))))
	}
	report := write(t, publishtest.Load(t, "kiali", bundles+"/2.30.0", `support: [{istio: "1.30", operator: "2.29+"}]
channels: [{name: stable}, {name: alpha}, {name: "stable-istio-{istio}"}]`), dir, "")
	checkChannels(t, report, map[string]string{"stable*": "2.28.0 2.29.0 2.30.0", "alpha": "2.28.0 2.29.0 2.30.0"})
	publishtest.WantFindings(t, report.Warnings, "stable-istio-1.30 is not published: the hub would put 2.28.0 in it")
}

// TestThePredictionIsOPMs has the real opm build the index from the checkout, as the hub does.
func TestThePredictionIsOPMs(t *testing.T) {
	started := func(matrix, operator string) string {
		dir := t.TempDir()
		write(t, load(t, matrix), dir, operator)
		return dir
	}
	for name, c := range map[string]struct{ dir, matrix, mode string }{
		"withdrawn later": {started(publishtest.Support, "..1.1.0"), gated, "replaces"},
		"forked later":    {started(forked, "..1.2"), forked, "replaces"},
		"backport":        {started("", "..1.1.0, 1.2+"), "channels: [{name: stable}, {name: stable-1.1, operator: '1.1'}]", "replaces"},
		"replaces":        {t.TempDir(), gated, "replaces"},
		"forked":          {t.TempDir(), forked, "replaces"},
		"semver":          {inSemverMode(t), gated, "semver"},
	} {
		t.Run(name, func(t *testing.T) {
			want := channelsOf(write(t, load(t, c.matrix), c.dir, ""))
			index := buildIndex(t, c.dir, c.mode)
			got := map[string]string{}
			for _, channel := range index.Channels {
				var members []string
				for _, entry := range channel.Entries {
					members = append(members, strings.TrimPrefix(entry.Name, "meshlens.v"))
				}
				slices.Sort(members)
				got[channel.Name+map[bool]string{true: "*"}[channel.Name == index.Packages[0].DefaultChannel]] = strings.Join(
					members,
					" ",
				)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// buildIndex has the real opm build the index from a checkout.
func buildIndex(t *testing.T, dir, mode string) *fbc.Catalog {
	opm := testenv.Tool(t, "opm-sqlite")
	server := registrytest.Start(t)
	pushed, err := image.Publish(
		t.Context(),
		publishtest.Load(
			t,
			"meshlens",
			filepath.Join(dir, "operators", "meshlens"),
			"channels: [{name: all, prereleases: true}]",
		),
		image.Options{
			Catalog: server.Host + "/unused:1",
			Base:    image.Scratch,
			// The guard's image is in the registry of the test that calls this.
			TrustGuardImage: true,
			Source:          source.Options{Registry: source.Registry{Transport: server}},
		},
	)
	publishtest.Must(t, err)
	var images []string
	for _, b := range pushed.Images[:len(pushed.Images)-1] {
		images = append(images, b.Reference)
	}
	database, rendered := filepath.Join(t.TempDir(), "index.db"), filepath.Join(t.TempDir(), "catalog.json")
	// opm takes a batch in any order, and fails if a nightly comes before the default channel exists.
	// On the hub the first release is always there already.
	for _, batch := range [][]string{images[:1], images[1:]} {
		if len(batch) > 0 {
			publishtest.RunOPM(t, opm, "registry", "add", "--use-http", "--mode", mode,
				"--database", database, "--bundle-images", strings.Join(batch, ","))
		}
	}
	publishtest.Write(t, rendered, publishtest.RunOPM(t, opm, "render", database))
	index, err := fbc.Load(rendered, "index")
	publishtest.Must(t, err)
	return index
}
