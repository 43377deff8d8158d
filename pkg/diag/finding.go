// Package diag holds findings: what is wrong, where, and how to mend it.
//
// Findings are data. A function returns an error only when it could not do
// its job: an [InputError] for input that cannot be read, or a [RefusedError] for
// readable input that would give an unsafe result.
package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Position is a place in a file. Line counts from 1; 0 means the whole file.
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

// Finding is one cause of trouble, however many versions it hurts.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Hint is the edit that mends it.
	Hint string `json:"hint"`
	Position
	Package string `json:"package"`
	Channel string `json:"channel"`
	// Versions are the installed versions it hurts, or else the releases it is about.
	Versions []string `json:"versions"`
}

// String gives "file:line: severity: message [rule]", and the hint on a second line, all [Printable].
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
