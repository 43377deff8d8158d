package openshift

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// gitHubFileLimit is the largest file that can be pushed to the hub's repository.
const gitHubFileLimit = 100 << 20

func (w *packageWriter) catalogPath(target string) string {
	return filepath.Join(w.Dir, "catalogs", target, w.folderName(), "catalog.yaml")
}

// hubCatalogs returns the names of the checkout's catalogs, oldest first.
func (w *packageWriter) hubCatalogs() []string {
	entries, _ := os.ReadDir(filepath.Join(w.Dir, "catalogs")) // a new checkout has no such folder
	var names []string
	for _, entry := range entries {
		if _, ok := minorOf(entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	slices.SortFunc(names, platform.CompareNames)
	return names
}

// readCatalogs reads the package's folder in each of the named catalogs that has
// one. It passes each through reduce, which returns the part to keep.
func (w *packageWriter) readCatalogs(
	names []string, reduce func(c *fbc.Catalog, folder string) (*fbc.Catalog, error),
) (catalogsByName, error) {
	catalogs := catalogsByName{}
	for _, name := range names {
		folder := filepath.Dir(w.catalogPath(name))
		if entries, _ := os.ReadDir(folder); len(entries) == 0 {
			continue
		}
		c, err := fbc.Load(folder, folder)
		if err != nil {
			return nil, err
		}
		if catalogs[name], err = reduce(c, folder); err != nil {
			return nil, err
		}
	}
	return catalogs, nil
}

func (w *packageWriter) writeCatalog(path string, text []byte) {
	if len(text) > gitHubFileLimit {
		w.warn(diag.RuleHubCheck, diag.Position{File: path},
			"the file is larger than the 100 MiB that GitHub accepts", "limit this target's operator")
	}
	w.checkout.Write(path, text)
}

// objectPositions returns where a catalog's objects are defined, its package first.
func objectPositions(c *fbc.Catalog, withLifecycle bool) []diag.Position {
	var positions []diag.Position
	for _, p := range c.Packages {
		positions = append(positions, p.At)
	}
	for _, channel := range c.Channels {
		positions = append(positions, channel.At)
	}
	for _, b := range c.Bundles {
		positions = append(positions, b.At)
	}
	for _, d := range c.Deprecations {
		positions = append(positions, d.At)
	}
	for _, other := range c.Others {
		if withLifecycle && other.Schema == fbc.SchemaLifecycle {
			positions = append(positions, other.At)
		}
	}
	return positions
}

// channelMembers returns the names of the bundles that are in a channel of any of the catalogs.
func channelMembers(catalogs catalogsByName) map[string]bool {
	names := map[string]bool{}
	for _, c := range catalogs {
		for _, name := range published.Members(c) {
			names[name] = true
		}
	}
	return names
}

func indexOfChannel(channels []fbc.Channel, name string) int {
	return slices.IndexFunc(channels, func(c fbc.Channel) bool { return c.Name == name })
}

func indexOfEntry(channel fbc.Channel, name string) int {
	return slices.IndexFunc(channel.Entries, func(e fbc.Entry) bool { return e.Name == name })
}
