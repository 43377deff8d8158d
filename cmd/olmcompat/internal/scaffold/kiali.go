package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// These patterns match the free-text notes in Kiali's support table.
var (
	outOfSupportNote = regexp.MustCompile(`(?i)Istio v?[\d.]+ is out of support\.?`)
	avoidNote        = regexp.MustCompile(`(?i)\bavoid\s+((?:v?\d+(?:\.\d+)+[,\s]*(?:and\s+)?)+)`)
	versionInNote    = regexp.MustCompile(`\d+(?:\.\d+)+`)
	conditionNote    = regexp.MustCompile(`(?i)\b(requir|migrat|recommend|may work|avoid|must|only)`)
)

// importKiali turns each row of Kiali's support table into a support row.
func (t *imports) importKiali(from importedTable) {
	t.pkg = cmp.Or(t.pkg, "kiali")
	for _, row := range from.rows {
		istio, err := version.ParseSet(cell(row, "meshVersion"))
		if err != nil {
			t.fail(from.at(row), "meshVersion: "+err.Error(), `write an Istio minor, such as "1.24"`)
			continue
		}
		operator, err := version.ParseSet(kialiVersions(row))
		if err != nil {
			t.warnNotCarried(from.at(row), fmt.Sprintf("the row for Istio %s is left out: %v", istio, err),
				"add its support row by hand")
			continue
		}
		note := cell(row, "notes")
		t.support = append(t.support, flowMapping(
			axis.Istio, scalar(istio.String()),
			"operator", scalar(operator.String()),
			"note", scalar(note),
		))
		t.readNote(note, istio, operator, from.at(row))
	}
}

// kialiVersions returns a row's releases as the text of a version set. The table comes in two forms: with
// free text, and with a minimum and a maximum.
func kialiVersions(row *yaml.Node) string {
	if field(row, "kialiVersions") != nil {
		return cell(row, "kialiVersions")
	}
	return cell(row, "kialiMinimumVersion") + ".." + cell(row, "kialiMaximumVersion")
}

// readNote looks in a row's note for what its versions do not say: an end of support, releases to avoid,
// or some other condition. None of these is enforced, so the user is told about them.
func (t *imports) readNote(note string, istio, operator version.Set, at diag.Position) {
	if outOfSupportNote.MatchString(note) {
		t.outOfSupport = append(t.outOfSupport, istio.BoundaryMinors()...)
		t.outOfSupportAt = cmp.Or(t.outOfSupportAt, at)
	}
	if match := avoidNote.FindStringSubmatch(note); match != nil {
		releases := strings.Join(versionInNote.FindAllString(match[1], -1), ", ")
		if set, err := version.ParseSet(releases); err == nil {
			t.proposedAvoid = t.proposedAvoid.Union(set)
			t.avoided = append(t.avoided, avoidedReleases{operand: istio, releases: set.Intersect(operator), at: at})
		}
		t.warnNotCarried(at,
			fmt.Sprintf("only the note for Istio %s says to avoid %s, so nothing is withdrawn", istio, releases),
			"to withdraw them, uncomment avoid in the matrix")
	} else if conditionNote.MatchString(note) {
		condition := strings.TrimSpace(outOfSupportNote.ReplaceAllString(note, ""))
		t.warnNotCarried(at,
			fmt.Sprintf("the note for Istio %s is kept as text, but not enforced: %s", istio, condition),
			"if it should be, narrow the row, or add to avoid or gates")
	}
}

// avoidedReleases is the releases that a row includes although its note says to avoid them.
type avoidedReleases struct {
	operand, releases version.Set
	at                diag.Position
}

// warnOfAvoidedHeads warns of each channel whose head is a release that a note says to avoid.
func (b *builder) warnOfAvoidedHeads(m *matrix.Matrix, releases []version.Version, t imports) {
	for _, channel := range m.ChannelsOf(releases) {
		i := slices.IndexFunc(t.avoided, func(a avoidedReleases) bool { return a.releases.Contains(channel.Head()) })
		if i < 0 {
			continue
		}
		hint := "it has no other release: widen that row's operator, or uncomment avoid and do without the channel"
		if others := slices.DeleteFunc(slices.Clone(channel.Members), t.proposedAvoid.Contains); len(others) > 0 {
			hint = fmt.Sprintf("uncomment avoid in the matrix, and it ends at %s", others[len(others)-1])
		}
		b.warnNotCarried(t.avoided[i].at,
			fmt.Sprintf("channel %s ends at %s, which the note for Istio %s says to avoid",
				channel.Name, channel.Head(), t.avoided[i].operand),
			hint)
	}
}
