package fbc

import (
	"bytes"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

var separator = []byte("---")

// checkSeparators finds the places in valid YAML at which opm fails. opm cuts a file at each line that starts
// with "---" before it parses anything, and wants an object in every piece, even in one that is only a comment.
func (r *reader) checkSeparators(text []byte) {
	// Lines are counted only for a finding, since nearly every file has none.
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line += bytes.Count(text[counted:offset], newline)
		counted = offset
		return line
	}
	for start := 0; start < len(text) && r.counts[diag.RuleInvalid] <= maxFindings; {
		// A separator that starts a piece is a part of it, and does not end it.
		end := nextSeparator(text, start)
		if bytes.HasPrefix(text[start:], separator) && hasTextAfterSeparator(text[start:]) {
			r.reportTextAfterSeparator(lineAt(start))
		} else if !yamljson.HasContent(text[start:end]) {
			r.reportEmptyDocument(lineAt(start))
		}
		if end < len(text) && hasTextAfterSeparator(text[end:]) {
			r.reportTextAfterSeparator(lineAt(end))
			return // The rest of that line would be taken for a missing object.
		}
		_, rest, _ := bytes.Cut(text[end:], newline)
		start = len(text) - len(rest)
	}
}

// nextSeparator returns where the first line after start that begins with "---" is, or the length of the text.
func nextSeparator(text []byte, start int) int {
	// Dashes are rarer than line breaks, so they are the faster thing to look for.
	for at := start + 1; at < len(text); at++ {
		found := bytes.Index(text[at:], separator)
		if found < 0 {
			break
		}
		if at += found; text[at-1] == '\n' {
			return at
		}
	}
	return len(text)
}

func hasTextAfterSeparator(text []byte) bool {
	rest, _, _ := bytes.Cut(text[len(separator):], newline)
	rest = bytes.TrimSpace(rest)
	return len(rest) > 0 && rest[0] != '#'
}

func (r *reader) reportEmptyDocument(line int) {
	r.report(diag.Finding{
		Rule: diag.RuleInvalid, Severity: diag.Error, Position: r.at(line),
		Message: "opm takes what starts here for a document with no object, and refuses the catalog",
		Hint:    `remove it with its "---", or move a comment below the "---" of the next object`,
	})
}

func (r *reader) reportTextAfterSeparator(line int) {
	r.report(diag.Finding{
		Rule: diag.RuleInvalid, Severity: diag.Error, Position: r.at(line),
		Message: `opm refuses a line that starts with "---" and goes on with anything but a comment`,
		Hint:    `put "---" on a line of its own`,
	})
}
