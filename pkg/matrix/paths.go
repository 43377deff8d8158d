package matrix

import (
	"path/filepath"
	"slices"
)

// Path resolves a path that is written in the matrix, which starts from the matrix's folder.
func (m *Matrix) Path(ref string) string {
	if ref = filepath.FromSlash(ref); filepath.IsAbs(ref) {
		return filepath.Clean(ref)
	}
	return filepath.Join(filepath.Dir(m.File), ref)
}

// IsLocalBundle reports whether a bundle's folder is under a path in the matrix's
// bundles key, as opposed to being an unpacked copy of an image.
func (m *Matrix) IsLocalBundle(dir string) bool {
	return dir != "" && slices.ContainsFunc(m.Bundles, func(s Source) bool {
		rest, err := filepath.Rel(m.Path(s.Ref), dir)
		return err == nil && filepath.IsLocal(rest)
	})
}
