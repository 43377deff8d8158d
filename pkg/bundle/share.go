package bundle

import (
	"unique"
	"unsafe"
)

// shared holds a bundle's claim on content that other bundles have too. Icons,
// descriptions and CRDs repeat from release to release, and would otherwise be
// most of the memory of a long history.
type shared []unique.Handle[string]

func (s *shared) text(text string) string {
	handle := unique.Make(text)
	*s = append(*s, handle)
	return handle.Value()
}

// bytes is text without the copy that a conversion back would make, so nobody may change the result.
func (s *shared) bytes(data []byte) []byte {
	text := s.text(unsafe.String(unsafe.SliceData(data), len(data)))
	return unsafe.Slice(unsafe.StringData(text), len(text))
}
