package yamljson

import (
	"bytes"
	"slices"
)

// AppendShape appends a skeleton of valid JSON: every string but the keys is emptied, and list items that
// then repeat are dropped. Decoding the skeleton finds the same type errors as decoding the whole, but
// faster.
func AppendShape(out, data []byte) []byte {
	out, _ = appendShape(out, skipSeparators(data))
	return out
}

// maxShapes limits how many distinct items of a list are remembered, to compare later items with.
const maxShapes = 16

func appendShape(out, data []byte) (shape, rest []byte) {
	switch {
	case len(data) == 0:
		return out, nil
	case data[0] == '"':
		return append(out, `""`...), skipSeparators(data[stringEnd(data, 0):])
	case data[0] != '{' && data[0] != '[':
		value, rest := cutValue(data)
		return append(out, value...), rest
	}
	var kept [maxShapes][]byte
	distinct := kept[:0]
	isObject := data[0] == '{'
	separator := ""
	out, rest = append(out, data[0]), skipSeparators(data[1:])
	for ; len(rest) > 0 && rest[0] != '}' && rest[0] != ']' && (!isObject || rest[0] == '"'); separator = "," {
		start := len(out)
		out = append(out, separator...)
		if isObject {
			end := stringEnd(rest, 0)
			out, rest = append(append(out, rest[:end]...), ':'), skipSeparators(rest[end:])
		}
		out, rest = appendShape(out, rest)
		if isObject {
			continue
		}
		item := out[start+len(separator):]
		if slices.ContainsFunc(distinct, func(earlier []byte) bool { return bytes.Equal(earlier, item) }) {
			out = out[:start]
		} else if len(distinct) < maxShapes {
			distinct = append(distinct, item)
		}
	}
	if len(rest) == 0 {
		return out, nil
	}
	return append(out, rest[0]), skipSeparators(rest[1:])
}
