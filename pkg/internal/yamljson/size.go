package yamljson

import (
	"bytes"
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// maxValues bounds the memory of the full parsers, which take some 350 bytes a value.
const maxValues = 400_000

// CheckSize refuses YAML or JSON that may hold too many values to parse.
func (d Document) CheckSize(label string) error {
	if len(d.Text) <= maxValues {
		return nil
	}
	count := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- - "} {
		if count += bytes.Count(d.Text, []byte(mark)); count > maxValues {
			return diag.Unreadable(diag.Position{File: label, Line: d.Line},
				fmt.Sprintf("this object has more than the limit of %d lines, commas and brackets", maxValues),
				"check that it is the right file, and that its objects are separated")
		}
	}
	return nil
}
