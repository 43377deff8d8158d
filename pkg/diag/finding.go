package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// The severities, most serious first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Position is a place in a file.
type Position struct {
	// File is the path of the file.
	File string `json:"file"`
	// Line is the line in it, counted from 1, or 0 for the whole file.
	Line int `json:"line"`
}

// String returns "file:line", or only the file if the line is 0.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Finding is one problem. A problem that affects many versions is still one finding.
type Finding struct {
	// Rule is the name of the rule.
	Rule string `json:"rule"`
	// Severity is "error", "warning" or "info".
	Severity Severity `json:"severity"`
	// Message says what is wrong.
	Message string `json:"message"`
	// Hint says how to fix it.
	Hint string `json:"hint"`
	Position
	// Package is the package that the finding is about, or "".
	Package string `json:"package"`
	// Channel is the channel that it is about, or "".
	Channel string `json:"channel"`
	// Versions are the installed versions that the problem affects, or else the releases that it is about.
	Versions []string `json:"versions"`
}

// String returns "file:line: severity: message [rule]", with the hint on a second
// line. Control characters are escaped, as [Printable] does.
func (f Finding) String() string { return f.text(false) }

// Sort puts findings in the stable order that every output uses.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Package, b.Package),
			cmp.Compare(a.Channel, b.Channel),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message),
		)
	})
}

// HasErrors reports whether any finding has severity [Error].
func HasErrors(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}
