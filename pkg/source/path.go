package source

import "path/filepath"

func localPath(base, ref string) string {
	path := filepath.FromSlash(ref)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}
