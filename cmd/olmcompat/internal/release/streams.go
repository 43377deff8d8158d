package release

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// fork adds a stream that goes on installing what the former release did by default.
func (e *editor) fork() error {
	switch _, shipped := e.m.StreamOf(e.Version, e.Fork); {
	case e.Fork == "":
		return nil
	case shipped:
		return fmt.Errorf("cannot fork %s: %s has a stream of that name already", e.Fork, e.Version)
	case e.former == nil:
		return errors.New("there is no previous release to fork a stream from")
	}
	origin, _ := e.m.StreamOf(e.former.Version, "")
	if origin.Name == matrix.DefaultStream {
		origin.Images = e.defaultImages()
	}
	e.addStream(e.Fork, origin.Operand, origin.Images)
	return nil
}

// defaultImages are the former release's, from the matrix or else from its variables.
func (e *editor) defaultImages() map[string]string {
	images := e.m.Selector.ImagesOf(e.former.Version)
	if len(images) > 0 || e.former.Dir == "" {
		return images
	}
	const mark = "0component0"
	prefix, suffix, _ := strings.Cut(
		strings.ToLower(streamsync.TableOf(e.m, e.Version).Variable(mark, matrix.DefaultStream)),
		mark,
	)
	manifests, _ := bundleedit.Bundle{
		FS: os.DirFS(e.former.Dir),
	}.Manifests(
		bundleedit.KindCSV,
	) // the project has read it
	for _, csv := range manifests {
		for _, container := range bundleedit.Containers(csv.Root) {
			for _, variable := range yamledit.Items(container.Node, "env") {
				rest, prefixed := strings.CutPrefix(strings.ToLower(yamledit.Text(variable, "name")), prefix)
				if component, suffixed := strings.CutSuffix(
					rest,
					suffix,
				); prefixed && suffixed && component != "" &&
					yamledit.Text(variable, "value") != "" {
					images[component] = yamledit.Text(variable, "value")
				}
			}
		}
	}
	if len(images) == 0 {
		return e.imagesLike("", e.Fork)
	}
	return images
}

// imagesLike makes a new stream's images from those of the newest stream whose
// tags all hold its name without the prefix, by putting mark in its place.
func (e *editor) imagesLike(prefix, mark string) map[string]string {
	models := slices.Clone(e.m.Streams)
	slices.SortStableFunc(models, e.m.NewestFirst)
	for _, s := range models {
		images := map[string]string{}
		for component, image := range s.Images {
			repository, _, tag := registry.SplitImage(image)
			if tag, found := replaceVersion(
				tag,
				strings.TrimPrefix(s.Name, prefix),
				mark,
			); found &&
				!strings.Contains(image, "@") {
				images[component] = repository + ":" + tag
			}
		}
		if len(images) > 0 && len(images) == len(s.Images) {
			e.warn(
				s.At,
				fmt.Sprintf(
					"the new stream's images are guessed from those of %s, with %s in their tags",
					s.Name,
					mark,
				),
				"check that they exist",
			)
			return images
		}
	}
	return nil
}

func (e *editor) addStream(name string, works version.Set, images map[string]string) {
	row := slices.Concat(textPair("name", name), e.versionsPair("operator", e.extent()))
	if !works.IsEmpty() {
		row = append(row, axisPair(e.axis, e.axis.Name, works)...)
	}
	node := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for _, component := range slices.Sorted(maps.Keys(images)) {
		node.Content = append(node.Content, yamledit.String(component), yamledit.Quoted(images[component]))
	}
	if len(images) > 0 {
		row = append(row, yamledit.String("images"), node)
	} else if len(pinnedImages(e.m)) > 0 || name == e.Fork {
		e.warn(
			e.m.At("streams"),
			fmt.Sprintf("the images of stream %s cannot be worked out", name),
			"add them to its row, then run 'olmcompat sync' and 'olmcompat generate'",
		)
	}
	e.add("streams", row...)
}

func textPair(key, text string) []*yaml.Node {
	if text == "" {
		return nil
	}
	return []*yaml.Node{yamledit.String(key), yamledit.String(text)}
}

// addInstalled makes one version of the operand a stream, and returns the line that is then supported.
func (e *editor) addInstalled(set version.Set) (version.Set, error) {
	v, err := e.axis.Parse(e.axis.Describe(set))
	if patch, single := set.Single(); single {
		return e.newest(set).Set(), e.addInstalledStream(patch.String(), set)
	}
	byLine := slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool {
		named, numbered := matrix.StreamVersions(e.axis, s.Name)
		_, patch := named.Single()
		return numbered && !patch && !s.IsAlias()
	})
	switch {
	case err == nil && byLine:
		return e.newest(set).Set(), e.addInstalledStream(v.String(), set)
	case e.axis.Installs || e.m.Selector.InstallsOperand:
		return set, fmt.Errorf(
			"%s installs %s itself, so the %[2]s to add must be one version, named as its streams are, not %s",
			e.m.Package,
			e.axis.Title,
			e.axis.Describe(set),
		)
	}
	return set, nil
}

func (e *editor) addInstalledStream(number string, set version.Set) error {
	name := "v" + number
	if len(e.m.Streams) > 0 &&
		!slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool { return strings.HasPrefix(s.Name, "v") }) {
		name = number
	}
	if _, shipped := e.m.StreamOf(e.Version, name); shipped {
		return fmt.Errorf("cannot add %s %s: %s has a stream %s already", e.axis.Title, number, e.Version, name)
	}
	e.addStream(name, set, e.imagesLike("v", number))
	e.pointAlias(strings.TrimSuffix(name, number), e.newest(set))
	return nil
}

// pointAlias makes the line's -latest alias follow a new patch, in a matrix that has such aliases.
func (e *editor) pointAlias(prefix string, line axis.Version) {
	name := prefix + line.String() + matrix.LatestSuffix
	if !slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool { return matrix.IsLatestStream(s.Name) }) {
		return
	}
	row := slices.Concat(
		textPair("name", name),
		e.versionsPair("operator", e.extent()),
		axisPair(e.axis, "latest", line.Set()),
	)
	if i := e.shipping(name); i >= 0 {
		alias := e.m.Streams[i]
		if alias.Ref == "" {
			return
		}
		// A fixed ref must go on meaning what it did in earlier releases.
		if alias.Default.Contains(e.Version) {
			row = append(row, e.versionsPair("default", e.extent())...)
		}
		e.remove("streams", e.endStream(i))
	}
	e.add("streams", row...)
}

// shipping returns the index of the row by which the release ships a stream, or -1.
func (e *editor) shipping(name string) int {
	return slices.IndexFunc(
		e.m.Streams,
		func(s matrix.Stream) bool { return s.Name == name && s.Operator.Contains(e.Version) },
	)
}

func (e *editor) notShipped(verb, name string) error {
	var names []string
	for _, s := range e.m.StreamsOf(e.Version) {
		names = append(names, s.Name)
	}
	if meant := textutil.Closest(name, names); meant != "" {
		return fmt.Errorf("cannot %s %s, which is not a stream of %s; did you mean %q?", verb, name, e.Version, meant)
	}
	return fmt.Errorf("cannot %s %s, which is not a stream of %s; it has %q", verb, name, e.Version, names)
}

func (e *editor) moveDefault() error {
	chosen := e.shipping(e.Default)
	switch {
	case e.Default == "":
		return nil
	case chosen < 0:
		return e.notShipped("default to", e.Default)
	case e.m.Streams[chosen].Default.Contains(e.Version):
		return nil
	}
	for i := range e.m.Streams {
		e.endDefault(i)
	}
	e.extend(e.row("streams", chosen), "default", e.m.Streams[chosen].Default)
	return nil
}

func (e *editor) endDefault(i int) {
	if set := e.m.Streams[i].Default; !set.Intersect(e.onward).IsEmpty() &&
		!e.end(e.row("streams", i), "default", set) {
		yamledit.Delete(e.row("streams", i), "default")
	}
}

func (e *editor) retire(name string) error {
	if e.shipping(name) < 0 {
		return e.notShipped("retire", name)
	}
	return e.retireAll(func(s matrix.Stream) bool { return s.Name == name })
}

// retireAll ends the release's streams that are picked. An alias goes by itself when its target does.
func (e *editor) retireAll(picked func(matrix.Stream) bool) error {
	var emptied []*yaml.Node
	preferred, _ := e.m.StreamOf(e.Version, "")
	for i, s := range e.m.Streams {
		if !s.Operator.Contains(e.Version) || !picked(s) {
			continue
		}
		if preferred.Default.Contains(e.Version) && (s.Name == preferred.Name || s.Name == preferred.Ref) {
			return fmt.Errorf("cannot retire %s while it is the default; name another with --default", s.Name)
		}
		emptied = append(emptied, e.endStream(i)...)
	}
	e.remove("streams", emptied)
	return nil
}

// endStream returns the row if no release is left in it.
func (e *editor) endStream(i int) []*yaml.Node {
	e.endDefault(i)
	if row := e.row("streams", i); !e.end(row, "operator", e.m.Streams[i].Operator) {
		return []*yaml.Node{row}
	}
	return nil
}
