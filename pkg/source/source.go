package source

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Tree is a file or folder on disk that holds what a reference names.
type Tree struct {
	// Path is where to read it. For an image that is the bundle's root or the
	// catalog's folder, in the cache, and must not be changed.
	Path string
	// Label is the name to use for it in messages.
	Label string
	// Image is the reference, if it named an image.
	Image string
	// Pinned is the same image, named by its digest.
	Pinned string
}

// Options says how references are opened.
type Options struct {
	// Base is the folder that relative paths start from; "" is the current one.
	Base string
	// Cache is the folder for unpacked images; "" is $OLMCOMPAT_CACHE, or else
	// olmcompat in the user's cache folder.
	Cache    string
	Registry Registry
	// Progress, if set, is called when an image has to be pulled, with its size in bytes. The function that it returns
	// is told how many of those have arrived. Its last call has the whole size, even if the pull fails.
	Progress func(image string, size int64) func(done int64)
}

// Registry says how registries are reached. Credentials come from Docker's and Podman's configuration.
type Registry struct {
	// Transport, if set, carries every request.
	Transport http.RoundTripper
	// RetryDelay is the wait before the first retry, and doubles with each; 0 is half a second.
	RetryDelay time.Duration
}

// Open returns the files that ref names, and fetches them first if it names an image. It is safe to call
// concurrently, also from several processes.
func Open(ctx context.Context, ref string, opts Options) (Tree, error) {
	path := localPath(opts.Base, ref)
	_, err := os.Stat(path)
	switch {
	case err == nil:
		return Tree{Path: path, Label: path}, nil
	case registry.HasLogin(ref), isImageReference(opts.Base, ref):
		return openImage(ctx, ref, opts)
	case os.IsPermission(err):
		return Tree{}, diag.Unreadable(diag.Position{File: path}, "cannot read it: permission denied", "")
	case registry.HasHost(ref) && !startsInFolder(opts.Base, ref):
		return Tree{}, diag.Unreadable(
			diag.Position{File: path},
			"no such file or folder",
			"if this is an image, add its tag or digest",
		)
	}
	return Tree{}, diag.Unreadable(diag.Position{File: path}, "no such file or folder", "")
}
