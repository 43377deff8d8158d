package openshift

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func TestSailMatchesTheRealHub(t *testing.T) {
	published, dir := testenv.Corpus(t, "sail", "bundles"), t.TempDir()
	want := publishtest.Tree(t, published)
	folder := filepath.Join(dir, "operators", "sailoperator")
	publishtest.Write(t, filepath.Join(folder, "ci.yaml"), want["ci.yaml"])
	// The hub names some images by digest, which only its present catalog can tell.
	present := testenv.Corpus(t, "catalogs", "v4.20", "sailoperator")
	publishtest.Must(t, os.CopyFS(filepath.Join(dir, "catalogs", "v4.20", "sailoperator"), os.DirFS(present)))
	projects := publishtest.Load(t, "sailoperator", published, `channels:
  - {name: stable, operator: "1.25+"}
  - {name: "stable-{operator}"}
  - {name: nightly, operator: "1.31", prereleases: true}`)
	_, err := Write(t.Context(), projects, Options{Dir: dir, DiscardEdits: true})
	publishtest.Must(t, err)

	got := publishtest.Tree(t, folder)
	for name, text := range want {
		switch {
		case strings.HasSuffix(name, "/release-config.yaml"):
			// A template that is yet to be written leaves the hub's automation nothing to add to.
		case got[name] == "":
			t.Errorf("%s is missing", name)
		case got[name] != text && !strings.HasPrefix(name, "catalog-templates/") && !strings.HasSuffix(name, ".clusterserviceversion.yaml"):
			t.Errorf("%s differs", name)
		}
		delete(got, name)
	}
	if delete(got, "Makefile"); len(got) > 0 {
		t.Errorf("%d files are not in the real tree", len(got))
	}
	for minor := uint64(14); minor <= 22; minor++ {
		_, err := os.Stat(
			filepath.Join(dir, "catalogs", catalogName(openshift4(minor)), "sailoperator", "catalog.yaml"),
		)
		publishtest.Must(t, err)
	}

	stable := func(folder string) []fbc.Bundle {
		c, err := fbc.Load(folder, folder)
		publishtest.Must(t, err)
		channel := c.Channels[slices.IndexFunc(c.Channels, func(c fbc.Channel) bool { return c.Name == "stable" })]
		return slices.DeleteFunc(c.Bundles, func(b fbc.Bundle) bool {
			return !slices.ContainsFunc(channel.Entries, func(e fbc.Entry) bool { return e.Name == b.Name })
		})
	}
	theirs := stable(present)
	for _, target := range []string{"v4.20", "v4.21"} {
		ours := stable(filepath.Join(dir, "catalogs", target, "sailoperator"))
		if len(ours) != len(theirs) || len(ours) == 0 {
			t.Fatalf("%s has %d releases in stable, and the hub %d", target, len(ours), len(theirs))
		}
		for i, b := range ours {
			if b.At = theirs[i].At; !reflect.DeepEqual(b, theirs[i]) {
				t.Errorf("%s in %s is not the hub's %s", b.Name, target, theirs[i].Name)
			}
		}
	}
}
