package image

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// scene is the example's bundles and a registry to push them to.
type scene struct {
	*registrytest.Server
	t       *testing.T
	bundles string
	opts    Options
}

func newScene(t *testing.T) *scene {
	server := registrytest.Start(t)
	return &scene{server, t, publishtest.Bundles(t, "meshlens"), Options{
		Catalog: server.Host + "/team/catalog:v1", Base: Scratch,
		Source: source.Options{Registry: source.Registry{Transport: server, RetryDelay: time.Millisecond}},
	}}
}

func (s *scene) load(rest string) []*catalog.Project {
	return publishtest.Load(
		s.t,
		"meshlens",
		s.bundles,
		"image: "+s.Host+"/team/bundle:v{version}"+publishtest.Support+rest,
	)
}

func (s *scene) try() (*Report, error) { return Publish(s.t.Context(), s.load(""), s.opts) }

func (s *scene) publish(projects []*catalog.Project) *Report {
	s.t.Helper()
	report, err := Publish(s.t.Context(), projects, s.opts)
	publishtest.Must(s.t, err)
	return report
}

func (s *scene) writes() []string {
	return slices.DeleteFunc(
		s.Requests(),
		func(r string) bool { return strings.HasPrefix(r, "GET") || strings.HasPrefix(r, "HEAD") },
	)
}

func (s *scene) folderOf(ref string) string {
	s.t.Helper()
	tree, err := source.Open(s.t.Context(), ref, s.opts.Source)
	publishtest.Must(s.t, err)
	return tree.Path
}

func (s *scene) catalogAt(ref string) *fbc.Catalog {
	s.t.Helper()
	c, err := fbc.Load(s.folderOf(ref), ref)
	publishtest.Must(s.t, err)
	return c
}

// checkWhole checks that the catalog names each of the eight bundles by a digest that exists.
func (s *scene) checkWhole() {
	s.t.Helper()
	bundles := s.catalogAt(s.opts.Catalog).Bundles
	if len(bundles) != 8 {
		s.t.Errorf("the catalog has %d bundles", len(bundles))
	}
	for _, b := range bundles {
		if !strings.Contains(b.Image, "@sha256:") || s.Get(b.Image) == nil {
			s.t.Errorf("%s is at %s", b.Name, b.Image)
		}
	}
}

func digestsOf(report *Report) (digests []string) {
	for _, image := range report.Images {
		digests = append(digests, image.Digest)
	}
	return digests
}

func TestTheCatalogGoesLastAndNothingGoesTwice(t *testing.T) {
	s := newScene(t)
	first := s.publish(s.load(""))
	writes := s.writes()
	catalogStart := slices.IndexFunc(writes, func(r string) bool { return strings.Contains(r, "/catalog/") })
	if slices.ContainsFunc(writes[catalogStart:], func(r string) bool { return strings.Contains(r, "/bundle/") }) {
		t.Errorf("a bundle came after the catalog: %v", writes)
	}
	s.checkWhole()

	// The same files, as another machine has them.
	s.bundles = publishtest.Bundles(t, "meshlens")
	csv := publishtest.CSV(t, s.bundles, "1.0.0")
	publishtest.Replace(t, csv, "\n", "\r\n")
	publishtest.Must(t, os.Chmod(csv, 0o600))
	publishtest.Write(t, filepath.Join(filepath.Dir(csv), ".DS_Store"), "\x00")
	second := s.publish(s.load(""))
	diff := cmp.Diff(digestsOf(first), digestsOf(second))
	if diff != "" ||
		slices.ContainsFunc(second.Images, func(i Image) bool { return !i.Existed }) {
		t.Errorf("the second run differs: %s\n%v", diff, second.Images)
	}
	requests := strings.Join(s.Requests(), "\n")
	if strings.Contains(requests, "PUT") || strings.Contains(requests, "POST") {
		t.Errorf("the second run wrote:\n%s", requests)
	}
}

func TestADryRunSaysWhatARunDoes(t *testing.T) {
	s := newScene(t)
	s.opts.DryRun = true
	planned := s.publish(s.load(""))
	if writes := s.writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
	s.opts.DryRun = false
	if diff := cmp.Diff(planned, s.publish(s.load(""))); diff != "" {
		t.Error(diff)
	}
}

func TestATagWithOtherContentIsRefused(t *testing.T) {
	s := newScene(t)
	s.opts.Catalog += "-old"
	s.publish(s.load(""))
	s.Push("team/bundle:v2.0.0", registrytest.Image(t, nil))
	publishtest.Replace(t, publishtest.CSV(t, s.bundles, "1.2.0"), "displayName: ", "displayName: New ")
	s.Requests()
	_, err := s.try()
	publishtest.WantRefusal(
		t,
		err,
		"bundle:v1.2.0 is already published with other content",
		"clusterserviceversion.yaml differs",
		"bundle:v2.0.0 is already",
	)
	if writes := s.writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
}

func TestAFailedDownloadIsNotADifference(t *testing.T) {
	s := newScene(t)
	layer := registrytest.Layer(t, registrytest.Entry{Name: "manifests/csv.yaml"})
	s.Push("team/bundle:v1.0.0", registrytest.Image(t, map[string]string{registry.PackageLabel: "meshlens"}, layer))
	fail := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadRequest) }
	s.SetFault(registrytest.Fault(fail).On("GET", "/blobs/"))
	if _, err := s.try(); err == nil || !strings.Contains(err.Error(), "400") ||
		strings.Contains(err.Error(), "other content") {
		t.Errorf("got %v", err)
	}
}

func TestTheSameFilesFromAnotherBuilderAreKept(t *testing.T) {
	s := newScene(t)
	var layers []v1.Layer
	for name, text := range publishtest.Tree(t, filepath.Join(s.bundles, "1.0.0")) {
		layers = append(layers, registrytest.Layer(t, registrytest.Entry{Name: name, Text: text}))
	}
	s.Push("team/bundle:v1.0.0", registrytest.Image(t, map[string]string{registry.PackageLabel: "meshlens"}, layers...))
	theirs := s.Get("team/bundle:v1.0.0").Digest.String()
	s.publish(s.load(""))
	if image := s.catalogAt(s.opts.Catalog).Bundles[0].Image; !strings.HasSuffix(image, theirs) ||
		s.Get("team/bundle:v1.0.0").Digest.String() != theirs {
		t.Errorf("the catalog has %s, not %s", image, theirs)
	}
}

func TestHistoryInARegistryIsPinnedAndNotRebuilt(t *testing.T) {
	s := newScene(t)
	want := s.publish(s.load(""))
	local := s.bundles
	for name, bundles := range map[string]string{
		"bundle images":     "[" + s.Host + "/team/bundle:v" + strings.Join([]string{"1.0.0", "1.1.0", "1.1.1", "1.2.0", "1.3.0", "1.4.0", "2.0.0"}, ", "+s.Host+"/team/bundle:v") + ", " + local + "/2.1.0]",
		"the catalog image": "[" + s.opts.Catalog + "]",
	} {
		s.bundles = bundles
		got := s.publish(s.load("")).Images
		if len(got) > 2 || got[len(got)-1].Digest != want.Images[len(want.Images)-1].Digest {
			t.Errorf("from %s: %v", name, got)
		}
	}
}

// generate writes the catalog to a folder, and returns that.
func (s *scene) generate(projects []*catalog.Project) string {
	outputs, err := projects[0].Build()
	publishtest.Must(s.t, err)
	dir := s.t.TempDir()
	_, err = catalog.Write(s.t.Context(), dir, fbc.YAML, outputs)
	publishtest.Must(s.t, err)
	return dir
}

func TestAFolderThatTheGeneratedCatalogListsIsStillBuilt(t *testing.T) {
	for name, image := range map[string]string{"its own tag": "", "a placeholder": "registry.example.com/bundle:{version}"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			local, projects := s.bundles, s.load("")
			if image != "" {
				projects = publishtest.Load(t, "meshlens", local, "image: "+image+publishtest.Support)
			}
			s.bundles = "[" + local + ", " + s.generate(projects) + "]"
			first := s.publish(s.load(""))
			s.checkWhole()

			publishtest.Replace(t, publishtest.CSV(t, local, "1.2.0"), "displayName: ", "displayName: New ")
			second := s.publish(s.load(""))
			publishtest.WantFindings(t, second.Warnings, "bundle:v1.2.0 is already published with other content")
			if diff := cmp.Diff(digestsOf(first)[:8], digestsOf(second)[:8]); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFolderThatTheRecordListsIsStillBuilt(t *testing.T) {
	s := newScene(t)
	s.publish(s.load("published: " + s.generate(s.load(""))))
	s.checkWhole()
	for _, b := range s.catalogAt(s.opts.Catalog).Bundles {
		if !slices.Contains(b.RelatedImages, fbc.RelatedImage{Image: b.Image}) {
			t.Errorf("a mirror would not copy %s: %v", b.Image, b.RelatedImages)
		}
	}
}

func TestAFolderThatIsPublishedElsewhereIsNotBuilt(t *testing.T) {
	s := newScene(t)
	hub := s.generate(
		publishtest.Load(t, "meshlens", s.bundles, "image: "+s.Host+"/hub/bundle:{version}"+publishtest.Support),
	)
	s.bundles = "[" + s.bundles + ", " + hub + "]"
	if images := s.publish(s.load("")).Images; len(images) != 1 {
		t.Errorf("got %v", images)
	}
}

func TestRegistryFaults(t *testing.T) {
	for name, fault := range map[string]registrytest.Fault{"429": registrytest.Status(429), "500": registrytest.Status(500), "dropped": registrytest.Drop} {
		t.Run(name+" passes", func(t *testing.T) {
			s := newScene(t)
			s.SetFault(fault.Once())
			s.publish(s.load(""))
			s.SetFault(nil)
			s.checkWhole()
		})
		for _, where := range [][]string{{"PATCH", "/bundle/"}, {"PUT", "/bundle/manifests/v2.0.0"}, {"PATCH", "/catalog/"}} {
			t.Run(name+" lasts at "+strings.Join(where, ""), func(t *testing.T) {
				s := newScene(t)
				s.SetFault(fault.On(where...))
				if _, err := s.try(); err == nil || !strings.Contains(err.Error(), "run the command again") {
					t.Errorf("got %v", err)
				}
				s.SetFault(nil)
				if s.Get(s.opts.Catalog) != nil {
					t.Error("a failed run left a catalog")
				}
				s.publish(s.load(""))
				s.checkWhole()
			})
		}
	}
}

func TestARegistryThatWantsALogin(t *testing.T) {
	for name, login := range map[string]func(user, password string) registrytest.Fault{"password": registrytest.BasicLogin, "token": registrytest.TokenLogin} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.SetFault(login("me", "right-secret"))
			file := filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json")
			registrytest.WriteLogin(t, file, s.Host, "me", "wrong-secret")
			if _, err := s.try(); err == nil || !strings.Contains(err.Error(), "docker login") ||
				strings.Contains(err.Error(), "wrong-secret") {
				t.Errorf("got %v", err)
			}
			registrytest.WriteLogin(t, file, s.Host, "me", "right-secret")
			s.publish(s.load(""))
			s.SetFault(nil)
			s.checkWhole()
		})
	}
}

func TestARepositoryThatIsDeniedUntilItExists(t *testing.T) {
	s := newScene(t)
	var made sync.Map
	s.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		repository, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v2/team/"), "/")
		if r.Method == http.MethodPost {
			made.Store(repository, true)
		}
		if _, exists := made.Load(repository); !exists && strings.Contains(r.URL.Path, "/manifests/") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
	s.opts.DryRun = true
	publishtest.WantFindings(t, s.publish(s.load("")).Warnings, "/team/bundle is denied")
	s.opts.DryRun = false
	s.publish(s.load(""))
	s.checkWhole()

	s.SetFault(registrytest.Status(http.StatusForbidden).On("GET", "/manifests/"))
	if _, err := s.try(); err == nil {
		t.Error("tags that cannot be read were pushed over")
	}
}

// pushBase stands in for opm's image: two platforms and an attestation.
func (s *scene) pushBase() string {
	var index v1.ImageIndex = empty.Index
	for _, platform := range []v1.Platform{{OS: "linux", Architecture: "amd64"}, {OS: "linux", Architecture: "arm64"}, {OS: "unknown", Architecture: "unknown"}} {
		image := registrytest.Image(
			s.t,
			nil,
			registrytest.Layer(s.t, registrytest.Entry{Name: "bin/opm", Text: platform.Architecture}),
		)
		file, err := image.ConfigFile()
		publishtest.Must(s.t, err)
		file.OS, file.Architecture, file.Config = platform.OS, platform.Architecture, v1.Config{
			User:       "1001",
			Entrypoint: []string{"/bin/opm"},
		}
		image, err = mutate.ConfigFile(image, file)
		publishtest.Must(s.t, err)
		index = mutate.AppendManifests(
			index,
			mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}},
		)
	}
	return s.Push("opm:v1", index)
}

func TestTheCatalogIsBuiltForEveryPlatformOfItsBase(t *testing.T) {
	s := newScene(t)
	s.opts.Base = s.pushBase()
	s.publish(s.load(""))
	index, err := s.Get(s.opts.Catalog).ImageIndex()
	publishtest.Must(t, err)
	publishtest.Must(t, validate.Index(index))
	manifest, err := index.IndexManifest()
	publishtest.Must(t, err)
	var platforms []string
	for _, member := range manifest.Manifests {
		image, err := index.Image(member.Digest)
		publishtest.Must(t, err)
		file, err := image.ConfigFile()
		publishtest.Must(t, err)
		want := v1.Config{
			User:       "1001",
			Entrypoint: []string{"/bin/opm"},
			Cmd:        []string{"serve", "/configs"},
			Labels:     map[string]string{registry.ConfigsLabel: "/configs"},
		}
		if diff := cmp.Diff(want, file.Config); diff != "" {
			t.Error(diff)
		}
		platforms = append(platforms, member.Platform.Architecture+"="+file.Architecture)
	}
	if !slices.Equal(platforms, []string{"amd64=amd64", "arm64=arm64"}) {
		t.Errorf("got %v", platforms)
	}
	s.checkWhole()

	s.opts.Base = s.opts.Catalog
	if _, err := s.try(); err == nil || !strings.Contains(err.Error(), "is a catalog itself") {
		t.Errorf("got %v", err)
	}
}

func TestTheDefaultBaseIsOPMAndIsReadBeforeAnyPush(t *testing.T) {
	s := newScene(t)
	s.opts.Base = "" // the scene's transport lets nothing out to it
	if _, err := s.try(); err == nil || !strings.Contains(err.Error(), "base image quay.io/operator-framework/opm:v") {
		t.Errorf("got %v", err)
	}
	if writes := s.writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
}

func TestALayoutHoldsWhatAPushWould(t *testing.T) {
	s := newScene(t)
	s.opts.Base, s.opts.Layout = s.pushBase(), filepath.Join(t.TempDir(), "layout")
	s.Requests()
	written := s.publish(s.load(""))
	if writes := s.writes(); len(writes) > 0 {
		t.Errorf("it pushed %v", writes)
	}
	index, err := layout.ImageIndexFromPath(s.opts.Layout)
	publishtest.Must(t, err)
	publishtest.Must(t, validate.Index(index))
	files := publishtest.Tree(t, s.opts.Layout)
	s.publish(s.load(""))
	if !cmp.Equal(files, publishtest.Tree(t, s.opts.Layout)) ||
		strings.Count(files["index.json"], nameAnnotation) != len(written.Images) {
		t.Errorf("index.json is %s", files["index.json"])
	}

	publishtest.Write(t, filepath.Join(s.opts.Layout, "index.json"), `{"mine": true}`)
	if _, err := s.try(); err == nil || !strings.Contains(err.Error(), "not the index of an OCI layout") {
		t.Errorf("got %v", err)
	}
	s.opts.Layout = ""
	if diff := cmp.Diff(written, s.publish(s.load(""))); diff != "" {
		t.Error(diff)
	}
}
