package change

import (
	"context"
	"os"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// Load reads the catalogs in a folder, a file, a git revision or an image.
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
		if findings := diag.FindingsOf(err, ref); notOnDisk != nil && len(findings) == 1 && findings[0].Hint == "" && ctx.Err() == nil {
			return nil, diag.Unreadable(findings[0].Position, findings[0].Message+", and git knows no such revision",
				"name a folder, or a revision such as origin/main; a shallow clone must fetch it first")
		}
		return nil, err
	}
	return loadTree(tree)
}

func loadTree(tree source.Tree) ([]fbc.Target, error) {
	catalog, err := fbc.Load(tree.Path, tree.Label)
	if err != nil {
		return nil, err
	}
	return catalog.Targets(tree.Label), nil
}
