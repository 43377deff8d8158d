package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/internal/streamname"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// versionsFile is Sail's versions.yaml: the list of one release, which it does not name.
type versionsFile struct {
	installable, retired []string
	unset                string
	at                   diag.Position
}

func (t *tables) importSail(from table) {
	t.pkg = cmp.Or(t.pkg, "sailoperator")
	if t.sail != nil {
		t.fail(from.at(from.rows[0]), "a versions.yaml is already imported, "+t.sail.at.File, "import one, and give the bundles of the other releases")
		return
	}
	istio := draft{operand: profile.Builtin(profile.Istio)}
	t.sail = &versionsFile{at: from.at(from.rows[0])}
	for _, r := range from.rows {
		name := cell(r, "name")
		_, numbered := streamname.Rank(istio.operand, name)
		switch {
		case name == "":
			t.fail(from.at(r), "this version has no name", "give it one")
		case !numbered && istio.aliasRange(name) == "":
			t.notes = append(t.notes, notCarried(from.at(r), fmt.Sprintf("%s is neither an Istio version nor an alias such as v1.24-latest, so it is left out", name), "add its stream by hand"))
		case strings.EqualFold(cell(r, "eol"), "true"):
			t.sail.retired = append(t.sail.retired, name)
		default:
			t.sail.installable = append(t.sail.installable, name)
			// The first item is the default, and the CRD holds what an alias stands for.
			t.sail.unset = cmp.Or(t.sail.unset, cell(r, "ref"), name)
		}
	}
	var alive, ended []version.Minor
	for _, line := range istio.linesOf(t.sail.installable) {
		alive = append(alive, line.Minor())
	}
	for _, line := range istio.linesOf(t.sail.retired) {
		if !slices.Contains(alive, line.Minor()) {
			ended = append(ended, line.Minor())
		}
	}
	t.eol = t.eol.Union(endedSet(ended, alive))
	t.notes = append(t.notes, notCarried(t.sail.at, "repositories, commits and charts are not carried over", "keep them here for the build"))
}

// withVersionsFile adds the release that the file describes. Sail releases in
// lock step, so that has the minor of its default Istio.
func (d *draft) withVersionsFile(offers []offer, file *versionsFile) []offer {
	minor, err := version.ParseMinor(file.unset)
	if err != nil {
		d.notes = append(d.notes, notCarried(file.at, "the first item is not an Istio version, so nothing tells which release installs this list", "add its streams by hand"))
		return offers
	}
	var listed []string
	for _, o := range offers {
		if version.MinorOf(o.release) == minor {
			listed = append(listed, o.values()...)
		}
	}
	if len(listed) > 0 {
		if extra := slices.DeleteFunc(slices.Clone(file.installable), func(v string) bool { return slices.Contains(listed, v) }); len(extra) > 0 {
			d.notes = append(d.notes, notCarried(file.at, fmt.Sprintf("no bundle of %s lists %s, so no release ships that", minor, strings.Join(extra, ", ")), "add the stream with the release that brings it"))
		}
		return offers
	}
	d.todo(fmt.Sprintf("%s names no operator release, and is taken to describe %s", file.at.File, minor), "if that is wrong, correct operator in support and streams")
	offers = slices.DeleteFunc(offers, func(o offer) bool { return version.MinorOf(o.release) == minor })
	offers = append(offers, offer{
		release: version.Version{Major: minor.Major, Minor: minor.Minor},
		byKind:  map[string][]string{"Istio": file.installable}, unset: file.unset,
	})
	slices.SortStableFunc(offers, func(a, b offer) int { return version.Compare(a.release, b.release) })
	return offers
}
