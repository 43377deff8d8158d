package streamsync

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// SyncCopy is like [SyncFS] for a copy of a bundle that the project's own build wrote, whose streams were those
// in source. It writes only what differs between source and the release, and only into places that the bundle
// has. The matrix is a summary of such bundles, so anything else that it would write is nobody's wish.
func SyncCopy(
	p *catalog.Project, release version.Version, files bundleedit.Bundle, source *selector.Table,
) (*Update, error) {
	return syncBundle(p, release, files, source)
}

// narrowToChanges turns a kind's values into those that it lists already, plus the streams that the release
// gains over the source, less those that it loses.
func (s *syncer) narrowToChanges(k resourceKind, values *fieldValues) {
	source := s.bundle.source
	before, _ := streamNamesFor(source, k.name)
	now, _ := streamNamesFor(s.table, k.name)
	gained, lost := without(values.installable, before), without(before, now)
	values.keepsList = len(gained)+len(lost) == 0
	if listed := k.listed(); len(listed) > 0 {
		unknownToMatrix := without(listed, slices.Concat(now, lost))
		if len(k.dropdown()) == 0 { // An enum also has the values that were retired long ago.
			unknownToMatrix = without(unknownToMatrix, values.retired)
		}
		neverListed := without(before, listed)
		values.installable = append(without(values.installable, neverListed), unknownToMatrix...)
		values.retired = lost
	}
	values.keepsDefault = source.Default == s.table.Default && !slices.Contains(lost, k.crdDefault()) &&
		(k.crdDefault() != "" || !s.m.Selector.AddDefault)
}

// narrowToChanges leaves only the entries whose image differs from the source's. It adds an entry only to a
// list that has one for some stream, since otherwise the operator gets its images in another way.
func (e *imageEntries) narrowToChanges(source imageEntries, existing []string) {
	isUsed := slices.ContainsFunc(existing, func(name string) bool { return source.images[name] != "" })
	e.names = slices.DeleteFunc(e.names, func(name string) bool {
		return !slices.Contains(existing, name) && (!isUsed || source.images[name] != "")
	})
	isStale, images := e.stale, e.images
	e.stale = func(name string) bool { return isStale(name) && source.images[name] != "" }
	e.images = map[string]string{}
	for name, image := range images {
		if image != source.images[name] {
			e.images[name] = image
		}
	}
}

// without returns the names that are not among the unwanted.
func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
