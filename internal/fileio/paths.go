package fileio

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// IsInside reports whether path, which need not exist, lies in dir once links are followed.
func IsInside(dir, path string) bool {
	rest, err := filepath.Rel(ResolveLinks(dir), ResolveLinks(path))
	return err == nil && filepath.IsLocal(rest)
}

// ResolveLinks returns the absolute path with symbolic links resolved, as far as the path exists.
func ResolveLinks(path string) string {
	if !filepath.IsAbs(path) {
		// The working directory is resolved first, because ".." leads to its real parent, whatever $PWD says.
		if current, err := os.Getwd(); err == nil && strings.HasPrefix(filepath.Clean(path), "..") {
			path = filepath.Join(ResolveLinks(current), path)
		} else if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
		return path // a broken link, which is never written through
	}
	return filepath.Join(ResolveLinks(filepath.Dir(path)), filepath.Base(path))
}

// existingPart returns path, or else the nearest of its parents that is not known to be absent.
func existingPart(path string) string {
	if _, err := os.Lstat(path); !IsAbsent(err) || path == filepath.Dir(path) {
		return path
	}
	return existingPart(filepath.Dir(path))
}

// shortPath returns an absolute path as a message shows it: relative to the working directory, if it lies there.
func shortPath(path string) string {
	if rest, err := filepath.Rel(ResolveLinks("."), path); err == nil && filepath.IsLocal(rest) {
		return rest
	}
	return path
}

// IsFolder reports whether path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isRealFolder reports whether path is a folder, and not a link to one.
func isRealFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// removeEmpty removes folder and its parents below top, as far as they are empty.
func removeEmpty(folder, top string) {
	for ; len(folder) > len(top); folder = filepath.Dir(folder) {
		if isRealFolder(folder) {
			_ = os.Remove(folder) // this fails, as it should, if anything else is in it
		}
	}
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
