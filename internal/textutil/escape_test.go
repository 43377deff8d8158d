package textutil

import "testing"

func TestMarkdownStartsNoBlock(t *testing.T) {
	for text, want := range map[string]string{
		"1. first":       `1\. first`,
		"- item":         `\- item`,
		"1.4 migrates":   "1.4 migrates",
		"# a\n\n> b":     `\# a &gt; b`,
		`a\|b ![c](d.e)`: `a\\\|b !\[c\](d.e)`,
	} {
		if got := EscapeMarkdown(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
