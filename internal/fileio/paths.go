package fileio

import (
	"fmt"
	"os"
	"path/filepath"
)

// IsInside reports whether path, which need not exist, lies in dir once links are followed.
func IsInside(dir, path string) bool {
	rest, err := filepath.Rel(resolveLinks(dir), resolveLinks(path))
	return err == nil && filepath.IsLocal(rest)
}

// resolveLinks returns the absolute path with symbolic links resolved, as far as the path exists.
func resolveLinks(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
		return path // a broken link, which is never written through
	}
	return filepath.Join(resolveLinks(filepath.Dir(path)), filepath.Base(path))
}

// JoinInside joins dir and a slash-separated name that came from input. It refuses
// a name that would lead out of dir.
func JoinInside(dir, name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil || local == "." {
		return "", fmt.Errorf("%q is not a file name inside %s", name, dir)
	}
	return filepath.Join(dir, local), nil
}
