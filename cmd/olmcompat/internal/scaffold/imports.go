package scaffold

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// imports is what the imported files say.
type imports struct {
	// pkg is the package that the files are known to belong to. It is used if no bundles are given.
	pkg string

	// These fields come from Kiali's support table.
	support []string
	// proposedAvoid is all the releases that its notes advise against, and avoided has them by row.
	proposedAvoid version.Set
	avoided       []avoidedReleases
	// outOfSupport is the minor versions that its notes call out of support, and outOfSupportAt is the
	// position of the first such note.
	outOfSupport   []version.Minor
	outOfSupportAt diag.Position

	eol        version.Set
	lifecycles map[version.Minor]lifecycleDates
	// sail is the streams in Sail's versions.yaml, or nil.
	sail *streams.Listing
	// images is the streams in imageFiles, which are tables of images.
	images     streams.Listing
	imageFiles []string
	// template is the bundle template that was given among the bundles, or nil.
	template *catalog.UnreleasedBundle

	// notes are passed on to the user. Any problem makes init fail.
	notes, problems []diag.Finding
}

// importedTable is the rows of one imported file.
type importedTable struct {
	file string
	rows []*yaml.Node
}

// readImports reads the files, and reports the problems of all of them together.
func readImports(files []string, today time.Time) (imports, error) {
	t := imports{lifecycles: map[version.Minor]lifecycleDates{}}
	for _, file := range files {
		t.importFile(file, today)
	}
	if len(t.problems) > 0 {
		return t, &diag.InputError{Findings: t.problems}
	}
	return t, nil
}

// importFile recognises a file by its keys and imports it.
func (t *imports) importFile(file string, today time.Time) {
	root, err := readImport(file)
	if err != nil {
		t.problems = append(t.problems, diag.FindingsOf(err, file)...)
		return
	}
	if rows := rowsWith(field(root, "versionRange"), "meshVersion"); rows != nil {
		t.importKiali(importedTable{file, rows})
	} else if rows := rowsWith(field(root, "versions"), "name"); rows != nil {
		t.importSail(importedTable{file, rows})
	} else if rows := rowsWith(field(root, "releases"), "releaseCycle"); rows != nil {
		t.importEndOfLifeDates(importedTable{file, rows}, today)
	} else if rows := rowsWith(root, "supported"); rows != nil {
		t.importSupportStatus(importedTable{file, rows}, today)
	} else if streams.IsImageTable(root) {
		t.pkg = cmp.Or(t.pkg, "kiali")
		t.imageFiles = append(t.imageFiles, file)
		t.addFindings(t.images.AddImages(&matrix.Matrix{}, file, root))
	} else {
		t.fail(diag.Position{File: file, Line: root.Line},
			"this is not a table that init can import",
			"it imports Kiali's support table (versionRange) and supported-images.yml, Sail's versions.yaml, "+
				"Istio's supportStatus.yml, and endoflife.date's istio.md")
	}
}

// readImport parses a YAML file, or the front matter of one of endoflife.date's Markdown pages.
func readImport(file string) (*yaml.Node, error) {
	data, err := fileio.ReadFile(file, fileio.MaxMatrixSize)
	if err != nil {
		return nil, err
	}
	text, _ := fileio.Decode(data)
	end := bytes.Index(text, []byte("\n---"))
	hasFrontMatter := end > 0 && bytes.HasPrefix(text, []byte("---"))
	if hasFrontMatter && bytes.Contains(text[:end], []byte("releaseCycle")) {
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

// rowsWith returns all the items of a list if at least one of them has the key, and otherwise nil.
func rowsWith(list *yaml.Node, key string) []*yaml.Node {
	if list == nil || list.Kind != yaml.SequenceNode ||
		!slices.ContainsFunc(list.Content, func(row *yaml.Node) bool { return field(row, key) != nil }) {
		return nil
	}
	return list.Content
}

func (t importedTable) at(row *yaml.Node) diag.Position {
	return diag.Position{File: t.file, Line: row.Line}
}

// addFindings records errors as problems, and other findings as notes.
func (t *imports) addFindings(findings []diag.Finding) {
	for _, f := range findings {
		if f.Severity == diag.Error {
			t.problems = append(t.problems, f)
		} else {
			t.notes = append(t.notes, f)
		}
	}
}

// fail records a problem. The import goes on, so that the user sees all problems at once.
func (t *imports) fail(at diag.Position, message, hint string) {
	t.problems = append(t.problems, diag.FindingsOf(diag.Unreadable(at, message, hint), at.File)...)
}

// warnNotCarried warns that something in an imported file is not in the matrix.
func (t *imports) warnNotCarried(at diag.Position, message, hint string) {
	t.notes = append(t.notes, notCarried(at, message, hint))
}

// addImports adds the imported support rows, withdrawals and ends of life to the matrix.
func (b *builder) addImports(t imports) {
	b.support = append(b.support, t.support...)
	b.proposedAvoid = t.proposedAvoid
	b.eol = t.eol
	b.notes = append(b.notes, t.notes...)
	endedInNotes := endedSet(t.outOfSupport, nil)
	if missing := endedInNotes.Without(b.eol); !missing.IsEmpty() {
		b.warnNotCarried(t.outOfSupportAt,
			fmt.Sprintf("only notes tell of the end of support for Istio %s, so no channel is deprecated for it",
				missing),
			"set eol: "+scalar(endedInNotes.Union(b.eol).String())+", or import Istio's end-of-life data")
	}
}
