package placeholder

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/olmcompat/olmcompat/internal/fileio"
)

// checkoutOf returns the root of the hub's checkout in whose operators/ or catalogs/ a path lies, or "".
// The path need not exist.
func checkoutOf(path string) string {
	for dir := fileio.ResolveLinks(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if name := filepath.Base(dir); name != "operators" && name != "catalogs" {
			continue
		}
		root := filepath.Dir(dir)
		has := func(pattern string) bool {
			found, _ := fs.Glob(os.DirFS(root), pattern) // Glob fails only on a malformed pattern.
			return len(found) > 0
		}
		if has("operators/*/ci.yaml") || has("operators/*/[0-9]*.*/manifests") {
			return root
		}
	}
	return ""
}

func mentionsReservedDomain(text []byte) bool {
	return bytes.Contains(text, []byte("example")) || bytes.Contains(text, []byte(".invalid"))
}

var (
	imageLine    = regexp.MustCompile(`\bimage"?: *["']?([^\s"']+)`)
	reservedHost = regexp.MustCompile(`^(?:` + exampleHost + `|[^/]+\.(?:invalid|test)/)`)
)

// holdsRealOperator reports whether any CSV in a checkout names an image that could exist.
func holdsRealOperator(root string) (bool, error) {
	packages, err := os.ReadDir(filepath.Join(root, "operators"))
	if err != nil && !fileio.IsAbsent(err) {
		return false, fileio.OpenError(filepath.Join(root, "operators"), err)
	}
	for _, pkg := range packages {
		folder := filepath.Join(root, "operators", pkg.Name())
		names, _ := fs.Glob(os.DirFS(folder), "*/manifests/*clusterserviceversion*") // The pattern is well formed.
		for _, name := range names {
			data, err := fileio.ReadFile(filepath.Join(folder, name), fileio.MaxManifestSize)
			if err != nil {
				return false, err
			}
			for _, match := range imageLine.FindAllSubmatch(data, -1) {
				if !reservedHost.Match(match[1]) {
					return true, nil
				}
			}
		}
	}
	return false, nil
}
