package fileio

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

var (
	yamlErrorLine = regexp.MustCompile(`^line (\d+): `)
	wideSpace     = regexp.MustCompile(`:\x{a0}`)
	slashComment  = regexp.MustCompile(`(?m)^[ \t]*//`)
	// An indented fence further down is part of a description.
	fence = regexp.MustCompile("(?m)(\\A\\s*|^)(```|~~~)")
)

const fenceHint = "remove the Markdown fences around the text, and what is outside them"

// JSONHint says how to mend text that is not valid JSON.
func JSONHint(text []byte) string {
	if fence.Match(text) {
		return fenceHint
	}
	return "check the commas, brackets and quotes here"
}

func syntaxError(err error, text []byte, label string) error {
	at := diag.Position{File: label, Line: 1}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := yamlErrorLine.FindStringSubmatch(cause); match != nil {
		at.Line, _ = strconv.Atoi(match[1])
		cause = cause[len(match[0]):]
	}
	hint := "check the indentation, brackets and quotes on this line and just after it"
	switch {
	case strings.Contains(cause, "exceeded max depth"):
		return TooDeepError(at)
	case strings.Contains(cause, "Unicode character escape"):
		hint = `write the character itself, or as \U0001F600; YAML has no pairs such as \ud83d\ude00`
	case strings.Contains(cause, "UTF-8"),
		strings.Contains(cause, "Unicode"),
		strings.Contains(cause, "control characters"):
		at.Line, hint = firstBadLine(text), "save the file as UTF-8 text"
	case fence.Match(text):
		at.Line, hint = lineOf(fence, text), fenceHint
	case wideSpace.Match(text):
		at.Line = lineOf(wideSpace, text)
		hint = "replace the non-breaking space after the colon with a plain one"
	case slashComment.Match(text):
		at.Line = lineOf(slashComment, text)
		hint = "remove the // comment, which neither JSON nor YAML has"
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "tab character"):
		hint = "indent with spaces, not tabs, and quote a value that starts with a symbol"
	case strings.Contains(cause, "comment or line break"):
		hint = `quote a value that starts with ">" or "|"`
	}
	return diag.Unreadable(at, "not valid YAML: "+cause, hint)
}

func lineOf(pattern *regexp.Regexp, text []byte) int {
	return 1 + bytes.Count(text[:pattern.FindIndex(text)[1]], []byte("\n"))
}

func firstBadLine(text []byte) int {
	number := 1
	for line := range bytes.Lines(text) {
		control := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' || r >= 0x7f && r < 0xa0 }
		if !utf8.Valid(line) || bytes.ContainsFunc(line, control) {
			return number
		}
		number++
	}
	return 1
}
