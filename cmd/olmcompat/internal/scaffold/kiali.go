package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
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
			t.notes = append(
				t.notes,
				notCarried(
					from.at(r),
					fmt.Sprintf("the row for Istio %s is left out: %v", istio, err),
					"add its support row by hand",
				),
			)
			continue
		}
		note := cell(r, "notes")
		t.support = append(
			t.support,
			row(
				"istio",
				textutil.YAMLFlowScalar(istio.String()),
				"operator",
				textutil.YAMLFlowScalar(operator.String()),
				"note",
				textutil.YAMLFlowScalar(note),
			),
		)
		t.readNote(note, istio, operator, from.at(r))
	}
}

func kialiVersions(row *yaml.Node) string {
	if field(row, "kialiVersions") != nil {
		return cell(row, "kialiVersions")
	}
	return cell(row, "kialiMinimumVersion") + ".." + cell(row, "kialiMaximumVersion")
}

// readNote reports what a note says that the row's numbers do not.
func (t *tables) readNote(note string, istio, operator version.Set, at diag.Position) {
	if outOfSupportNote.MatchString(note) {
		t.outOfSupport, t.outNoteAt = append(t.outOfSupport, istio.Ends()...), cmp.Or(t.outNoteAt, at)
	}
	if match := avoidNote.FindStringSubmatch(note); match != nil {
		releases := strings.Join(versionInNote.FindAllString(match[1], -1), ", ")
		if set, err := version.ParseSet(releases); err == nil {
			t.proposedAvoid, t.avoided = t.proposedAvoid.Union(
				set,
			), append(
				t.avoided,
				avoidance{istio, set.Intersect(operator), at},
			)
		}
		t.notes = append(
			t.notes,
			notCarried(
				at,
				fmt.Sprintf("only the note for Istio %s says to avoid %s, so nothing is withdrawn", istio, releases),
				"to withdraw them, uncomment avoid in the matrix",
			),
		)
	} else if conditionNote.MatchString(note) {
		t.notes = append(
			t.notes,
			notCarried(
				at,
				fmt.Sprintf(
					"the note for Istio %s is kept as text, but not enforced: %s",
					istio,
					strings.TrimSpace(outOfSupportNote.ReplaceAllString(note, "")),
				),
				"if it should be, narrow the row, or add to avoid or gates",
			),
		)
	}
}

// avoidance is the releases that a row holds although its note says to avoid them.
type avoidance struct {
	istio, releases version.Set
	at              diag.Position
}

// noteAvoidedHeads points out each channel that leaves its subscribers on one of those.
func (d *draft) noteAvoidedHeads(m *matrix.Matrix, releases []version.Version, t tables) {
	for _, channel := range m.ChannelsOf(releases) {
		i := slices.IndexFunc(t.avoided, func(a avoidance) bool { return a.releases.Contains(channel.Head()) })
		if i < 0 {
			continue
		}
		hint := "it has no other release: widen that row's operator, or uncomment avoid and do without the channel"
		if sound := slices.DeleteFunc(slices.Clone(channel.Members), t.proposedAvoid.Contains); len(sound) > 0 {
			hint = fmt.Sprintf("uncomment avoid in the matrix, and it ends at %s", sound[len(sound)-1])
		}
		d.notes = append(d.notes, notCarried(
			t.avoided[i].at,
			fmt.Sprintf(
				"channel %s ends at %s, which the note for Istio %s says to avoid",
				channel.Name,
				channel.Head(),
				t.avoided[i].istio,
			),
			hint,
		))
	}
}
