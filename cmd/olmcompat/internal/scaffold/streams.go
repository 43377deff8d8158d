package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// streamHistory says which releases ship each stream, and which have it as their default.
type streamHistory struct {
	// all is every release, in ascending order.
	all               []version.Version
	shipped, defaults map[string][]version.Version
}

// newStreamHistory indexes the listings by stream. A retired stream that none of them has gets no releases.
func newStreamHistory(listings []streams.Listing, retired []string) streamHistory {
	s := streamHistory{shipped: map[string][]version.Version{}, defaults: map[string][]version.Version{}}
	for _, name := range retired {
		s.shipped[name] = nil
	}
	for _, l := range listings {
		s.all = append(s.all, l.Release)
		for _, name := range l.Names() {
			if name != matrix.DefaultStream {
				s.shipped[name] = append(s.shipped[name], l.Release)
			}
			if name == l.Default {
				s.defaults[name] = append(s.defaults[name], l.Release)
			}
		}
	}
	return s
}

// addStreams adds the streams that the bundles and a versions.yaml list, with the selector's settings and
// the support rows that follow from them. places is where the user says that the operand's versions are.
func (b *builder) addStreams(h history, t imports, places []matrix.Place) error {
	listings := make([]streams.Listing, len(h.releases))
	for i, release := range h.releases {
		listings[i] = streams.ListFromBundle(release.Bundle, release.Manifests, b.field, b.declaresOperand())
		if listings[i].Err != nil {
			return listings[i].Err
		}
	}
	b.configureSelector(h, listings, t.sail != nil)
	hasDropdown := slices.ContainsFunc(listings, func(l streams.Listing) bool { return !l.Enum && len(l.Names()) > 0 })
	if err := b.addOperandPlaces(h, places, hasDropdown); err != nil {
		return err
	}
	hasEnum := slices.ContainsFunc(listings, func(l streams.Listing) bool { return len(l.Names()) > 0 })
	b.chooseFollowed(hasDropdown || hasEnum && b.readsOperand, t)
	var retired []string
	if t.sail != nil {
		listings = b.withVersionsFile(listings, t.sail)
		retired = t.sail.Retired
	}
	s := newStreamHistory(listings, retired)
	newestFirst := func(x, y string) int {
		return cmp.Or(matrix.CompareStreamNames(b.operand, x, y), cmp.Compare(x, y))
	}
	for _, name := range slices.SortedFunc(maps.Keys(s.shipped), newestFirst) {
		b.streams = append(b.streams, b.streamRow(name, s))
	}
	if b.declaresOperand() {
		b.addKubernetes(h, s.all)
	}
	b.addOpenShift(h)
	switch {
	case b.readsOperand:
		if len(b.kinds) == 0 {
			for _, kind := range kindsWithField(h.releases[h.newestIndex()], b.field) {
				b.kinds = append(b.kinds, flowMapping("name", scalar(kind)))
			}
		}
	case b.installs:
		b.addInstallerSupport(listings, s.all)
		if len(s.defaults) == 0 && !b.declaresOperand() {
			b.addTodo("no stream is marked as a default, since that is kept in the CRDs",
				"start from the bundles as well, or set default on the streams")
		}
	case len(b.streams) > 0:
		b.addTodo("the CSVs list values of "+b.field+", but not what each works with",
			"give each stream its "+b.operand.Name+" and images")
	}
	return nil
}

// configureSelector infers from the bundles' listings how the operator treats its streams: whether it
// installs the operand, the type of the field, who supplies the default, and the limits of each kind.
func (b *builder) configureSelector(h history, listings []streams.Listing, isSail bool) {
	if b.guessGranularity && b.operand.Installs && namedByMajor(listings) {
		b.operand.By = axis.Major
		b.addTodo("the values of "+b.field+" are whole numbers, so "+b.operand.Name+" goes by major", "")
	}
	isKnownInstaller := slices.ContainsFunc(listings, func(l streams.Listing) bool {
		return matrix.IsKnownInstaller(b.operand, "", slices.Collect(maps.Keys(l.ByKind))...)
	})
	b.installs = b.operand.Installs || isSail || isKnownInstaller
	b.integer = slices.ContainsFunc(listings, func(l streams.Listing) bool { return l.Integer })
	b.chooseDefaultSource(h, listings, isSail)
	if !b.installs {
		return
	}
	b.dropDanglingAliases(listings)
	kinds := streams.InferKinds(b.operand, listings...)
	if isSail {
		kinds = sailKinds(kinds)
	}
	b.addKinds(kinds)
}

// chooseDefaultSource lets the selector supply the default stream, which keeps upgrades acceptable to OLM v1.
// It does not if the newest CRD defaults to a named stream, or if that CRD is not available to check.
func (b *builder) chooseDefaultSource(h history, listings []streams.Listing, isSail bool) {
	if len(listings) == 0 {
		b.suppliesDefault = !isSail
		return
	}
	newest := listings[h.newestIndex()]
	if newest.Default == "" || newest.Default == matrix.DefaultStream {
		b.suppliesDefault = len(h.releases[h.newestIndex()].Manifests) > 0
		return
	}
	b.addTodo(
		fmt.Sprintf("the CRD defaults %s to %s, and OLM v1 refuses each upgrade in which sync moves that",
			b.field, newest.Default),
		"set selector.defaultFrom: selector and remove the CRD's default; "+
			"once a release with it is published, OLM v1 refuses that too, but only once")
}

// namedByMajor reports whether there are streams and all are named by a whole number, such as 16 or v16.
func namedByMajor(listings []streams.Listing) bool {
	found := false
	for _, l := range listings {
		for _, name := range l.Names() {
			if strings.Trim(name, "v0123456789") != "" {
				return false
			}
			found = true
		}
	}
	return found
}

func (b *builder) streamRow(name string, s streamHistory) string {
	var installed, latest, maturity string
	if b.installs {
		installed, latest, maturity = streams.ParseName(b.operand, name)
	}
	// An installer's ranges are closed, since its next minor version may install other versions.
	operator := formatReleases(s.shipped[name], s.all, !b.installs)
	return flowMapping(
		"name", scalar(name),
		"operator", scalar(operator),
		b.operand.Name, scalar(installed),
		"latest", scalar(latest),
		"default", scalar(formatReleases(s.defaults[name], s.all, false)),
		"maturity", maturity,
		"retired", boolUnlessDefault(len(s.shipped[name]) == 0, false),
	)
}

// addInstallerSupport adds a support row for each line of the operand that some release can install.
func (b *builder) addInstallerSupport(listings []streams.Listing, all []version.Version) {
	releases := map[axis.Version][]version.Version{}
	for _, l := range listings {
		for _, line := range streams.Lines(b.operand, l.Names()) {
			releases[line] = append(releases[line], l.Release)
		}
	}
	for _, line := range slices.SortedFunc(maps.Keys(releases), axis.Version.Compare) {
		b.support = append(b.support, flowMapping(
			b.operand.Name, scalar(line.String()),
			"operator", scalar(formatReleases(releases[line], all, false)),
		))
	}
}

// dropDanglingAliases removes each alias from the listings that have no version for it to stand for, and
// warns once of each.
func (b *builder) dropDanglingAliases(listings []streams.Listing) {
	reported := map[string]bool{}
	for _, l := range listings {
		l.DropDanglingAliases(b.operand, func(kind, alias, line string) {
			if reported[alias] {
				return
			}
			reported[alias] = true
			message := fmt.Sprintf(
				"%s lists %s for %s but no %s %s for it to stand for, so it does not count as shipped",
				l.Release, alias, kind, b.operand.Title, line)
			b.warnNotCarried(l.At, message, "")
		})
	}
}

func (b *builder) addKinds(kinds []matrix.Kind) {
	for _, kind := range kinds {
		b.kinds = append(b.kinds, flowMapping(
			"name", scalar(kind.Name),
			b.operand.Name, scalarUnlessDefault(b.operand.Describe(kind.Operand), "*"),
			"aliases", boolUnlessDefault(kind.Aliases, true),
		))
	}
}
