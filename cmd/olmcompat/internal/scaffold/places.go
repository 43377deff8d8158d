package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const chooseHint = "remove the matrix and run init again with --versions-from PLACE; " +
	"or add the place under supportFrom, and run 'olmcompat sync'"

// placeFinder chooses where the bundles list the operand's versions.
type placeFinder struct {
	*builder
	all        []version.Version
	candidates []declared.Candidate
}

// addOperandPlaces records where the bundles list the operand's versions, and adds the support rows that follow
// from that. given is the places that the user chose.
func (b *builder) addOperandPlaces(h history, given []matrix.Place, hasDropdown bool) error {
	if h.project == nil || !b.operand.Installs {
		return nil
	}
	candidates, err := declared.Find(h.project.Bundles(), b.operand, b.field, given...)
	if err != nil {
		return err
	}
	f := placeFinder{builder: b, all: h.versions(), candidates: candidates}
	var chosen []declared.Candidate
	for _, place := range given {
		i := slices.IndexFunc(candidates, func(c declared.Candidate) bool { return c.Place == place })
		if i < 0 {
			return fmt.Errorf("no bundle lists versions of %s in %s%s", b.operand.Title, place, f.suggestions())
		}
		chosen = append(chosen, candidates[i])
	}
	if len(given) == 0 {
		chosen = f.choose()
	}
	if len(given) == 0 && hasDropdown {
		// The matrix follows the dropdown's streams, which give its rows.
		b.addTodo("the "+b.operand.Title+" versions come from the CSVs' dropdown for "+b.field, "")
		return nil
	}
	if b.readsOperand = len(chosen) > 0; b.readsOperand {
		f.record(h, chosen)
	}
	return nil
}

// choose returns the best place, followed by those that stand in for it in older bundles. It returns none, and
// says why, if no place is likely or the likely ones disagree.
func (f placeFinder) choose() []declared.Candidate {
	likely := slices.DeleteFunc(slices.Clone(f.candidates), func(c declared.Candidate) bool { return !c.Likely })
	if len(likely) == 0 {
		if len(f.candidates) > 0 {
			f.addTodo("no place in the bundles is named for "+f.operand.Title+" alone"+f.suggestions(), chooseHint)
		}
		return nil
	}
	// The place has to serve future releases, so one that the newest bundles have comes first.
	slices.SortStableFunc(likely, func(x, y declared.Candidate) int { return lastIndex(y) - lastIndex(x) })
	best := likely[0]
	newest := lastIndex(best)
	at := diag.Position{File: f.file}
	if slices.ContainsFunc(likely, func(c declared.Candidate) bool { return disagree(best, c, newest) }) {
		f.warnNotCarried(at, fmt.Sprintf("the places that list %s versions disagree, so none is recorded; %s has%s",
			f.operand.Title, f.all[newest], describePlaces(likely, newest)), chooseHint)
		return nil
	}
	for _, other := range f.candidates {
		for i := newest; i >= 0; i-- {
			// A list that is named for something more, such as a component, matters only as it is today.
			if disagree(best, other, i) && (other.Likely || other.IsList() && i == newest) {
				f.warnNotCarried(at, fmt.Sprintf("%s is taken to be right, though %s has%s",
					best.Place, f.all[i], describePlaces([]declared.Candidate{best, other}, i)), chooseHint)
				break
			}
		}
	}
	return likely
}

// disagree reports whether two places list different versions in a bundle. A place that never has more than one
// version agrees with a list that includes it, since that is the default.
func disagree(best, other declared.Candidate, bundle int) bool {
	x, y := best.Versions[bundle], other.Versions[bundle]
	if x == nil || y == nil {
		return false
	}
	if !other.IsList() {
		return !slices.ContainsFunc(x, func(v axis.Version) bool { return v.Compare(y[0]) == 0 })
	}
	return !slices.Equal(x, y)
}

// lastIndex returns the index of the newest bundle that has the place.
func lastIndex(c declared.Candidate) int {
	i := len(c.Versions) - 1
	for c.Versions[i] == nil {
		i--
	}
	return i
}

// describePlaces returns a line for each of the places that a bundle has.
func describePlaces(candidates []declared.Candidate, bundle int) string {
	var text strings.Builder
	for _, c := range candidates {
		if versions := c.Versions[bundle]; versions != nil {
			fmt.Fprintf(&text, "; %s in %s", strings.Join(version.Strings(versions), ", "), c.Place)
		}
	}
	return strings.TrimPrefix(text.String(), ";")
}

// suggestions returns a clause that lists the places in the newest bundle that has any.
func (f placeFinder) suggestions() string {
	newest := -1
	for _, c := range f.candidates {
		newest = max(newest, lastIndex(c))
	}
	if newest < 0 {
		return ""
	}
	return fmt.Sprintf("; %s has%s", f.all[newest], describePlaces(f.candidates, newest))
}

// record gives each release a place, going back from the newest. A place keeps every release since the oldest
// that has it, so that a bundle which has lost it is reported and not read from some other place.
func (f placeFinder) record(h history, chosen []declared.Candidate) {
	var sources []matrix.SupportSource
	end := len(f.all)
	for i, c := range chosen {
		start := slices.IndexFunc(c.Versions, func(versions []axis.Version) bool { return versions != nil })
		if start >= end {
			continue
		}
		isMajor := func(v axis.Version) bool { return !strings.Contains(v.String(), ".") }
		if f.guessGranularity && f.operand.By != axis.Major && slices.ContainsFunc(c.Versions[lastIndex(c)], isMajor) {
			f.operand.By = axis.Major
			f.addTodo(fmt.Sprintf("%s has whole numbers, so %s goes by major", c.Place, f.operand.Name), "")
		}
		if i > 0 {
			end = min(end, lastIndex(c)+1)
		}
		// The bundles that lack the place are read too, so that a warning says what is wrong with each.
		sources = append(sources, matrix.SupportSource{
			Places:   map[string]matrix.Place{f.operand.Name: c.Place},
			Operator: version.Of(f.all[start:end]...),
		})
		f.supportFrom = append(f.supportFrom,
			flowMapping(f.operand.Name, scalar(c.Place.String()), "operator", scalar(f.releasesOf(c, start, end))))
		f.addTodo(fmt.Sprintf("the %s versions of %s are read from %s",
			f.operand.Title, version.Describe(f.all[start:end], f.all), c.Place), "")
		f.hasOneVersion = f.hasOneVersion || i == 0 && !c.IsList()
		end = start
	}
	m := &matrix.Matrix{Package: f.pkg, Axes: []axis.Axis{f.operand}, SupportFrom: sources}
	f.support = supportRows(m, f.all, f.read(h, m))
	without := slices.DeleteFunc(slices.Clone(f.all), func(v version.Version) bool {
		_, recorded := m.PlaceOf(f.operand, v)
		return recorded
	})
	if len(without) > 0 {
		f.warnNotCarried(diag.Position{File: f.file},
			fmt.Sprintf("%s %s no version of %s, and so no support row", version.Describe(without, f.all),
				textutil.Plural(len(without), "lists", "list"), f.operand.Title),
			"if anyone still runs one, write its row")
	}
}

// releasesOf returns the operator key of a place's row, for the releases from start up to end. It leaves out a
// release that lacks the place if a later one has it, since that old bundle is not going to be mended.
func (f placeFinder) releasesOf(c declared.Candidate, start, end int) string {
	var releases []version.Version
	for i := start; i < end; i++ {
		if c.Versions[i] != nil || i > lastIndex(c) {
			releases = append(releases, f.all[i])
		}
	}
	if len(releases) == len(f.all) {
		return ""
	}
	return formatReleases(releases, f.all, true)
}

// read reads the places in m from every bundle, and warns of those that cannot be read.
func (b *builder) read(h history, m *matrix.Matrix) []declared.Reading {
	catalogs := h.project.Published
	if !h.adopted {
		catalogs = nil
	}
	readings, problems := declared.Read(m, h.project.Bundles(), catalogs)
	for _, problem := range problems {
		b.warnNotCarried(problem.Position, problem.Message+", so it has no such support row", problem.Hint)
	}
	return readings
}

// supportRows returns the rows for some readings, which are all about one axis.
func supportRows(m *matrix.Matrix, all []version.Version, readings []declared.Reading) (rows []string) {
	for _, row := range declared.Apply(m, all, readings).Support {
		a := readings[0].Axis
		rows = append(rows, flowMapping(
			a.Name, scalar(a.Describe(m.RowVersions(row, a))),
			"operator", scalar(matrixedit.FormatSet(row.Operator, all)),
		))
	}
	return rows
}
