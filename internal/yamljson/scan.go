package yamljson

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Most of a CRD is indentation and prose, so these loops take eight bytes a
// step. Each mask has the high bit set of the first byte that matches.
const (
	eachByte = 0x0101010101010101
	highBits = 0x8080808080808080
)

func below(word uint64, limit byte) uint64 { return (word - eachByte*uint64(limit)) &^ word & highBits }

func equal(word uint64, c byte) uint64 { return below(word^(eachByte*uint64(c)), 1) }

// skipSpaces returns the first index from i on that is no space. There must be one.
func skipSpaces(text []byte, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if other := binary.LittleEndian.Uint64(text[i:]) ^ (eachByte * ' '); other != 0 {
			return i + bits.TrailingZeros64(other)/8
		}
	}
	for text[i] == ' ' {
		i++
	}
	return i
}

// skipPlainWords moves i on, but not past a byte in stopsPlain.
func skipPlainWords(text []byte, i int) int {
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		if stop := below(word, ' ') | equal(word, ':') | equal(word, '#'); stop != 0 {
			return i + bits.TrailingZeros64(stop)/8
		}
	}
	return i
}

func trimSpaces(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// verbatimLength returns how many leading bytes are printable ASCII that JSON does not escape.
func verbatimLength(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		// '"' and '&' differ in one bit, as do '<' and '>'.
		special := below(word, ' ') | (word|(word+eachByte))&highBits |
			equal(word|eachByte*4, '&') | equal(word|eachByte*2, '>') | equal(word, '\\')
		if special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	for i < len(text) && text[i]-' ' < 0x7f-' ' && jsonEscapes[text[i]] == "" {
		i++
	}
	return i
}

var jsonEscapes = [utf8.RuneSelf]string{'"': `\"`, '\\': `\\`, '\t': `\t`, '<': `\u003c`, '>': `\u003e`, '&': `\u0026`}

// appendEscaped appends part of one line as encoding/json would write it. It
// reports false for a character that YAML forbids or treats specially.
func appendEscaped(out, text []byte) ([]byte, bool) {
	for {
		length := verbatimLength(text)
		out = append(out, text[:length]...)
		if text = text[length:]; len(text) == 0 {
			return out, true
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r < utf8.RuneSelf && jsonEscapes[r] != "":
			out = append(out, jsonEscapes[r]...)
		case size > 1 && isOrdinary(r):
			out = append(out, text[:size]...)
		default:
			return out, false
		}
		text = text[size:]
	}
}

// isOrdinary reports whether a character beyond ASCII is neither a control, a line break nor a byte-order mark.
func isOrdinary(r rune) bool {
	return r >= 0xa0 && r != '\u2028' && r != '\u2029' && r != '\ufeff' && r != 0xfffe && r != 0xffff
}
