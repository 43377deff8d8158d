// Package diff tells what a change to a catalog does to its subscribers.
//
// A textual diff of a catalog shows edges. What a reviewer needs to know is
// where those edges take people: which heads move, who is upgraded to what
// under OLM v0 and v1, who is left behind, and which versions of the operand,
// streams and defaults they gain or lose on the way.
package diff

import (
	"cmp"
	"context"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/athand"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// Options says how catalogs are found and described.
type Options struct {
	// Project tells the operands, streams, defaults and bundles of its packages.
	Project athand.Project
	// Folder is the catalog's path in a git revision that is named without one. The default is "catalog".
	Folder string
	Source source.Options
}

// Run compares two catalogs. Each is a folder, a file, an image, or a git revision as REV or REV:PATH.
func Run(ctx context.Context, before, after string, opts Options) (Report, error) {
	folder := cmp.Or(opts.Folder, "catalog")
	oldTargets, err := change.Load(ctx, before, folder, opts.Source)
	if err != nil {
		return Report{}, err
	}
	newTargets, err := change.Load(ctx, after, folder, opts.Source)
	if err != nil {
		return Report{}, err
	}
	return compareTargets(ctx, oldTargets, newTargets, opts.Project), ctx.Err()
}
