package release

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// noteStale warns of what the new CSV still has of the release that it was made from.
func (n *next) noteStale(files bundleFiles, m *matrix.Matrix) error {
	csv, err := bundleedit.Bundle{FS: files, Dir: n.dir}.OpenCSV()
	if err != nil {
		return err
	}
	text := string(files[csv.Name].Data)
	n.noteOldVersion(csv.Path, text, m)
	n.noteImagelessStreams(csv.Path, text, m)
	// A rebuild, or a candidate's release, is meant to ship the same.
	if n.From != "" || version.Core(n.was).EQ(version.Core(n.Version)) {
		return nil
	}
	n.noteOldDefault(m)
	source, err := bundleedit.Bundle{FS: os.DirFS(n.source), Dir: n.source}.OpenCSV()
	if err != nil {
		return err
	}
	n.noteOldImages(source, csv, m)
	return nil
}

// noteOldVersion finds the old version where it was not safe to replace it.
// Where a stream's name holds that version, the line means the stream.
func (n *next) noteOldVersion(file, text string, m *matrix.Matrix) {
	old := n.was.String()
	if version.Compare(n.was, n.Version) == 0 {
		return
	}
	expected := append(pinnedImages(m), "replaces", "skipRange", matrix.GuardTableAnnotation)
	if m.Guard.Image != "" {
		expected = append(expected, m.Guard.Image)
	}
	var blanks []string
	if strings.HasPrefix(n.Version.String(), old) { // a rebuild, such as 1.2.0+1
		blanks = []string{n.Version.String(), "", tagOf(n.Version), "", n.csvName(""), ""}
	}
	for _, name := range n.streamNames(m) {
		if _, holds := replaceVersion(name, old, old); holds {
			blanks = append(blanks, strings.TrimPrefix(name, "v"), "")
		}
	}
	withoutOthers := strings.NewReplacer(blanks...)
	for i, line := range strings.Split(text, "\n") {
		_, found := replaceVersion(withoutOthers.Replace(line), old, old)
		if found && !slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(line, text) }) {
			n.warn(
				diag.Position{File: file, Line: i + 1},
				"this line still says "+old,
				"if it means this release, change it and run 'olmcompat generate'",
			)
		}
	}
}

// streamNames are those that the matrix or the source bundle knows.
func (n *next) streamNames(m *matrix.Matrix) []string {
	names := n.offeredNames()
	for _, s := range m.Streams {
		names = append(names, s.Name)
	}
	return names
}

// noteImagelessStreams serves a CSV that keeps each stream's images where sync
// does not write them, under keys such as images.v1_2_3.pilot.
func (n *next) noteImagelessStreams(file, text string, m *matrix.Matrix) {
	hasKey := func(name string) bool {
		key := (&streamsync.Table{Variables: "{stream}"}).Variable("", name)
		return key != name &&
			slices.ContainsFunc(
				[]string{".", "_", ":"},
				func(end string) bool { return strings.Contains(text, key+end) },
			)
	}
	var lacking []string
	for _, s := range m.StreamsOf(n.Version) {
		if !s.IsAlias() && !slices.Contains(n.offeredNames(), s.Name) && !hasKey(s.Name) {
			lacking = append(lacking, s.Name)
		}
	}
	if len(lacking) > 0 && len(pinnedImages(m)) == 0 && slices.ContainsFunc(n.offeredNames(), hasKey) {
		n.warn(
			diag.Position{File: file},
			fmt.Sprintf("the CSV has images for its other streams, but none for %s", textutil.List(lacking)),
			"add them and run 'olmcompat generate', or build the bundle and give it with --from",
		)
	}
}

// noteOldDefault serves an operator in lock step with its operand, whose default is named for its own minor.
func (n *next) noteOldDefault(m *matrix.Matrix) {
	before, _ := m.StreamOf(n.was, "")
	now, _ := m.StreamOf(n.Version, "")
	named, numbered := matrix.StreamRank(m.Operand(), now.Name)
	if numbered && version.MinorOf(named) == version.MinorOf(n.was) && now.Name == before.Name &&
		now.Ref == before.Ref &&
		maps.Equal(now.Images, before.Images) {
		n.warn(
			now.At,
			fmt.Sprintf("%s still installs %s by default, with the images that %s has", n.Version, now.Name, n.was),
			"if it ships newer ones, give them with --add and --default, or build the bundle and give it with --from",
		)
	}
}

// noteOldImages looks at the operands' images: those of the operator's organisation or
// in its variables. A stream for an older version is meant to keep its own.
func (n *next) noteOldImages(source, csv *bundleedit.Manifest, m *matrix.Matrix) {
	operator, _ := bundleedit.OperatorContainer(csv.Root, m.Selector.Container)
	own := yamledit.Text(operator.Node, "image")
	older := slices.DeleteFunc(n.streamNames(m), func(name string) bool {
		return strings.TrimPrefix(name, "v") == version.MinorOf(n.Version).String()
	})
	was, pinned := map[string]bool{}, map[string]bool{}
	eachImage(source.Root, func(image *yaml.Node, _ string) { was[yamledit.Text(image)] = true })
	eachImage(csv.Root, func(image *yaml.Node, name string) {
		pinned[yamledit.Text(image)] = pinned[yamledit.Text(image)] || namesStream(older, name)
	})
	var kept []string
	var at diag.Position
	eachImage(csv.Root, func(image *yaml.Node, name string) {
		text := yamledit.Text(image)
		operand := strings.HasPrefix(name, "RELATED_IMAGE") ||
			strings.Contains(text, "/") && organisationOf(text) == organisationOf(own)
		if operand && text != "" && text != own && was[text] && !pinned[text] && !slices.Contains(kept, text) {
			if kept = append(kept, text); len(kept) == 1 {
				at = csv.At(image)
			}
		}
	})
	if len(kept) == 0 {
		return
	}
	which := kept[0]
	if len(kept) > 1 {
		which += " and " + textutil.Count(len(kept)-1, "other image")
	}
	n.warn(at, fmt.Sprintf("%s keeps %s from %s", n.Version, which, n.was),
		"if it ships newer ones, change them and run 'olmcompat generate', or build the bundle and give it with --from")
}

func pinnedImages(m *matrix.Matrix) []string {
	var images []string
	for _, s := range m.Streams {
		images = slices.AppendSeq(images, maps.Values(s.Images))
	}
	return images
}
