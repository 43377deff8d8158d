package openshift

import (
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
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

// listCatalogs returns the names of a checkout's catalogs, oldest first.
func listCatalogs(root string) ([]string, error) {
	entries, err := hub.ReadDirIfPresent(filepath.Join(root, "catalogs"))
	var names []string
	for _, entry := range entries {
		if _, ok := minorOf(entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	slices.SortFunc(names, platform.CompareNames)
	return names, err
}

// readCatalogs reads the package's part of each of the named catalogs that has a folder for it.
func (w *packageWriter) readCatalogs(names []string) (catalogsByName, error) {
	pkg := w.project.Matrix.Package
	catalogs := catalogsByName{}
	for _, name := range names {
		folder := filepath.Dir(w.catalogPath(name))
		entries, err := hub.ReadDirIfPresent(folder)
		if err != nil {
			return nil, err
		}
		if len(entries) == 0 {
			continue
		}
		c, err := fbc.Load(folder, folder)
		if err != nil {
			return nil, err
		}
		// A failed "make catalogs" leaves an empty file.
		if len(objectPositions(c)) == 0 && !w.isAdopted() {
			continue
		}
		catalogs[name] = published.PackageCatalog(c, pkg)
		if catalogs[name] == nil || len(catalogs[name].Packages) != 1 {
			at := diag.Position{File: folder}
			return nil, diag.Unreadable(at, "this must declare package "+pkg+" once", "restore it from the hub")
		}
	}
	return catalogs, nil
}

// checkNotElsewhere refuses to start a catalog that has the package in some other file, as opm would find it twice.
func (w *packageWriter) checkNotElsewhere(name string) error {
	at, err := hub.FindInCatalog(filepath.Join(w.Dir, "catalogs", name), w.project.Matrix.Package)
	if at.File != "" {
		w.report(diag.Error, diag.RuleOutputConflict, at,
			"this defines the package already, so opm would reject a second copy", "move it to "+w.catalogPath(name))
	}
	return err
}

// checkNotShared refuses to write a catalog whose folder is another catalog's too, by way of a link.
func (w *packageWriter) checkNotShared(name string) {
	folder := filepath.Dir(w.catalogPath(name))
	for _, other := range w.hubCatalogs {
		if other != name && fileio.IsInside(folder, w.catalogPath(other)) {
			w.report(diag.Error, diag.RuleOutputConflict, diag.Position{File: folder},
				"a symbolic link makes this the catalog of "+other+" as well", "replace the link with a copy")
			return
		}
	}
}

func (w *packageWriter) writeCatalog(path string, text []byte) error {
	if len(text) > gitHubFileLimit {
		w.warn(diag.RuleHubCheck, diag.Position{File: path},
			"the file is larger than the 100 MiB that GitHub accepts", "limit this target's operator")
	}
	return w.checkout.Write(path, text)
}

// objectPositions returns where a catalog's objects are defined, its package first.
func objectPositions(c *fbc.Catalog) []diag.Position {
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
		positions = append(positions, other.At)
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
