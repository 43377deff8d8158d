package image

import (
	"archive/tar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
)

// smallProgram is built as olmcompat is, and is a hundredth of its size.
func smallProgram(t *testing.T, goos, text string) string {
	dir := t.TempDir()
	publishtest.Write(t, filepath.Join(dir, "go.mod"), "module example.com/cmd/olmcompat\n")
	publishtest.Write(t, filepath.Join(dir, "main.go"), "package main\n\nfunc main() { println(\""+text+"\") }\n")
	build := exec.Command("go", "build", "-o", "program", ".")
	build.Dir, build.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatal(string(output), err)
	}
	return filepath.Join(dir, "program")
}

func TestTheGuardsImageHoldsOlmcompatOnItsPath(t *testing.T) {
	s := newScene(t)
	s.opts.GuardPrograms, s.opts.Layout = []string{smallProgram(t, "linux", "a")}, t.TempDir()
	if first := s.publish(s.load("guard: {image: " + s.Host + "/team/guard:v1}")).Images[0]; first.Kind != "guard" ||
		first.Reference != s.Host+"/team/guard:v1" {
		t.Fatalf("got %+v", first)
	}
	all, err := layout.ImageIndexFromPath(s.opts.Layout)
	publishtest.Must(t, err)
	entries, err := all.IndexManifest()
	publishtest.Must(t, err)
	index, err := all.ImageIndex(entries.Manifests[len(entries.Manifests)-1].Digest)
	publishtest.Must(t, err)
	publishtest.Must(t, validate.Index(index))
	platforms, _ := index.IndexManifest()
	image, _ := index.Image(platforms.Manifests[0].Digest)
	file, _ := image.ConfigFile()
	var last *tar.Header
	for files := tar.NewReader(mutate.Extract(image)); ; {
		header, err := files.Next()
		if err != nil {
			break
		}
		last = header
	}
	if config := file.Config; filepath.Join(strings.TrimPrefix(config.Env[0], "PATH="), "olmcompat") != "/"+last.Name ||
		last.Mode != 0o755 ||
		config.User != "65532:65532" {
		t.Errorf("the image has %+v and %+v", last, config)
	}
}

func TestAGuardsImageThatWouldNotRunOrWouldChangeIsRefused(t *testing.T) {
	s, published := newScene(t), smallProgram(t, "linux", "a")
	tag := s.Host + "/team/guard:v1"
	s.opts.GuardPrograms = []string{published}
	digest := s.publish(s.load("guard: {image: " + tag + "}")).Images[0].Digest
	if again := s.publish(s.load("guard: {image: " + tag + "@" + digest + "}")).Images[0]; !again.Existed {
		t.Errorf("got %+v", again)
	}
	writes, other := len(s.writes()), smallProgram(t, "linux", "b")
	for _, c := range []struct {
		guard, says string
		programs    []string
	}{
		{"{image: " + tag + "}", "already published with other content", []string{other}},
		{"{image: " + tag + "@" + digest + "}", "would have the digest", []string{other}},
		{"{image: " + s.Host + "/team/guard@" + digest + "}", "cannot be pushed as", []string{published}},
		{"{image: " + tag + "}", "second program for", []string{published, other}},
		{"{image: " + tag + "}", "is for windows", []string{smallProgram(t, "windows", "a")}},
		{"{image: " + tag + "}", "is not olmcompat", []string{"guard.go"}},
		{"{runs: operator}", "no guard to build", []string{published}},
	} {
		s.opts.GuardPrograms = c.programs
		_, err := Publish(t.Context(), s.load("guard: "+c.guard), s.opts)
		if err == nil || !strings.Contains(err.Error(), c.says) || len(s.writes()) > writes {
			t.Errorf("got %v, want %q and no write", err, c.says)
		}
	}
}
