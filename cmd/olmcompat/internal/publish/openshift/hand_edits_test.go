package openshift

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
)

const (
	catalogFile = "catalogs/v4.20/meshlens/catalog.yaml"
	oneTarget   = "targets: [{name: v4.20}]\n"
)

// generatedHub returns a checkout with the releases up to 2.0.0, and the bundles, which have 2.1.0 too.
func generatedHub(t *testing.T) (h *realHub, bundles string) {
	h, bundles = &realHub{t: t, dir: t.TempDir()}, publishtest.Bundles(t, "meshlens")
	write(t, publishtest.Load(t, "meshlens", bundles, oneTarget), Options{Dir: h.dir, Operator: set(t, "1.4..2.0")})
	for _, old := range []string{"1.0.0", "1.1.0", "1.1.1", "1.2.0", "1.3.0"} {
		publishtest.Must(t, os.RemoveAll(filepath.Join(bundles, old)))
	}
	return h, bundles
}

// edit replaces text in a file, or appends to it if old is "".
func (h *realHub) edit(name, old, with string) {
	if old == "" {
		h.put(name, h.files()[name]+with)
	} else {
		publishtest.Replace(h.t, filepath.Join(h.dir, name), old, with)
	}
}

func (h *realHub) expectRefusal(projects []*catalog.Project, opts Options, parts ...string) {
	h.t.Helper()
	before := h.files()
	opts.Dir = h.dir
	_, err := Write(h.t.Context(), projects, opts)
	publishtest.WantRefusal(h.t, err, parts...)
	if !cmp.Equal(before, h.files()) {
		h.t.Error("files were written")
	}
}

func TestAnEditThatCannotBeKeptIsRefused(t *testing.T) {
	const edge = "    replaces: meshlens.v1.4.0\n"
	for want, c := range map[string]struct{ file, old, with string }{
		"the entry for meshlens.v2.0.0 in channel stable": {basicPath, edge, edge + "    skips: [meshlens.v0.9.0]\n"},
		"the deletion of the entry for meshlens.v1.4.0":   {basicPath, "  - name: meshlens.v1.4.0\n", "  - name: gone\n"},
		"the default channel of meshlens":                 {catalogFile, "defaultChannel: stable", "defaultChannel: fast"},
		"the object of schema mesh.notes":                 {catalogFile, "", "---\nschema: mesh.notes\npackage: meshlens\n"},
		"in channel fast": {
			basicPath, "entries:\n",
			"entries:\n- {schema: olm.channel, package: meshlens, name: fast, entries: [{name: meshlens.v2.0.0}]}\n",
		},
		"the default channel of other": {
			basicPath, "entries:\n", "entries:\n- {schema: olm.package, name: other, defaultChannel: a}\n",
		},
		"the deprecation of meshlens": {
			catalogFile, "",
			"---\n{schema: olm.deprecations, package: meshlens, entries: [{reference: {schema: olm.package}, message: No.}]}\n",
		},
		"the property olm.maxOpenShiftVersion of meshlens.v1.4.0": {
			catalogFile, "\nproperties:\n", "\nproperties:\n- {type: olm.maxOpenShiftVersion, value: '4.20'}\n",
		},
	} {
		t.Run(want, func(t *testing.T) {
			h, bundles := generatedHub(t)
			h.edit(c.file, c.old, c.with)
			projects := publishtest.Load(t, "meshlens", bundles, oneTarget)
			h.expectRefusal(projects, Options{IgnoreChecks: true}, want, filepath.FromSlash(c.file), "--discard-edits")
			report, _ := write(t, projects, Options{Dir: h.dir, DiscardEdits: true})
			publishtest.WantFindings(t, report.Warnings, "this discards", want)
			if report, changed := write(t, projects, Options{Dir: h.dir}); len(changed)+len(report.Warnings) > 0 {
				t.Errorf("another run changes %v: %v", changed, report.Warnings)
			}
		})
	}
}

func TestCommentsAndOtherPackagesAreKept(t *testing.T) {
	h, bundles := generatedHub(t)
	const other = "---\nschema: olm.package\nname: other\ndefaultChannel: stable\n" +
		"---\nschema: olm.channel\npackage: other\nname: stable\nentries:\n- name: other.v1\n"
	added := map[string]string{
		basicPath:                            "# Ask Ann first.\n",
		catalogFile:                          other + "# Rendered in May.\n",
		"operators/meshlens/Makefile":        "lint:\n\tyamllint .\n",
		"catalogs/v4.20/meshlens/notes.yaml": "schema: mesh.notes\npackage: meshlens\n",
	}
	for name, text := range added {
		h.edit(name, "", text)
	}
	keys := "targets: [{name: v4.20}, {name: v4.21}]\navoid: [{operator: 2.0.0}]"
	report, _ := write(t, publishtest.Load(t, "meshlens", bundles, keys), Options{Dir: h.dir})
	publishtest.WantFindings(t, report.Warnings, "Makefile: warning: this was edited by hand")
	files := h.files()
	for name, text := range added {
		if !strings.Contains(files[name], text) {
			t.Errorf("%s lost %q", name, text)
		}
	}
	for _, name := range []string{basicPath, catalogFile} {
		if !strings.Contains(files[name], "meshlens:2.1.0") || strings.Contains(files[name], "meshlens:2.0.0") {
			t.Errorf("%s does not follow the matrix", name)
		}
	}
}

func TestWhatTheRobotAddsIsNoEdit(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	bundles := filepath.Dir(h.next)
	projects := publishtest.Load(t, "meshlens", bundles, "")
	write(t, projects, Options{Dir: h.dir, Operator: set(t, "..2.0"), DiscardEdits: true})
	write(t, projects, Options{Dir: h.dir, Only: BundleStep})
	h.robot()
	if _, changed := write(t, projects, Options{Dir: h.dir}); len(changed) > 0 {
		t.Errorf("after the robot, it changes %v", changed)
	}
	write(t, publishtest.Load(t, "meshlens", bundles, "avoid: [{operator: 2.1.0}]"), Options{Dir: h.dir})
	if strings.Contains(h.files()[basicPath], "2.1.0") {
		t.Error("the withdrawn release is still there")
	}
	h.expectRendered()
}

func TestATemplateWithoutChecksumsFollowsTheMatrix(t *testing.T) {
	h, bundles := generatedHub(t)
	h.put(basicPath, checksumLine.ReplaceAllString(h.files()[basicPath], ""))
	report, _ := write(
		t,
		publishtest.Load(t, "meshlens", bundles, oneTarget+"avoid: [{operator: 2.0.0}]"),
		Options{Dir: h.dir},
	)
	publishtest.WantFindings(t, report.Warnings, "the matrix replaces or removes the entry for meshlens.v2.0.0")
}

func TestAnUnmappedFileIsNotTakenForATemplate(t *testing.T) {
	h := &realHub{t: t, dir: t.TempDir()}
	h.put(basicPath, "# Notes.\n")
	_, changed := write(
		t,
		publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens")+"/2.1.0", ""),
		Options{Dir: h.dir},
	)
	if slices.Contains(changed, basicPath) {
		t.Error("it was overwritten")
	}
}

func TestAnAdoptedTemplateKeepsWhatIsNotRenderedYet(t *testing.T) {
	for want, c := range map[string]struct{ kind, template, old, with string }{
		"the entry for meshlens.v1.1.1": {basicTemplate, handWritten, "skips: []", "skips: [meshlens.v1.0.0]"},
		"meshlens:1.0.0 under Stable": {
			semverTemplate, semver, "  Bundles:\n", "  Bundles:\n    - Image: " + pipelineRegistry + "meshlens:1.0.0\n",
		},
	} {
		h := newHub(t, c.kind, c.template)
		path := h.adopt()
		h.edit(basicPath, c.old, c.with)
		h.expectRefusal(publishtest.Open(t, path, h.next), Options{}, want, "make catalogs")
	}
}

func TestAnEdgeFromAWithdrawnReleaseIsNoHandEdit(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	path := h.adopt()
	publishtest.Copy(t, h.next, h.dir, "operators/meshlens/2.1.0")
	write(t, publishtest.Open(t, path), Options{Dir: h.dir, Only: BundleStep})
	publishtest.Replace(t, path, "channels:", "avoid: [2.0.0]\nchannels:")
	write(t, publishtest.Open(t, path), Options{Dir: h.dir, Only: BundleStep})
	if config := h.files()[newConfig]; strings.Contains(config, "replaces: meshlens.v2.0.0") {
		t.Errorf("the file still replaces the withdrawn release:\n%s", config)
	}
}

func TestAReleaseConfigKeepsItsCommentsAndKeys(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	path := h.adopt()
	publishtest.Copy(t, h.next, h.dir, "operators/meshlens/2.1.0")
	const own = "# By Ann.\ncatalog_templates:\n  - template_name: basic.yaml\n    defaultChannel: stable\n"
	h.put(newConfig, own+"    channels: [stable, fast]\n")
	h.expectRefusal(publishtest.Open(t, path), Options{Only: BundleStep}, "channel fast")
	h.put(newConfig, own+"    channels: [stable]\n    skips: [meshlens.v1.2.0]\n")
	write(t, publishtest.Open(t, path), Options{Dir: h.dir, Only: BundleStep})
	want := own + "    channels: [stable, stable-2.1]\n    replaces: meshlens.v2.0.0\n    skipRange: '>=1.2.0 <2.1.0'\n"
	if diff := cmp.Diff(want, h.files()[newConfig]); diff != "" {
		t.Error(diff)
	}
}

func TestLinksAndOtherFiles(t *testing.T) {
	for _, c := range []struct{ want, from, to, link string }{
		{"symbolic link to", catalogFile, "real.yaml", "../../../real.yaml"},
		{"symbolic link to", basicPath, "real.yaml", "../../../real.yaml"},
		{"the catalog of v4.19 as well", "catalogs/v4.20", "catalogs/v4.19", "v4.19"},
		{"defines the package already", catalogFile, "catalogs/v4.20/index.yaml", ""},
		{"defines the package already", "catalogs/v4.20/meshlens", "catalogs/v4.20/lens", ""},
	} {
		h, bundles := generatedHub(t)
		publishtest.Must(t, os.Rename(filepath.Join(h.dir, c.from), filepath.Join(h.dir, c.to)))
		if c.link != "" {
			publishtest.Must(t, os.Symlink(c.link, filepath.Join(h.dir, c.from)))
		}
		_, err := Write(t.Context(), publishtest.Load(t, "meshlens", bundles, oneTarget), Options{Dir: h.dir})
		publishtest.WantRefusal(t, err, c.want)
	}
}

func TestACatalogInAFileOfAnotherNameIsUpdatedThere(t *testing.T) {
	const index = "catalogs/v4.20/meshlens/index.yaml"
	h, bundles := generatedHub(t)
	publishtest.Must(t, os.Rename(filepath.Join(h.dir, catalogFile), filepath.Join(h.dir, index)))
	_, changed := write(t, publishtest.Load(t, "meshlens", bundles, oneTarget), Options{Dir: h.dir})
	if slices.Contains(changed, catalogFile) || !strings.Contains(h.files()[index], "meshlens:2.1.0") {
		t.Errorf("it changes %v", changed)
	}
}

func TestWhatCannotBeReadIsNotAbsent(t *testing.T) {
	for _, name := range []string{
		"catalogs", "catalogs/v4.20", "catalogs/v4.20/meshlens", "operators", "operators/meshlens", ciPath, basicPath,
		"operators/meshlens/2.0.0", "operators/meshlens/2.0.0/manifests", "operators/meshlens/2.0.0/release-config.yaml",
	} {
		h, bundles := generatedHub(t)
		path := filepath.Join(h.dir, name)
		publishtest.Must(t, os.RemoveAll(path))
		publishtest.Must(t, os.Symlink("nowhere", path))
		_, err := Write(
			t.Context(),
			publishtest.Load(t, "meshlens", bundles, oneTarget),
			Options{Dir: h.dir, DryRun: true},
		)
		if err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAPlaceholderIsNotWritten(t *testing.T) {
	h, bundles := &realHub{t: t, dir: t.TempDir()}, publishtest.Bundles(t, "meshlens")
	for name, text := range publishtest.Tree(t, bundles) {
		publishtest.Write(
			t,
			filepath.Join(bundles, name),
			strings.ReplaceAll(text, "registry.example.com", "quay.invalid"),
		)
	}
	// The matrix's own image is init's placeholder, and gives way to the hub's.
	write(t, publishtest.Load(t, "meshlens", bundles, oneTarget), Options{Dir: h.dir, Operator: set(t, "..2.0")})
	for name, text := range h.files() {
		if strings.Contains(text, "registry.example.com") {
			t.Errorf("%s has a placeholder", name)
		}
	}
	publishtest.Replace(
		t,
		publishtest.CSV(t, bundles, "2.1.0"),
		"quay.invalid/meshlens:",
		"registry.example.com/meshlens:",
	)
	projects := publishtest.Load(t, "meshlens", bundles, oneTarget)
	h.expectRefusal(projects, Options{IgnoreChecks: true}, "clusterserviceversion.yaml:", "is a placeholder")
}
