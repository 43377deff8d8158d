// Package registrytest runs a registry on loopback for tests, and makes images for it.
package registrytest

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Fault is middleware that makes the registry misbehave or ask for a login. It passes a request on by calling next.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Server is a registry. As an http.RoundTripper it refuses every host but itself.
type Server struct {
	// Host is its address, such as 127.0.0.1:41234.
	Host string

	t        testing.TB
	client   http.RoundTripper
	mutex    sync.Mutex
	fault    Fault
	requests []string
}

// Start runs a registry until the test ends, and gives the test a home, a
// cache and login files of its own.
func Start(t testing.TB) *Server {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	variables := []string{"DOCKER_CONFIG", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "OLMCOMPAT_CACHE"}
	for _, variable := range variables {
		t.Setenv(variable, filepath.Join(home, variable))
	}
	t.Setenv("REGISTRY_AUTH_FILE", "")
	s := &Server{t: t}
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		fault := s.fault
		s.mutex.Unlock()
		if fault == nil {
			store.ServeHTTP(w, r)
			return
		}
		fault(w, r, store)
	}))
	t.Cleanup(server.Close)
	s.Host = strings.TrimPrefix(server.URL, "http://")
	s.client = server.Client().Transport
	return s
}

// RoundTrip sends a request to this registry, and no other.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != s.Host {
		return nil, fmt.Errorf("the test does not let a request out to %s", r.URL.Host)
	}
	return s.client.RoundTrip(r)
}

// SetFault replaces the fault. With nil, the registry behaves normally again.
func (s *Server) SetFault(fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fault = fault
}

// Requests returns "METHOD /path" for each request since the last call.
func (s *Server) Requests() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := slices.Clone(s.requests)
	s.requests = nil
	return requests
}

// Push stores an image or index under a name like "team/app:v1", and returns its reference.
func (s *Server) Push(path string, image remote.Taggable) string {
	s.t.Helper()
	must(s.t, remote.Push(s.parse(path), image, remote.WithTransport(s)))
	return s.Host + "/" + path
}

// Get returns what is stored under a name, or nil.
func (s *Server) Get(path string) *remote.Descriptor {
	s.t.Helper()
	found, err := remote.Get(s.parse(path), remote.WithTransport(s))
	if response, ok := errors.AsType[*transport.Error](err); ok && response.StatusCode == http.StatusNotFound {
		return nil
	}
	must(s.t, err)
	return found
}

func (s *Server) parse(path string) name.Reference {
	ref, err := name.ParseReference(s.Host + "/" + strings.TrimPrefix(path, s.Host+"/"))
	must(s.t, err)
	return ref
}

// WriteLogin writes a credentials file, as docker login and podman login do.
func WriteLogin(t testing.TB, path, key, user, password string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	auth := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	must(t, os.WriteFile(path, fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, key, auth), 0o600))
}

// Entry is one member of a layer. Without a Type it is a regular file.
type Entry struct {
	Name, Text, Link string
	Type             byte
}

// Layer packs the entries into a layer without checking them, so that tests can make invalid layers.
func Layer(t testing.TB, entries ...Entry) v1.Layer {
	t.Helper()
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, e := range entries {
		header := &tar.Header{Name: e.Name, Typeflag: e.Type, Linkname: e.Link, Size: int64(len(e.Text)), Mode: 0o644}
		must(t, archive.WriteHeader(header))
		_, err := io.WriteString(archive, e.Text)
		must(t, err)
	}
	must(t, archive.Close())
	layer, err := tarball.LayerFromOpener(
		func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil },
		tarball.WithCompressedCaching,
	)
	must(t, err)
	return layer
}

// Image makes a linux/amd64 image.
func Image(t testing.TB, labels map[string]string, layers ...v1.Layer) v1.Image {
	t.Helper()
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: "amd64",
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Labels: labels},
	})
	must(t, err)
	image, err = mutate.AppendLayers(image, layers...)
	must(t, err)
	return image
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
