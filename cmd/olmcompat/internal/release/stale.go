package release

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// warnOfStaleValues warns of versions, images and defaults that the new CSV still has from the source bundle.
func (n *nextRelease) warnOfStaleValues(files bundleFiles, m *matrix.Matrix) error {
	csv, err := bundleedit.Bundle{FS: files, Dir: n.dir}.OpenCSV()
	if err != nil {
		return err
	}
	text := string(files[csv.Name].Data)
	n.warnOfOldVersion(csv.Path, text, m)
	n.warnOfStreamsWithoutImages(csv.Path, text, m)
	// A rebuild, or the release of a release candidate, is expected to ship the same images.
	if n.From != "" || version.Core(n.sourceVersion).EQ(version.Core(n.Version)) {
		return nil
	}
	n.warnOfOldDefault(m)
	source, err := bundleedit.Bundle{FS: os.DirFS(n.sourceDir), Dir: n.sourceDir}.OpenCSV()
	if err != nil {
		return err
	}
	n.warnOfOldImages(source, csv, m)
	return nil
}

// warnOfOldVersion warns of each line of the CSV that still has the source bundle's version, in a
// place where stamp could not tell whether to replace it.
func (n *nextRelease) warnOfOldVersion(file, text string, m *matrix.Matrix) {
	if version.Compare(n.sourceVersion, n.Version) == 0 {
		return
	}
	old := n.sourceVersion.String()
	// A line with one of these is expected to mention an older version.
	exempt := append(pinnedImages(m), "replaces", "skipRange", matrix.GuardTableAnnotation, matrix.EmbeddedAnnotation)
	if m.Guard.Image != "" {
		exempt = append(exempt, m.Guard.Image)
	}
	// Some words contain the old version without meaning it: the version of a rebuild, such as
	// 1.2.0+1, and the names of streams. They are erased from a line before it is searched.
	var erasures []string
	if strings.HasPrefix(n.Version.String(), old) {
		erasures = []string{n.Version.String(), "", tagOf(n.Version), "", n.csvName(""), ""}
	}
	for _, name := range n.streamNames(m) {
		if containsVersion(name, old) {
			erasures = append(erasures, strings.TrimPrefix(name, "v"), "")
		}
	}
	eraser := strings.NewReplacer(erasures...)
	for i, line := range strings.Split(text, "\n") {
		if containsVersion(eraser.Replace(line), old) && !containsAny(line, exempt...) {
			n.warn(diag.Position{File: file, Line: i + 1},
				"this line still says "+old,
				"if it means this release, change it and run 'olmcompat generate'")
		}
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// streamNames returns the streams that the source bundle or the matrix lists. It may repeat a name.
func (n *nextRelease) streamNames(m *matrix.Matrix) []string {
	names := n.bundleStreamNames()
	for _, s := range m.Streams {
		names = append(names, s.Name)
	}
	return names
}

// warnOfStreamsWithoutImages warns of new streams in a CSV that keeps each stream's images where sync
// does not write them, under keys such as images.v1_2_3.pilot.
func (n *nextRelease) warnOfStreamsWithoutImages(file, text string, m *matrix.Matrix) {
	hasKey := func(name string) bool {
		key := (&selector.Table{Variables: "{stream}"}).Variable("", name)
		return key != name && containsAny(text, key+".", key+"_", key+":")
	}
	inBundle := n.bundleStreamNames()
	var lacking []string
	for _, s := range m.StreamsOf(n.Version) {
		if !s.IsAlias() && !slices.Contains(inBundle, s.Name) && !hasKey(s.Name) {
			lacking = append(lacking, s.Name)
		}
	}
	if len(lacking) > 0 && len(pinnedImages(m)) == 0 && slices.ContainsFunc(inBundle, hasKey) {
		n.warn(diag.Position{File: file},
			fmt.Sprintf("the CSV has images for its other streams, but none for %s", textutil.List(lacking)),
			"add them and run 'olmcompat generate', or build the bundle and give it with --from")
	}
}

// warnOfOldDefault warns if the default stream is named for the operator's own minor version and has
// not changed. Such an operator is released together with its operand, so the default usually moves.
func (n *nextRelease) warnOfOldDefault(m *matrix.Matrix) {
	before, _ := m.StreamOf(n.sourceVersion, "")
	now, _ := m.StreamOf(n.Version, "")
	streamVersion, numbered := matrix.StreamRank(m.Operand(), now.Name)
	inLockStep := numbered && version.MinorOf(streamVersion) == version.MinorOf(n.sourceVersion)
	unchanged := now.Name == before.Name && now.Ref == before.Ref && maps.Equal(now.Images, before.Images)
	if inLockStep && unchanged {
		n.warn(now.At,
			fmt.Sprintf("%s still installs %s by default, with the images that %s has",
				n.Version, now.Name, n.sourceVersion),
			"if it ships newer ones, give them with --add and --default, or build the bundle and give it with --from")
	}
}

// warnOfOldImages warns of operand images that are the same as in the source bundle. An image counts as
// an operand's if it is in a RELATED_IMAGE variable or from the operator's organisation. Images of
// streams for other minor versions are expected to stay.
func (n *nextRelease) warnOfOldImages(source, csv *bundleedit.Manifest, m *matrix.Matrix) {
	operator, _ := bundleedit.OperatorContainer(csv.Root, m.Selector.Container)
	operatorImage := yamledit.Text(operator.Node, "image")
	// The other images are still in the source's organisation, even if --image names another.
	oldOperator, _ := bundleedit.OperatorContainer(source.Root, m.Selector.Container)
	organisation := organisationOf(yamledit.Text(oldOperator.Node, "image"))
	otherStreams := slices.DeleteFunc(n.streamNames(m), func(name string) bool {
		return strings.TrimPrefix(name, "v") == version.MinorOf(n.Version).String()
	})
	suspect := map[string]bool{}
	eachImage(source.Root, func(image *yaml.Node, _ string) { suspect[yamledit.Text(image)] = true })
	eachImage(csv.Root, func(image *yaml.Node, name string) {
		if text := yamledit.Text(image); text == "" || text == operatorImage || namesStream(otherStreams, name) {
			delete(suspect, text)
		}
	})
	var kept []string
	var at diag.Position
	eachImage(csv.Root, func(image *yaml.Node, name string) {
		text := yamledit.Text(image)
		sameOrganisation := strings.Contains(text, "/") && organisationOf(text) == organisation
		isOperand := strings.HasPrefix(name, "RELATED_IMAGE") || sameOrganisation
		if !isOperand || !suspect[text] || slices.Contains(kept, text) {
			return
		}
		if len(kept) == 0 {
			at = csv.At(image)
		}
		kept = append(kept, text)
	})
	if len(kept) == 0 {
		return
	}
	which := kept[0]
	if len(kept) > 1 {
		which += " and " + textutil.Count(len(kept)-1, "other image")
	}
	n.warn(at, fmt.Sprintf("%s keeps %s from %s", n.Version, which, n.sourceVersion),
		"if it ships newer ones, change them and run 'olmcompat generate', or build the bundle and give it with --from")
}

// pinnedImages returns the images of all the matrix's streams.
func pinnedImages(m *matrix.Matrix) []string {
	var images []string
	for _, s := range m.Streams {
		images = slices.AppendSeq(images, maps.Values(s.Images))
	}
	return images
}
