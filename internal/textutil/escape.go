package textutil

import (
	"regexp"
	"strings"
	"unicode"
)

// EscapeLine joins text into one line, and removes the control characters that a terminal would act on.
func EscapeLine(text string) string {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(text, isBreak), " ")
}

// Braces are escaped for the site generators that read {{ and {% before Markdown.
var markdownEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "}", "&#125;", "$", "&#36;",
	`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "#", `\#`, "~", `\~`,
)

// blockStart matches what Markdown would take for the start of a list or a heading.
var blockStart = regexp.MustCompile(`^(?:([-+=])|(\d*)([.)](?: |$)))`)

// EscapeMarkdown escapes text for a paragraph, heading, list item or table cell.
func EscapeMarkdown(text string) string {
	return blockStart.ReplaceAllString(markdownEscapes.Replace(EscapeLine(text)), `$2\$1$3`)
}

func isPlainWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') &&
			!strings.ContainsRune("_@%+=:,./-", r)
	})
}

// MarkdownCode formats a name as inline code, or escapes it as plain text if it has special characters.
func MarkdownCode(name string) string {
	if isPlainWord(name) {
		return "`" + name + "`"
	}
	return EscapeMarkdown(name)
}

// MarkdownFence returns a Markdown code block that nothing in the code can close.
func MarkdownFence(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence + "\n"
}

// ShellCommand joins words into a POSIX shell command in which each is one argument.
func ShellCommand(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !isPlainWord(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
