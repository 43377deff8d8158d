package streamsync_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/testenv"
)

// sail is like [followingSail], but the matrix defines the streams and does not follow its bundles.
func sail(t *testing.T, patterns ...string) projecttest.Project {
	t.Helper()
	p := followingSail(t, patterns...)
	p.Replace(projecttest.MatrixFile, "follow: bundles\n", "")
	return p
}

// followingSail is a copy of some of Sail's bundles, with the matrix that init makes of them.
func followingSail(t *testing.T, patterns ...string) projecttest.Project {
	t.Helper()
	var bundles []string
	for _, pattern := range patterns {
		found, _ := filepath.Glob(testenv.Corpus(t, "sail", "bundles", pattern))
		bundles = append(bundles, found...)
	}
	p := projecttest.New(t, "sailoperator", "", bundles...)
	p.Must(os.Remove(p.Path(projecttest.MatrixFile)))
	m, err := scaffold.New(
		t.Context(),
		scaffold.Options{Bundles: []string{p.Path("bundles")}, File: p.Path(projecttest.MatrixFile)},
	)
	p.Must(err)
	p.Must(m.Write(t.Context()))
	p.Replace(projecttest.MatrixFile, "embed: true\n", "") // The real bundles carry no matrix.
	return p
}

func without(t *testing.T, text, pattern string, want int) string {
	t.Helper()
	lines := regexp.MustCompile(pattern)
	if n := len(lines.FindAllString(text, -1)); n != want {
		t.Fatalf("%d places match %s, not %d", n, pattern, want)
	}
	return lines.ReplaceAllString(text, "")
}

func TestSailsDropdownsAreReproduced(t *testing.T) {
	p := sail(t, "1.29.2", "1.30.*")
	const csv = "bundles/1.30.3/manifests/sailoperator.clusterserviceversion.yaml"
	shipped := p.Files()
	p.Write(csv, without(t, shipped[csv], `(?m)^.*ui:select:v1\..*\n`, 97))
	sync(p, "1.30.3")
	for name, text := range p.Files() {
		if text != shipped[name] {
			t.Errorf("%s differs from the real one:\n%s", name, projecttest.Changed(shipped[name], text))
		}
	}
}

func TestSailsLimitsOutliveAMatrixThatDoesNotStateThem(t *testing.T) {
	p := sail(t, "1.25.2", "1.29.2", "1.30.*")
	text := without(t, p.Read(projecttest.MatrixFile), `(?m)^selector:.*\n(?: .*\n)+`, 1)
	p.Write(
		projecttest.MatrixFile,
		regexp.MustCompile(`(?m), default: "[^"]*"|^ +default: .*\n`).ReplaceAllString(text, ""),
	)
	shipped := p.Files()
	sync(p, "1.25.2")
	sync(p, "1.30.3")
	for name, text := range p.Files() {
		if text != shipped[name] {
			t.Errorf("%s differs from the real one:\n%s", name, projecttest.Changed(shipped[name], text))
		}
	}
}

func TestReplayingSailsHistoryKeepsTheValueThatItLost(t *testing.T) {
	p := sail(t, "1.2[5-7].*")
	const value, crd = "- v1.26.1\n", "bundles/1.27.0/manifests/sailoperator.io_istios.yaml"
	if strings.Contains(p.Read(crd), value) {
		t.Fatal("the real 1.27.0 has v1.26.1")
	}
	project := p.Load()
	for _, release := range project.Releases {
		update, err := streamsync.Sync(project, release.Version)
		p.Must(err)
		p.Must(update.Apply(t.Context()))
		for _, kind := range []string{"istios", "istiocnis", "istiorevisions", "ztunnels"} {
			text := p.Read(fmt.Sprintf("bundles/%s/manifests/sailoperator.io_%s.yaml", release.Version, kind))
			if want := release.Version.GTE(semver.MustParse("1.26.1")); strings.Contains(text, value) != want {
				t.Errorf("%s of %s: has v1.26.1 is not %v", kind, release.Version, want)
			}
		}
	}
}

func TestAMatrixThatFollowedSailsBundlesSaysWhatInitMakesOfThemAll(t *testing.T) {
	later := []string{"1.0.0", "1.25.0", "1.28.0", "1.27.3", "1.31.0-nightly-2026-08-22", "1.30.3"}
	p := followingSail(t, "0.2.0")
	for _, v := range later {
		p.Must(os.CopyFS(p.Path("bundles/"+v), os.DirFS(testenv.Corpus(t, "sail", "bundles", v))))
		update, err := streamsync.Sync(p.Load(), semver.MustParse(v))
		p.Must(err)
		if len(update.Changes) != 1 || update.Changes[0].Path != p.Path(projecttest.MatrixFile) {
			t.Fatalf("%s changes more or less than the matrix:\n%s", v, update.Diff())
		}
		p.Must(update.Apply(t.Context()))
	}
	got, want := p.Load(), followingSail(t, append(later, "0.2.0")...).Load()
	for _, v := range want.Versions() {
		if diff := cmp.Diff(streamsync.TableOf(want.Matrix, v), streamsync.TableOf(got.Matrix, v)); diff != "" {
			t.Errorf("%s: %s", v, diff)
		}
		a := got.Matrix.Supported(v, got.Matrix.Operand()).String()
		b := want.Matrix.Supported(v, want.Matrix.Operand()).String()
		if a != b {
			t.Errorf("%s supports %s, want %s", v, a, b)
		}
	}
}

var kialiStreams = []string{"1.73", "2.4", "2.11", "2.17", "2.22", "2.27"}

func TestKialisTableOfImagesIsReproduced(t *testing.T) {
	rows := `
selector:
  images: {kiali: "quay.io/kiali/kiali:v{version}"}
  tables: {path: ../supported-images.yml, format: images, defaultTag: operator_version}
streams:
`
	for _, minor := range kialiStreams {
		rows += fmt.Sprintf("- {name: v%s, images: {kiali: 'quay.io/kiali/kiali:v%[1]s'}}\n", minor)
	}
	p := projecttest.New(t, "kiali", rows, testenv.Corpus(t, "kiali", "bundles", "2.30.0"))
	shipped, err := os.ReadFile(testenv.Corpus(t, "kiali", "supported-images.yml"))
	p.Must(err)
	sync(p, "2.30.0")
	if diff := cmp.Diff(string(shipped), p.Read("supported-images.yml")); diff != "" {
		t.Error(diff)
	}
	// A copy that was kept by hand is mended, and keeps its comment.
	p.Write("supported-images.yml", "# Ours.\n"+strings.Replace(string(shipped), "v2.27: ", "v9.9: ", 1))
	sync(p, "2.30.0")
	if diff := cmp.Diff("# Ours.\n"+string(shipped), p.Read("supported-images.yml")); diff != "" {
		t.Error(diff)
	}
}

func TestTheVariablesAndRelatedImagesOfKialisTemplateAreReproduced(t *testing.T) {
	images := func(minor string) string {
		return fmt.Sprintf(
			`{kiali: "${KIALI_%s}", ossmconsole: "${OSSMCONSOLE_%[1]s}"}`,
			strings.ReplaceAll(minor, ".", "_"),
		)
	}
	rows := "selector: {dropdown: false, images: " + images("2.27") + "}\nstreams:\n"
	for _, minor := range kialiStreams {
		rows += fmt.Sprintf("- {name: v%s, images: %s}\n", minor, images(minor))
	}
	p := projecttest.New(t, "kiali-ossm", rows, testenv.Corpus(t, "kiali", "ossm-bundle-template"))
	const csv = "bundles/ossm-bundle-template/manifests/kiali.clusterserviceversion.yaml"
	p.Replace(csv, "${KIALI_OPERATOR_VERSION}", "2.27.0")
	shipped := p.Read(csv)
	p.Write(csv, without(t, shipped, `(?m)^ *- name: (RELATED_IMAGE_)?(kiali|ossmconsole)_\w+\n.*\n`, 28))
	sync(p, "2.27.0")
	if got := p.Read(csv); got != shipped {
		t.Error(projecttest.Changed(shipped, got))
	}
}
