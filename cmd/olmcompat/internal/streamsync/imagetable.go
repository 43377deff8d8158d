package streamsync

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// imageRow is a line of a table in the format "images".
type imageRow struct{ stream, repository, tag string }

// imagesTable writes Kiali's form of table. That may be a file which people
// kept by hand until now, so it is edited rather than replaced.
func (s *syncer) imagesTable(table matrix.Table, c Change) ([]byte, error) {
	rows, err := s.imageRows(table)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(c.Before)) == 0 {
		var text bytes.Buffer
		nameKey, tagKey := keysOf(table, nil)
		for _, row := range rows {
			fmt.Fprintf(
				&text,
				"%s: {%q: %q, %q: %q}\n",
				textutil.YAMLScalar(row.stream),
				nameKey,
				row.repository,
				tagKey,
				row.tag,
			)
		}
		return text.Bytes(), nil
	}
	file, err := yamledit.Parse(c.Before, c.Path)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) != 1 || file.Roots[0].Kind != yaml.MappingNode {
		return nil, notATable(c.Path)
	}
	root := file.Roots[0]
	nameKey, tagKey := keysOf(table, root)
	for _, name := range yamledit.Keys(root) {
		if yamledit.Get(root, name, nameKey) == nil {
			return nil, notATable(c.Path)
		}
		if !slices.ContainsFunc(rows, func(row imageRow) bool { return row.stream == name }) {
			yamledit.Delete(root, name)
		}
	}
	for _, row := range rows {
		if yamledit.Get(root, row.stream) == nil {
			entry := yamledit.Mapping(
				yamledit.Quoted(nameKey),
				yamledit.Quoted(""),
				yamledit.Quoted(tagKey),
				yamledit.Quoted(""),
			)
			entry.Style = yaml.FlowStyle
			root.Content = append(root.Content, yamledit.String(row.stream), entry)
		}
		yamledit.SetText(yamledit.Get(root, row.stream), nameKey, row.repository)
		yamledit.SetText(yamledit.Get(root, row.stream), tagKey, row.tag)
	}
	return file.Bytes()
}

// keysOf goes by the rows that the file has, and else by the matrix.
func keysOf(table matrix.Table, root *yaml.Node) (name, tag string) {
	if names := yamledit.Keys(root); len(names) > 0 {
		return streams.ImageKeys(yamledit.Get(root, names[0]))
	}
	if table.CamelCase {
		return "imageName", "imageVersion"
	}
	return streams.ImageKeys(nil)
}

// imageRows lists "default" and then the streams in the matrix's order.
func (s *syncer) imageRows(table matrix.Table) ([]imageRow, error) {
	component, all := table.Component, componentsOf(s.m)
	if component == "" && len(all) == 1 {
		component = all[0]
	}
	if !slices.Contains(all, component) {
		return nil, diag.Unreadable(
			table.At,
			"a table of images lists one component of the streams' images",
			"set its component to one of: "+strings.Join(all, ", "),
		)
	}
	names := []string{matrix.DefaultStream}
	for _, stream := range s.m.StreamsOf(s.release) {
		names = append(names, stream.Name)
	}
	var rows []imageRow
	for _, name := range names {
		selection, err := s.table.Resolve(Request{Version: name, Getenv: func(string) string { return "" }})
		if err != nil {
			return nil, err
		}
		image := selection.Images[component]
		if image == "" && name == matrix.DefaultStream {
			return nil, diag.Unreadable(
				table.At,
				"the default stream has no image of "+component,
				"give it in selector.images",
			)
		}
		if image == "" {
			continue
		}
		rows = append(rows, imageRowOf(name, image))
	}
	rows[0].tag = cmp.Or(table.DefaultTag, rows[0].tag)
	return rows, nil
}

// imageRowOf parts an image so that repository + ":" + tag gives it back, a digest included.
func imageRowOf(stream, image string) imageRow {
	if _, separator, _ := registry.SplitImage(image); separator == "" {
		return imageRow{stream, image, "latest"}
	}
	colon := max(strings.LastIndexByte(image, ':'), strings.LastIndexByte(image, '@'))
	return imageRow{stream, image[:colon], image[colon+1:]}
}
