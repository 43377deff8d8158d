package yamljson

import (
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// maxValues bounds the memory of the full parsers, which take some 350 bytes a value.
const maxValues = 400_000

// CheckSize refuses YAML or JSON that may hold too many values to parse.
func (d Document) CheckSize(label string) error {
	return fileio.CheckValues(d.Text, maxValues, diag.Position{File: label, Line: d.Line})
}
