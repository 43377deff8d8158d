package diag

import (
	"errors"
	"strings"
)

// RuleUnreadable is the rule of findings about a file that cannot be read.
const RuleUnreadable = "unreadable"

// InputError reports input that cannot be read, with every problem found in it.
type InputError struct{ Findings []Finding }

func (e *InputError) Error() string { return joinLines(e.Findings) }

// RefusedError reports input that is readable, but would give an unsafe result.
type RefusedError struct{ Findings []Finding }

func (e *RefusedError) Error() string { return joinLines(e.Findings) }

// Unreadable returns an [InputError] with one problem.
func Unreadable(at Position, message, hint string) error {
	return &InputError{Findings: []Finding{
		{Rule: RuleUnreadable, Severity: Error, Message: message, Hint: hint, Position: at},
	}}
}

// FindingsOf returns the findings that err carries. Any other error becomes
// one [RuleUnreadable] finding about file.
func FindingsOf(err error, file string) []Finding {
	if err == nil {
		return nil
	}
	if bad, ok := errors.AsType[*InputError](err); ok {
		return bad.Findings
	}
	if refused, ok := errors.AsType[*RefusedError](err); ok {
		return refused.Findings
	}
	return []Finding{{Rule: RuleUnreadable, Severity: Error, Message: err.Error(), Position: Position{File: file}}}
}

func joinLines(findings []Finding) string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}
