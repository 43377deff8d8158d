package matrix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Path resolves a path that is written in the matrix. A relative path starts from the matrix's folder.
func (m *Matrix) Path(ref string) string {
	ref = filepath.FromSlash(ref)
	if filepath.IsAbs(ref) {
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

// BundleImage returns the name of a release's bundle image, by filling in {version}, {name}
// and {package} in the matrix's Image. A tag cannot contain "+", so that becomes "_".
func (m *Matrix) BundleImage(bundleName string, release version.Version) string {
	placeholders := strings.NewReplacer("{version}", release.String(), "{name}", bundleName, "{package}", m.Package)
	return strings.ReplaceAll(placeholders.Replace(m.Image), "+", "_")
}
