package bundle

import (
	"unique"
	"unsafe"
)

// interner lets bundles share one copy of equal content, and keeps that copy alive for as long as its bundle.
// Icons, descriptions and CRDs repeat from release to release, and would otherwise take most of the memory of
// a long history.
type interner []unique.Handle[string]

// text returns the shared copy of a string.
func (s *interner) text(text string) string {
	handle := unique.Make(text)
	*s = append(*s, handle)
	return handle.Value()
}

// bytes returns the shared copy of data. It is the memory of a string, so it must never be changed.
func (s *interner) bytes(data []byte) []byte {
	text := s.text(unsafe.String(unsafe.SliceData(data), len(data)))
	return unsafe.Slice(unsafe.StringData(text), len(text))
}
