package diag

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// severityColours holds the ANSI code for each severity: bold red, yellow and cyan.
var severityColours = map[Severity]string{Error: "1;31", Warning: "1;33", Info: "1;36"}

// WriteText writes findings for people, with ANSI colours if asked.
func WriteText(w io.Writer, findings []Finding, colour bool) error {
	out := bufio.NewWriter(w)
	for _, f := range findings {
		fmt.Fprintln(out, f.text(colour))
	}
	return out.Flush()
}

func (f Finding) text(colour bool) string {
	paint := func(code, text string) string {
		if !colour {
			return Printable(text)
		}
		return "\x1b[" + code + "m" + Printable(text) + "\x1b[0m"
	}
	text := paint(severityColours[f.Severity], string(f.Severity)+":") + " " + Printable(f.Message)
	if f.File != "" {
		text = paint("1", f.Position.String()+":") + " " + text
	}
	if f.Rule != "" {
		text += " " + paint("2", "["+f.Rule+"]")
	}
	if f.Hint != "" {
		text += "\n  " + paint("32", "fix:") + " " + Printable(f.Hint)
	}
	return text
}

// Printable escapes control characters, so that text from a file can neither
// send commands to a terminal nor start a line of its own in a CI log.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
