package lint

import (
	"maps"
	"slices"
)

// home is the first matrix, or else the file of the catalog's first package.
func (in *inputs) home(opts Options) string {
	if names := slices.Sorted(maps.Keys(in.projects)); len(names) > 0 {
		return in.projects[names[0]].Matrix.File
	}
	for _, target := range in.targets {
		if len(target.Packages) > 0 {
			return target.Packages[0].At.File
		}
	}
	return opts.Catalog
}
