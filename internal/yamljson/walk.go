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

// Items yields each item of a JSON array, in the same way as [Fields].
func Items(array []byte) iter.Seq[[]byte] { return Index(nil).Items(array) }

// Fields is like the function [Fields], for an object inside the indexed value.
func (x Index) Fields(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for rest := enterCollection(object, '{'); len(rest) > 0 && rest[0] == '"'; {
			var key, value []byte
			key, rest = cutValue(rest)
			value, rest = x.cutValue(rest)
			if len(key) < 2 || !yield(key[1:len(key)-1], value) {
				return
			}
		}
	}
}

// Items is like the function [Items], for an array inside the indexed value.
func (x Index) Items(array []byte) iter.Seq[[]byte] {
	return func(yield func(item []byte) bool) {
		for rest := enterCollection(array, '['); len(rest) > 0 && rest[0] != ']'; {
			var item []byte
			item, rest = x.cutValue(rest)
			if len(item) == 0 || !yield(item) {
				return
			}
		}
	}
}

// NullValuesOf returns valid, compact JSON with null for each value of key, at any depth.
func NullValuesOf(data []byte, key string) []byte {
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
		// After a backslash, the quote is part of a longer key.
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
	for at := 0; ; at++ {
		if at = indexOfPair(rest, at, '\\', 'u'); at < 0 || len(rest)-at < len(`\u0026`) {
			if len(out) == 0 {
				return data
			}
			return append(out, rest...)
		}
		if c := htmlCharacter(rest[at : at+len(`\u0026`)]); c != 0 && !isEscaped(rest, at) {
			out, rest, at = append(append(out, rest[:at]...), c), rest[at+len(`\u0026`):], -1
		}
	}
}

// htmlCharacter returns the character that an escape stands for, if that is "<", ">" or "&", and otherwise 0.
func htmlCharacter(escape []byte) byte {
	switch string(escape) {
	case `\u003c`:
		return '<'
	case `\u003e`:
		return '>'
	case `\u0026`:
		return '&'
	}
	return 0
}

// isEscaped reports whether an odd number of backslashes comes before a byte.
func isEscaped(data []byte, i int) (escaped bool) {
	for ; i > 0 && data[i-1] == '\\'; i-- {
		escaped = !escaped
	}
	return escaped
}

// First returns the first value of a JSON stream. It goes by brackets and quotes alone, so the caller must
// check that the value is valid.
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

// enterCollection returns data from the first item of its object or array on, or nil if it does not start
// with opener.
func enterCollection(data []byte, opener byte) []byte {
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
			depth--
			if depth == 0 {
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
		if !isEscaped(data, i) {
			return i + 1
		}
		i = skipEscapedQuotes(data, i+1) - 1
	}
}

// Get follows keys into valid JSON. It returns nil if one is missing.
func Get(value []byte, keys ...string) []byte {
	if len(keys) == 0 {
		return value
	}
	return First(Seek(value, keys...))
}

// Seek is like [Get], but also returns everything after the value, which saves the search for its end. The
// result can be passed to [Fields] and [Items].
func Seek(data []byte, keys ...string) []byte {
	for _, wanted := range keys {
		rest := enterCollection(data, '{')
		for data = nil; data == nil && len(rest) > 0 && rest[0] == '"'; {
			var key []byte
			key, rest = cutValue(rest)
			if len(key) > 1 && string(key[1:len(key)-1]) == wanted {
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

// TextBytes is like [Text] for a long string, which it copies only once.
func TextBytes(value []byte) []byte {
	// On an error the result is still right: bad UTF-8 is replaced, and a value that is not a string gives nothing.
	text, _ := jsontext.AppendUnquote(nil, value)
	return text
}

// Key unescapes a key that [Fields] has yielded.
func Key(raw []byte) string {
	if isVerbatim(raw) {
		return string(raw)
	}
	return Text(slices.Concat([]byte(`"`), raw, []byte(`"`)))
}

func isVerbatim(raw []byte) bool { return bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) }
