package image

import (
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
)

const twoTargets = `targets: [{name: v4.20}, {name: v4.16, operator: "..1.4"}]`

func TestSeveralMatricesAndTargets(t *testing.T) {
	s := newScene(t)
	projects := append(s.load(twoTargets), publishtest.Load(t, "other", publishtest.Bundles(t, "other"), "")...)
	report := s.publish(projects)
	publishtest.WantFindings(
		t,
		report.Warnings,
		"the bundles go beside the catalog, as "+s.Host+"/team/{package}-bundle:v{version}",
	)
	for suffix, want := range map[string]struct {
		bundles int
		form    string
	}{"-v4.16": {6 + 8, "olm.bundle.object"}, "-v4.20": {8 + 8, "olm.csv.metadata"}, "": {8 + 8, "olm.csv.metadata"}} {
		c := s.catalogAt(s.opts.Catalog + suffix)
		if len(c.Packages) != 2 || len(c.Bundles) != want.bundles {
			t.Errorf("%q has %d packages and %d bundles", suffix, len(c.Packages), len(c.Bundles))
		}
		for name, text := range publishtest.Tree(t, s.folderOf(s.opts.Catalog+suffix)) {
			if !strings.Contains(text, want.form) {
				t.Errorf("%s in %q has no %s", name, suffix, want.form)
			}
		}
	}
	if image := projects[0].Releases[0].Image; strings.Contains(image, "@") || len(projects[1].Matrix.Targets) > 0 {
		t.Errorf("the caller's projects were changed: %s", image)
	}
}

func TestCatalogNames(t *testing.T) {
	for _, c := range []struct{ catalog, target, want string }{
		{"/c:{target}-1", "", "/c:v4.16-1 /c:v4.20-1"},
		{"/c", "", "/c:v4.16 /c:v4.20 /c"},
		{"/c:1", "4.16", "/c:1-v4.16"},
		{"/c:1", "v4.20", "/c:1-v4.20 /c:1"},
	} {
		s := newScene(t)
		s.opts.Catalog, s.opts.Target, s.opts.DryRun = s.Host+c.catalog, c.target, true
		var names []string
		for _, image := range s.publish(s.load(twoTargets)).Images {
			if image.Kind == "catalog" {
				names = append(names, strings.TrimPrefix(image.Reference, s.Host))
			}
		}
		if !slices.Equal(names, strings.Fields(c.want)) {
			t.Errorf("%v: got %v", c, names)
		}
	}
}

func TestBadNamesAreToldBeforeAnyRequest(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"names no registry":       func(o *Options) { o.Catalog = "catalog:v1" },
		"has a digest":            func(o *Options) { o.Catalog += "@sha256:" + strings.Repeat("0", 64) },
		"in lower case":           func(o *Options) { o.Catalog = strings.Replace(o.Catalog, "team", "Team", 1) },
		"cannot hold a login":     func(o *Options) { o.Catalog = "me:secret@" + o.Catalog },
		"no matrix has targets":   func(o *Options) { o.Catalog += "{target}" },
		"there is no target v4.9": func(o *Options) { o.Target = "v4.9" },
		"the catalog and meshlens.v1.0.0": func(o *Options) {
			o.Catalog, o.BundleImage = o.Catalog+".0.0", strings.TrimSuffix(o.Catalog, "1")+"{version}"
		},
	} {
		s := newScene(t)
		change(&s.opts)
		if _, err := s.try(); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
		if requests := s.Requests(); len(requests) > 0 {
			t.Errorf("%s: %v", want, requests)
		}
	}
}

func TestOnlyThePackageAndTargetThatAskGetLifecycleData(t *testing.T) {
	s := newScene(t)
	dated := s.load(
		"\nlifecycle: [{operator: 2.0+, released: 2026-01-01, ends: 2027-01-01}]\ntargets: [v4.20, {name: v4.22, lifecycle: true}]\n",
	)
	report := s.publish(append(dated, publishtest.Load(t, "other", publishtest.Bundles(t, "other"), "")...))
	without, with := s.catalogAt(s.opts.Catalog+"-v4.20").Others, s.catalogAt(s.opts.Catalog+"-v4.22").Others
	if len(without) != 0 || len(with) != 1 || !with[0].IsLifecycleOf("meshlens") ||
		!strings.Contains(string(with[0].JSON), `["4.20","4.22"]`) {
		t.Errorf("v4.20 has %v, and v4.22 %v", without, with)
	}
	for _, f := range report.Warnings {
		if f.Rule == "missing-dates" {
			t.Error(f)
		}
	}
}
