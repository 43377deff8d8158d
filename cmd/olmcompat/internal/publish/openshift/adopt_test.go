package openshift

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/source"
)

const (
	basicPath = "operators/meshlens/catalog-templates/basic.yaml"
	ciPath    = "operators/meshlens/ci.yaml"
	newConfig = "operators/meshlens/2.1.0/release-config.yaml"

	handWritten = `# Newest last, please.
schema: olm.template.basic
entries:
  - {schema: olm.package, name: meshlens, defaultChannel: stable}

  # The one that most people want.
  - schema: olm.channel
    package: meshlens
    name: stable
    entries:
      - name: meshlens.v1.1.1
        skips: []
      - name: meshlens.v1.2.0   # a good one
        replaces: meshlens.v1.1.1
      - name: meshlens.v2.0.0
        skipRange: ">=1.2.0 <2.0.0"
        replaces: meshlens.v1.2.0
  - {schema: olm.bundle, image: "REGISTRY/meshlens:2.0.0"}
  - {schema: olm.bundle, image: "REGISTRY/meshlens:1.1.1"}
  - schema: olm.channel
    package: meshlens
    name: stable-2.0
    entries:
      - {name: meshlens.v2.0.0, replaces: meshlens.v1.2.0, skipRange: ">=1.2.0 <2.0.0"}
  - {schema: olm.bundle, image: "REGISTRY/meshlens:1.2.0"}
# The end.
`
	semver = `Schema: olm.semver
GenerateMajorChannels: false
GenerateMinorChannels: true
Stable:
  Bundles:
    - Image: REGISTRY/meshlens:1.2.0
    - Image: REGISTRY/meshlens:2.0.0 # the big one
`
)

// realHub plays the hub: a checkout whose catalogs the real opm renders, from a registry on loopback.
type realHub struct {
	t             *testing.T
	dir, registry string
	// next is the folder of release 2.1.0, which the hub lacks.
	next string
}

func newHub(t *testing.T, kind, template string) *realHub {
	testenv.OPM(t)
	server, bundles := registrytest.Start(t), publishtest.Bundles(t, "meshlens")
	h := &realHub{t: t, dir: t.TempDir(), registry: server.Host + "/", next: bundles + "/2.1.0"}
	_, err := image.Publish(
		t.Context(),
		publishtest.Load(t, "meshlens", bundles, "image: "+server.Host+"/meshlens:{version}"),
		image.Options{
			Catalog: server.Host + "/unused:1",
			Base:    image.Scratch,
			Source:  source.Options{Registry: source.Registry{Transport: server}},
		},
	)
	publishtest.Must(t, err)
	for _, v := range []string{"1.1.1", "1.2.0", "2.0.0"} {
		publishtest.Copy(t, bundles+"/"+v, h.dir, "operators/meshlens", v)
	}
	h.put("operators/meshlens/2.0.0/release-config.yaml", "merge: false\ncatalog_templates: []\n")
	h.put(
		ciPath,
		"fbc:\n  enabled: yes\n  catalog_mapping:\n    - template_name: basic.yaml\n      type: "+kind+"\n      catalog_names: [v4.16, v4.20]\n",
	)
	h.put(basicPath, strings.ReplaceAll(template, "REGISTRY/", pipelineRegistry))
	h.put("catalogs/v4.22/other/catalog.yaml", "")
	for name, text := range h.render() {
		h.put(name, text)
	}
	return h
}

func (h *realHub) put(name, text string) { publishtest.Write(h.t, filepath.Join(h.dir, name), text) }

func (h *realHub) files() map[string]string { return publishtest.Tree(h.t, h.dir) }

// render returns the catalogs that opm makes of the templates that ci.yaml maps.
func (h *realHub) render() map[string]string {
	checkout := &hub.Checkout{Dir: h.dir}
	pkg, err := checkout.ReadPackage("meshlens")
	publishtest.Must(h.t, err)
	s, err := parseSettings(pkg.Settings)
	publishtest.Must(h.t, err)
	files, catalogs := h.files(), map[string]string{}
	for _, m := range s.mappings {
		template := filepath.Join(h.t.TempDir(), "template.yaml")
		publishtest.Write(
			h.t,
			template,
			strings.ReplaceAll(files["operators/meshlens/catalog-templates/"+m.template], pipelineRegistry, h.registry),
		)
		for _, name := range m.catalogs {
			level := map[bool]string{true: "none", false: "bundle-object-to-csv-metadata"}[name == "v4.16"]
			text := publishtest.OPM(
				h.t,
				"alpha",
				"render-template",
				m.kind[strings.LastIndex(m.kind, ".")+1:],
				"--use-http",
				"-o",
				"yaml",
				"--migrate-level",
				level,
				template,
			)
			catalogs["catalogs/"+name+"/meshlens/catalog.yaml"] = strings.ReplaceAll(text, h.registry, pipelineRegistry)
		}
	}
	return catalogs
}

func (h *realHub) expectRendered() {
	h.t.Helper()
	files := h.files()
	for name, text := range h.render() {
		if diff := cmp.Diff(text, files[name]); diff != "" {
			h.t.Errorf("opm renders another %s: %.2000s", name, diff)
		}
	}
}

// adopt runs init, and checks that publishing then changes nothing.
func (h *realHub) adopt() string {
	h.t.Helper()
	path := publishtest.Init(h.t, scaffold.Options{Bundles: []string{filepath.Join(h.dir, "operators/meshlens")}})
	report, changed := write(h.t, publishtest.Open(h.t, path), Options{Dir: h.dir})
	if len(changed)+len(report.Changed) > 0 {
		h.t.Fatalf("adoption changes %v", report.Changed)
	}
	return path
}

// robot does to the basic template what the hub does with a release-config.yaml.
func (h *realHub) robot() {
	files, text := h.files(), yamledit.String
	config, err := yamledit.Parse([]byte(files[newConfig]), newConfig)
	publishtest.Must(h.t, err)
	appendix := "  - {schema: olm.bundle, image: '" + pipelineRegistry + "meshlens:2.1.0'}\n"
	for _, item := range yamledit.Items(config.Roots[0], "catalog_templates") {
		for _, channel := range yamledit.Texts(item, "channels") {
			if !strings.Contains(files[basicPath], "name: "+channel+"\n") {
				appendix += "  - {schema: olm.channel, package: meshlens, name: " + channel + ", entries: []}\n"
			}
		}
	}
	template, err := yamledit.Parse([]byte(files[basicPath]+appendix), basicPath)
	publishtest.Must(h.t, err)
	for _, item := range yamledit.Items(config.Roots[0], "catalog_templates") {
		for _, object := range yamledit.Items(template.Roots[0], "entries") {
			if slices.Contains(yamledit.Texts(item, "channels"), yamledit.Text(object, "name")) {
				entry := yamledit.Clone(item)
				yamledit.Delete(entry, "channels")
				yamledit.Delete(entry, "template_name")
				yamledit.Set(entry, "name", text("meshlens.v2.1.0"))
				yamledit.SetItems(object, "entries", append(yamledit.Items(object, "entries"), entry))
			}
		}
	}
	edited, err := template.Bytes()
	publishtest.Must(h.t, err)
	h.put(basicPath, string(edited))
	for name, text := range h.render() {
		h.put(name, text)
	}
}

func TestAReleaseOnlyAddsLines(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	path, before := h.adopt(), h.files()
	report, changed := write(t, publishtest.Open(t, path, h.next), Options{Dir: h.dir, Only: BundleStep})
	if slices.ContainsFunc(
		changed,
		func(name string) bool { return !strings.HasPrefix(name, "operators/meshlens/2.1.0/") },
	) {
		t.Errorf("the first pull request changes %v", changed)
	}
	publishtest.WantFindings(t, report.Warnings, "v4.22 lacks the package, and will not get it")
	if diff := cmp.Diff(`---
merge: false
catalog_templates:
  - template_name: basic.yaml
    channels: [stable, stable-2.1]
    replaces: meshlens.v2.0.0
    skipRange: '>=1.2.0 <2.1.0'
`, h.files()[newConfig]); diff != "" {
		t.Error(diff)
	}
	robots := *h
	robots.dir = t.TempDir()
	publishtest.Copy(t, h.dir, robots.dir)
	robots.robot()

	write(t, publishtest.Open(t, path), Options{Dir: h.dir, Only: CatalogsStep})
	after := h.files()
	testenv.OnlyAdds(t, before, after)
	h.expectRendered()
	for name, text := range robots.files() {
		if name != basicPath && after[name] != text {
			t.Errorf("the hub's automation makes another %s", name)
		}
	}
	for _, dir := range []string{h.dir, robots.dir} {
		if _, changed := write(t, publishtest.Open(t, path), Options{Dir: dir}); len(changed) > 0 {
			t.Errorf("another run changes %v", changed)
		}
	}
}

func TestABundleThatIsMadeInTheCheckout(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	path, folder := h.adopt(), h.dir+"/operators/meshlens"
	publishtest.Copy(t, h.next, folder, "2.1.0")
	publishtest.Replace(t, publishtest.CSV(t, folder, "2.1.0"), "\nspec:", "\nspec: ")
	_, err := Write(t.Context(), publishtest.Open(t, path), Options{Dir: h.dir, Only: BundleStep})
	publishtest.WantRefusal(t, err, "trailing-spaces")
	publishtest.Replace(t, publishtest.CSV(t, folder, "2.1.0"), "\nspec: ", "\nspec:")
	for _, want := range [][]string{{newConfig}, nil} {
		_, changed := write(t, publishtest.Open(t, path), Options{Dir: h.dir, Only: BundleStep})
		if !slices.Equal(changed, want) {
			t.Errorf("the first pull request changes %v", changed)
		}
	}
	publishtest.Replace(t, filepath.Join(h.dir, newConfig), "v2.0.0", "v1.2.0")
	report, changed := write(t, publishtest.Open(t, path), Options{Dir: h.dir})
	publishtest.WantFindings(t, report.Warnings, "would make channels or edges that differ")
	if slices.Contains(changed, newConfig) || !slices.Contains(changed, basicPath) {
		t.Errorf("both at once change %v", changed)
	}
}

func TestAnImprovementChangesItsOwnLines(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	before := h.files()
	for _, c := range []struct{ keys, want string }{
		{"channels: [{name: stable, operator: 1.1+, mend: 1.0.0}]\nbundles: " + filepath.Dir(h.next) + "/1.0.0", "" +
			"-        skipRange: \">=1.2.0 <2.0.0\"\n+        skipRange: \">=1.2.0 <2.0.0 || 1.0.0\"\n"},
		{"channels: [{name: stable, keep: 2}]", "" +
			"-      - name: meshlens.v1.1.1\n-        skips: []\n-  - {schema: olm.bundle, image: \"" + pipelineRegistry + "meshlens:1.1.1\"}\n"},
		{"avoid: [{operator: 1.2.0}]", "" +
			"-      - name: meshlens.v1.2.0   # a good one\n-        replaces: meshlens.v1.1.1\n-        replaces: meshlens.v1.2.0\n+        replaces: meshlens.v1.1.1\n+        skips:\n+          - meshlens.v1.2.0\n" +
			"-  - {schema: olm.bundle, image: \"" + pipelineRegistry + "meshlens:1.2.0\"}\n"},
		{"channels: [{name: stable, relink: true, jumps: none}]", "+        skipRange: '>=1.1.1 <1.2.0'\n"},
	} {
		for name, text := range before {
			h.put(name, text)
		}
		path := filepath.Join(t.TempDir(), "matrix.yaml")
		publishtest.Write(
			t,
			path,
			"schema: olmcompat/v1\npackage: meshlens\nimage: registry.example.com/b:{version}\npublished: "+h.dir+"/catalogs/{target}/meshlens\n"+c.keys+"\n",
		)
		write(t, publishtest.Open(t, path), Options{Dir: h.dir})
		if diff := cmp.Diff(c.want, publishtest.Diff(before[basicPath], h.files()[basicPath])); diff != "" {
			t.Errorf("%s: %s", c.keys, diff)
		}
		h.expectRendered()
	}
}

func TestWhatTheRobotCannotDoIsSaid(t *testing.T) {
	for keys, want := range map[string]struct {
		said    string
		written bool
	}{
		"channels: [{name: stable, keep: 3}]": {"make none of the matrix's other changes", true},
		"avoid: [{operator: 2.0.0}]":          {"only appends, and channel stable needs more", false},
	} {
		h, path := newHub(t, basicTemplate, handWritten), filepath.Join(t.TempDir(), "matrix.yaml")
		publishtest.Write(
			t,
			path,
			"schema: olmcompat/v1\npackage: meshlens\nimage: registry.example.com/b:{version}\npublished: "+h.dir+"/catalogs/v4.20\n"+keys+"\n",
		)
		report, changed := write(t, publishtest.Open(t, path, h.next), Options{Dir: h.dir, Only: BundleStep})
		publishtest.WantFindings(t, report.Warnings, want.said)
		if slices.Contains(changed, newConfig) != want.written {
			t.Errorf("with %s, it changes %v", keys, changed)
		}
	}
}

func TestAGeneratedTemplateGetsAReleaseConfigToo(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	projects := publishtest.Load(t, "meshlens", filepath.Dir(h.next), "")
	write(t, projects, Options{Dir: h.dir, Operator: set(t, "..2.0"), DiscardEdits: true})
	write(t, projects, Options{Dir: h.dir, Only: BundleStep})
	if got := h.files()[newConfig]; !strings.Contains(got, "channels: [stable]\n    replaces: meshlens.v2.0.0\n") {
		t.Errorf("got %s", got)
	}
}

func TestACatalogKeepsItsLayout(t *testing.T) {
	const file = "catalogs/v4.20/meshlens/catalog.yaml"
	h := newHub(t, basicTemplate, handWritten)
	original := h.files()
	c, err := fbc.Load(filepath.Join(h.dir, file), file)
	publishtest.Must(t, err)
	var asJSON bytes.Buffer
	publishtest.Must(t, fbc.Write(&asJSON, c, fbc.JSON))
	first, rest, _ := strings.Cut(original[file], "schema: olm.package\n")
	for name, files := range map[string]map[string]string{
		"comments":  {file: strings.ReplaceAll(strings.ReplaceAll(original[file], "\n---\n", "\n\n---\n# Next.\n"), "\n", "\r\n")},
		"two files": {file: rest, "catalogs/v4.20/meshlens/package.yaml": first + "schema: olm.package\n"},
		"JSON":      {file: asJSON.String()},
	} {
		h.dir = t.TempDir()
		for _, tree := range []map[string]string{original, files} {
			for name, text := range tree {
				h.put(name, text)
			}
		}
		path, before := h.adopt(), h.files()
		write(t, publishtest.Open(t, path, h.next), Options{Dir: h.dir})
		if name != "JSON" { // there, the last item of a list gains a comma
			testenv.OnlyAdds(t, before, h.files())
		}
		got := publishtest.OPM(t, "render", "-o", "yaml", filepath.Join(h.dir, filepath.Dir(file)))
		if got != h.render()[file] {
			t.Errorf("with %s, opm reads another catalog", name)
		}
	}
}

func TestAFrozenCatalogGetsATemplateOfItsOwn(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	path, before := h.adopt(), h.files()
	publishtest.Replace(t, path, "name: v4.16", "name: v4.16, frozen: true")
	report, changed := write(t, publishtest.Open(t, path, h.next), Options{Dir: h.dir, Only: BundleStep})
	publishtest.WantFindings(t, report.Warnings, "v4.16 is frozen", "gets no release-config.yaml")
	if slices.Contains(changed, newConfig) || slices.Contains(changed, ciPath) {
		t.Errorf("the first pull request changes %v", changed)
	}
	_, changed = write(t, publishtest.Open(t, path), Options{Dir: h.dir, Only: CatalogsStep})
	const old = "operators/meshlens/catalog-templates/basic-v4.16.yaml"
	if want := []string{
		"catalogs/v4.20/meshlens/catalog.yaml",
		old,
		basicPath,
		ciPath,
	}; !slices.Equal(changed, want) ||
		h.files()[old] != before[basicPath] {
		t.Errorf("the second changes %v", changed)
	}
	h.expectRendered()
}

func TestALaggingCatalogStaysBehind(t *testing.T) {
	const lagging = "catalogs/v4.16/meshlens/catalog.yaml"
	h := newHub(t, semverTemplate, strings.Replace(semver, "2.0.0", "1.1.1", 1))
	old := h.files()[lagging]
	h = newHub(t, basicTemplate, handWritten)
	h.put(lagging, old)
	path := publishtest.Init(
		t,
		scaffold.Options{Bundles: []string{h.dir + "/operators/meshlens"}, Catalog: h.dir + "/catalogs/v4.16"},
	)
	if report, changed := write(t, publishtest.Open(t, path), Options{Dir: h.dir}); len(changed) > 0 {
		t.Errorf("adopting the lagging one changes %v", changed)
	} else {
		publishtest.WantFindings(t, report.Warnings, "avoid names 2.0.0, which stays")
	}
	path, before := publishtest.Init(t, scaffold.Options{Catalog: h.dir + "/catalogs/v4.20/meshlens"}), h.files()
	report, changed := write(t, publishtest.Open(t, path, h.next), Options{Dir: h.dir})
	publishtest.WantFindings(
		t,
		report.Warnings,
		"v4.16 is frozen or lacks the newest",
		"basic.yaml does not make what the checkout has for v4.16",
		"gets no release-config.yaml",
	)
	testenv.OnlyAdds(t, before, h.files())
	if slices.Contains(changed, lagging) || !slices.Contains(changed, basicPath) {
		t.Errorf("it changes %v", changed)
	}
}

func TestANewTargetJoinsATemplate(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	path := h.adopt()
	publishtest.Replace(t, path, "  - {name: v4.20}", "  - {name: v4.20}\n  - {name: v4.22}")
	report, changed := write(t, publishtest.Open(t, path), Options{Dir: h.dir})
	publishtest.WantFindings(t, report.Warnings, "v4.22 lacks the package, and gets it")
	if !slices.Equal(changed, []string{"catalogs/v4.22/meshlens/catalog.yaml", ciPath}) {
		t.Errorf("it changes %v", changed)
	}
	h.expectRendered()
}

func TestASemverTemplateStaysWhileOPMAgrees(t *testing.T) {
	for channels, stays := range map[string]bool{"GenerateMajorChannels: true\nGenerateMinorChannels: false": true, "GenerateMinorChannels: true": false} {
		h := newHub(
			t,
			semverTemplate,
			strings.Replace(semver, "GenerateMajorChannels: false\nGenerateMinorChannels: true", channels, 1),
		)
		path, before := h.adopt(), h.files()
		report, _ := write(t, publishtest.Open(t, path, h.next), Options{Dir: h.dir})
		after := h.files()
		h.expectRendered()
		if stays {
			if !strings.HasSuffix(after[newConfig], "channels: [Stable]\n") || after[basicPath] == before[basicPath] {
				t.Errorf(
					"the template is %s, and the release's %s: %v",
					after[basicPath],
					after[newConfig],
					report.Warnings,
				)
			}
		} else {
			publishtest.WantFindings(t, report.Warnings, "a basic template takes its place")
			delete(before, ciPath)
		}
		testenv.OnlyAdds(t, before, after)
	}
}

func TestTemplatesWithoutAMapping(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	mapped := h.files()[ciPath]
	h.put(ciPath, "fbc: {enabled: true}\n")
	path, before := h.adopt(), h.files()
	write(t, publishtest.Open(t, path, h.next), Options{Dir: h.dir})
	testenv.OnlyAdds(t, before, h.files())
	h.put(ciPath, mapped)
	h.expectRendered()
}

func TestACheckoutWithoutItsCatalogs(t *testing.T) {
	h := newHub(t, basicTemplate, handWritten)
	publishtest.Must(t, os.RemoveAll(h.dir+"/catalogs"))
	_, err := Write(t.Context(), publishtest.Open(t, h.adopt(), h.next), Options{Dir: h.dir})
	if err == nil || !strings.Contains(err.Error(), "has no catalogs/*/meshlens") {
		t.Errorf("got %v", err)
	}
}

func TestARecordFromElsewhereGetsTheHubsImages(t *testing.T) {
	dir := t.TempDir()
	path := publishtest.Init(
		t,
		scaffold.Options{Bundles: []string{publishtest.Bundles(t, "meshlens")}, Catalog: testenv.Repo("catalog")},
	)
	write(t, publishtest.Open(t, path), Options{Dir: dir, Operator: set(t, "..2.0")})
	before := publishtest.Tree(t, dir)
	write(t, publishtest.Open(t, path), Options{Dir: dir})
	c, err := fbc.Load(dir+"/catalogs/v4.20", "")
	publishtest.Must(t, err)
	images := hubImagesIn(map[string]*fbc.Catalog{"": c})
	if len(images) != len(c.Bundles) || images["meshlens.v2.1.0"] == "" ||
		strings.Contains(before["catalogs/v4.20/meshlens/catalog.yaml"], "meshlens.v2.1.0") {
		t.Errorf("of %d bundles, these have the hub's image: %v", len(c.Bundles), images)
	}
	publishtest.OPM(t, "validate", dir+"/catalogs/v4.20")
}

func TestAPackageWithoutCatalogsStaysWithout(t *testing.T) {
	h, bundles := &realHub{t: t, dir: t.TempDir()}, publishtest.Bundles(t, "meshlens")
	publishtest.Copy(t, bundles+"/2.0.0", h.dir, "operators/meshlens/2.0.0")
	h.put(ciPath, "updateGraph: replaces-mode\n")
	path := h.adopt()
	publishtest.Replace(t, publishtest.CSV(t, bundles, "2.1.0"), "\n  minKubeVersion: ", "\n  minKubeVersion: 1.31.0 #")
	annotations := bundles + "/2.1.0/metadata/annotations.yaml"
	_, err := Write(t.Context(), publishtest.Open(t, path, bundles+"/2.1.0"), Options{Dir: h.dir})
	publishtest.WantRefusal(t, err, "check_api_version_constraints")

	// The hub does not see the key in another case.
	publishtest.Replace(t, publishtest.CSV(t, bundles, "2.1.0"), "\n  minKubeVersion: ", "\n  MinKubeVersion: ")
	write(t, publishtest.Open(t, path, bundles+"/2.1.0"), Options{Dir: h.dir, DryRun: true})
	publishtest.Replace(t, publishtest.CSV(t, bundles, "2.1.0"), "\n  MinKubeVersion: ", "\n  minKubeVersion: ")

	publishtest.Replace(t, annotations, "annotations:\n", "annotations:\n  com.redhat.openshift.versions: v4.18\n")
	_, changed := write(t, publishtest.Open(t, path, bundles+"/2.1.0"), Options{Dir: h.dir})
	csv, err := os.ReadFile(publishtest.CSV(t, h.dir+"/operators/meshlens", "2.1.0"))
	if err != nil || !bytes.Contains(csv, []byte("replaces: meshlens.v2.0.0")) ||
		slices.ContainsFunc(changed, func(name string) bool { return !strings.Contains(name, "/2.1.0/") }) {
		t.Errorf("it changes %v: %v", changed, err)
	}

	publishtest.Must(t, os.RemoveAll(h.dir+"/operators/meshlens/2.1.0"))
	publishtest.Replace(
		t,
		h.dir+"/operators/meshlens/2.0.0/metadata/annotations.yaml",
		"annotations:\n",
		"annotations:\n  com.redhat.openshift.versions: v4.19\n",
	)
	_, err = Write(t.Context(), publishtest.Open(t, path, bundles+"/2.1.0"), Options{Dir: h.dir})
	publishtest.WantRefusal(t, err, "check_replaces_availability")
}
