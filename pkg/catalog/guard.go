package catalog

import (
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// Guard returns what the release's CSV says of its guard. That is the zero value if it has none.
func (r Release) Guard() (matrix.Guard, error) {
	entry, err := r.Render(r.Image, fbc.MetadataCSV)
	if err != nil {
		return matrix.Guard{}, err
	}
	field := new(streams.FieldReader).Read(&entry, nil)
	return matrix.GuardIn(field.Annotation(matrix.GuardTableAnnotation)), field.Err
}
