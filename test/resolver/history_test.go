package resolver

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	sail     = "sailoperator"
	sailHome = "operators/" + sail
	sailLive = "catalogs/v4.20/" + sail + "/catalog.yaml"
)

// TestSailsHistory adopts Sail as of 1.27.1, and publishes each later release in the hub's two pull requests.
func TestSailsHistory(t *testing.T) {
	t.Parallel()
	bundles := testenv.Corpus(t, "sail", "bundles")
	hub := t.TempDir()
	today, err := fbc.Load(testenv.Corpus(t, "catalogs", "v4.20", sail), sail)
	must(t, err)
	adopted := version.Version{Major: 1, Minor: 27, Patch: 1}
	later := writeHubAsOf(t, hub, today, adopted)

	matrixFile := filepath.Join(t.TempDir(), "matrix.yaml")
	olmcompat(t, "init", "--package", sail, "--output", matrixFile,
		"--bundles", filepath.Join(hub, sailHome), "--catalog", filepath.Join(hub, "catalogs"))
	if changed := publishToHub(t, hub, matrixFile); len(changed) > 0 {
		t.Fatalf("adoption changes %v", changed)
	}
	for _, v := range later {
		before := filesIn(t, hub)
		withNewBundle := copyWithBundle(t, matrixFile, filepath.Join(bundles, v))
		changed := publishToHub(t, hub, withNewBundle, "--only=bundle")
		changed = append(changed, publishToHub(t, hub, matrixFile, "--only=catalogs")...)
		want := []string{sailHome + "/" + v, sailHome + "/catalog-templates/basic.yaml", sailLive}
		if !slices.Equal(changed, want) {
			t.Fatalf("%s changes %v", v, changed)
		}
		after := filesIn(t, hub)
		testenv.OnlyAdds(t, before, after)
		// The maintainers wrote the same by hand.
		ours := after[sailHome+"/"+v+"/release-config.yaml"]
		theirs := string(readFile(t, filepath.Join(bundles, v, "release-config.yaml")))
		if strings.TrimPrefix(ours, "---\n") != strings.TrimPrefix(theirs, "---\n") {
			t.Errorf("%s has the release-config.yaml\n%s\nand had\n%s", v, ours, theirs)
		}
		parsed, err := version.Parse(v)
		must(t, err)
		if after[sailLive] != toYAML(t, catalogAsOf(t, today, parsed)) {
			t.Errorf("with %s, the catalog is not the one that the hub had", v)
		}
		expectNobodyStranded(t, filepath.Join(hub, filepath.Dir(sailLive)), v)
	}
	if len(later) < 10 {
		t.Errorf("only %v were replayed", later)
	}
}

// publishToHub runs "olmcompat publish openshift", and returns the paths that it changed, relative to the hub.
func publishToHub(t *testing.T, hub string, args ...string) (changed []string) {
	t.Helper()
	printed := olmcompat(t, append([]string{"publish", "openshift", "--output", hub}, args...)...)
	for line := range strings.Lines(printed) {
		path, err := filepath.Rel(hub, strings.TrimSpace(strings.TrimPrefix(line, "changed ")))
		must(t, err)
		changed = append(changed, filepath.ToSlash(path))
	}
	return changed
}

// copyWithBundle writes a copy of a matrix that has one more source of bundles, and returns its path.
// The copy lies beside the original, so that relative paths keep their meaning.
func copyWithBundle(t *testing.T, matrixFile, bundle string) string {
	t.Helper()
	text := string(readFile(t, matrixFile))
	match := regexp.MustCompile(`(?m)^bundles: (.+)$`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("the matrix has no line for its bundles:\n%s", text)
	}
	text = strings.Replace(text, match[0], "bundles: ["+match[1]+", "+strconv.Quote(bundle)+"]", 1)
	path := filepath.Join(filepath.Dir(matrixFile), "with-new-bundle.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// expectNobodyStranded checks that in each channel that the newest release heads, OLM upgrades every
// other member to it.
func expectNobodyStranded(t *testing.T, dir, newest string) {
	c, err := fbc.Load(dir, dir)
	must(t, err)
	olm, err := startResolver(t, os.DirFS(dir))
	must(t, err)
	head := sail + ".v" + newest
	paths := 0
	for _, channel := range c.Channels {
		if channel.Entries[len(channel.Entries)-1].Name != head {
			continue
		}
		// The release that the first entry replaces stands for a subscriber who comes from an older channel.
		starts := []string{"", channel.Entries[0].Replaces}
		for _, e := range channel.Entries[:len(channel.Entries)-1] {
			starts = append(starts, e.Name)
		}
		for _, name := range slices.Compact(starts) {
			s := subscriber{
				Package:   sail,
				Channel:   channel.Name,
				Installed: installedCSV{name, strings.TrimPrefix(name, sail+".v")},
			}
			path := olm.follow(s)
			if path.End != endSettled || len(path.Names) == 0 || path.Names[len(path.Names)-1] != head {
				t.Errorf("with %s, OLM takes %+v to %+v", newest, s, path)
			}
			paths++
		}
	}
	if paths == 0 {
		t.Errorf("%s heads no channel", newest)
	}
}

// writeHubAsOf writes the hub's checkout as it was when newest came out, with a catalog for v4.16
// that takes no more releases. It returns the releases that came later.
func writeHubAsOf(t *testing.T, hub string, today *fbc.Catalog, newest version.Version) (later []string) {
	bundles := testenv.Corpus(t, "sail", "bundles")
	put := func(name, text string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(hub, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(hub, name), []byte(text), 0o666))
	}
	entries, err := os.ReadDir(bundles)
	must(t, err)
	for _, entry := range entries {
		v, err := version.Parse(entry.Name())
		switch {
		case err != nil || version.IsPrerelease(v):
			continue // not the bundle of a stable release
		case v.GT(newest):
			later = append(later, entry.Name())
		default:
			bundle := os.DirFS(filepath.Join(bundles, entry.Name()))
			must(t, os.CopyFS(filepath.Join(hub, sailHome, entry.Name()), bundle))
		}
	}
	then := catalogAsOf(t, today, newest)
	put(sailLive, toYAML(t, then))
	frozen := catalogAsOf(t, today, version.Version{Major: 1, Minor: 26, Patch: 3})
	put("catalogs/v4.16/"+sail+"/catalog.yaml", toYAML(t, frozen))
	for name, text := range filesIn(t, filepath.Join(bundles, "catalog-templates")) {
		if name == "basic.yaml" {
			text = templateAsOf(t, text, then)
		}
		put(sailHome+"/catalog-templates/"+name, text)
	}
	settings, err := os.ReadFile(filepath.Join(bundles, "ci.yaml"))
	must(t, err)
	put(sailHome+"/ci.yaml", string(settings))
	return later
}

// catalogAsOf returns today's catalog without the releases above newest.
func catalogAsOf(t *testing.T, today *fbc.Catalog, newest version.Version) *fbc.Catalog {
	then := &fbc.Catalog{Packages: today.Packages}
	released := map[string]bool{}
	for _, b := range today.Bundles {
		v, err := b.Version()
		must(t, err)
		if v.LTE(newest) {
			released[b.Name] = true
			then.Bundles = append(then.Bundles, b)
		}
	}
	isLater := func(e fbc.Entry) bool { return !released[e.Name] }
	for _, channel := range today.Channels {
		channel.Entries = slices.DeleteFunc(slices.Clone(channel.Entries), isLater)
		if len(channel.Entries) > 0 {
			then.Channels = append(then.Channels, channel)
		}
	}
	return then
}

// templateAsOf takes out of the template each item that names what the catalog lacks.
func templateAsOf(t *testing.T, text string, then *fbc.Catalog) string {
	known := toYAML(t, then)
	var prune func(node *yaml.Node)
	prune = func(node *yaml.Node) {
		node.Content = slices.DeleteFunc(node.Content, func(item *yaml.Node) bool {
			var named struct{ Name, Image string }
			return node.Kind == yaml.SequenceNode && item.Decode(&named) == nil &&
				!strings.Contains(known, ": "+named.Name+named.Image+"\n")
		})
		for _, child := range node.Content {
			prune(child)
		}
	}
	var root yaml.Node
	must(t, yaml.Unmarshal([]byte(text), &root))
	prune(&root)
	pruned, err := yaml.Marshal(&root)
	must(t, err)
	return string(pruned)
}

func toYAML(t *testing.T, c *fbc.Catalog) string {
	var text bytes.Buffer
	must(t, fbc.Write(&text, c, fbc.YAML))
	return text.String()
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}
