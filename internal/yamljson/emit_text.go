package yamljson

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// foldAfter is the column past which a line is folded at the next space.
	foldAfter = 80
	// noFolding stands for the indentation of a key, which stays on one line.
	noFolding = -1
)

// unescape returns the text of a JSON string. The result is valid until the next call.
func (e *emitter) unescape(escaped []byte) ([]byte, bool) {
	if bytes.IndexByte(escaped, '\\') < 0 {
		return escaped, true
	}
	text := e.scratch[:0]
	for {
		before, after, found := bytes.Cut(escaped, []byte(`\`))
		text = append(text, before...)
		if !found {
			e.scratch = text
			return text, true
		}
		if i := strings.IndexByte(`"\ntr`, after[0]); i >= 0 {
			text, escaped = append(text, "\"\\\n\t\r"[i]), after[1:]
			continue
		}
		if after[0] != 'u' {
			return nil, false
		}
		code, err := strconv.ParseUint(string(after[1:5]), 16, 16)
		if err != nil || !utf8.ValidRune(rune(code)) {
			return nil, false
		}
		text, escaped = utf8.AppendRune(text, rune(code)), after[5:]
	}
}

// text writes a string in the style that opm's YAML library would choose.
func (e *emitter) text(text []byte, indent int) bool {
	needsEscapes, ok := scanCharacters(text)
	if !ok {
		return false
	}
	if bytes.IndexByte(text, '\n') >= 0 {
		if needsEscapes || text[len(text)-1] == ' ' || bytes.Contains(text, []byte(" \n")) {
			e.folded(text, '"', indent)
		} else {
			e.literal(text, indent)
		}
		return true
	}
	switch kind := classifyScalar(text); {
	case kind == kindUnknown:
		return false
	case needsEscapes || kind != kindText || looksLikeTime(text):
		e.folded(text, '"', indent)
	case needsQuotes(text):
		e.folded(text, '\'', indent)
	default:
		e.folded(text, 0, indent)
	}
	return true
}

// scanCharacters reports whether text has characters that can be written only in double quotes. ok is false
// if it has one that the emitter does not handle.
func scanCharacters(text []byte) (needsEscapes, ok bool) {
	for {
		text = text[verbatimLength(text):]
		if len(text) == 0 {
			return needsEscapes, true
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\t' || r == '\r' || r > 0xffff:
			needsEscapes = true
		case r == '\n', r < utf8.RuneSelf && jsonEscapes[r] != "", size > 1 && isPrintable(r):
		default:
			return false, false
		}
		text = text[size:]
	}
}

// needsQuotes reports whether YAML would read part of text as syntax if it were not quoted.
func needsQuotes(text []byte) bool {
	first, last := text[0], text[len(text)-1]
	return first == ' ' || last == ' ' || last == ':' || strings.IndexByte(indicators, first) >= 0 ||
		(first == '-' || first == '?') && (len(text) == 1 || text[1] == ' ') ||
		bytes.HasPrefix(text, []byte("---")) || bytes.HasPrefix(text, []byte("...")) ||
		bytes.Contains(text, []byte(": ")) || bytes.IndexByte(text, '#') >= 0 && bytes.Contains(text, []byte(" #"))
}

var sexagesimal = regexp.MustCompile(`^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$`)

// timestampLayouts are the forms of a YAML 1.1 timestamp.
var timestampLayouts = []string{"2006-1-2", "2006-1-2T15:4:5Z07:00", "2006-1-2t15:4:5Z07:00", "2006-1-2 15:4:5"}

// looksLikeTime reports whether some YAML reader would take text for a date or for 1:30:00.
func looksLikeTime(text []byte) bool {
	if c := text[0]; !isDigit(c) && c != '-' && c != '+' {
		return false
	}
	if len(text) > 4 && text[4] == '-' {
		for _, layout := range timestampLayouts {
			if _, err := time.Parse(layout, string(text)); err == nil {
				return true
			}
		}
	}
	return bytes.IndexByte(text, ':') >= 0 && sexagesimal.Match(text)
}

// folded writes text bare or in quotes, breaking long lines at single spaces.
func (e *emitter) folded(text []byte, quote byte, indent int) {
	if quote == 0 && bytes.IndexByte(text, ' ') < 0 {
		e.out = append(e.out, text...)
		return
	}
	// Only indentation and an ASCII key come before a scalar on its line.
	column := len(e.out) - bytes.LastIndexByte(e.out, '\n') - 1
	if quote != 0 {
		e.out, column = append(e.out, quote), column+1
	}
	for i := 0; i < len(text); {
		before := len(e.out)
		switch c := text[i]; {
		case c == ' ' && column > foldAfter && indent != noFolding && canFold(text, i, quote):
			e.newline(indent)
			i++
			if text[i] == ' ' {
				e.out = append(e.out, '\\')
			}
			column = len(e.out) - before - 1
		case c < utf8.RuneSelf && (quote == 0 || c != quote && c != '\\' && c >= ' '):
			e.out, column, i = append(e.out, c), column+1, i+1
		default:
			r, size := utf8.DecodeRune(text[i:])
			e.out = appendQuotedRune(e.out, r, quote)
			column, i = column+utf8.RuneCount(e.out[before:]), i+size
		}
	}
	if quote != 0 {
		e.out = append(e.out, quote)
	}
}

// canFold reports whether the space at i can be replaced by a line break without changing the text.
func canFold(text []byte, i int, quote byte) bool {
	return i > 0 && i < len(text)-1 && text[i-1] != ' ' && (quote == '"' || text[i+1] != ' ')
}

func appendQuotedRune(out []byte, r rune, quote byte) []byte {
	switch escape := strings.IndexRune("\"\\\n\t\r", r); {
	case quote == '\'' && r == '\'':
		return append(out, "''"...)
	case quote == '"' && escape >= 0:
		return append(out, '\\', `"\ntr`[escape])
	case r > 0xffff:
		return fmt.Appendf(out, `\U%08X`, r)
	}
	return utf8.AppendRune(out, r)
}

// literal writes text of several lines as a "|" block scalar.
func (e *emitter) literal(text []byte, indent int) {
	e.out = append(e.out, '|')
	if text[0] == ' ' || text[0] == '\n' {
		e.out = append(e.out, '2')
	}
	if text[len(text)-1] != '\n' {
		e.out = append(e.out, '-')
	} else if len(text) == 1 || text[len(text)-2] == '\n' {
		e.out = append(e.out, '+')
	}
	e.out = append(e.out, '\n')
	for line := range bytes.Lines(text) {
		if line[0] != '\n' {
			e.pad(indent)
		}
		e.out = append(e.out, line...)
	}
}
