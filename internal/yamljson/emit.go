package yamljson

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"unicode"
)

// emitter is the fast path from JSON to YAML. Its methods return false to leave the document to the
// library, which they do for a repeated, long or non-ASCII key, and for rare control characters.
type emitter struct {
	out []byte
	// fields is a stack that holds the fields of every object that is being written.
	fields  []field
	depth   int
	scratch []byte
}

type field struct{ key, value []byte }

// maxSimpleKey is the longest key that is written without "?".
const maxSimpleKey = 128

func (e *emitter) document(data []byte) bool {
	data = bytes.TrimSpace(data)
	return len(data) > len("{}") && data[0] == '{' && e.value(data, 0)
}

// value writes data from the current column to the end of its last line.
// Any further lines are indented by indent.
func (e *emitter) value(data []byte, indent int) (ok bool) {
	e.depth++
	if e.depth > maxDepth {
		return false
	}
	switch {
	case isCollection(data, '{'):
		ok = e.mapping(data, indent)
	case isCollection(data, '['):
		ok = e.sequence(data, indent)
	default:
		ok = e.scalar(data, indent)
		if e.out[len(e.out)-1] != '\n' {
			e.out = append(e.out, '\n')
		}
	}
	e.depth--
	return ok
}

// isCollection reports whether data starts with the given bracket and is not empty. An empty object or array
// is written like a scalar.
func isCollection(data []byte, opener byte) bool { return data[0] == opener && len(data) > 2 }

func (e *emitter) mapping(object []byte, indent int) bool {
	first := len(e.fields)
	for key, value := range Fields(object) {
		if len(key) > maxSimpleKey || verbatimLength(key) < len(key) {
			return false
		}
		e.fields = append(e.fields, field{key, value})
	}
	fields := e.fields[first:]
	slices.SortFunc(fields, func(a, b field) int { return compareKeys(a.key, b.key) })
	for i, f := range fields {
		if i > 0 {
			if bytes.Equal(f.key, fields[i-1].key) {
				return false
			}
			e.pad(indent)
		}
		if !e.text(f.key, noFolding) || !e.memberValue(f.value, indent) {
			return false
		}
	}
	e.fields = e.fields[:first]
	return true
}

// memberValue writes the colon and the value that follow a key. A list is not indented under its key.
func (e *emitter) memberValue(value []byte, indent int) bool {
	e.out = append(e.out, ':')
	if !isCollection(value, '[') {
		indent += 2
	}
	if isCollection(value, '[') || isCollection(value, '{') {
		e.newline(indent)
	} else {
		e.out = append(e.out, ' ')
	}
	return e.value(value, indent)
}

func (e *emitter) sequence(array []byte, indent int) bool {
	padding := 0
	for item := range Items(array) {
		e.pad(padding)
		e.out = append(e.out, "- "...)
		if !e.value(item, indent+2) {
			return false
		}
		padding = indent
	}
	return true
}

func (e *emitter) scalar(data []byte, indent int) bool {
	switch c := data[0]; {
	case c == '"':
		text, ok := e.unescape(data[1 : len(data)-1])
		return ok && e.text(text, indent)
	case c != '-' && !isDigit(c), classifyScalar(data) == kindInteger:
		e.out = append(e.out, data...)
		return true
	}
	number, err := strconv.ParseFloat(string(data), 64)
	e.out = strconv.AppendFloat(e.out, number, 'g', -1, 64)
	return err == nil && bytes.ContainsAny(data, ".eE")
}

func (e *emitter) pad(indent int) {
	for range indent {
		e.out = append(e.out, ' ')
	}
}

func (e *emitter) newline(indent int) {
	e.out = append(e.out, '\n')
	e.pad(indent)
}

// compareKeys orders ASCII keys as opm's YAML library does. At the first difference, letters come after other
// characters, and runs of digits compare as numbers.
func compareKeys(a, b []byte) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	if i == len(a) || i == len(b) {
		return cmp.Compare(len(a), len(b))
	}
	switch letterA, letterB := unicode.IsLetter(rune(a[i])), unicode.IsLetter(rune(b[i])); {
	case letterA && letterB:
		return cmp.Compare(a[i], b[i])
	case letterA:
		return 1
	case letterB:
		return -1
	}
	// A zero counts only in the middle of a number.
	var carried int64
	shared := bytes.TrimRight(a[:i], "0")
	if (a[i] == '0' || b[i] == '0') && len(shared) > 0 && isDigit(shared[len(shared)-1]) {
		carried = 1
	}
	numberA, lengthA := leadingNumber(a[i:], carried)
	numberB, lengthB := leadingNumber(b[i:], carried)
	return cmp.Or(cmp.Compare(numberA, numberB), cmp.Compare(lengthA, lengthB), cmp.Compare(a[i], b[i]))
}

// leadingNumber appends the digits at the start of text to number, and returns the result and how many there
// are.
func leadingNumber(text []byte, number int64) (_ int64, length int) {
	for ; length < len(text) && isDigit(text[length]); length++ {
		number = number*10 + int64(text[length]-'0')
	}
	return number, length
}
