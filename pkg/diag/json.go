package diag

import (
	"encoding/json"
	"io"
)

// WriteJSON writes {"findings": [...]}. Every field is present, and no list is null.
func WriteJSON(w io.Writer, findings []Finding) error {
	listed := append([]Finding{}, findings...)
	for i := range listed {
		if listed[i].Versions == nil {
			listed[i].Versions = []string{}
		}
	}
	return encodeJSON(w, struct {
		Findings []Finding `json:"findings"`
	}{listed})
}

func encodeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
