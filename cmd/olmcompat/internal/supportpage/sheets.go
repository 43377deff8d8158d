package supportpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// sheet is a table for people, newest first, which Markdown and the page both show.
type sheet struct {
	Headings []cell
	Rows     [][]cell
}

type cell []part

// part is a mark that stands out, names that are set as code, and text, in that order.
type part struct {
	Mark  string
	Names []string
	Text  string
}

func plain(text string) cell {
	if text == "" {
		return nil
	}
	return cell{{Text: text}}
}

func names(list ...string) cell {
	if list = slices.DeleteFunc(slices.Clone(list), func(name string) bool { return name == "" }); len(list) == 0 {
		return nil
	}
	return cell{{Names: list}}
}

// Label is a heading as text.
func (c cell) Label() string { return c[0].Text + strings.Join(c[0].Names, "") }

// with adds a name to the part that has the same text.
func (c cell) with(name, text string) cell {
	if i := slices.IndexFunc(c, func(p part) bool { return p.Text == text }); i >= 0 {
		c[i].Names = append(c[i].Names, name)
		return c
	}
	return append(c, part{Names: []string{name}, Text: text})
}

// trimmed leaves out the columns that hold only their heading.
func (s sheet) trimmed() sheet {
	for column := len(s.Headings) - 1; column > 0; column-- {
		if slices.ContainsFunc(s.Rows, func(row []cell) bool { return row[column] != nil }) ||
			len(s.Rows) == 0 && column == 1 {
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
		headings = append(headings, plain(a.Title))
	}
	return headings
}

func axisCells(sets []string) (cells []cell) {
	for _, set := range sets {
		cells = append(cells, plain(cmp.Or(strings.ReplaceAll(set, "..", "–"), noneListed)))
	}
	return cells
}

// endOf says when something ends, or only that it has.
func endOf(d Dates, ended bool) cell {
	switch {
	case ended && d.Ends != "":
		return plain("yes, " + d.Ends)
	case ended:
		return plain("yes")
	}
	return plain(d.Ends)
}

func (t *Table) byVersion() sheet {
	s := sheet{Headings: slices.Concat(
		[]cell{
			plain(t.Operand.Title),
			plain("Releases"),
			plain("Channel"),
			names(t.Field),
		},
		t.axisHeadings(),
		[]cell{plain("Released"), plain("End of life"), plain("Notes")},
	)}
	for _, row := range newestFirst(t.Istio) {
		var pins cell
		for _, pin := range row.Streams {
			if t.hasStreams() {
				pins = pins.with(pin.Name, "with "+t.releaseRanges(pin.Operators))
			}
		}
		s.Rows = append(s.Rows, slices.Concat(
			[]cell{
				plain(row.Version),
				plain(cmp.Or(t.Ranges[row.Version], "none")),
				names(row.Channel),
				pins,
			},
			axisCells(row.With),
			[]cell{plain(row.Released), endOf(row.Dates, row.EOL), plain(strings.Join(row.Notes, " "))},
		))
	}
	return s.trimmed()
}

func (t *Table) byRelease() sheet {
	targets := axis.Builtin(axis.OpenShift).Title
	if slices.ContainsFunc(t.Axes, func(a Axis) bool { return a.Name == axis.OpenShift }) {
		targets = "Catalogs"
	}
	s := sheet{Headings: slices.Concat(
		[]cell{plain("Release"), plain(t.Operand.Title)},
		t.axisHeadings(),
		[]cell{
			plain(targets),
			names(t.Field),
			plain("Default"),
			plain("Channels"),
			plain("Released"),
			plain("End of life"),
			plain("Notes"),
		},
	)}
	rest := t.Releases
	for _, group := range t.Groups {
		size := 1
		if len(t.Releases) > fitsOnAScreen {
			size = len(group)
		}
		for run := range slices.Chunk(rest[:len(group)], size) {
			s.Rows = append(s.Rows, t.releaseRow(run[0], run[size-1]))
		}
		rest = rest[len(group):]
	}
	slices.Reverse(s.Rows)
	return s.trimmed()
}

func (t *Table) releaseRow(first, r Release) []cell {
	operand := t.versionRanges(r.Istio)
	if t.aboutOperand() {
		operand = cmp.Or(operand, noneListed)
	}
	var streams, notes cell
	for _, stream := range r.Streams {
		switch {
		case !t.hasStreams():
		case len(stream.Istio) == 0:
			streams = streams.with(stream.Name, "")
		default:
			streams = streams.with(stream.Name, "for "+t.Operand.Title+" "+t.versionRanges(stream.Istio))
		}
	}
	if status := r.status(); status != "" {
		notes = cell{{Mark: status, Text: r.Note}}
	}
	if r.Refused != nil {
		notes = append(notes, part{Mark: refusedMark, Text: "See below."})
	}
	released := cmp.Or(first.Released, r.Released)
	if r.Released != "" && r.Released != released {
		released += " to " + r.Released
	}
	return slices.Concat(
		[]cell{plain(span(first.Version, r.Version)), plain(operand)},
		axisCells(r.With),
		[]cell{
			plain(minorRanges(r.OpenShift)),
			streams,
			names(r.Default),
			names(r.Channels...),
			plain(released),
			endOf(r.Dates, r.EOL),
			notes,
		},
	)
}

func minorRanges(minors []string) string {
	set, _ := version.ParseSet(strings.Join(minors, ",")) // empty if there are none
	return strings.ReplaceAll(set.String(), "..", "–")
}
