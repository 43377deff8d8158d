package supportpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// displayTable is a table for people to read, with the newest row first. Markdown and the HTML page both
// show it.
type displayTable struct {
	Headings []cell
	Rows     [][]cell
}

// cell is the content of one cell of a displayTable. It is nil if the cell is empty.
type cell []cellPart

// cellPart is shown as a mark that stands out, then names that are set as code, and then text.
type cellPart struct {
	Mark  string
	Names []string
	Text  string
}

func textCell(text string) cell {
	if text == "" {
		return nil
	}
	return cell{{Text: text}}
}

func codeCell(list ...string) cell {
	list = slices.DeleteFunc(slices.Clone(list), func(name string) bool { return name == "" })
	if len(list) == 0 {
		return nil
	}
	return cell{{Names: list}}
}

// Label returns the text of a cell that is a heading.
func (c cell) Label() string { return c[0].Text + strings.Join(c[0].Names, "") }

// withName adds a name to the part that has the same text, or else to a new part.
func (c cell) withName(name, text string) cell {
	if i := slices.IndexFunc(c, func(p cellPart) bool { return p.Text == text }); i >= 0 {
		c[i].Names = append(c[i].Names, name)
		return c
	}
	return append(c, cellPart{Names: []string{name}, Text: text})
}

// withoutEmptyColumns leaves out the columns that hold only their heading. A table without rows keeps its
// first two.
func (s displayTable) withoutEmptyColumns() displayTable {
	for column := len(s.Headings) - 1; column > 0; column-- {
		inUse := slices.ContainsFunc(s.Rows, func(row []cell) bool { return row[column] != nil })
		if inUse || len(s.Rows) == 0 && column == 1 {
			continue
		}
		s.Headings = slices.Delete(s.Headings, column, column+1)
		for i, row := range s.Rows {
			s.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return s
}

const noneListed = "none listed"

func (t *Table) axisHeadings() (headings []cell) {
	for _, a := range t.Axes {
		headings = append(headings, textCell(a.Title))
	}
	return headings
}

func axisCells(sets []string) (cells []cell) {
	for _, text := range describeSets(sets) {
		cells = append(cells, textCell(text))
	}
	return cells
}

// describeSets rewrites version sets for people to read.
func describeSets(sets []string) []string {
	texts := []string{}
	for _, set := range sets {
		switch {
		case set == "*":
			set = "any"
		case strings.HasPrefix(set, ".."):
			set = "up to " + strings.TrimPrefix(set, "..")
		}
		texts = append(texts, cmp.Or(strings.ReplaceAll(set, "..", "–"), noneListed))
	}
	return texts
}

// targetsHeading is the heading of the column that says which targets have something.
func (t *Table) targetsHeading() cell {
	hasRows := slices.ContainsFunc(t.Axes, func(a Axis) bool { return a.Name == axis.OpenShift })
	hasOthers := slices.ContainsFunc(t.Targets, func(target Target) bool { return target.OpenShift == "" })
	if hasRows || hasOthers && len(t.Targets) > 1 {
		return textCell("Catalogs")
	}
	return textCell(axis.Builtin(axis.OpenShift).Title)
}

// targetsCell gives some OpenShift versions as ranges. It adds the versions of those targets that are for an
// OpenShift, and the names of the others.
func (t *Table) targetsCell(openshifts, targets []string) cell {
	var others []string
	for _, target := range t.Targets {
		switch {
		case len(t.Targets) == 1 || !slices.Contains(targets, target.Name):
		case target.OpenShift == "":
			others = append(others, target.Name)
		default:
			openshifts = append(slices.Clone(openshifts), target.OpenShift)
		}
	}
	return slices.Concat(textCell(minorRanges(openshifts)), codeCell(others...))
}

// endOfLifeCell gives the date of an end of life if it is known, and says whether it has passed.
func endOfLifeCell(d Dates, ended bool) cell {
	switch {
	case ended && d.endsText() != "":
		return textCell("yes, " + d.endsText())
	case ended:
		return textCell("yes")
	}
	return textCell(d.endsText())
}

func (t *Table) byVersion() displayTable {
	s := displayTable{Headings: slices.Concat(
		[]cell{
			textCell(t.Operand.Title),
			textCell("Releases"),
			textCell("Channel"),
			codeCell(t.Field),
		},
		t.axisHeadings(),
		[]cell{t.targetsHeading(), textCell("Released"), textCell("End of life"), textCell("Notes")},
	)}
	for _, row := range newestFirst(t.OperandVersions) {
		var pins, targets cell
		if !axis.IsPlatform(t.Operand.Name) {
			targets = t.targetsCell(nil, row.Targets)
		}
		for _, pin := range row.Streams {
			if t.hasStreams() {
				pins = pins.withName(pin.Name, "with "+t.recommendedRanges(pin.Operators))
			}
		}
		s.Rows = append(s.Rows, slices.Concat(
			[]cell{
				textCell(row.Version),
				textCell(cmp.Or(t.recommendedRanges(row.Operators), "none")),
				codeCell(row.Channel),
				pins,
			},
			axisCells(row.With),
			[]cell{
				targets,
				textCell(row.releasedText()),
				endOfLifeCell(row.Dates, row.EOL),
				textCell(strings.Join(row.Notes, " ")),
			},
		))
	}
	return s.withoutEmptyColumns()
}

func (t *Table) byRelease() displayTable {
	s := displayTable{Headings: slices.Concat(
		[]cell{textCell("Release"), textCell(t.Operand.Title)},
		t.axisHeadings(),
		[]cell{
			t.targetsHeading(),
			codeCell(t.Field),
			textCell("Default"),
			textCell("Channels"),
			textCell("Released"),
			textCell("End of life"),
			textCell("Notes"),
		},
	)}
	rest := t.Releases
	for _, group := range t.Groups {
		size := 1
		if len(t.Releases) > maxSeparateRows {
			size = len(group)
		}
		for run := range slices.Chunk(rest[:len(group)], size) {
			s.Rows = append(s.Rows, t.releaseRow(run[0], run[size-1]))
		}
		rest = rest[len(group):]
	}
	slices.Reverse(s.Rows)
	return s.withoutEmptyColumns()
}

// releaseRow returns the row for a run of alike releases, from first to r.
func (t *Table) releaseRow(first, r Release) []cell {
	operand := t.versionRanges(r.Operand)
	if t.aboutOperand() {
		operand = cmp.Or(operand, noneListed)
	}
	var streams, notes cell
	for _, stream := range r.Streams {
		switch {
		case !t.hasStreams():
			// Implied streams are not shown.
		case len(stream.Operand) == 0:
			streams = streams.withName(stream.Name, "")
		default:
			streams = streams.withName(stream.Name, "for "+t.Operand.Title+" "+t.versionRanges(stream.Operand))
		}
	}
	if status := r.status(); status != "" {
		notes = cell{{Mark: status, Text: r.Note}}
	}
	if r.Refused != nil {
		notes = append(notes, cellPart{Mark: refusedMark, Text: "See below."})
	}
	released := cmp.Or(first.releasedText(), r.releasedText())
	if r.releasedText() != "" && r.releasedText() != released {
		released += " to " + r.releasedText()
	}
	return slices.Concat(
		[]cell{textCell(span(first.Version, r.Version)), textCell(operand)},
		axisCells(r.With),
		[]cell{
			t.targetsCell(r.OpenShift, r.Targets),
			streams,
			codeCell(r.Default),
			codeCell(r.Channels...),
			textCell(released),
			endOfLifeCell(r.Dates, r.EOL),
			notes,
		},
	)
}

func minorRanges(minors []string) string {
	set, _ := version.ParseSet(strings.Join(minors, ",")) // The set is empty if there are none.
	return strings.ReplaceAll(set.String(), "..", "–")
}
