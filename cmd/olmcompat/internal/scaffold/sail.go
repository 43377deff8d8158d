package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (t *tables) importSail(from table) {
	t.pkg = cmp.Or(t.pkg, "sailoperator")
	if t.sail != nil {
		t.fail(
			from.at(from.rows[0]),
			"a versions.yaml is already imported, "+t.sail.At.File,
			"import one, and give the bundles of the other releases",
		)
		return
	}
	istio := axis.Builtin(axis.Istio)
	t.sail = &streams.Listing{}
	t.add(t.sail.AddVersions(istio, from.file, from.rows))
	var alive, ended []version.Minor
	for _, line := range streams.Lines(istio, t.sail.Values()) {
		alive = append(alive, line.Minor())
	}
	for _, line := range streams.Lines(istio, t.sail.Retired) {
		if !slices.Contains(alive, line.Minor()) {
			ended = append(ended, line.Minor())
		}
	}
	t.eol = t.eol.Union(endedSet(ended, alive))
	t.notes = append(
		t.notes,
		notCarried(t.sail.At, "repositories, commits and charts are not carried over", "keep them here for the build"),
	)
}

// sailKinds adds the limits that Sail's build sets, of which versions.yaml says nothing.
func sailKinds(found []matrix.Kind) []matrix.Kind {
	if len(found) == 0 {
		ambient, _ := version.ParseSet("1.24+")
		for _, name := range []string{"Istio", "IstioCNI", "IstioRevision"} {
			found = append(found, matrix.Kind{Name: name, Operand: version.All(), Aliases: true})
		}
		found = append(found, matrix.Kind{Name: "ZTunnel", Operand: ambient, Aliases: true})
	}
	for i, kind := range found {
		found[i].Aliases = kind.Aliases && kind.Name != "IstioRevision"
	}
	return found
}

// withVersionsFile adds the release that the file describes. Sail releases in
// lock step, so that has the minor of its default Istio.
func (d *draft) withVersionsFile(offers []streams.Listing, file *streams.Listing) []streams.Listing {
	minor, err := version.ParseMinor(file.Unset)
	if err != nil {
		d.notes = append(
			d.notes,
			notCarried(
				file.At,
				"the first item is not an Istio version, so nothing tells which release installs this list",
				"add its streams by hand",
			),
		)
		return offers
	}
	var listed []string
	for _, o := range offers {
		if version.MinorOf(o.Release) == minor {
			listed = append(listed, o.Values()...)
		}
	}
	if len(listed) > 0 {
		if extra := slices.DeleteFunc(
			file.Values(),
			func(v string) bool { return slices.Contains(listed, v) },
		); len(
			extra,
		) > 0 {
			d.notes = append(
				d.notes,
				notCarried(
					file.At,
					fmt.Sprintf("no bundle of %s lists %s, so no release ships that", minor, strings.Join(extra, ", ")),
					"add the stream with the release that brings it",
				),
			)
		}
		return offers
	}
	d.todo(
		fmt.Sprintf("%s names no operator release, and is taken to describe %s", file.At.File, minor),
		"if that is wrong, correct operator in support and streams",
	)
	offers = slices.DeleteFunc(offers, func(o streams.Listing) bool { return version.MinorOf(o.Release) == minor })
	file.Release = version.Version{Major: minor.Major, Minor: minor.Minor}
	offers = append(offers, *file)
	slices.SortStableFunc(offers, func(a, b streams.Listing) int { return version.Compare(a.Release, b.Release) })
	return offers
}
