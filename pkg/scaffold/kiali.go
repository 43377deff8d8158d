package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/escape"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var (
	outOfSupportNote = regexp.MustCompile(`(?i)Istio v?[\d.]+ is out of support\.?`)
	avoidNote        = regexp.MustCompile(`(?i)\bavoid\s+((?:v?\d+(?:\.\d+)+[,\s]*(?:and\s+)?)+)`)
	versionInNote    = regexp.MustCompile(`\d+(?:\.\d+)+`)
	conditionNote    = regexp.MustCompile(`(?i)\b(requir|migrat|recommend|may work|avoid|must|only)`)
)

// importKiali reads both forms of the table: with a minimum and a maximum, or with free text.
func (t *tables) importKiali(from table) {
	t.pkg = cmp.Or(t.pkg, "kiali")
	for _, r := range from.rows {
		istio, err := version.ParseSet(cell(r, "meshVersion"))
		if err != nil {
			t.fail(from.at(r), "meshVersion: "+err.Error(), `write an Istio minor, such as "1.24"`)
			continue
		}
		operator, err := version.ParseSet(kialiVersions(r))
		if err != nil {
			t.notes = append(t.notes, notCarried(from.at(r), fmt.Sprintf("the row for Istio %s is left out: %v", istio, err), "add its support row by hand"))
			continue
		}
		note := cell(r, "notes")
		t.support = append(t.support, row("istio", escape.Flow(istio.String()), "operator", escape.Flow(operator.String()), "note", escape.Flow(note)))
		t.readNote(note, istio, from.at(r))
	}
}

func kialiVersions(row *yaml.Node) string {
	if field(row, "kialiVersions") != nil {
		return cell(row, "kialiVersions")
	}
	return cell(row, "kialiMinimumVersion") + ".." + cell(row, "kialiMaximumVersion")
}

// readNote reports what a note says that the row's numbers do not.
func (t *tables) readNote(note string, istio version.Set, at diag.Position) {
	if outOfSupportNote.MatchString(note) {
		t.outOfSupport, t.outNoteAt = append(t.outOfSupport, istio.Ends()...), cmp.Or(t.outNoteAt, at)
	}
	if match := avoidNote.FindStringSubmatch(note); match != nil {
		releases := strings.Join(versionInNote.FindAllString(match[1], -1), ", ")
		if set, err := version.ParseSet(releases); err == nil {
			t.proposedAvoid = t.proposedAvoid.Union(set)
		}
		t.notes = append(t.notes, notCarried(at, fmt.Sprintf("only the note for Istio %s says to avoid %s, so nothing is withdrawn", istio, releases),
			"to withdraw them, uncomment avoid in the matrix"))
	} else if conditionNote.MatchString(note) {
		t.notes = append(t.notes, notCarried(at, fmt.Sprintf("the note for Istio %s is kept as text, but not enforced: %s", istio, strings.TrimSpace(outOfSupportNote.ReplaceAllString(note, ""))),
			"if it should be, narrow the row, or add to avoid or gates"))
	}
}
