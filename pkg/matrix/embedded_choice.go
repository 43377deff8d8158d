package matrix

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// FromCatalogs returns the matrix that a package's newest release carries in any of the catalogs, which may be nil.
// It returns nil if no release carries one. It returns an error if the newest cannot be read, since an older one may
// say what has since been corrected.
//
// The newest is the one that came out last. That is the highest that carries a matrix, unless a lower one's matrix
// already knows of it, as a backport's does. A prerelease gives way to a full release that it does not know of.
// A withdrawn release counts only if no other carries a matrix.
func FromCatalogs(pkg string, catalogs ...*fbc.Catalog) (*Embedded, error) {
	offered, withdrawn := carriersOf(pkg, catalogs)
	newest, err := newestMatrix(offered)
	if newest == nil && err == nil {
		newest, err = newestMatrix(withdrawn)
	}
	if newest == nil {
		return nil, err
	}
	for _, c := range slices.Backward(offered) {
		if !newest.Releases.Contains(c.release) && c.release.GT(newest.Releases.Lowest()) {
			newest.Later = append(newest.Later, c.release)
		}
	}
	newest.Later = slices.CompactFunc(newest.Later, version.Version.EQ)
	return newest, nil
}

// carrier is a release that may carry a matrix.
type carrier struct {
	*fbc.Bundle
	release version.Version
}

// carriersOf returns a package's releases. Those that are deprecated or in no channel count as withdrawn.
func carriersOf(pkg string, catalogs []*fbc.Catalog) (offered, withdrawn []carrier) {
	for _, c := range catalogs {
		if c == nil {
			continue
		}
		isOffered := map[string]bool{}
		for _, channel := range c.Channels {
			for i := 0; channel.Package == pkg && i < len(channel.Entries); i++ {
				isOffered[channel.Entries[i].Name] = true
			}
		}
		for _, d := range c.Deprecations {
			for _, entry := range d.Entries {
				if d.Package == pkg && entry.Reference.Schema == fbc.SchemaBundle {
					delete(isOffered, entry.Reference.Name)
				}
			}
		}
		for i, b := range c.Bundles {
			if b.Package != pkg {
				continue
			}
			switch release, err := b.Version(); {
			case err != nil: // OLM cannot install it.
			case isOffered[b.Name]:
				offered = append(offered, carrier{&c.Bundles[i], release})
			default:
				withdrawn = append(withdrawn, carrier{&c.Bundles[i], release})
			}
		}
	}
	return offered, withdrawn
}

func newestMatrix(carriers []carrier) (newest *Embedded, err error) {
	slices.SortStableFunc(carriers, func(a, b carrier) int { return version.Compare(b.release, a.release) })
	for _, c := range carriers {
		if newest != nil && newest.Releases.Contains(c.release) {
			continue // It came out earlier.
		}
		e, err := c.matrix()
		if err != nil {
			return nil, err
		}
		if e != nil && (newest == nil || e.supersedes(newest)) {
			newest = e
		}
	}
	return newest, nil
}

// supersedes reports whether to prefer the matrix to that of a higher release, which does not know of this one.
func (e *Embedded) supersedes(higher *Embedded) bool {
	return !higher.Releases.Contains(e.Release) && (e.Releases.Contains(higher.Release) ||
		version.IsPrerelease(higher.Release) && !version.IsPrerelease(e.Release))
}

// matrix returns the matrix that the release carries, or nil.
func (c carrier) matrix() (*Embedded, error) {
	text, err := c.Annotation(EmbeddedAnnotation)
	if text == "" {
		return nil, err
	}
	e, err := ParseEmbedded(text, c.Name)
	if err == nil && e.Package != c.Package {
		err = fmt.Errorf("it is for the package %s", e.Package)
	}
	if err != nil {
		return nil, diag.Unreadable(c.At, fmt.Sprintf("the matrix in %s cannot be read: %v", c.Name, err),
			"upgrade olmcompat if a later one wrote it, or name a matrix file")
	}
	if e.IsFor(c.release) {
		e.Release, e.Releases = c.release, e.Releases.Union(version.Of(c.release))
	}
	return e, nil
}
