package scaffold

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// tables is what the imported files say.
type tables struct {
	// pkg is the package that such a table belongs to, for when there are no bundles.
	pkg           string
	support       []string
	proposedAvoid version.Set
	avoided       []avoidance
	// outOfSupport are the minors that only a note calls so.
	outOfSupport []version.Minor
	outNoteAt    diag.Position
	eol          version.Set
	sail         *streams.Listing
	lives        map[version.Minor]life
	// images is what imageFiles list.
	images     streams.Listing
	imageFiles []string
	template   *catalog.UnreleasedBundle
	notes      []diag.Finding
	problems   []diag.Finding
}

// table is one imported file, as a list of rows.
type table struct {
	file string
	rows []*yaml.Node
}

func readImports(files []string, today time.Time) (tables, error) {
	t := tables{lives: map[version.Minor]life{}}
	for _, file := range files {
		root, err := readImport(file)
		if err != nil {
			t.problems = append(t.problems, diag.FindingsOf(err, file)...)
			continue
		}
		if rows := rowsWith(field(root, "versionRange"), "meshVersion"); rows != nil {
			t.importKiali(table{file, rows})
		} else if rows := rowsWith(field(root, "versions"), "name"); rows != nil {
			t.importSail(table{file, rows})
		} else if rows := rowsWith(field(root, "releases"), "releaseCycle"); rows != nil {
			t.importEndOfLifeDates(table{file, rows}, today)
		} else if rows := rowsWith(root, "supported"); rows != nil {
			t.importSupportStatus(table{file, rows}, today)
		} else if streams.IsImageTable(root) {
			t.pkg, t.imageFiles = cmp.Or(t.pkg, "kiali"), append(t.imageFiles, file)
			t.add(t.images.AddImages(&matrix.Matrix{}, file, root))
		} else {
			t.fail(
				diag.Position{File: file, Line: root.Line},
				"this is no table that init can import",
				"it imports Kiali's support table (versionRange) and supported-images.yml, Sail's versions.yaml, Istio's supportStatus.yml, and endoflife.date's istio.md",
			)
		}
	}
	if len(t.problems) > 0 {
		return t, &diag.InputError{Findings: t.problems}
	}
	return t, nil
}

func readImport(file string) (*yaml.Node, error) {
	data, err := fileio.ReadFile(file, fileio.MaxMatrixSize)
	if err != nil {
		return nil, err
	}
	text, _ := fileio.Decode(data)
	// A Markdown page keeps its data in front matter.
	if end := bytes.Index(
		text,
		[]byte("\n---"),
	); end > 0 && bytes.HasPrefix(text, []byte("---")) &&
		bytes.Contains(text[:end], []byte("releaseCycle")) {
		text = text[:end+1]
	}
	return fileio.ParseYAMLDocument(text, file)
}

// field returns the value of a mapping's key, or nil.
func field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value != key {
			continue
		}
		if pair[1].Kind == yaml.AliasNode {
			return pair[1].Alias
		}
		return pair[1]
	}
	return nil
}

// cell returns a value as it was typed, so that 1.30 stays 1.30. A list gives its items, joined by commas.
func cell(row *yaml.Node, key string) string {
	value := field(row, key)
	if value == nil || value.Tag == "!!null" {
		return ""
	}
	if value.Kind != yaml.SequenceNode {
		return strings.TrimSpace(value.Value)
	}
	items := make([]string, len(value.Content))
	for i, item := range value.Content {
		items[i] = item.Value
	}
	return strings.Join(items, ", ")
}

// rowsWith returns the items of a list in which some item has the key, or nil.
func rowsWith(list *yaml.Node, key string) []*yaml.Node {
	if list == nil || list.Kind != yaml.SequenceNode ||
		!slices.ContainsFunc(list.Content, func(row *yaml.Node) bool { return field(row, key) != nil }) {
		return nil
	}
	return list.Content
}

func (t table) at(row *yaml.Node) diag.Position { return diag.Position{File: t.file, Line: row.Line} }

func (t *tables) add(findings []diag.Finding) {
	for _, f := range findings {
		if f.Severity == diag.Error {
			t.problems = append(t.problems, f)
		} else {
			t.notes = append(t.notes, f)
		}
	}
}

func (t *tables) fail(at diag.Position, message, hint string) {
	t.problems = append(t.problems, diag.FindingsOf(diag.Unreadable(at, message, hint), at.File)...)
}

func (d *draft) addTables(t tables) {
	d.support, d.proposedAvoid, d.eol = append(d.support, t.support...), t.proposedAvoid, t.eol
	d.notes = append(d.notes, t.notes...)
	if said := endedSet(t.outOfSupport, nil); !said.Without(d.eol).IsEmpty() {
		d.notes = append(
			d.notes,
			notCarried(
				t.outNoteAt,
				"only notes tell of the end of support for Istio "+said.Without(d.eol).
					String()+
					", so no channel is deprecated for it",
				"set eol: "+textutil.YAMLFlowScalar(said.Union(d.eol).String())+", or import Istio's end-of-life data",
			),
		)
	}
}
