package main

import (
	"strings"
	"testing"
)

func TestTheScreenEscapesControlsWhereverAWriteEnds(t *testing.T) {
	const text, want = "é\t😀\x1b[2J\u009b\a\rx\x7f\n", "é\t😀" + `\x1b[2J\u009b\a\rx\x7f` + "\n"
	for cut := range len(text) {
		var got strings.Builder
		s := &screen{raw: &got}
		for _, part := range []string{text[:cut], text[cut:], "dos\r\n"} {
			if n, err := s.Write([]byte(part)); n != len(part) || err != nil {
				t.Fatal(n, err)
			}
		}
		if got.String() != want+"dos\r\n" {
			t.Errorf("cut at %d: got %q", cut, &got)
		}
	}
}
