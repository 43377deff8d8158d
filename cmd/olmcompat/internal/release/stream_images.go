package release

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// defaultImages returns the images that the last full release installs by default. They come from the
// matrix, or else from that release's environment variables, or else are guessed.
func (e *editor) defaultImages() (map[string]string, error) {
	images := e.m.Selector.ImagesOf(e.upgradeFrom.Version)
	if len(images) > 0 || e.upgradeFrom.Dir == "" {
		return images, nil
	}
	images, err := e.imagesInBundle(e.upgradeFrom.Dir, matrix.DefaultStream)
	if err == nil && len(images) == 0 {
		return e.newStreamImages("", e.Fork)
	}
	return images, err
}

// imagesInBundle returns a stream's images, by component, from the environment variables of the bundle in a folder.
func (e *editor) imagesInBundle(dir, stream string) (map[string]string, error) {
	// Name the variable of a made-up component, to learn what surrounds the component in such names.
	const placeholder = "0component0"
	sample := streamsync.TableOf(e.m, e.Version).Variable(placeholder, stream)
	prefix, suffix, _ := strings.Cut(strings.ToLower(sample), placeholder)

	csv, err := bundleedit.Bundle{FS: os.DirFS(dir), Dir: dir}.OpenCSV()
	if err != nil {
		return nil, err
	}
	images := map[string]string{}
	for _, container := range bundleedit.Containers(csv.Root) {
		for _, variable := range yamledit.Items(container.Node, "env") {
			rest, hasPrefix := strings.CutPrefix(strings.ToLower(yamledit.Text(variable, "name")), prefix)
			component, hasSuffix := strings.CutSuffix(rest, suffix)
			image := yamledit.Text(variable, "value")
			if hasPrefix && hasSuffix && component != "" && image != "" {
				images[component] = image
			}
		}
	}
	return images, nil
}

// newStreamImages returns the images that a built bundle gives a stream which is new to the matrix, or else a guess.
// The stream's name may start with the prefix.
func (e *editor) newStreamImages(prefix, newName string) (map[string]string, error) {
	if e.From != "" && e.bundle != nil && len(pinnedImages(e.m)) > 0 {
		for _, name := range []string{prefix + newName, newName} {
			images, err := e.imagesInBundle(e.sourceDir, name)
			// The template's own variables are filled in from the matrix.
			maps.DeleteFunc(images, func(_, image string) bool { return strings.Contains(image, "${") })
			if err != nil || len(images) > 0 {
				return images, err
			}
		}
	}
	return e.guessStreamImages(prefix, newName), nil
}

// guessStreamImages makes up the images of a new stream, with a warning. It takes the newest stream whose
// image tags all contain its own name, less the prefix, and puts newName there. It returns nil if no
// stream is tagged like that. A stream that another release has needs no guess.
func (e *editor) guessStreamImages(prefix, newName string) map[string]string {
	for _, s := range e.m.Streams {
		if s.Name == prefix+newName && len(s.Images) > 0 {
			return s.Images
		}
	}
	for _, s := range slices.SortedStableFunc(slices.Values(e.m.Streams), e.m.NewestFirst) {
		images := map[string]string{}
		for component, image := range s.Images {
			if guess, found := replaceInTag(image, strings.TrimPrefix(s.Name, prefix), newName); found {
				images[component] = guess
			}
		}
		if len(images) > 0 && len(images) == len(s.Images) {
			e.warn(s.At,
				fmt.Sprintf("the new stream's images are guessed from those of %s, with %s in their tags",
					s.Name, newName),
				"check that they exist")
			return images
		}
	}
	return nil
}
