package yamljson

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Most of a CRD is indentation and prose, so the loops in this file test eight bytes at a time, as one
// little-endian word. Multiplying by eachByte repeats a byte across a word.
const (
	eachByte = 0x0101010101010101
	highBits = 0x8080808080808080
)

// bytesBelow returns a mask whose lowest set bit is in the first byte of word that is less than limit, or 0.
func bytesBelow(word uint64, limit byte) uint64 {
	return (word - eachByte*uint64(limit)) &^ word & highBits
}

// bytesEqual is like [bytesBelow] for the first byte that equals c.
func bytesEqual(word uint64, c byte) uint64 { return bytesBelow(word^(eachByte*uint64(c)), 1) }

// everyByteEqual returns a mask with the high bit of each byte of word that equals c.
func everyByteEqual(word uint64, c byte) uint64 {
	word ^= eachByte * uint64(c)
	return ^((word&^highBits + (highBits - eachByte)) | word) & highBits
}

// skipEscapedQuotes advances i, which is at least 2, over the text of a JSON string. It may stop early, but never
// passes the closing quote. It is for JSON inside a string, as in alm-examples, which has a quote every few bytes.
func skipEscapedQuotes(data []byte, i int) int {
	for ; i+8 <= len(data); i += 8 {
		near := data[i-2 : i+8]
		quotes := everyByteEqual(binary.LittleEndian.Uint64(near[2:]), '"')
		escaped := everyByteEqual(binary.LittleEndian.Uint64(near[1:]), '\\') &^
			everyByteEqual(binary.LittleEndian.Uint64(near), '\\')
		if stop := quotes &^ escaped; stop != 0 {
			return i + bits.TrailingZeros64(stop)/8
		}
	}
	return i
}

// indexOfPair returns the first index from i on at which one byte is followed by another, or -1.
// bytes.Index is slow where the first of them is common.
func indexOfPair(text []byte, i int, first, second byte) int {
	for ; i+9 <= len(text); i += 8 {
		near := text[i : i+9]
		differs := (binary.LittleEndian.Uint64(near) ^ eachByte*uint64(first)) |
			(binary.LittleEndian.Uint64(near[1:]) ^ eachByte*uint64(second))
		if found := bytesBelow(differs, 1); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for ; i+1 < len(text); i++ {
		if text[i] == first && text[i+1] == second {
			return i
		}
	}
	return -1
}

// skipSpaces returns the index of the first byte from i on that is not a space. There must be one.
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

// skipPlainWords advances i quickly over the text of an unquoted scalar. It may stop early, but never passes
// a byte in stopsPlain.
func skipPlainWords(text []byte, i int) int {
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		if stop := bytesBelow(word, ' ') | bytesEqual(word, ':') | bytesEqual(word, '#'); stop != 0 {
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
		special := bytesBelow(word, ' ') | (word|(word+eachByte))&highBits |
			bytesEqual(word|eachByte*4, '&') | bytesEqual(word|eachByte*2, '>') | bytesEqual(word, '\\')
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
		text = text[length:]
		if len(text) == 0 {
			return out, true
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r < utf8.RuneSelf && jsonEscapes[r] != "":
			out = append(out, jsonEscapes[r]...)
		case size > 1 && isPrintable(r):
			out = append(out, text[:size]...)
		default:
			return out, false
		}
		text = text[size:]
	}
}

// isPrintable reports whether a non-ASCII character is neither a control character, a line break nor a
// byte-order mark.
func isPrintable(r rune) bool {
	return r >= 0xa0 && r != '\u2028' && r != '\u2029' && r != '\ufeff' && r != 0xfffe && r != 0xffff
}
