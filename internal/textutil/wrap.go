package textutil

import (
	"strings"
	"unicode/utf8"
)

// Wrap breaks text between words into lines of at most width columns, each of which ends in a newline. The first
// starts with lead, and the others are indented as far. A word that is too long gets a line of its own.
func Wrap(lead, text string, width int) string {
	var wrapped strings.Builder
	indent := utf8.RuneCountInString(lead)
	wrapped.WriteString(lead)
	column := indent
	for word := range strings.FieldsSeq(text) {
		length := utf8.RuneCountInString(word)
		switch {
		case column == indent:
		case column+1+length > width:
			wrapped.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		default:
			wrapped.WriteString(" ")
			column++
		}
		wrapped.WriteString(word)
		column += length
	}
	return wrapped.String() + "\n"
}
