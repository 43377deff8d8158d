package supportpage

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// YAML returns the same data as the JSON, for a site that takes YAML.
func (t *Table) YAML() ([]byte, error) { return asYAML(t) }

// Kiali returns the matrix's rows in the shape of Kiali's table of Istio versions, which init can import.
// Its ranges are the matrix's own, so an open one stays open.
func (t *Table) Kiali() ([]byte, error) {
	type row struct {
		Operand  string `json:"meshVersion"`
		Releases string `json:"kialiVersions"`
		Notes    string `json:"notes,omitempty"`
	}
	rows := []row{}
	rangeSyntax := strings.NewReplacer("..", "-", "+", " and higher")
	for _, column := range newestFirst(t.OperandVersions) {
		v, err := t.matrix.Operand().Parse(column.Version)
		if err != nil {
			return nil, err
		}
		releases := t.matrix.ReleasesWith(t.matrix.Operand(), v)
		if releases.IsEmpty() {
			continue // Only a stream works with this version.
		}
		notes := t.kialiNotes(column)
		var avoided version.Set
		for _, withdrawal := range t.matrix.Avoid {
			avoided = avoided.Union(withdrawal.Operator.Intersect(releases))
		}
		if !avoided.IsEmpty() && !strings.Contains(strings.ToLower(notes), "avoid") {
			notes += " Avoid " + rangeSyntax.Replace(avoided.String()) + "."
		}
		// Kiali's ranges cannot be open at the start, so such a range begins at the oldest release.
		if releases.Contains(version.Version{}) && len(t.project.Releases) > 0 {
			releases = releases.Without(belowMinor(t.project.Releases[0].Version))
		}
		rows = append(rows, row{
			Operand:  column.Version,
			Releases: rangeSyntax.Replace(releases.String()),
			Notes:    strings.Join(strings.Fields(notes), " "),
		})
	}
	return asYAML(map[string][]row{"versionRange": rows})
}

// kialiNotes puts the end of life before a version's notes, in the words of Kiali's own table. It adds nothing
// that the notes say already, as they do in a matrix that was imported from such a table.
func (t *Table) kialiNotes(row OperandVersion) string {
	var sentences []string
	name := t.Operand.Title + " " + row.Version
	switch ends := row.endsText(); {
	case row.EOL && ends != "":
		sentences = []string{name + " is out of support.", "End of life: " + ends + "."}
	case row.EOL:
		sentences = []string{name + " is out of support."}
	case ends != "":
		sentences = []string{"End of life: " + ends + "."}
	}
	notes := strings.Join(row.Notes, " ")
	sentences = slices.DeleteFunc(sentences, func(s string) bool { return strings.Contains(notes, s) })
	return strings.Join(append(sentences, notes), " ")
}

// belowMinor returns the versions that are older than the minor version of v.
func belowMinor(v version.Version) version.Set {
	return version.Below(v).Without(version.MinorOf(v).Set())
}

// asYAML converts a value's JSON to YAML. It keeps the quotes around every string value, so that no reader
// takes 1.30 for a number.
func asYAML[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, err
	}
	useBlockStyle(&root)
	text := bytes.NewBufferString("# Written by 'olmcompat docs' (" + Schema + "). Edit the matrix instead.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(&root), encoder.Close())
	return text.Bytes(), err
}

// useBlockStyle changes JSON's flow style to YAML's block style, and unquotes the keys. Lists of scalars
// stay on one line.
func useBlockStyle(node *yaml.Node) {
	for i, child := range node.Content {
		useBlockStyle(child)
		if node.Kind == yaml.MappingNode || child.Kind != yaml.ScalarNode {
			node.Style = 0
		}
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Style = 0
		}
	}
}
