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

// Position is a place in a file. Line counts from 1; 0 means the whole file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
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
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Hint tells the user how to fix the problem.
	Hint string `json:"hint"`
	Position
	Package string `json:"package"`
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
