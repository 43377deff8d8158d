package yamljson

import (
	"bytes"
	"slices"
)

// AppendShape appends valid JSON with each text but the keys emptied, and without
// the items that then repeat in a list. What is left has the same faults of type.
func AppendShape(out, data []byte) []byte {
	out, _ = appendShape(out, skipSeparators(data))
	return out
}

// maxShapes is how many of a list's items the later ones are compared with.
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
	isObject, distinct, separator := data[0] == '{', kept[:0], ""
	out, rest = append(out, data[0]), skipSeparators(data[1:])
	for ; len(rest) > 0 && rest[0] != '}' && rest[0] != ']' && (!isObject || rest[0] == '"'); separator = "," {
		start := len(out)
		if out = append(out, separator...); isObject {
			end := stringEnd(rest, 0)
			out, rest = append(append(out, rest[:end]...), ':'), skipSeparators(rest[end:])
		}
		if out, rest = appendShape(out, rest); isObject {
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
