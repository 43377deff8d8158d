// Package escape keeps users' text as text, in a terminal, Markdown, a shell or YAML.
package escape

import (
	"regexp"
	"strings"
	"unicode"
)

// Line joins text into one line that cannot steer a terminal.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Braces are escaped for the site generators that read {{ and {% before Markdown.
var markdownEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "}", "&#125;", "$", "&#36;",
	`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "#", `\#`, "~", `\~`,
)

var blockStart = regexp.MustCompile(`^(?:([-+=])|(\d*)([.)](?: |$)))`)

// Markdown escapes text for a paragraph, heading, list item or table cell.
func Markdown(text string) string {
	return blockStart.ReplaceAllString(markdownEscapes.Replace(Line(text)), `$2\$1$3`)
}

func isPlainWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_@%+=:,./-", r)
	})
}

// Code is [Markdown] for a name, which is set as code where that needs no escapes.
func Code(name string) string {
	if isPlainWord(name) {
		return "`" + name + "`"
	}
	return Markdown(name)
}

// Fence returns a Markdown code block that nothing in the code can close.
func Fence(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence + "\n"
}

// Command joins words into a POSIX shell command in which each is one argument.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !isPlainWord(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
