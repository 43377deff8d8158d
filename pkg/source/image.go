package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// cacheLayout names the cache's subfolder. Change it whenever the same image would be unpacked differently.
const cacheLayout = "images-v1"

// openImage returns the unpacked image. It asks the registry unless the image is named by a digest that is
// cached.
func openImage(ctx context.Context, text string, opts Options) (Tree, error) {
	ref, err := registry.Parse(text)
	if err != nil {
		return Tree{}, diag.Unreadable(diag.Position{}, err.Error(), "")
	}
	text = strings.TrimPrefix(text, registry.Scheme)
	cache, err := cacheFolder(opts.Cache)
	if err != nil {
		return Tree{}, diag.Unreadable(
			diag.Position{File: text},
			"there is no folder to unpack it in: "+err.Error(),
			"set OLMCOMPAT_CACHE to a folder that you can write to",
		)
	}
	digest := ref.Identifier()
	if _, pinned := ref.(name.Digest); !pinned || !fileio.IsFolder(cache.entry(digest)) {
		fetch := func(access ...remote.Option) error {
			found, err := remote.Get(ref, access...)
			if err != nil {
				return err
			}
			digest = found.Digest.String()
			return cache.add(found, func(size int64) func(int64) { return opts.startProgress(text, size) })
		}
		err = registry.New(registry.Options(opts.Registry)).Do(ctx, "read the image", fetch)
	}
	if errors.Is(err, context.Canceled) {
		return Tree{}, err
	}
	if err != nil {
		return Tree{}, diag.Unreadable(diag.Position{File: text}, err.Error(), "")
	}
	return Tree{
		Path:   cache.entry(digest),
		Label:  text,
		Image:  text,
		Pinned: registry.Repository(text) + "@" + digest,
	}, nil
}

// imageCache is a folder of unpacked images. Each is renamed into place once it is complete, and never
// changes afterwards.
type imageCache string

// cacheFolder creates the cache if necessary. chosen is [Options.Cache].
func cacheFolder(chosen string) (imageCache, error) {
	root := cmp.Or(chosen, os.Getenv("OLMCOMPAT_CACHE"))
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(user, "olmcompat")
	}
	folder := filepath.Join(root, cacheLayout)
	return imageCache(folder), os.MkdirAll(folder, 0o700)
}

func (c imageCache) entry(digest string) string {
	return filepath.Join(string(c), strings.ReplaceAll(digest, ":", "-"))
}

// add unpacks an image into the cache, unless it is there already.
func (c imageCache) add(found *remote.Descriptor, startProgress func(size int64) func(done int64)) error {
	entry := c.entry(found.Digest.String())
	if fileio.IsFolder(entry) {
		return nil
	}
	image, err := firstPlatformImage(found)
	if err != nil {
		return err
	}
	partial, err := os.MkdirTemp(string(c), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	counted, err := countBytes(image, startProgress)
	if err != nil {
		return err
	}
	defer counted.finish()
	if err := unpack(counted, partial); err != nil {
		return err
	}
	// Another run may have got there first, with the same files.
	if err := os.Rename(partial, entry); err != nil && !fileio.IsFolder(entry) {
		return err
	}
	return nil
}

// firstPlatformImage returns the image itself or, for a multi-platform index, its first image. OLM's files
// are the same on every platform.
func firstPlatformImage(found *remote.Descriptor) (v1.Image, error) {
	if !found.MediaType.IsIndex() {
		return found.Image()
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	members, err := registry.Platforms(index)
	if err != nil {
		return nil, err
	}
	image, err := index.Image(members[0].Digest)
	if err != nil {
		return nil, fmt.Errorf("its first platform: %w", err)
	}
	return image, nil
}
