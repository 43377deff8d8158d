package streamsync

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// imageRow is one stream's entry in a table of the format "images".
type imageRow struct{ stream, repository, tag string }

// imagesTable returns the new text of a table in the form of Kiali's supported-images.yml. People may
// have kept that file by hand until now, so it is edited and not replaced.
func (s *syncer) imagesTable(table matrix.Table, c fileio.FileChange) ([]byte, error) {
	rows, err := s.imageRows(table)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(c.Before)) == 0 {
		var text bytes.Buffer
		nameKey, tagKey := imageTableKeys(table, nil)
		for _, row := range rows {
			fmt.Fprintf(&text, "%s: {%q: %q, %q: %q}\n",
				textutil.YAMLScalar(row.stream), nameKey, row.repository, tagKey, row.tag)
		}
		return text.Bytes(), nil
	}
	file, err := yamledit.Parse(c.Before, c.Path)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) != 1 || file.Roots[0].Kind != yaml.MappingNode {
		return nil, notATableError(c.Path)
	}
	root := file.Roots[0]
	nameKey, tagKey := imageTableKeys(table, root)
	for _, name := range yamledit.Keys(root) {
		if yamledit.Get(root, name, nameKey) == nil {
			return nil, notATableError(c.Path)
		}
		// A row stays, as the maintainer's, if the release has the stream but the matrix gives it no image.
		if _, isShipped := s.m.StreamOf(s.release, name); !isShipped {
			yamledit.Delete(root, name)
		}
	}
	for _, row := range rows {
		if yamledit.Get(root, row.stream) == nil {
			entry := yamledit.Mapping(
				yamledit.Quoted(nameKey), yamledit.Quoted(""),
				yamledit.Quoted(tagKey), yamledit.Quoted(""),
			)
			entry.Style = yaml.FlowStyle
			root.Content = append(root.Content, yamledit.String(row.stream), entry)
		}
		yamledit.SetText(yamledit.Get(root, row.stream), nameKey, row.repository)
		yamledit.SetText(yamledit.Get(root, row.stream), tagKey, row.tag)
	}
	return file.Bytes()
}

// imageTableKeys returns the keys of an image's repository and tag. They are spelled as in the file's
// first row or, if it has none, as the matrix says.
func imageTableKeys(table matrix.Table, root *yaml.Node) (name, tag string) {
	if names := yamledit.Keys(root); len(names) > 0 {
		return streams.ImageKeys(yamledit.Get(root, names[0]))
	}
	if table.CamelCase {
		return "imageName", "imageVersion"
	}
	return streams.ImageKeys(nil)
}

// imageRows returns the rows for "default" and then for the release's streams, in the matrix's order.
func (s *syncer) imageRows(table matrix.Table) ([]imageRow, error) {
	all := componentsOf(s.m)
	component := table.Component
	if component == "" && len(all) == 1 {
		component = all[0]
	}
	if !slices.Contains(all, component) {
		return nil, diag.Unreadable(table.At,
			"a table of images lists one component of the streams' images",
			"set its component to one of: "+strings.Join(all, ", "))
	}
	names := []string{matrix.DefaultStream}
	for _, stream := range s.m.StreamsOf(s.release) {
		names = append(names, stream.Name)
	}
	// This process's environment must not override the images.
	emptyEnvironment := func(string) string { return "" }
	var rows []imageRow
	for _, name := range names {
		selection, err := s.table.Resolve(selector.Request{Version: name, Getenv: emptyEnvironment})
		if err != nil {
			return nil, err
		}
		switch image := selection.Images[component]; {
		case image != "":
			row, err := imageRowOf(name, image)
			if err != nil {
				return nil, diag.Unreadable(table.At, err.Error(), "give that image a tag or a digest")
			}
			rows = append(rows, row)
		case name == matrix.DefaultStream:
			return nil, diag.Unreadable(table.At,
				"the default stream has no image of "+component, "give it in selector.images")
		default:
			s.report(diag.Warning, table.At,
				fmt.Sprintf("stream %s has no image of %s, so none is written to %s", name, component, table.Path),
				"add it to the stream's images")
		}
	}
	rows[0].tag = cmp.Or(table.DefaultTag, rows[0].tag)
	return rows, nil
}

// imageRowOf splits an image for an operator that puts it together again as repository + ":" + tag.
// So for a digest, the repository ends in "@sha256" and the tag is the hash.
func imageRowOf(stream, image string) (imageRow, error) {
	parts := registry.Split(image)
	tag := cmp.Or(parts.Digest, parts.Tag)
	if _, hash, isDigest := strings.Cut(tag, ":"); isDigest {
		tag = hash
	}
	if repository, endsInTag := strings.CutSuffix(image, ":"+tag); endsInTag && tag != "" {
		return imageRow{stream: stream, repository: repository, tag: tag}, nil
	}
	// A variable may hold a tag of its own, so only a plain name is known to mean latest.
	if strings.HasSuffix(image, parts.Repository) && !catalog.HasVariable(image) {
		return imageRow{stream: stream, repository: image, tag: "latest"}, nil
	}
	return imageRow{}, fmt.Errorf(
		"the image %q of stream %s cannot be split into a repository and a tag",
		image,
		stream,
	)
}
