package yamljson

import (
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// maxValues limits the memory that the YAML library uses, which is about 350 bytes for each value.
const maxValues = 400_000

// CheckSize returns a [fileio.LimitError] if the document may hold too many values to parse.
func (d Document) CheckSize(label string) error {
	return fileio.CheckValues(d.Text, maxValues, diag.Position{File: label, Line: d.Line})
}
