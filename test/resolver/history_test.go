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
	bundles, hub, own := testenv.Corpus(t, "sail", "bundles"), t.TempDir(), t.TempDir()
	today, err := fbc.Load(testenv.Corpus(t, "catalogs", "v4.20", sail), sail)
	must(t, err)
	adopted := version.Version{Major: 1, Minor: 27, Patch: 1}
	later := sailAsOf(t, hub, today, adopted)

	matrixFile := filepath.Join(own, "matrix.yaml")
	olmcompat(t, "init", "--package", sail, "--output", matrixFile,
		"--bundles", filepath.Join(hub, sailHome), "--catalog", filepath.Join(hub, "catalogs"))
	if changed := publishToHub(t, hub, matrixFile); len(changed) > 0 {
		t.Fatalf("adoption changes %v", changed)
	}
	for _, v := range later {
		before := filesIn(t, hub)
		changed := slices.Concat(
			publishToHub(t, hub, copyWithBundle(t, matrixFile, filepath.Join(bundles, v)), "--only=bundle"),
			publishToHub(t, hub, matrixFile, "--only=catalogs"),
		)
		if want := []string{
			sailHome + "/" + v,
			sailHome + "/catalog-templates/basic.yaml",
			sailLive,
		}; !slices.Equal(
			changed,
			want,
		) {
			t.Fatalf("%s changes %v", v, changed)
		}
		after := filesIn(t, hub)
		testenv.OnlyAdds(t, before, after)
		// The maintainers wrote the same by hand.
		if ours, theirs := after[sailHome+"/"+v+"/release-config.yaml"], filesIn(t, filepath.Join(bundles, v))["release-config.yaml"]; strings.TrimPrefix(
			ours,
			"---\n",
		) != strings.TrimPrefix(
			theirs,
			"---\n",
		) {
			t.Errorf("%s has the release-config.yaml\n%s\nand had\n%s", v, ours, theirs)
		}
		if parsed, _ := version.Parse(v); after[sailLive] != textOf(t, asOf(t, today, parsed)) {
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

// expectNobodyStranded has OLM take each member of the release's channels to it.
func expectNobodyStranded(t *testing.T, dir, newest string) {
	c, err := fbc.Load(dir, dir)
	must(t, err)
	resolver, err := startOLM(t, os.DirFS(dir))
	must(t, err)
	head, walks := sail+".v"+newest, 0
	for _, channel := range c.Channels {
		if channel.Entries[len(channel.Entries)-1].Name != head {
			continue
		}
		// The first entry's replaces is whoever comes from the channel before.
		starts := []string{"", channel.Entries[0].Replaces}
		for _, e := range channel.Entries[:len(channel.Entries)-1] {
			starts = append(starts, e.Name)
		}
		for _, name := range slices.Compact(starts) {
			s := subscriber{
				Package:   sail,
				Channel:   channel.Name,
				Installed: installed{name, strings.TrimPrefix(name, sail+".v")},
			}
			if walked := resolver.walk(
				s,
			); walked.End != endSettled || len(walked.Names) == 0 ||
				walked.Names[len(walked.Names)-1] != head {
				t.Errorf("with %s, OLM takes %+v to %+v", newest, s, walked)
			}
			walks++
		}
	}
	if walks == 0 {
		t.Errorf("%s heads no channel", newest)
	}
}

// sailAsOf makes the hub's checkout of that day, with a frozen v4.16, and returns the releases that were to come.
func sailAsOf(t *testing.T, hub string, today *fbc.Catalog, day version.Version) (later []string) {
	bundles := testenv.Corpus(t, "sail", "bundles")
	put := func(name, text string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(hub, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(hub, name), []byte(text), 0o666))
	}
	entries, err := os.ReadDir(bundles)
	must(t, err)
	for _, entry := range entries {
		switch v, notBundle := version.Parse(entry.Name()); {
		case notBundle != nil || version.IsPrerelease(v):
		case v.GT(day):
			later = append(later, entry.Name())
		default:
			must(
				t,
				os.CopyFS(filepath.Join(hub, sailHome, entry.Name()), os.DirFS(filepath.Join(bundles, entry.Name()))),
			)
		}
	}
	then := asOf(t, today, day)
	put(sailLive, textOf(t, then))
	put(
		"catalogs/v4.16/"+sail+"/catalog.yaml",
		textOf(t, asOf(t, today, version.Version{Major: 1, Minor: 26, Patch: 3})),
	)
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

func asOf(t *testing.T, today *fbc.Catalog, day version.Version) *fbc.Catalog {
	then, out := &fbc.Catalog{Packages: today.Packages}, map[string]bool{}
	for _, b := range today.Bundles {
		v, err := b.Version()
		must(t, err)
		if out[b.Name] = v.LTE(day); out[b.Name] {
			then.Bundles = append(then.Bundles, b)
		}
	}
	for _, channel := range today.Channels {
		if channel.Entries = slices.DeleteFunc(
			slices.Clone(channel.Entries),
			func(e fbc.Entry) bool { return !out[e.Name] },
		); len(
			channel.Entries,
		) > 0 {
			then.Channels = append(then.Channels, channel)
		}
	}
	return then
}

// templateAsOf takes out of the template each item that names what the catalog lacks.
func templateAsOf(t *testing.T, text string, then *fbc.Catalog) string {
	known := textOf(t, then)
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

func textOf(t *testing.T, c *fbc.Catalog) string {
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
