package yamljson

import (
	"bytes"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Fields yields each key of a JSON object, still escaped but without its
// quotes, and its value. The JSON must be valid. Nothing is copied, and any
// other kind of value yields nothing.
func Fields(object []byte) iter.Seq2[[]byte, []byte] { return Index(nil).Fields(object) }

// Items is [Fields] for a JSON array.
func Items(array []byte) iter.Seq[[]byte] { return Index(nil).Items(array) }

// Fields is [Fields] for an object in the indexed value.
func (x Index) Fields(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for rest := inside(object, '{'); len(rest) > 0 && rest[0] == '"'; {
			var key, value []byte
			key, rest = cutValue(rest)
			if value, rest = x.cutValue(rest); len(key) < 2 || !yield(key[1:len(key)-1], value) {
				return
			}
		}
	}
}

// Items is [Items] for an array in the indexed value.
func (x Index) Items(array []byte) iter.Seq[[]byte] {
	return func(yield func(item []byte) bool) {
		for rest := inside(array, '['); len(rest) > 0 && rest[0] != ']'; {
			var item []byte
			if item, rest = x.cutValue(rest); len(item) == 0 || !yield(item) {
				return
			}
		}
	}
}

// Without returns valid, compact JSON with null for each value of key, at any depth.
func Without(data []byte, key string) []byte {
	label := []byte(`"` + key + `":`)
	var kept []byte
	for {
		at := bytes.Index(data, label)
		if at < 0 && kept == nil {
			return data
		}
		if at < 0 {
			return append(kept, data...)
		}
		// Otherwise the first quote is an escaped one inside a longer key.
		isKey := at > 0 && data[at-1] != '\\'
		kept, data = append(kept, data[:at+len(label)]...), data[at+len(label):]
		if isKey {
			value, _ := cutValue(data)
			kept, data = append(kept, "null"...), data[len(value):]
		}
	}
}

// UnescapeHTML rewrites valid JSON in place with "<", ">" and "&" as themselves,
// which is how opm holds what it has read from a catalog.
func UnescapeHTML(data []byte) []byte {
	out, rest := data[:0], data
	for {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 || len(rest)-at < len(`\u0026`) {
			return append(out, rest...)
		}
		out, rest = append(out, rest[:at]...), rest[at:]
		switch string(rest[:6]) {
		case `\u003c`:
			out, rest = append(out, '<'), rest[6:]
		case `\u003e`:
			out, rest = append(out, '>'), rest[6:]
		case `\u0026`:
			out, rest = append(out, '&'), rest[6:]
		default:
			out, rest = append(out, rest[:2]...), rest[2:]
		}
	}
}

// First returns the value that a stream of JSON starts with, by its brackets
// alone: the caller has to check that it is valid.
func First(stream []byte) []byte {
	value, _ := cutValue(stream)
	return value
}

// Depth returns how deeply valid JSON is nested.
func Depth(data []byte) (deepest int) {
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = stringEnd(data, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		}
	}
	return deepest
}

func inside(data []byte, opener byte) []byte {
	if data = skipSeparators(data); len(data) == 0 || data[0] != opener {
		return nil
	}
	return skipSeparators(data[1:])
}

func skipSeparators(data []byte) []byte {
	for len(data) > 0 && isSeparator(data[0]) {
		data = data[1:]
	}
	return data
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// cutValue returns the value that data starts with, and the start of the next one.
func cutValue(data []byte) (value, rest []byte) {
	end := 0
	for depth := 0; end < len(data); {
		switch c := data[end]; {
		case c == '"':
			end = stringEnd(data, end)
			continue
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == '}' || c == ']' || isSeparator(c)):
			return data[:end:end], skipSeparators(data[end:])
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return data[: end+1 : end+1], skipSeparators(data[end+1:])
			}
		}
		end++
	}
	return data, nil
}

// stringEnd returns the index after the string that opens at start.
func stringEnd(data []byte, start int) int {
	for i := start + 1; ; i++ {
		next := bytes.IndexByte(data[i:], '"')
		if next < 0 {
			return len(data)
		}
		i += next
		backslashes := 0
		for data[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// Get follows keys into valid JSON. It returns nil if one is missing.
func Get(value []byte, keys ...string) []byte {
	if len(keys) == 0 {
		return value
	}
	return First(From(value, keys...))
}

// From is [Get] with all that follows the value, which [Fields] and [Items] ignore. It spares the search for its end.
func From(data []byte, keys ...string) []byte {
	for _, wanted := range keys {
		rest := inside(data, '{')
		for data = nil; data == nil && len(rest) > 0 && rest[0] == '"'; {
			var key []byte
			if key, rest = cutValue(rest); len(key) > 1 && string(key[1:len(key)-1]) == wanted {
				data = rest
			} else {
				_, rest = cutValue(rest)
			}
		}
	}
	return data
}

// Text returns a JSON string's value, and "" for anything else.
func Text(value []byte) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if raw := value[1 : len(value)-1]; isVerbatim(raw) {
		return string(raw)
	}
	return string(TextBytes(value))
}

// TextBytes is [Text] for a long string, which it copies only once.
func TextBytes(value []byte) []byte {
	text, _ := jsontext.AppendUnquote(nil, value) // it replaces bad UTF-8, and gives nothing for what is no string
	return text
}

// Key is [Text] for a key from [Fields].
func Key(raw []byte) string {
	if isVerbatim(raw) {
		return string(raw)
	}
	return Text(slices.Concat([]byte(`"`), raw, []byte(`"`)))
}

func isVerbatim(raw []byte) bool { return bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) }
