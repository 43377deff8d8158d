package openshift

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const withTargets = publishtest.Support + `eol: "..1.28"
targets: [{name: v4.16, operator: "..1.4"}, {name: v4.19}, {name: v4.20}]`

func set(t *testing.T, text string) version.Set {
	parsed, err := version.ParseSet(text)
	publishtest.Must(t, err)
	return parsed
}

// write returns the report, and the files that are new, different or gone.
func write(t *testing.T, projects []*catalog.Project, opts Options) (*Report, []string) {
	t.Helper()
	before := publishtest.Tree(t, opts.Dir)
	report, err := Write(t.Context(), projects, opts)
	publishtest.Must(t, err)
	after := publishtest.Tree(t, opts.Dir)
	both := maps.Clone(before)
	maps.Copy(both, after)
	maps.DeleteFunc(both, func(name, _ string) bool { return before[name] == after[name] })
	return report, slices.Sorted(maps.Keys(both))
}

func TestOPMRendersEachTemplateToOurCatalog(t *testing.T) {
	testenv.OPM(t)
	dir := t.TempDir()
	projects := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), withTargets)
	write(t, projects, Options{Dir: dir})
	files := publishtest.Tree(t, dir)

	// A local registry plays the hub's, and gets images of the bundles in the checkout.
	server := registrytest.Start(t)
	local := func(text string) string { return strings.ReplaceAll(text, pipelineRegistry, server.Host+"/") }
	_, err := image.Publish(
		t.Context(),
		publishtest.Load(
			t,
			"meshlens",
			filepath.Join(dir, "operators", "meshlens"),
			"image: "+server.Host+"/meshlens:{version}",
		),
		image.Options{
			Catalog: server.Host + "/unused:1",
			Base:    image.Scratch,
			Source:  source.Options{Registry: source.Registry{Transport: server}},
		},
	)
	publishtest.Must(t, err)
	for target, c := range map[string]struct{ template, level string }{"v4.16": {"basic-v4.16.yaml", "none"}, "v4.20": {"basic.yaml", "bundle-object-to-csv-metadata"}} {
		template := filepath.Join(t.TempDir(), c.template)
		publishtest.Write(t, template, local(files["operators/meshlens/catalog-templates/"+c.template]))
		got := publishtest.OPM(
			t,
			"alpha",
			"render-template",
			"basic",
			"--use-http",
			"-o",
			"yaml",
			"--migrate-level",
			c.level,
			template,
		)
		ours, err := fbc.Load(filepath.Join(dir, "catalogs", target), target)
		publishtest.Must(t, err)
		if len(ours.Deprecations) != 1 {
			t.Errorf("%s has no deprecations", target)
		}
		if diff := cmp.Diff(local(files["catalogs/"+target+"/meshlens/catalog.yaml"]), got); diff != "" {
			t.Errorf("%s: %s", target, diff)
		}
		publishtest.OPM(t, "validate", filepath.Join(dir, "catalogs", target))
	}
}

func TestTheMakefileRendersEachCatalog(t *testing.T) {
	testenv.Program(t, "make")
	dir := t.TempDir()
	write(t, publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), withTargets), Options{Dir: dir})
	publishtest.Must(
		t,
		exec.Command("make", "-C", filepath.Join(dir, "operators", "meshlens"), "OPM=echo", "catalogs", "validate-catalogs").
			Run(),
	)
	files := publishtest.Tree(t, dir)
	for target, want := range map[string]string{
		"v4.16": "-o yaml catalog-templates/basic-v4.16.yaml\n",
		"v4.19": "-o yaml --migrate-level bundle-object-to-csv-metadata catalog-templates/basic.yaml\n",
	} {
		if got := files["catalogs/"+target+"/meshlens/catalog.yaml"]; got != "alpha render-template basic "+want {
			t.Errorf("%s: %s", target, got)
		}
	}
}

func TestTwoPullRequests(t *testing.T) {
	dir := t.TempDir()
	projects := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), withTargets)
	_, err := Write(t.Context(), projects, Options{Dir: dir, Only: BundleStep})
	if err == nil || !strings.Contains(err.Error(), "choose one with --operator") {
		t.Errorf("got %v", err)
	}
	write(t, projects, Options{Dir: dir, Operator: set(t, "..2.0")})
	if report, changed := write(t, projects, Options{Dir: dir, Only: CatalogsStep}); len(changed) > 0 {
		t.Errorf("the catalogs ran ahead of the bundle: %v", changed)
	} else {
		publishtest.WantFindings(t, report.Warnings, "the checkout lacks 2.1.0")
	}
	report, changed := write(t, projects, Options{Dir: dir, DryRun: true})
	if len(changed) > 0 || len(report.Changed) != 4 {
		t.Errorf("a dry run changed %v and told of %v", changed, report.Changed)
	}

	_, changed = write(t, projects, Options{Dir: dir, Only: BundleStep})
	if len(changed) == 0 ||
		slices.ContainsFunc(
			changed,
			func(name string) bool { return !strings.HasPrefix(name, "operators/meshlens/2.1.0/") },
		) {
		t.Errorf("the first changes %v", changed)
	}
	_, changed = write(t, projects, Options{Dir: dir, Only: CatalogsStep})
	if want := []string{
		"catalogs/v4.19/meshlens/catalog.yaml",
		"catalogs/v4.20/meshlens/catalog.yaml",
		"operators/meshlens/catalog-templates/basic.yaml",
	}; !slices.Equal(
		changed,
		want,
	) {
		t.Errorf("the second changes %v", changed)
	}
	atOnce := t.TempDir()
	write(t, projects, Options{Dir: atOnce})
	if diff := cmp.Diff(publishtest.Tree(t, atOnce), publishtest.Tree(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestWhatPeopleWroteStays(t *testing.T) {
	dir := t.TempDir()
	const before = `---
# Ask in the channel first.
reviewers: [mesh-team]   # all of us
fbc:
  enabled: true
  version_promotion_strategy: never
  catalog_mapping:
    - template_name: old.yaml
      catalog_names: ["v4.15", "v4.16"]
      type: olm.semver
    # What we support.
    - template_name: current.yaml
      catalog_names: ["v4.19"]
      type: olm.template.basic
`
	theirs := map[string]string{
		"operators/meshlens/Makefile":                   "the hub's\n",
		"operators/meshlens/catalog-templates/old.yaml": "ours\n",
		"operators/other/ci.yaml":                       "other\n",
		"catalogs/v4.20/other/catalog.yaml":             "other\n",
		"catalogs/v4.15/meshlens/catalog.yaml":          "old\n",
	}
	for name, text := range theirs {
		publishtest.Write(t, filepath.Join(dir, name), text)
	}
	publishtest.Write(t, filepath.Join(dir, "operators/meshlens/ci.yaml"), before)
	projects := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), withTargets)
	write(t, projects, Options{Dir: dir})
	files := publishtest.Tree(t, dir)
	want := strings.NewReplacer(`, "v4.16"`, "", `"v4.19"`, `"v4.19", v4.20`).Replace(before) +
		"    - template_name: basic.yaml\n      catalog_names: [v4.16]\n      type: olm.template.basic\n"
	if diff := cmp.Diff(want, files["operators/meshlens/ci.yaml"]); diff != "" {
		t.Error(diff)
	}
	for name, text := range theirs {
		if files[name] != text {
			t.Errorf("%s was changed", name)
		}
	}
	if report, changed := write(t, projects, Options{Dir: dir}); len(changed)+len(report.Changed) > 0 {
		t.Errorf("a second run changed %v", report.Changed)
	}
}

func TestCatalogsOfAMatrixWithoutTargets(t *testing.T) {
	projects := append(
		publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), ""),
		publishtest.Load(t, "other", publishtest.Bundles(t, "other"), "")...)
	for _, c := range []struct{ file, text, flag, want string }{
		{"README.md", "", "", "v4.17 v4.18 v4.19 v4.20 v4.21 v4.22"},
		{"catalogs/v4.23/third/catalog.yaml", "", "", "v4.23"},
		{"operators/other/ci.yaml", "fbc: {catalog_mapping: [{template_name: a.yaml, catalog_names: [v4.14], type: olm.template.basic}]}", "", "v4.14"},
		{"operators/other/ci.yaml", "# Nothing yet.\n", "4.21+", "v4.21 v4.22"},
	} {
		opts := Options{Dir: t.TempDir(), Operator: set(t, "2.1.0")}
		if c.flag != "" {
			opts.OpenShift = set(t, c.flag)
		}
		publishtest.Write(t, filepath.Join(opts.Dir, c.file), c.text)
		_, changed := write(t, projects, opts)
		var got []string
		for _, name := range changed {
			if target, ok := strings.CutSuffix(name, "/other/catalog.yaml"); ok {
				got = append(got, strings.TrimPrefix(target, "catalogs/"))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestAPublishedBundleIsWhatTheCatalogDescribes(t *testing.T) {
	dir, bundles := t.TempDir(), publishtest.Bundles(t, "meshlens")
	write(t, publishtest.Load(t, "meshlens", bundles, withTargets), Options{Dir: dir})
	pinned := pipelineRegistry + "meshlens@sha256:" + strings.Repeat("0", 64)
	publishtest.Replace(
		t,
		filepath.Join(dir, "catalogs/v4.20/meshlens/catalog.yaml"),
		pipelineRegistry+"meshlens:1.0.0",
		pinned,
	)
	publishtest.Replace(t, publishtest.CSV(t, bundles, "1.2.0"), "displayName: ", "displayName: Edited ")
	report, _ := write(t, publishtest.Load(t, "meshlens", bundles, withTargets), Options{Dir: dir})
	publishtest.WantFindings(t, report.Warnings, "1.2.0, which stays as it is")
	for name, text := range publishtest.Tree(t, dir) {
		if strings.Contains(text, "Edited") || strings.HasPrefix(name, "catalogs/") && !strings.Contains(text, pinned) {
			t.Errorf("%s has the edit, or lost the digest", name)
		}
	}

	report, _ = write(t, publishtest.Load(t, "meshlens", bundles+"/2.1.0", ""), Options{Dir: dir})
	publishtest.WantFindings(
		t,
		report.Warnings,
		"drops these published channels: stable-istio-1.28",
		"drops these published bundles: meshlens.v1.0.0",
	)
}

func TestReplacesStaysInTheCSV(t *testing.T) {
	const replaces = "  replaces: meshlens.v0.9.0\n"
	dir, bundles := t.TempDir(), publishtest.Bundles(t, "meshlens")
	publishtest.Replace(t, publishtest.CSV(t, bundles, "1.0.0"), "\nspec:\n", "\nspec:\n"+replaces)
	projects := publishtest.Load(t, "meshlens", bundles+"/1.0.0", "")
	write(t, projects, Options{Dir: dir})
	// A copy that went to the hub without it is no other bundle.
	publishtest.Replace(t, publishtest.CSV(t, dir+"/operators/meshlens", "1.0.0"), replaces, "")
	if report, changed := write(t, projects, Options{Dir: dir}); len(changed)+len(report.Warnings) > 0 {
		t.Errorf("that changes %v: %v", changed, report.Warnings)
	}
}

func TestAFolderOfAnotherName(t *testing.T) {
	projects := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), withTargets)
	for _, gone := range []string{"catalogs", "operators"} {
		dir := t.TempDir()
		write(t, projects, Options{Dir: dir, Operator: set(t, "..2.0")})
		folders, _ := filepath.Glob(dir + "/catalogs/*/meshlens")
		for _, folder := range append(folders, dir+"/operators/meshlens") {
			publishtest.Must(t, os.Rename(folder, filepath.Join(folder, "..", "lens")))
		}
		publishtest.Must(t, os.RemoveAll(filepath.Join(dir, gone)))
		_, changed := write(t, projects, Options{Dir: dir})
		if slices.ContainsFunc(changed, func(name string) bool { return !strings.Contains(name, "/lens/") }) ||
			!strings.Contains(
				publishtest.Tree(t, dir)["catalogs/v4.20/lens/catalog.yaml"],
				pipelineRegistry+"lens:2.1.0",
			) {
			t.Errorf("without %s, it changes %v", gone, changed)
		}
	}
}

func TestWhatTheHubWouldRejectIsNotWritten(t *testing.T) {
	const ci, configMap = "hub/operators/meshlens/ci.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	for want, c := range map[string]struct{ file, old, with string }{
		"check_required_fields":                          {"csv", "\n  links:", "\n  formerLinks:"},
		"check_operator_name":                            {"csv", "name: meshlens.v2.1.0", "name: lens.v2.1.0"},
		"is not a valid capabilities":                    {"csv", "capabilities: ", "capabilities: Very "},
		"validators crash":                               {"csv", "\n  icon:", "\n  icon: []\n  formerIcon:"},
		"check_network_policy_presence":                  {"bundle/manifests/policy.yaml", "", "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}}\n"},
		"removed in v1.25":                               {"bundle/manifests/budget.yaml", "", "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {minAvailable: 1}\n"},
		"check_schema_operator_ci_config":                {ci, "", "reviewers: []\n"},
		"each of reviewers":                              {ci, "", "reviewers:\n- 1234\n"},
		"updateGraph must be":                            {ci, "", "updateGraph: semver-skippatch\n"},
		"merge must be":                                  {ci, "", "merge: 'no'\n"},
		"type must be":                                   {ci, "", "fbc: {catalog_mapping: [{template_name: a, catalog_names: [v4.20], type: olm.template.basic}, {template_name: b, catalog_names: [x], type: basic}]}"},
		"check_catalog_usage_ci_config":                  {ci, "", "fbc: {catalog_mapping: [{template_name: a, catalog_names: [v4.20, x], type: olm.semver}, {template_name: b, catalog_names: [x], type: olm.semver}]}"},
		"ci.yaml:2: ":                                    {ci, "", "reviewers: [a]\n---\n"},
		"manifests/map.yaml:4: ":                         {"bundle/manifests/map.yaml", "", configMap + "---\n"},
		"a second document starts in manifests/two.yaml": {"bundle/manifests/two.yaml", "", configMap + "---\n" + strings.Replace(configMap, "name: a", "name: b", 1)},
		"yamllint's trailing-spaces":                     {"csv", "\nspec:", "\nspec: "},
		"a tag has no +":                                 {"csv", "\n  version: 2.1.0", "\n  version: 2.1.0+1"},
	} {
		t.Run(want, func(t *testing.T) {
			dir, bundles := t.TempDir(), publishtest.Bundles(t, "meshlens")
			if c.file == "csv" {
				publishtest.Replace(t, publishtest.CSV(t, bundles, "2.1.0"), c.old, c.with)
			} else {
				publishtest.Write(
					t,
					strings.NewReplacer("bundle/", bundles+"/2.1.0/", "hub/", dir+"/").Replace(c.file),
					c.with,
				)
			}
			before, projects := publishtest.Tree(t, dir), publishtest.Load(t, "meshlens", bundles+"/2.1.0", "")
			_, err := Write(t.Context(), projects, Options{Dir: dir})
			publishtest.WantRefusal(t, err, want)
			if !cmp.Equal(before, publishtest.Tree(t, dir)) {
				t.Error("files were written")
			}
			report, _ := write(t, projects, Options{Dir: dir, IgnoreChecks: true})
			publishtest.WantFindings(t, report.Warnings, want)
		})
	}
}

func TestATemplateNameCannotLeaveItsFolder(t *testing.T) {
	dir := t.TempDir()
	publishtest.Write(
		t,
		filepath.Join(dir, "operators/meshlens/ci.yaml"),
		"fbc: {catalog_mapping: [{template_name: ../../other/ci.yaml, catalog_names: [v4.20], type: olm.template.basic}]}",
	)
	_, err := Write(
		t.Context(),
		publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), ""),
		Options{Dir: dir},
	)
	if err == nil || !strings.Contains(err.Error(), "ci.yaml:1") || len(publishtest.Tree(t, dir)) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestClaimedVersions(t *testing.T) {
	for annotation, want := range map[string]string{"v4.14": "4.14+", "=v4.14": "4.14", "v4.14-v4.18": "4.14..4.18", "v4.5, v4.6": "4.5+"} {
		got, err := platform.ParseVersionsAnnotation(annotation)
		if err != nil || got.String() != set(t, want).String() {
			t.Errorf("%s: got %s, %v", annotation, got, err)
		}
	}
}
