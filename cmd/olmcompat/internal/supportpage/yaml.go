package supportpage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// YAML gives what the table marshals to, for a site that takes its data in that syntax.
func (t *Table) YAML() ([]byte, error) { return asYAML(t) }

// Kiali gives the matrix's rows in the shape of Kiali's table of Istio versions, which init can import.
// Its ranges are the matrix's own, so an open one stays open.
func (t *Table) Kiali() ([]byte, error) {
	type row struct {
		Operand  string `json:"meshVersion"`
		Releases string `json:"kialiVersions"`
		Notes    string `json:"notes,omitempty"`
	}
	rows, words := []row{}, strings.NewReplacer("..", "-", "+", " and higher")
	for _, column := range newestFirst(t.Istio) {
		v, err := t.matrix.Operand().Parse(column.Version)
		if err != nil {
			return nil, err
		}
		releases, notes := t.matrix.ReleasesWith(t.matrix.Operand(), v), strings.Join(column.Notes, " ")
		if releases.IsEmpty() {
			continue // only a stream serves it
		}
		if ended := fmt.Sprintf(
			"%s %s is out of support.",
			t.Operand.Title,
			column.Version,
		); column.EOL &&
			!strings.Contains(notes, ended) {
			notes = ended + " " + notes
		}
		var avoided version.Set
		for _, withdrawal := range t.matrix.Avoid {
			avoided = avoided.Union(withdrawal.Operator.Intersect(releases))
		}
		if !avoided.IsEmpty() && !strings.Contains(strings.ToLower(notes), "avoid") {
			notes += " Avoid " + words.Replace(avoided.String()) + "."
		}
		if releases.Contains(version.Version{}) && len(t.project.Releases) > 0 { // that shape has no open start
			releases = releases.Without(belowMinor(t.project.Releases[0].Version))
		}
		rows = append(
			rows,
			row{column.Version, words.Replace(releases.String()), strings.Join(strings.Fields(notes), " ")},
		)
	}
	return asYAML(map[string][]row{"versionRange": rows})
}

func belowMinor(v version.Version) version.Set {
	return version.Below(v).Without(version.MinorOf(v).Set())
}

// asYAML keeps the quotes around every text, so that no reader takes 1.30 for a number.
func asYAML[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	var root yaml.Node
	if err = errors.Join(err, yaml.Unmarshal(data, &root)); err != nil {
		return nil, err
	}
	unfold(&root)
	text := bytes.NewBufferString("# Written by 'olmcompat docs' (" + Schema + "). Edit the matrix instead.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(&root), encoder.Close())
	return text.Bytes(), err
}

// unfold leaves only lists of texts on one line.
func unfold(node *yaml.Node) {
	for i, child := range node.Content {
		if unfold(child); node.Kind == yaml.MappingNode || child.Kind != yaml.ScalarNode {
			node.Style = 0
		}
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Style = 0
		}
	}
}
