package supportpage

import "slices"

// anyVersion stands for every version of an operand that the matrix does not limit. The page never shows it.
const anyVersion = "any"

// forPicker returns the table that the page's picker and plans are made from. The picker needs a version of the
// operand. So if the matrix limits only platforms, this returns a copy whose one version is [anyVersion].
func (t *Table) forPicker() *Table {
	namesVersion := func(p platformChoice) bool { return p.Kind != "" }
	if t.aboutOperand() || !slices.ContainsFunc(t.platforms(), namesVersion) {
		return t
	}
	copied := *t
	copied.ignoresOperand, copied.views = true, map[viewKey]*Table{}
	copied.OperandVersions = []OperandVersion{{Version: anyVersion}}
	copied.setSupportAndOffers()
	return &copied
}
