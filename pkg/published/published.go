package published

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// TargetPlaceholder stands for each target's folder in a path such as catalogs/{target}/my-operator.
const TargetPlaceholder = "{target}"

// NoImage is a stand-in image for rendering a bundle that is known only as a folder.
const NoImage = "unknown.invalid/bundle"

// Catalogs holds one package's published catalogs by target name. A catalog under "" is for every target. In
// a catalog that was derived from a template or from bundle folders, the bundles have no properties.
type Catalogs map[string]*fbc.Catalog

// Location is the file, folder or image in which a package is published.
type Location struct {
	Package string
	// Catalogs is nil for templates and bundle folders, until [Location.Derive] has been called.
	Catalogs Catalogs
	// Mode is set by [Location.Derive] if it has worked the catalog out from bundle folders alone.
	Mode HubMode
	tree source.Tree
}

// Open opens the path or image at which a package is published, and reads its catalogs if they are rendered.
// The path may contain [TargetPlaceholder].
func Open(ctx context.Context, ref, pkg string, opts source.Options) (*Location, error) {
	p := &Location{Package: pkg}
	if strings.Contains(ref, TargetPlaceholder) {
		return p, p.readTargets(ctx, ref, opts)
	}
	var err error
	p.tree, err = source.Open(ctx, ref, opts)
	if err != nil || NeedsDeriving(p.tree.Path) {
		return p, err
	}
	all, err := fbc.Load(p.tree.Path, p.tree.Label)
	if err != nil {
		return nil, err
	}
	p.Catalogs = Catalogs{}
	for _, t := range all.Targets(p.tree.Label) {
		if err := p.addCatalog(t.Name, t.Catalog); err != nil {
			return nil, err
		}
	}
	return p, p.checkNotEmpty(p.tree.Label)
}

// BundleFolder returns the location's path if that is a folder of bundles with no templates, and otherwise "".
func (p *Location) BundleFolder() string {
	if p.Catalogs != nil || fileio.IsDataFile(p.tree.Path) ||
		!fileio.NothingAt(filepath.Join(p.tree.Path, TemplatesFolder)) {
		return ""
	}
	return p.tree.Path
}

// readTargets reads a catalog for each folder that can take the place of [TargetPlaceholder] in ref.
func (p *Location) readTargets(ctx context.Context, ref string, opts source.Options) error {
	before, after, _ := strings.Cut(ref, TargetPlaceholder)
	root, err := source.Open(ctx, cmp.Or(before, "."), opts)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(root.Path)
	if err != nil {
		return fileio.OpenError(root.Label, err)
	}
	p.Catalogs = Catalogs{}
	for _, entry := range entries {
		path := filepath.Join(root.Path, entry.Name(), filepath.FromSlash(after))
		if info, err := os.Stat(path); fileio.NothingAt(path) || err == nil && after == "" && !info.IsDir() {
			continue
		}
		c, err := fbc.Load(path, path)
		if err == nil {
			err = p.addCatalog(entry.Name(), c)
		}
		if err != nil {
			return err
		}
	}
	return p.checkNotEmpty(filepath.Join(root.Label, TargetPlaceholder, after))
}

// addCatalog stores the package's part of a catalog, if it has one, as that of a target.
func (p *Location) addCatalog(target string, all *fbc.Catalog) error {
	own := PackageCatalog(all, p.Package)
	if own == nil || len(own.Packages) == 0 {
		return nil
	}
	if len(own.Packages) > 1 {
		message := fmt.Sprintf("package %s is also at %s", p.Package, own.Packages[0].At)
		const hint = "name one catalog, or a folder with one for each OpenShift version"
		return diag.Unreadable(own.Packages[1].At, message, hint)
	}
	p.Catalogs[target] = own
	return nil
}

func (p *Location) checkNotEmpty(label string) error {
	if len(p.Catalogs) == 0 {
		return diag.Unreadable(
			diag.Position{File: label},
			"no catalog here has package "+p.Package,
			"check that it is the right catalog",
		)
	}
	return nil
}

// NeedsDeriving reports whether a path is a template, or a folder of templates or bundles, and so needs
// [Location.Derive].
func NeedsDeriving(path string) bool {
	entries, err := os.ReadDir(path)
	if err != nil {
		// A file that is too large for a template, or cannot be read, is left to the reader of catalogs.
		found, _ := isTemplate(path)
		return found
	}
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() == TemplatesFolder || bundle.IsBundle(os.DirFS(filepath.Join(path, e.Name())))
	})
}

// Targets returns the names of the targets, oldest first.
func (c Catalogs) Targets() []string { return slices.SortedFunc(maps.Keys(c), platform.CompareNames) }

// Newest returns the catalog of the newest target, or nil.
func (c Catalogs) Newest() *fbc.Catalog {
	if names := c.Targets(); len(names) > 0 {
		return c[names[len(names)-1]]
	}
	return nil
}

// PackageCatalog returns the part of a catalog that belongs to a package, or nil. That includes the objects that name no
// package and are in the same file as its olm.package.
func PackageCatalog(all *fbc.Catalog, pkg string) *fbc.Catalog {
	own := all.ByPackage()[pkg]
	if own == nil || len(own.Packages) == 0 {
		return own
	}
	for _, other := range all.Others {
		if other.Package == "" && other.At.File == own.Packages[0].At.File {
			own.Others = append(own.Others, other)
		}
	}
	return own
}
