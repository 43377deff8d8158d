package yamljson

import (
	"bytes"
	"encoding/json"
)

// CompactJSON encodes a value on one line. Like opm, and unlike [json.Marshal], it does not escape <, > and &.
func CompactJSON[T any](value T) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(data.Bytes(), []byte("\n")), err
}
