package openshift

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestEveryRealPackageIsAdoptedAndOnlyGainsLines(t *testing.T) {
	folders, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "catalogs"), "v4.20", "*"))
	for _, folder := range folders {
		name := filepath.Base(folder)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, err := fbc.Load(folder, folder)
			publishtest.Must(t, err)
			dir, pkg := t.TempDir(), c.Packages[0].Name
			var starts []string
			copies, _ := filepath.Glob(filepath.Join(folder, "..", "..", "*", name))
			for _, from := range copies {
				starts = append(starts, filepath.Join(dir, "catalogs", filepath.Base(filepath.Dir(from)), name))
				publishtest.Copy(t, from, starts[len(starts)-1])
			}
			template, err := basicTemplateOf(c)
			publishtest.Must(t, err)
			publishtest.Write(
				t,
				filepath.Join(dir, "operators", name, "catalog-templates/basic.yaml"),
				string(template),
			)
			publishtest.Write(
				t,
				filepath.Join(dir, "operators", name, "ci.yaml"),
				"fbc: {enabled: true, catalog_mapping: [{template_name: basic.yaml, catalog_names: [v4.20], type: olm.template.basic}]}\n",
			)
			var path string
			for _, start := range append(starts, dir+"/catalogs") {
				path = publishtest.Init(t, scaffold.Options{Catalog: start, Package: pkg})
				if _, changed := write(t, publishtest.Open(t, path), Options{Dir: dir}); len(changed) > 0 {
					t.Fatalf("adoption from %s changes %v", start, changed)
				}
			}

			newest := slices.MaxFunc(publishtest.Open(t, path)[0].Versions(), version.Compare)
			next, bundles := version.Version{Major: newest.Major, Minor: newest.Minor + 1}.String(), t.TempDir()
			for file, text := range publishtest.Tree(t, testenv.Repo("bundles", "meshlens", "2.1.0")) {
				publishtest.Write(
					t,
					filepath.Join(bundles, file),
					strings.NewReplacer("meshlens", pkg, "2.1.0", next, "registry.example.com", "quay.invalid").
						Replace(text),
				)
			}
			before := publishtest.Tree(t, dir)
			report, _ := write(t, publishtest.Open(t, path, bundles), Options{Dir: dir})
			after := publishtest.Tree(t, dir)
			delete(before, "operators/"+name+"/ci.yaml") // it comes to map v4.21
			testenv.OnlyAdds(t, before, after)
			if !strings.Contains(
				after["catalogs/"+filepath.Base(filepath.Dir(starts[len(starts)-1]))+"/"+name+"/catalog.yaml"],
				pipelineRegistry+name+":"+next+"\n",
			) {
				t.Errorf("the newest catalog lacks %s: %v", next, report.Warnings)
			}
		})
	}
}
