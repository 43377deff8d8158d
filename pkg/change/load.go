package change

import (
	"context"
	"os"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// Load reads the catalogs at ref, which is a folder, a file, an image or a git revision. For a folder
// of bundles, as a hub keeps them, it returns the catalogs that the hub would build.
//
// A revision is REV:PATH, or REV for what the revision has at path. In the second form, Load returns
// no targets and no error if there is nothing at that path, because nothing was published yet.
func Load(ctx context.Context, ref, path string, opts source.Options) ([]fbc.Target, error) {
	_, statErr := os.Stat(ref)
	onDisk := statErr == nil
	if !onDisk {
		if revision, ok := findRevision(ctx, ref, path); ok {
			return revision.load(ctx)
		}
	}
	tree, err := source.Open(ctx, ref, opts)
	if err == nil {
		return loadTree(ctx, tree)
	}
	// Unless the error has a hint of its own, the likely cause is a revision that has not been fetched.
	findings := diag.FindingsOf(err, ref)
	if !onDisk && len(findings) == 1 && findings[0].Hint == "" && ctx.Err() == nil {
		return nil, diag.Unreadable(findings[0].Position, findings[0].Message+", and git knows no such revision",
			"name a folder, or a revision such as origin/main; a shallow clone must fetch it first")
	}
	return nil, err
}

func loadTree(ctx context.Context, tree source.Tree) ([]fbc.Target, error) {
	if published.NeedsDeriving(tree.Path) {
		return loadBundles(ctx, tree)
	}
	c, err := fbc.Load(tree.Path, tree.Label)
	if err != nil {
		return nil, err
	}
	return c.Targets(tree.Label), nil
}

// loadBundles builds, for each package in a hub's folder, a catalog with just the edges that its bundles declare.
func loadBundles(ctx context.Context, tree source.Tree) ([]fbc.Target, error) {
	names, err := catalog.Packages(ctx, []string{tree.Path}, catalog.LoadOptions{})
	if err != nil {
		return nil, err
	}
	var targets []fbc.Target
	for _, name := range names {
		m := &matrix.Matrix{Package: name, Image: published.NoImage, Published: matrix.Source{Ref: tree.Path}}
		project, err := catalog.Load(ctx, m, catalog.LoadOptions{})
		if err != nil {
			return nil, err
		}
		project.Matrix.Targets = []matrix.Target{{Frozen: true, Metadata: fbc.MetadataCSV}}
		built, err := project.BuildTarget("")
		if err != nil {
			return nil, err
		}
		targets = append(targets, fbc.Target{Catalog: built.Catalog})
	}
	return targets, nil
}
