package fileio

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ByteOrderMark is the byte-order mark with which a file starts, or "".
type ByteOrderMark string

// These are the byte-order marks that [Decode] knows.
const (
	UTF8    ByteOrderMark = "\xef\xbb\xbf"
	UTF16LE ByteOrderMark = "\xff\xfe"
	UTF16BE ByteOrderMark = "\xfe\xff"
)

var encodings = map[ByteOrderMark]encoding.Encoding{
	UTF8:    unicode.UTF8BOM,
	UTF16LE: unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	UTF16BE: unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Encoding is how a text file was saved, and so how an edit must save it.
type Encoding struct {
	Mark ByteOrderMark
	CRLF bool
}

// IsUTF16 reports whether the file is saved as UTF-16, which opm and OLM misread.
func (e Encoding) IsUTF16() bool { return e.Mark == UTF16LE || e.Mark == UTF16BE }

// Decode returns the text as UTF-8 with LF line ends and no byte-order mark,
// and how it was saved. Clean text is returned without a copy.
func Decode(data []byte) (text []byte, saved Encoding) {
	text = data
	for mark := range encodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			saved.Mark = mark
			// The decoder does not fail: it replaces what it cannot read.
			text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		}
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		saved.CRLF = bytes.Contains(text, []byte("\r\n"))
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return text, saved
}

// Encode undoes [Decode].
func (e Encoding) Encode(text []byte) []byte {
	if e.CRLF {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if e.Mark != "" {
		text, _ = encodings[e.Mark].NewEncoder().Bytes(text) // a Unicode encoding can represent any text
	}
	return text
}
