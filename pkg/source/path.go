package source

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/olmcompat/olmcompat/internal/registry"
)

func localPath(base, ref string) string {
	path := filepath.FromSlash(ref)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// namesImage is strict, so that a mistyped path never reaches the network.
func namesImage(base, ref string) bool {
	return strings.HasPrefix(ref, registry.Scheme) ||
		registry.HasHost(ref) && registry.HasVersion(ref) && !startsInFolder(base, ref)
}

func startsInFolder(base, ref string) bool {
	first, _, _ := strings.Cut(ref, "/")
	info, err := os.Stat(localPath(base, first))
	return err == nil && info.IsDir()
}
