package release_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const newImage = "registry.example.com/operator:new"

// initialised is a copy of some of an operator's bundles in the corpus, with the matrix that init makes of them.
func initialised(t *testing.T, operator string, imports []string, versions ...string) projecttest.Project {
	t.Helper()
	var bundles []string
	for _, v := range versions {
		bundles = append(bundles, testenv.Corpus(t, operator, "bundles", v))
	}
	p := projecttest.New(t, operator, "", bundles...)
	p.Must(os.Remove(p.Path(projecttest.MatrixFile)))
	opts := scaffold.Options{
		Bundles: []string{p.Path("bundles")},
		File:    p.Path(projecttest.MatrixFile),
		Image:   "registry.example.com/bundle:{version}",
	}
	for _, name := range imports {
		opts.Imports = append(opts.Imports, testenv.Corpus(t, operator, name))
	}
	m, err := scaffold.New(t.Context(), opts)
	p.Must(err)
	p.Must(m.Write(t.Context()))
	p.Replace(projecttest.MatrixFile, "embed: true\n", "") // The real bundles carry no matrix.
	return p
}

// versionLine matches the lines of a manifest that say which release it belongs to.
var versionLine = regexp.MustCompile(`^[-+](- )?(name|version|replaces|image|containerImage|olm.skipRange|` +
	`operator_version|app.kubernetes.io/version): `)

// changedLines returns the lines that only one text has, or has more often, after "-" or "+". A diff would also
// list the lines around them, where a manifest repeats a list.
func changedLines(before, after string) []string {
	counts := map[string]int{}
	for line := range strings.Lines(before) {
		counts[line]--
	}
	for line := range strings.Lines(after) {
		counts[line]++
	}
	var changed []string
	for line, n := range counts {
		changed = append(changed, slices.Repeat([]string{"-" + strings.TrimSpace(line)}, max(-n, 0))...)
		changed = append(changed, slices.Repeat([]string{"+" + strings.TrimSpace(line)}, max(n, 0))...)
	}
	return changed
}

// prepareCopy works out a release. It returns the plan, and the lines of the manifests that differ from the source
// other than in the version or the operator's image.
func prepareCopy(p projecttest.Project, source, v string, opts release.Options) (*release.Plan, []string) {
	p.T.Helper()
	opts.Version, opts.Image = semver.MustParse(v), newImage
	plan, err := release.Prepare(p.Load(), opts)
	p.Must(err)
	var others []string
	for _, c := range plan.Changes {
		if filepath.Dir(c.Path) != filepath.Join(plan.Dir, "manifests") {
			continue
		}
		before := p.Read("bundles/" + source + "/manifests/" + strings.ReplaceAll(filepath.Base(c.Path), v, source))
		balance := 0
		for _, line := range changedLines(before, string(c.After)) {
			saysRelease := strings.Contains(line, v) || strings.Contains(line, source) ||
				strings.Contains(line, newImage)
			switch {
			case versionLine.MatchString(line) && line[0] == '-':
				balance--
			case versionLine.MatchString(line) && saysRelease:
				balance++
			default:
				others = append(others, filepath.Base(c.Path)+": "+line)
			}
		}
		if balance != 0 {
			others = append(others, fmt.Sprintf("%s: %d more lines of versions", filepath.Base(c.Path), balance))
		}
	}
	return plan, others
}

// streamsOf describes all that a matrix says of a release's streams.
func streamsOf(m *matrix.Matrix, v string) string {
	var all []string
	for _, s := range m.StreamsOf(semver.MustParse(v)) {
		all = append(all, fmt.Sprint(s.Name, s.Ref, s.Images))
	}
	slices.Sort(all)
	return fmt.Sprint(streamsync.TableOf(m, semver.MustParse(v)).Default, all)
}

// wantPlainCopies checks releases that are made without options. The map gives each one's source.
func wantPlainCopies(p projecttest.Project, sources map[string]string) {
	for v, source := range sources {
		plan, others := prepareCopy(p, source, v, release.Options{})
		if len(others) > 0 {
			p.T.Errorf("%s differs from %s:\n%s", v, source, strings.Join(others, "\n"))
		}
		m := plan.Project.Matrix
		if got, want := streamsOf(m, v), streamsOf(m, source); got != want {
			p.T.Errorf("%s has the streams %s, want %s", v, got, want)
		}
		// The summary counts from the last full release, so a copy of a nightly has something to say.
		summary := strings.Join(plan.Summary, "\n")
		if !strings.Contains(source, "-") && regexp.MustCompile(`(?i)gains|drops|retires|moves`).MatchString(summary) {
			p.T.Errorf("%s announces a change:\n%s", v, summary)
		}
	}
}

const sailNightly = "1.31.0-nightly-2026-08-22"

func TestACopyOfSailDiffersOnlyInItsVersion(t *testing.T) {
	t.Parallel()
	wantPlainCopies(initialised(t, "sail", nil, "1.0.0", "1.28.3", "1.30.0", "1.30.3", sailNightly), map[string]string{
		"1.28.4":                    "1.28.3",
		"1.30.1":                    "1.30.0",
		"1.30.3-rc.1":               "1.30.0",
		"1.32.0":                    "1.30.3",
		"1.31.0-nightly-2026-08-23": sailNightly,
	})
}

func TestACopyOfKialiDiffersOnlyInItsVersion(t *testing.T) {
	t.Parallel()
	imports := []string{"istio-support.2026.yaml", "supported-images.yml"}
	p := initialised(t, "kiali", imports, "2.25.0", "2.27.0", "2.30.0")
	wantPlainCopies(p, map[string]string{"2.25.1": "2.25.0", "2.30.1": "2.30.0", "2.30.1-nightly.1": "2.30.0"})

	plan, _ := prepareCopy(p, "2.25.0", "2.25.1", release.Options{})
	answer, err := streamsync.Select(
		plan.Project.Matrix,
		semver.MustParse("2.25.1"),
		streamsync.Request{Version: "v2.27"},
	)
	if err != nil || answer.Rejection == nil {
		t.Errorf("the backport answers %v and %v for v2.27", answer, err)
	}
}

func TestACopyOfSailGetsWhatIsAskedForAndSaysSo(t *testing.T) {
	t.Parallel()
	p := initialised(t, "sail", nil, "1.28.3", "1.29.0")
	// An earlier init left out this limit, which the bundles still show.
	p.Replace(projecttest.MatrixFile, ", aliases: false", "")
	opts := release.Options{Add: istio("1.28.4"), Default: "v1.28.4", Retire: []string{"v1.26.0"}}
	asked := regexp.MustCompile(
		`Must be one of|v1\.28\.4|(default|version"?): "?v1\.28\.3|-(- )?(\S+select:)?v1\.26\.0$`,
	)
	for defaultFrom, want := range map[string]string{
		"crd":      "The default moves from v1.28.3 to v1.28.4.",
		"selector": "A new resource still gets v1.28.3 and not v1.28.4, because the CRD has that default.",
	} {
		original := p.Read(projecttest.MatrixFile)
		p.Replace(projecttest.MatrixFile, "\nselector:\n", "\nselector:\n  defaultFrom: "+defaultFrom+"\n")
		plan, others := prepareCopy(p, "1.28.3", "1.28.4", opts)
		p.Write(projecttest.MatrixFile, original)
		for _, line := range others {
			if !asked.MatchString(line) ||
				strings.Contains(line, "istiorevisions") && strings.Contains(line, "-latest") {
				t.Errorf("%s: nobody asked for %s", defaultFrom, line)
			}
		}
		moved := slices.Contains(others, "sailoperator.io_istios.yaml: +default: v1.28.4")
		if moved != (defaultFrom == "crd") ||
			!slices.Contains(others, "sailoperator.io_istiorevisions.yaml: +- v1.28.4") {
			t.Errorf("%s: the changes are %q", defaultFrom, others)
		}
		aboutDefault := slices.DeleteFunc(
			plan.Summary,
			func(line string) bool { return !strings.Contains(line, "default") },
		)
		if !slices.Equal(aboutDefault, []string{want}) {
			t.Errorf("%s: the summary says %q", defaultFrom, aboutDefault)
		}
	}
}

// followingFile is a project with the releases 1.0.0 and the given one, whose matrix follows a list of versions.
func followingFile(t *testing.T, later string) projecttest.Project {
	p := projecttest.Small(t, `selector: {installsIstio: true}
follow: ../versions.yaml
support: [{istio: "1.20", operator: "1.0..1.1"}, {istio: "1.21", operator: "1.1"}]
streams:
- {name: v1.20.0, operator: "1.0..1.1", istio: 1.20.0, default: "1.0"}
- {name: v1.21.0, operator: "1.1", istio: 1.21.0, default: "1.1"}
`, "1.0.0", later)
	p.Write("versions.yaml", "versions: [{name: v1.21.0}, {name: v1.20.0}]\n")
	return p
}

func TestABackportGetsNoStreamsFromTheFileOfALaterRelease(t *testing.T) {
	for name, c := range map[string]struct {
		later, file, want string
		opts              release.Options
	}{
		"a later release":  {later: "1.1.0", want: "v1.20.0[v1.20.0map[]]"},
		"a later nightly":  {later: "1.1.0-nightly.1", want: "v1.20.0[v1.20.0map[]]"},
		"flags still work": {"1.1.0", "", "v1.20.1[v1.20.0map[] v1.20.1map[]]", release.Options{Add: istio("1.20.1"), Default: "v1.20.1"}},
		"the file of its own branch, beside a nightly": {
			later: "1.1.0-nightly.1", file: "versions: [{name: v1.20.1}]", want: "v1.20.1[v1.20.1map[]]",
		},
	} {
		p := followingFile(t, c.later)
		p.Write("versions.yaml", cmp.Or(c.file, p.Read("versions.yaml")))
		if got := streamsOf(add(p, "1.0.1", c.opts).Project.Matrix, "1.0.1"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSyncGivesABackportNoStreamsFromTheFileOfALaterRelease(t *testing.T) {
	p := followingFile(t, "1.1.0")
	update, err := streamsync.Sync(p.Load(), semver.MustParse("1.0.1"))
	if err != nil || len(update.Changes) > 0 {
		t.Errorf("got %v and %v", update, err)
	}
}

func TestACopyGetsOnlyTheImagesThatChangeInTheFollowedFile(t *testing.T) {
	p := projecttest.Small(t, `follow: ../images.yaml
streams:
- {name: v0.7, operator: "1.0+", images: {ui: "r.example.com/ui:v0.7"}}
- {name: v0.8, operator: "1.0+", images: {ui: "r.example.com/ui:v0.8"}}
- {name: v0.9, operator: "1.0+", images: {ui: "r.example.com/ui:v0.9"}}
`, "1.0.0")
	p.Write("images.yaml", `v0.8: {image_name: r.example.com/ui, image_version: v0.8}
v0.9: {image_name: r.example.com/ui, image_version: v0.9.1}
v0.10: {image_name: r.example.com/ui, image_version: v0.10}
`)
	const csv = "bundles/1.0.0/manifests/csv.yaml"
	p.Write(csv, p.Read(csv)+`                env:
                - {name: RELATED_IMAGE_ui_v0_9, value: r.example.com/ui:v0.9}
                - {name: RELATED_IMAGE_ui_v0_8, value: mirror.example.com/ui:pinned}
                - {name: RELATED_IMAGE_ui_v0_7, value: r.example.com/ui:v0.7}
`)
	add(p, "1.1.0", release.Options{})
	got := p.Read("bundles/1.1.0/manifests/csv.yaml")
	for text, want := range map[string]bool{
		"ui:v0.10": true, "ui:v0.9.1": true, "ui:pinned": true, "v0_7": false, "relatedImages": false, "select:": false,
	} {
		if strings.Contains(got, text) != want {
			t.Errorf("has %s is not %v in\n%s", text, want, got)
		}
	}
}

func TestAnImageInAFlagIsRetagged(t *testing.T) {
	p := projecttest.Small(t, "", "1.0.0")
	const csv = "bundles/1.0.0/manifests/csv.yaml"
	p.Write(csv, p.Read(csv)+`                args:
                - --solver-image=registry.example.com/demo/solver:v1.0.0
                - --proxy-image=registry.example.com/other/proxy:v1.0.0
`)
	add(p, "1.1.0", release.Options{})
	got := p.Read("bundles/1.1.0/manifests/csv.yaml")
	if !strings.Contains(got, "demo/solver:v1.1.0") || !strings.Contains(got, "other/proxy:v1.0.0") {
		t.Error(got)
	}
}

func TestACopySkipsAWithdrawnReleaseAndReplacesTheOneBefore(t *testing.T) {
	p := projecttest.Small(t, "", "1.0.0")
	add(p, "1.0.1", release.Options{})
	p.Must(os.Rename(p.Path("catalog"), p.Path("published")))
	p.Write(projecttest.MatrixFile, p.Read(projecttest.MatrixFile)+"\npublished: ../published\navoid: [1.0.1]\n")
	p.Replace("bundles/1.0.1/manifests/csv.yaml", "  version: 1.0.1\n", "  version: 1.0.1\n  replaces: demo.v1.0.0\n")
	add(p, "1.0.2", release.Options{})
	got := p.Read("bundles/1.0.2/manifests/csv.yaml")
	if !regexp.MustCompile(`(?s)replaces: demo.v1.0.0\n.*skips:\s+- demo.v1.0.1\n`).MatchString(got) {
		t.Error(got)
	}
}
