package release

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// stampImages updates the operator's image and the images that are released with it: those from the
// same organisation that are tagged with its version and do not belong to a pinned stream.
func (n *nextRelease) stampImages(csv *bundleedit.Manifest) error {
	oldImage, newImage, err := n.operatorImage(csv)
	if err != nil {
		return err
	}
	pinned := n.streamNames(n.project.Matrix)
	stamped := func(image, name string) string {
		switch {
		case image == oldImage:
			return newImage
		case organisationOf(image) == organisationOf(oldImage) && !namesStream(pinned, name):
			return n.retagged(image)
		}
		return image
	}
	stamp := func(image *yaml.Node, name string) {
		if text := yamledit.Text(image); text != "" {
			yamledit.SetScalar(image, stamped(text, name))
		}
	}
	annotation := yamledit.Get(csv.Root, "metadata", "annotations", "containerImage")
	if annotation != nil && n.Image != "" {
		yamledit.SetScalar(annotation, newImage)
	} else {
		stamp(annotation, "")
	}
	eachImage(csv.Root, stamp)
	// Some operators, such as cert-manager and Prometheus, are told their helpers' images by a flag.
	for _, container := range bundleedit.Containers(csv.Root) {
		for _, arg := range slices.Concat(yamledit.Items(container.Node, "command"), yamledit.Items(container.Node, "args")) {
			if flag, image, _ := strings.Cut(
				arg.Value,
				"=",
			); strings.HasPrefix(flag, "-") &&
				strings.Contains(image, "/") {
				yamledit.SetScalar(arg, flag+"="+stamped(image, flag))
			}
		}
	}
	return nil
}

// eachImage visits every node of a CSV that may hold an image. The name is that of the relatedImages
// entry or the environment variable, and is empty for a container's own image.
func eachImage(csv *yaml.Node, visit func(image *yaml.Node, name string)) {
	for _, related := range yamledit.Items(csv, "spec", "relatedImages") {
		if name := yamledit.Text(related, "name"); name != bundleedit.GuardName {
			visit(yamledit.Get(related, "image"), name)
		}
	}
	for _, container := range bundleedit.Containers(csv) {
		visit(yamledit.Get(container.Node, "image"), "")
		for _, variable := range yamledit.Items(container.Node, "env") {
			visit(yamledit.Get(variable, "value"), yamledit.Text(variable, "name"))
		}
	}
}

// operatorImage returns the operator's image in the source bundle, and the one for the new release.
func (n *nextRelease) operatorImage(csv *bundleedit.Manifest) (oldImage, newImage string, err error) {
	oldImage = yamledit.Text(csv.Root, "metadata", "annotations", "containerImage")
	at := csv.At(csv.Root)
	if container, found := bundleedit.OperatorContainer(csv.Root, n.project.Matrix.Selector.Container); found {
		oldImage = yamledit.Text(container.Node, "image")
		at = csv.At(container.Node)
	}
	isCopy := n.From == ""
	mustChange := n.Image != "" || isCopy && len(bundleedit.Containers(csv.Root)) > 0
	if oldImage == "" && mustChange {
		return "", "", diag.Unreadable(at,
			"cannot tell which container is the operator, whose image is to change",
			"name it in the matrix's selector.container")
	}
	if n.Image != "" {
		return oldImage, n.Image, nil
	}
	newImage = n.retagged(oldImage)
	if isCopy && oldImage != "" && newImage == oldImage {
		if registry.Split(oldImage).Digest != "" {
			return "", "", diag.Unreadable(at,
				fmt.Sprintf("the operator's image is pinned by digest, so that of %s cannot be worked out", n.Version),
				"give it with --image")
		}
		n.warn(at,
			fmt.Sprintf("the tag of %s does not hold %s, so the new release runs that image too",
				oldImage, n.sourceVersion),
			"if it should not, give its own with --image")
	}
	return oldImage, newImage, nil
}

// retagged returns the image with the new version in its tag in place of the source bundle's version.
// If the tag has only the minor version, that is replaced.
func (n *nextRelease) retagged(image string) string {
	if replaced, found := replaceInTag(image, tagOf(n.sourceVersion), tagOf(n.Version)); found {
		return replaced
	}
	replaced, _ := replaceInTag(image, version.MinorOf(n.sourceVersion).String(), version.MinorOf(n.Version).String())
	return replaced
}

// replaceInTag is [replaceVersion] for the tag of an image. An image with a digest is returned
// unchanged, because the digest and not the tag decides what is pulled.
func replaceInTag(image, old, with string) (replaced string, found bool) {
	parts := registry.Split(image)
	name, endsInTag := strings.CutSuffix(image, ":"+parts.Tag)
	if !endsInTag || parts.Digest != "" {
		return image, false
	}
	tag, found := replaceVersion(parts.Tag, old, with)
	return name + ":" + tag, found
}

// organisationOf returns an image's repository without its last element, such as quay.io/kiali.
func organisationOf(image string) string { return path.Dir(registry.Split(image).Repository) }

// namesStream reports whether the name of a variable or a related image contains one of the streams
// as a whole word, as RELATED_IMAGE_ui_v1_2 contains v1.2.
func namesStream(streams []string, name string) bool {
	// Both sides are spelled as the selector spells variables, between underscores.
	word := &selector.Table{Variables: "_{STREAM}_"}
	padded := word.Variable("", name)
	return slices.ContainsFunc(streams, func(stream string) bool {
		return strings.Contains(padded, word.Variable("", stream))
	})
}
