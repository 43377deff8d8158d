package fbc

import (
	"maps"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// IndexedTarget is like a [Target], for a caller that needs only some of its packages.
type IndexedTarget struct {
	Name     string
	Platform platform.Platform
	// Index reads the target's files when it is first called.
	Index func() *Index
}

// IndexTargets is like [Load] followed by [Catalog.Targets], but reads no file in a folder that is named for
// an OpenShift version until that target is asked for. Such a folder is a target even if its files are damaged.
// There is always at least one target.
func IndexTargets(path, label string) ([]IndexedTarget, error) {
	files, err := filesToIndex(path, label, true)
	if err != nil {
		return nil, err
	}
	// outline holds as much of the catalog as tells its targets apart.
	var outline Catalog
	unread := map[string][]catalogFile{}
	var others []catalogFile
	for _, file := range files {
		at := diag.Position{File: file.label}
		if path := pathUnder(label, at); len(path) > 1 && platform.FromName(path[0]).IsOpenShift() {
			unread[path[0]] = append(unread[path[0]], file)
			outline.Packages = append(outline.Packages, Package{Name: path[1], At: at})
		} else {
			others = append(others, file)
		}
	}
	indexed := indexFiles(others)
	for _, file := range indexed {
		for _, object := range file.objects {
			if object.schema == SchemaPackage {
				outline.Packages = append(outline.Packages, Package{Name: object.pkg, At: object.at()})
			}
		}
	}
	bundles := new(sharedBundles)
	isTarget := outline.targetFolders(label)
	if len(isTarget) == 0 {
		index := newIndex(indexed, bundles)
		return []IndexedTarget{{Platform: platformOfPath(label), Index: func() *Index { return index }}}, nil
	}
	read := map[string][]*indexedFile{}
	for _, file := range indexed {
		folder := pathUnder(label, diag.Position{File: file.label})[0]
		if !isTarget[folder] {
			folder = ""
		}
		read[folder] = append(read[folder], file)
		isTarget[folder] = isTarget[folder] || len(file.objects) > 0
	}
	var targets []IndexedTarget
	for _, name := range slices.SortedFunc(maps.Keys(isTarget), platform.CompareNames) {
		if isTarget[name] {
			index := func() *Index { return newIndex(append(indexFiles(unread[name]), read[name]...), bundles) }
			targets = append(targets, IndexedTarget{name, platform.FromName(name), sync.OnceValue(index)})
		}
	}
	return targets, nil
}

// filesToIndex is like listFiles, but a folder that cannot be listed becomes an unreadable file in it.
// A target's folder may be a symbolic link, since opm is given each of those by itself.
func filesToIndex(path, label string, mayHaveTargets bool) (files []catalogFile, err error) {
	listed, findings, err := listFiles(path, label)
	for _, file := range listed {
		under := pathUnder(label, diag.Position{File: file.label})
		if mayHaveTargets && len(under) == 1 && platform.FromName(under[0]).IsOpenShift() &&
			fileio.IsFolder(file.path) {
			linked, err := filesToIndex(file.path, file.label, false)
			if err != nil {
				return nil, err
			}
			files = append(files, linked...)
		} else {
			files = append(files, file)
		}
	}
	for _, f := range findings {
		if f.Rule == diag.RuleUnreadable {
			read := func([]byte) ([]byte, error) { return nil, unreadableError([]diag.Finding{f}) }
			files = append(files, catalogFile{label: f.File + "/*", read: read})
		}
	}
	return files, err
}
