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

// importSail reads Sail's versions.yaml. A minor version of which it lists only retired patches has ended.
func (t *imports) importSail(from importedTable) {
	t.pkg = cmp.Or(t.pkg, "sailoperator")
	if t.sail != nil {
		t.fail(from.at(from.rows[0]), "a versions.yaml is already imported, "+t.sail.At.File,
			"import one, and give the bundles of the other releases")
		return
	}
	istio := axis.Builtin(axis.Istio)
	t.sail = &streams.Listing{}
	t.addFindings(t.sail.AddVersions(istio, from.file, from.rows))
	var supported, ended []version.Minor
	for _, line := range streams.Lines(istio, t.sail.Names()) {
		supported = append(supported, line.Minor())
	}
	for _, line := range streams.Lines(istio, t.sail.Retired) {
		if !slices.Contains(supported, line.Minor()) {
			ended = append(ended, line.Minor())
		}
	}
	t.eol = t.eol.Union(endedSet(ended, supported))
	t.warnNotCarried(t.sail.At, "repositories, commits and charts are not carried over", "keep them here for the build")
}

// sailKinds adds the limits that Sail's build gives its kinds, which versions.yaml does not mention. If no
// kinds were found in bundles, it starts from the ones that Sail is known to have.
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

// withVersionsFile adds the listing of a versions.yaml to those of the bundles, unless a bundle already
// covers its release. The file names no release, but Sail's minor version is that of its default Istio.
func (b *builder) withVersionsFile(listings []streams.Listing, file *streams.Listing) []streams.Listing {
	minor, err := version.ParseMinor(file.Default)
	if err != nil {
		b.warnNotCarried(file.At,
			"the first item is not an Istio version, so nothing tells which release installs this list",
			"add its streams by hand")
		return listings
	}
	isOfMinor := func(l streams.Listing) bool { return version.MinorOf(l.Release) == minor }
	var inBundles []string
	for _, l := range listings {
		if isOfMinor(l) {
			inBundles = append(inBundles, l.Names()...)
		}
	}
	if len(inBundles) > 0 {
		extra := slices.DeleteFunc(file.Names(), func(v string) bool { return slices.Contains(inBundles, v) })
		if len(extra) > 0 {
			b.warnNotCarried(file.At,
				fmt.Sprintf("no bundle of %s lists %s, so no release ships that", minor, strings.Join(extra, ", ")),
				"add the stream with the release that brings it")
		}
		return listings
	}
	b.addTodo(fmt.Sprintf("%s names no operator release, and is taken to describe %s", file.At.File, minor),
		"if that is wrong, correct operator in support and streams")
	file.Release = version.Version{Major: minor.Major, Minor: minor.Minor}
	listings = append(slices.DeleteFunc(listings, isOfMinor), *file)
	slices.SortStableFunc(listings, func(x, y streams.Listing) int { return version.Compare(x.Release, y.Release) })
	return listings
}
