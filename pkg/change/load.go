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

// Load reads the catalogs in a folder, a file, a git revision or an image, or those that a hub makes of a folder of bundles.
// A revision is REV:PATH, or REV for what it had at path. If it had nothing
// there, nothing was published yet, and there are no targets.
func Load(ctx context.Context, ref, path string, opts source.Options) ([]fbc.Target, error) {
	_, notOnDisk := os.Stat(ref)
	if notOnDisk != nil {
		if revision, ok := findRevision(ctx, ref, path); ok {
			return revision.load(ctx)
		}
	}
	tree, err := source.Open(ctx, ref, opts)
	if err != nil {
		if findings := diag.FindingsOf(
			err,
			ref,
		); notOnDisk != nil && len(findings) == 1 && findings[0].Hint == "" &&
			ctx.Err() == nil {
			return nil, diag.Unreadable(findings[0].Position, findings[0].Message+", and git knows no such revision",
				"name a folder, or a revision such as origin/main; a shallow clone must fetch it first")
		}
		return nil, err
	}
	return loadTree(ctx, tree)
}

func loadTree(ctx context.Context, tree source.Tree) ([]fbc.Target, error) {
	if published.IsDerived(tree.Path) {
		return loadBundles(ctx, tree)
	}
	c, err := fbc.Load(tree.Path, tree.Label)
	if err != nil {
		return nil, err
	}
	return c.Targets(tree.Label), nil
}

// loadBundles builds the record of each package in a folder, with nothing added.
func loadBundles(ctx context.Context, tree source.Tree) ([]fbc.Target, error) {
	names, err := catalog.Packages(ctx, []string{tree.Path}, catalog.LoadOptions{})
	if err != nil {
		return nil, err
	}
	var targets []fbc.Target
	for _, name := range names {
		project, err := catalog.Load(
			ctx,
			&matrix.Matrix{Package: name, Image: published.NoImage, Published: matrix.Source{Ref: tree.Path}},
			catalog.LoadOptions{},
		)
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
