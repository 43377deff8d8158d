// Code generated from the root module by go generate. DO NOT EDIT.

package diag

import "fmt"
import "strings"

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

func (f Finding) String() string {
	var b strings.Builder
	if f.File != "" {
		b.WriteString(f.Position.String() + ": ")
	}
	b.WriteString(string(f.Severity) + ": " + f.Message)
	if f.Rule != "" {
		b.WriteString(" [" + f.Rule + "]")
	}
	if f.Hint != "" {
		b.WriteString("\n  fix: " + f.Hint)
	}
	return b.String()
}
