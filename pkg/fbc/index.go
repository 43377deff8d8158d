package fbc

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Index knows where each package's objects are in a catalog's files, and parses a package only when it is asked for.
// Like opm, it goes by what an object says, and not by the folder that it is in. It is safe for concurrent use.
type Index struct {
	files    []*indexedFile
	packages map[string]*indexedPackage
	// aliasBytes is shared by all that is parsed; see [reader].
	aliasBytes atomic.Int64
	bundles    *sharedBundles

	mutex     sync.Mutex
	providers map[API]apiProviders
}

type indexedPackage struct {
	objects []indexedObject
	parse   func() (*Catalog, error)
}

// sharedBundles holds parsed bundles by the checksum of their text. The catalogs of neighbouring OpenShift versions
// have mostly the same bundles, which are then parsed and kept once.
type sharedBundles struct{ byChecksum sync.Map }

func (s *sharedBundles) get(o indexedObject) (Bundle, bool) {
	stored, _ := s.byChecksum.Load(o.checksum)
	b, known := stored.(Bundle)
	return b, known
}

func (s *sharedBundles) put(o indexedObject, b Bundle) { s.byChecksum.Store(o.checksum, b) }

// indexFiles reads each file once, and keeps only where its objects are.
func indexFiles(files []catalogFile) []*indexedFile {
	indexed := make([]*indexedFile, len(files))
	var aliasBytes atomic.Int64
	buffers := make([][]byte, runtime.GOMAXPROCS(0))
	size := func(i int) int64 { return files[i].size }
	parallel.LargestFirst(len(buffers), len(files), size, func(worker, i int) {
		indexed[i] = indexFile(files[i], &buffers[worker], &aliasBytes)
	})
	return indexed
}

func newIndex(indexed []*indexedFile, bundles *sharedBundles) *Index {
	x := &Index{
		files:     indexed,
		bundles:   bundles,
		packages:  map[string]*indexedPackage{},
		providers: map[API]apiProviders{},
	}
	for _, file := range indexed {
		for _, object := range file.objects {
			p := x.packages[object.pkg]
			if p == nil {
				p = &indexedPackage{}
				p.parse = sync.OnceValues(func() (*Catalog, error) { return x.parsePackage(object.pkg, p.objects) })
				x.packages[object.pkg] = p
			}
			p.objects = append(p.objects, object)
		}
	}
	// Objects of other schemas alone, such as support dates that were left behind, do not make a package.
	maps.DeleteFunc(x.packages, func(_ string, p *indexedPackage) bool {
		return !slices.ContainsFunc(p.objects, func(o indexedObject) bool {
			return o.schema == SchemaPackage || o.schema == SchemaChannel || o.schema == SchemaBundle
		})
	})
	return x
}

// Packages returns the name of each package that some object belongs to, sorted.
func (x *Index) Packages() []string { return slices.Sorted(maps.Keys(x.packages)) }

// Package returns the objects of one package, which the caller must not change. It returns nil if the catalog does not
// have the package. It returns a [diag.InputError] if some of the package is unreadable or missing, or may be in
// a file that is damaged.
func (x *Index) Package(name string) (*Catalog, error) {
	if p := x.packages[name]; p != nil {
		return p.parse()
	}
	return nil, x.damage(func(*indexedFile) bool { return true })
}

func (x *Index) parsePackage(name string, objects []indexedObject) (*Catalog, error) {
	if err := x.damage(func(f *indexedFile) bool { return f.mayHoldMoreOf(name, objects) }); err != nil {
		return nil, err
	}
	catalog, err := x.parse(objects)
	if err != nil {
		return nil, err
	}
	if err := catalog.checkWhole(name, objects[0].at()); err != nil {
		return nil, err
	}
	return catalog, nil
}

// parse reads objects from their files again, and parses them.
func (x *Index) parse(objects []indexedObject) (*Catalog, error) {
	r := reader{aliasBytes: &x.aliasBytes}
	var buffer []byte
	for _, object := range objects {
		doc, err := object.read(&buffer)
		if err != nil {
			return nil, err
		}
		r.label = object.file.label
		if b, known := x.bundles.get(object); known {
			b.At = r.at(doc.firstLine())
			r.catalog.Bundles = append(r.catalog.Bundles, b)
			continue
		}
		before := len(r.catalog.Bundles)
		if r.counts[diag.RuleUnreadable] > maxFindings || !r.readDocument(doc) {
			break
		}
		if len(r.catalog.Bundles) > before {
			x.bundles.put(object, r.catalog.Bundles[before])
		}
	}
	if err := unreadableError(r.findings); err != nil {
		return nil, err
	}
	return &r.catalog, nil
}

// damage returns an error for the damaged files that matter, or nil.
func (x *Index) damage(matters func(*indexedFile) bool) error {
	var findings []diag.Finding
	for _, file := range x.files {
		if len(file.damage) > 0 && matters(file) {
			findings = append(findings, file.damage...)
		}
	}
	return unreadableError(findings)
}

// mayHoldMoreOf reports whether a damaged file may have held objects of a package, besides those that were found.
// It may unless it can be read, does not mention the package, and is kept apart from the package's files.
func (f *indexedFile) mayHoldMoreOf(name string, found []indexedObject) bool {
	folder := filepath.Dir(f.label) + string(filepath.Separator)
	return f.text == nil || bytes.Contains(f.text, []byte(name)) || filepath.Base(folder) == name ||
		slices.ContainsFunc(found, func(o indexedObject) bool {
			other := filepath.Dir(o.file.label) + string(filepath.Separator)
			return strings.HasPrefix(folder, other) || strings.HasPrefix(other, folder)
		})
}

// checkWhole refuses a package that lacks a part, as it does if a file was cut short between two objects.
// opm refuses such a catalog too. Without this, the loss would look like a channel or release that was removed.
func (c *Catalog) checkWhole(name string, at diag.Position) error {
	const hint = "opm refuses such a catalog; check that its files are complete"
	switch {
	case len(c.Packages) == 0:
		return diag.Unreadable(at, fmt.Sprintf("package %s has no olm.package", name), hint)
	case len(c.Packages) > 1:
		return diag.Unreadable(c.Packages[1].At, fmt.Sprintf("package %s is also at %s", name, c.Packages[0].At),
			"name one catalog, or a folder with one for each OpenShift version")
	case len(c.Channels) == 0:
		return diag.Unreadable(at, fmt.Sprintf("package %s has no channel", name), hint)
	}
	hasBundle := map[string]bool{}
	for _, b := range c.Bundles {
		hasBundle[b.Name] = true
	}
	for _, channel := range c.Channels {
		for _, entry := range channel.Entries {
			if !hasBundle[entry.Name] {
				message := fmt.Sprintf("channel %s lists %s, and there is no such bundle", channel.Name, entry.Name)
				return diag.Unreadable(entry.At, message, hint)
			}
		}
	}
	return nil
}
