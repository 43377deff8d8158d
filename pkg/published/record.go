// Package record reads what a package has published, in each form that the hubs hold:
// catalogs, templates, or nothing but bundle folders.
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

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// Placeholder stands in a path for the name of each target's folder.
const Placeholder = "{target}"

// NoImage stands for the image of a bundle that is known only as a folder.
const NoImage = "unknown.invalid/bundle"

// Catalogs holds one package's catalog for each target, or under "" one for all.
// A bundle of which only a template or a folder tells has no properties there.
type Catalogs map[string]*fbc.Catalog

// Place is where a record lies.
type Place struct {
	Package string
	// Catalogs is nil if the record has to be derived from the bundles.
	Catalogs Catalogs
	tree     source.Tree
}

// Open finds the record, and reads it if it is rendered.
func Open(ctx context.Context, ref, pkg string, opts source.Options) (*Place, error) {
	p := &Place{Package: pkg}
	if strings.Contains(ref, Placeholder) {
		return p, p.readTargets(ctx, ref, opts)
	}
	var err error
	if p.tree, err = source.Open(ctx, ref, opts); err != nil || IsDerived(p.tree.Path) {
		return p, err
	}
	all, err := fbc.Load(p.tree.Path, p.tree.Label)
	if err != nil {
		return nil, err
	}
	p.Catalogs = Catalogs{}
	for _, t := range all.Targets(p.tree.Label) {
		if err := p.keep(t.Name, t.Catalog); err != nil {
			return nil, err
		}
	}
	return p, p.requireOne(p.tree.Label)
}

func (p *Place) readTargets(ctx context.Context, ref string, opts source.Options) error {
	before, after, _ := strings.Cut(ref, Placeholder)
	root, err := source.Open(ctx, cmp.Or(before, "."), opts)
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(root.Path) // with none, nothing is found
	p.Catalogs = Catalogs{}
	for _, entry := range entries {
		path := filepath.Join(root.Path, entry.Name(), filepath.FromSlash(after))
		if info, missing := os.Stat(path); missing != nil || after == "" && !info.IsDir() {
			continue
		}
		c, err := fbc.Load(path, path)
		if err == nil {
			err = p.keep(entry.Name(), c)
		}
		if err != nil {
			return err
		}
	}
	return p.requireOne(filepath.Join(root.Label, Placeholder, after))
}

func (p *Place) keep(target string, all *fbc.Catalog) error {
	switch own := Own(all, p.Package); {
	case own == nil || len(own.Packages) == 0:
	case len(own.Packages) > 1:
		return diag.Unreadable(
			own.Packages[1].At,
			fmt.Sprintf("package %s is also at %s", p.Package, own.Packages[0].At),
			"name one catalog, or a folder with one for each OpenShift version",
		)
	default:
		p.Catalogs[target] = own
	}
	return nil
}

func (p *Place) requireOne(label string) error {
	if len(p.Catalogs) == 0 {
		return diag.Unreadable(
			diag.Position{File: label},
			"no catalog here has package "+p.Package,
			"check that it is the right catalog",
		)
	}
	return nil
}

// IsDerived reports whether a path is a template or a folder of bundles, and no catalog.
func IsDerived(path string) bool {
	entries, notFolder := os.ReadDir(path)
	if notFolder != nil {
		return isTemplate(path)
	}
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() == TemplatesFolder || bundle.IsBundle(os.DirFS(filepath.Join(path, e.Name())))
	})
}

// Targets returns the record's names, oldest first.
func (r Catalogs) Targets() []string { return slices.SortedFunc(maps.Keys(r), platform.CompareNames) }

// Newest returns the catalog of the newest target, or nil.
func (r Catalogs) Newest() *fbc.Catalog {
	if names := r.Targets(); len(names) > 0 {
		return r[names[len(names)-1]]
	}
	return nil
}

// Own returns a package's objects, with those of no package that share its file. It is nil if there are none.
func Own(all *fbc.Catalog, pkg string) *fbc.Catalog {
	own := all.ByPackage()[pkg]
	for _, other := range all.Others {
		if own != nil && len(own.Packages) > 0 && other.Package == "" && other.At.File == own.Packages[0].At.File {
			own.Others = append(own.Others, other)
		}
	}
	return own
}
