package release

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// stampImages moves the operator's image, and those that are released with it:
// from the same organisation, tagged with its version, and not of a pinned stream.
func (n *next) stampImages(csv *bundleedit.Manifest) error {
	old, now, err := n.operatorImage(csv)
	if err != nil {
		return err
	}
	pinned := n.streamNames(n.project.Matrix)
	stamp := func(image *yaml.Node, name string) {
		text := yamledit.Text(image)
		switch {
		case text == "":
		case text == old:
			yamledit.Change(image, now)
		case organisationOf(text) == organisationOf(old) && !namesStream(pinned, name):
			yamledit.Change(image, n.retagged(text))
		}
	}
	if annotation := yamledit.Get(
		csv.Root,
		"metadata",
		"annotations",
		"containerImage",
	); annotation != nil &&
		n.Image != "" {
		yamledit.Change(annotation, now)
	} else {
		stamp(annotation, "")
	}
	eachImage(csv.Root, stamp)
	return nil
}

// eachImage visits the places of a CSV that may hold an image, with the name that each has there.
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

func (n *next) operatorImage(csv *bundleedit.Manifest) (old, now string, err error) {
	container, found := bundleedit.OperatorContainer(csv.Root, n.project.Matrix.Selector.Container)
	at := csv.At(csv.Root)
	if old = yamledit.Text(csv.Root, "metadata", "annotations", "containerImage"); found {
		old, at = yamledit.Text(container.Node, "image"), csv.At(container.Node)
	}
	now = n.retagged(old)
	switch {
	case old == "" && (n.Image != "" || len(bundleedit.Containers(csv.Root)) > 0 && n.From == ""):
		err = diag.Unreadable(
			at,
			"cannot tell which container is the operator, whose image is to change",
			"name it in the matrix's selector.container",
		)
	case n.Image != "":
		now = n.Image
	case now != old || old == "" || n.From != "":
	case strings.Contains(old, "@"):
		err = diag.Unreadable(
			at,
			fmt.Sprintf("the operator's image is pinned by digest, so that of %s cannot be worked out", n.Version),
			"give it with --image",
		)
	default:
		n.warn(
			at,
			fmt.Sprintf("the tag of %s does not hold %s, so the new release runs that image too", old, n.was),
			"if it should not, give its own with --image",
		)
	}
	return old, now, err
}

// retagged puts the new version, or minor, in a tag that has the old.
func (n *next) retagged(image string) string {
	repository, separator, tag := registry.SplitImage(image)
	if separator != ":" || strings.Contains(tag, "@") {
		return image
	}
	tag, found := replaceVersion(tag, tagOf(n.was), tagOf(n.Version))
	if !found {
		tag, _ = replaceVersion(tag, version.MinorOf(n.was).String(), version.MinorOf(n.Version).String())
	}
	return repository + ":" + tag
}

func organisationOf(image string) string {
	repository, _, _ := registry.SplitImage(image)
	return path.Dir(repository)
}

// namesStream reports whether a variable or related image is named for one of the pinned streams.
func namesStream(pinned []string, name string) bool {
	word := &streamsync.Table{Variables: "_{STREAM}_"}
	padded := word.Variable("", name)
	return slices.ContainsFunc(
		pinned,
		func(stream string) bool { return strings.Contains(padded, word.Variable("", stream)) },
	)
}
