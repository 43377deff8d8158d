// Code generated from the root module by go generate. DO NOT EDIT.

package diag

import "fmt"
import "strconv"
import "strings"
import "unicode"

const RuleUnreadable = "unreadable"

type InputError struct{ Findings []Finding }

func (e *InputError) Error() string { return joinLines(e.Findings) }

func Unreadable(at Position, message, hint string) error {
	return &InputError{Findings: []Finding{
		{Rule: RuleUnreadable, Severity: Error, Message: message, Hint: hint, Position: at},
	}}
}

func joinLines(findings []Finding) string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

type Severity string

const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`

	Hint string `json:"hint"`
	Position
	Package string `json:"package"`
	Channel string `json:"channel"`

	Versions []string `json:"versions"`
}

func (f Finding) String() string { return f.text(false) }

var severityColours = map[Severity]string{Error: "1;31", Warning: "1;33", Info: "1;36"}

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
