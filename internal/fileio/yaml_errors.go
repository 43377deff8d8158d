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
	yamlErrorLine    = regexp.MustCompile(`^line (\d+): `)
	nonBreakingSpace = regexp.MustCompile(`:\x{a0}`)
	slashComment     = regexp.MustCompile(`(?m)^[ \t]*//`)
	// A fence that is indented and not at the start of the file is part of a description.
	markdownFence = regexp.MustCompile("(?m)(\\A\\s*|^)(```|~~~)")
)

const fenceHint = "remove the Markdown fences around the text, and what is outside them"

// JSONHint returns advice on how to correct text that is not valid JSON.
func JSONHint(text []byte) string {
	if markdownFence.Match(text) {
		return fenceHint
	}
	return "check the commas, brackets and quotes here"
}

// SplitYAMLError separates an error of the YAML library into its line, which is 1 if it names none, and its cause.
// The library gives both only as text, so this file is the one place that depends on its wording.
func SplitYAMLError(err error) (line int, cause string) {
	cause = strings.TrimPrefix(err.Error(), "yaml: ")
	match := yamlErrorLine.FindStringSubmatch(cause)
	if match == nil {
		return 1, cause
	}
	line, _ = strconv.Atoi(match[1])
	return line, cause[len(match[0]):]
}

// syntaxError turns an error of the YAML library into one with a position and a hint for the likely mistake.
func syntaxError(err error, text []byte, label string) error {
	line, cause := SplitYAMLError(err)
	at := diag.Position{File: label, Line: line}
	hint := "check the indentation, brackets and quotes on this line and just after it"
	switch {
	case strings.Contains(cause, "exceeded max depth"):
		return TooDeepError(at)
	case strings.Contains(cause, "Unicode character escape"):
		hint = `write the character itself, or as \U0001F600; YAML has no pairs such as \ud83d\ude00`
	case strings.Contains(cause, "UTF-8"),
		strings.Contains(cause, "Unicode"),
		strings.Contains(cause, "control characters"):
		at.Line = firstBadLine(text)
		hint = "save the file as UTF-8 text"
	case markdownFence.Match(text):
		at.Line = lineOf(markdownFence, text)
		hint = fenceHint
	case nonBreakingSpace.Match(text):
		at.Line = lineOf(nonBreakingSpace, text)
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

// lineOf returns the line of the first match of a pattern, which must match.
func lineOf(pattern *regexp.Regexp, text []byte) int {
	return 1 + bytes.Count(text[:pattern.FindIndex(text)[1]], []byte("\n"))
}

// firstBadLine returns the first line that has invalid UTF-8 or a control character, or else 1.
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
