package main

import (
	"io"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// screen escapes control characters on their way to a terminal. Any message may quote
// a user's file, and the terminal would act on the escape sequences in it.
type screen struct {
	raw   io.Writer
	mutex sync.Mutex
	// partial is the start of a character that the last write cut in two.
	partial []byte
}

var control = regexp.MustCompile(`\r\n|[^\P{Cc}\t\n]`)

func (s *screen) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	text := slices.Concat(s.partial, data)
	whole := len(text)
	if whole > 0 && !utf8.FullRune(text[whole-1:]) { // no control character has more than two bytes
		whole--
	}
	s.partial = text[whole:]
	_, err := io.WriteString(s.raw, control.ReplaceAllStringFunc(string(text[:whole]), func(found string) string {
		if found == "\r\n" {
			return found
		}
		return diag.Printable(found)
	}))
	if err != nil {
		return 0, err
	}
	return len(data), nil
}

// unscreened returns the writer under the escaping, for colours and progress, which need control characters.
func unscreened(w io.Writer) io.Writer {
	if s, ok := w.(*screen); ok {
		return s.raw
	}
	return w
}
