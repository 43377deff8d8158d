package source

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

type entry = registrytest.Entry

var (
	bundleLabels  = map[string]string{registry.PackageLabel: "demo"}
	catalogLabels = map[string]string{registry.ConfigsLabel: "/configs"}
	csv           = entry{Name: "manifests/csv.yaml", Text: "kind: ClusterServiceVersion\n"}
)

func through(transport http.RoundTripper) Options {
	return Options{Registry: Registry{Transport: transport, RetryDelay: time.Millisecond}}
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if !d.Type().IsRegular() {
			t.Errorf("%s is not a regular file", name)
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func mustOpen(t *testing.T, ref string, opts Options) Tree {
	t.Helper()
	tree, err := Open(t.Context(), ref, opts)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

type noNetwork struct{ t *testing.T }

func (n noNetwork) RoundTrip(r *http.Request) (*http.Response, error) {
	n.t.Errorf("a request was made for %s", r.URL)
	return nil, errors.New("refused")
}

func TestMistypedPathsStayOffTheNetwork(t *testing.T) {
	opts := through(noNetwork{t})
	opts.Base, opts.Cache = t.TempDir(), t.TempDir()
	if err := os.Mkdir(filepath.Join(opts.Base, "catalog.old"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, ref := range []string{
		"catalgo", "bundles/kiali", "kiali:v1", "team/kiali:v1", "../a.b/c:d", "./a.b/c:d", "/a.b/c:d", "v4.20/kiali:v1",
		"registry.example.com/kiali", "localhost:5000/kiali", `C:\catalog`, "C:/catalog:1", "catalog.old/kiali:v1", "bundles/a@b/c",
	} {
		_, err := Open(t.Context(), ref, opts)
		if _, ok := errors.AsType[*diag.InputError](
			err,
		); !ok ||
			!strings.Contains(err.Error(), "no such file or folder") {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestWhatNamesAnImage(t *testing.T) {
	for _, ref := range []string{
		"registry.example.com/a:v1", "registry.example.com/a/b@sha256:00", "localhost/a:1", "kind:5000/a:1", "[::1]:5000/a:1", "docker://a",
	} {
		if !isImageReference(t.TempDir(), ref) {
			t.Errorf("%s is taken for a path", ref)
		}
	}
}

func TestALocalPathWins(t *testing.T) {
	opts := through(noNetwork{t})
	opts.Base = t.TempDir()
	path := filepath.Join(opts.Base, "registry.example.com", "demo:v1")
	if err := os.MkdirAll(path, 0o777); err != nil {
		t.Skip("this file system has no names with a colon")
	}
	if tree := mustOpen(t, "registry.example.com/demo:v1", opts); tree != (Tree{Path: path, Label: path}) {
		t.Errorf("got %+v", tree)
	}
}

func TestALoginInAReferenceIsNotShown(t *testing.T) {
	for _, ref := range []string{"me:hunter2@registry.example.com/a:1", "docker://me:hunter2@registry.example.com/a", "https://me:hunter2/x@registry.example.com/a@sha256:00"} {
		_, err := Open(t.Context(), ref, through(noNetwork{t}))
		if err == nil || strings.Contains(err.Error(), "hunter2") ||
			!strings.Contains(err.Error(), "cannot hold a login") {
			t.Errorf("got %v", err)
		}
	}
}

func TestImagesAreCachedByDigest(t *testing.T) {
	server := registrytest.Start(t)
	ref := server.Push("demo:v1", registrytest.Image(t, bundleLabels, registrytest.Layer(t, csv)))
	var opened sync.WaitGroup
	for range 6 {
		opened.Go(func() {
			if _, err := Open(t.Context(), ref, Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	opened.Wait()
	server.Requests()

	first := mustOpen(t, "docker://"+ref, through(server))
	if requests := strings.Join(server.Requests(), "\n"); strings.Contains(requests, "/blobs/") {
		t.Errorf("a cached image was fetched again:\n%s", requests)
	}
	if want := server.Host + "/demo@" + server.Get(
		"demo:v1",
	).Digest.String(); first.Pinned != want ||
		first.Image != ref {
		t.Errorf("got %+v, want %s", first, want)
	}
	if pinned := mustOpen(t, first.Pinned, through(noNetwork{t})); pinned.Path != first.Path {
		t.Errorf("got %s, want %s", pinned.Path, first.Path)
	}

	server.Push(
		"demo:v1",
		registrytest.Image(t, bundleLabels, registrytest.Layer(t, entry{Name: csv.Name, Text: "moved"})),
	)
	if got := filesIn(t, mustOpen(t, ref, through(server)).Path)[csv.Name]; got != "moved" {
		t.Errorf("a tag that moved gave %q", got)
	}
	if entries, _ := os.ReadDir(filepath.Dir(first.Path)); len(entries) != 2 {
		t.Errorf("the cache holds %v", entries)
	}
}

func TestACatalogIsItsLayersInOrder(t *testing.T) {
	server := registrytest.Start(t)
	image := registrytest.Image(
		t,
		catalogLabels,
		registrytest.Layer(
			t,
			entry{Name: "bin/opm", Text: "opm"},
			entry{Name: "bin/sh", Type: tar.TypeSymlink, Link: "/bin/opm"},
		),
		registrytest.Layer(
			t,
			entry{Name: "configs/a/catalog.yaml", Text: "old"},
			entry{Name: "configs/b/catalog.yaml"},
			entry{
				Name: "configs/c/old.yaml",
			},
			entry{Name: "./configs/d.yaml", Text: "kept"},
			entry{Name: "configs-not/e.yaml"},
		),
		registrytest.Layer(t, entry{Name: "/configs/a/catalog.yaml", Text: "new"}, entry{Name: "configs/.wh.b"},
			entry{Name: "configs/c/.wh..wh..opq"}, entry{Name: "configs/c/new.yaml", Text: "new"}),
	)
	ref := server.Push("catalog:v1", mutate.AppendManifests(
		empty.Index,
		mutate.IndexAddendum{
			Add:        registrytest.Image(t, nil),
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "unknown"}},
		},
		mutate.IndexAddendum{
			Add:        image,
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: "s390x"}},
		},
	))
	want := map[string]string{"a/catalog.yaml": "new", "c/new.yaml": "new", "d.yaml": "kept"}
	if diff := cmp.Diff(want, filesIn(t, mustOpen(t, ref, through(server)).Path)); diff != "" {
		t.Error(diff)
	}
}

func TestUnsafeImagesAreRefused(t *testing.T) {
	zeros := strings.Repeat("\x00", 20<<20)
	for name, c := range map[string]struct {
		labels  map[string]string
		entries []entry
		want    string
	}{
		"parent path":             {bundleLabels, []entry{csv, {Name: "../../escaped"}}, "leads out of the image"},
		"parent path, inside":     {bundleLabels, []entry{{Name: "manifests/../../escaped"}}, "leads out of the image"},
		"parent path, Windows":    {bundleLabels, []entry{{Name: `manifests\..\..\escaped`}}, "leads out of the image"},
		"parent path, not wanted": {catalogLabels, []entry{{Name: "configs/a.yaml"}, {Name: "../escaped"}}, "leads out of the image"},
		"parent path in a label":  {map[string]string{registry.ConfigsLabel: "../.."}, []entry{csv}, "leads out of the image"},
		"symbolic link":           {bundleLabels, []entry{csv, {Name: "out", Type: tar.TypeSymlink, Link: ".."}, {Name: "out/escaped"}}, "is a link"},
		"hard link":               {bundleLabels, []entry{csv, {Name: "manifests/b.yaml", Type: tar.TypeLink, Link: csv.Name}}, "is a link"},
		"catalog that is a link":  {catalogLabels, []entry{{Name: "configs", Type: tar.TypeSymlink, Link: "elsewhere"}}, "is a link"},
		"pipe":                    {catalogLabels, []entry{{Name: "configs/a.yaml", Type: tar.TypeFifo}}, "not a regular file"},
		"bomb":                    {bundleLabels, []entry{{Name: "manifests/a", Text: zeros}, {Name: "manifests/b", Text: zeros}}, "more than the limit"},
		"bomb beside a catalog":   {catalogLabels, []entry{{Name: "a", Text: zeros}, {Name: "b", Text: zeros}, {Name: "c", Text: zeros}}, "more than the limit"},
		"no catalog":              {catalogLabels, []entry{csv}, "no file in /configs"},
		"an operator's image":     {nil, []entry{csv}, "neither a bundle nor a catalog"},
		"SQLite":                  {map[string]string{sqliteLabel: "/index.db"}, []entry{csv}, "opm migrate"},
	} {
		t.Run(name, func(t *testing.T) {
			server := registrytest.Start(t)
			ref := server.Push("demo:v1", registrytest.Image(t, c.labels, registrytest.Layer(t, c.entries...)))
			_, err := Open(t.Context(), ref, through(server))
			if _, ok := errors.AsType[*diag.InputError](
				err,
			); !ok || !strings.Contains(err.Error(), c.want) ||
				!strings.Contains(err.Error(), ref) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if left := filesIn(t, os.Getenv("HOME")); len(left) > 0 {
				t.Errorf("%d files were left behind", len(left))
			}
		})
	}
}

func TestALayerMustMatchItsDigest(t *testing.T) {
	server := registrytest.Start(t)
	layer := registrytest.Layer(t, csv)
	ref := server.Push("demo:v1", registrytest.Image(t, bundleLabels, layer))
	digest, _ := layer.Digest()
	server.SetFault(registrytest.Fault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		stream, _ := layer.Compressed()
		data, _ := io.ReadAll(stream)
		data[4]++ // gzip's timestamp: the archive still unpacks
		_, _ = w.Write(data)
	}).On(digest.String()))
	if _, err := Open(t.Context(), ref, through(server)); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

func TestFetchingOutlastsFaults(t *testing.T) {
	for name, fault := range map[string]registrytest.Fault{"429": registrytest.Status(429), "500": registrytest.Status(500), "dropped": registrytest.Drop} {
		t.Run(name, func(t *testing.T) {
			server := registrytest.Start(t)
			layer := registrytest.Layer(t, csv)
			ref := server.Push("demo:v1", registrytest.Image(t, bundleLabels, layer))
			digest, _ := layer.Digest()
			server.SetFault(fault.On(digest.String()))
			if _, err := Open(
				t.Context(),
				ref,
				through(server),
			); err == nil ||
				!strings.Contains(err.Error(), "run the command again") {
				t.Errorf("got %v", err)
			}
			server.SetFault(fault.Once())
			if got := filesIn(t, mustOpen(t, ref, through(server)).Path)[csv.Name]; got != csv.Text {
				t.Errorf("got %q", got)
			}
		})
	}
}

func FuzzArchive(f *testing.F) {
	for _, e := range []entry{csv, {Name: "../x"}, {Name: "a/.wh..."}, {Name: "l", Type: tar.TypeSymlink, Link: ".."}} {
		stream, _ := registrytest.Layer(f, e, entry{Name: "l/x"}).Uncompressed()
		data, _ := io.ReadAll(stream)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		outer := t.TempDir()
		if err := os.Mkdir(filepath.Join(outer, "inner"), 0o777); err != nil {
			t.Fatal(err)
		}
		root, err := os.OpenRoot(filepath.Join(outer, "inner"))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = root.Close() }()
		_ = newExtractor(root, bundleSpec()).addArchive(bytes.NewReader(data), 1<<20)
		for name := range filesIn(t, outer) {
			if !strings.HasPrefix(name, "inner/") {
				t.Errorf("%s was written", name)
			}
		}
	})
}
