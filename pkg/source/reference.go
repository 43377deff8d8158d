package source

import (
	"path/filepath"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
)

func localPath(base, ref string) string {
	path := filepath.FromSlash(ref)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// isImageReference reports whether ref can only be an image. It is strict, so that a mistyped path never
// reaches the network.
func isImageReference(base, ref string) bool {
	return strings.HasPrefix(ref, registry.Scheme) ||
		registry.HasHost(ref) && registry.HasTagOrDigest(ref) && !startsInFolder(base, ref)
}

// startsInFolder reports whether the first element of ref is a local folder, even if it looks like a host.
func startsInFolder(base, ref string) bool {
	first, _, _ := strings.Cut(ref, "/")
	return fileio.IsFolder(localPath(base, first))
}
