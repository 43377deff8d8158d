package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// streamHistory is which releases ship each stream.
type streamHistory struct {
	all               []version.Version
	shipped, defaults map[string][]version.Version
}

func (d *draft) addStreams(h history, t tables) {
	offers := d.offersOf(h.releases)
	if d.guessesGrain && d.operand.Installs && namedByMajor(offers) {
		d.operand.By = axis.Major
		d.todo("the values of "+d.field+" are whole numbers, so "+d.operand.Name+" goes by major", "")
	}
	d.installs = d.operand.Installs || t.sail != nil || slices.ContainsFunc(offers, func(o streams.Listing) bool {
		return matrix.IsKnownInstaller(d.operand, "", slices.Collect(maps.Keys(o.ByKind))...)
	})
	d.integer = slices.ContainsFunc(offers, func(o streams.Listing) bool { return o.Integer })
	d.chooseDefault(h, offers, t.sail != nil)
	if d.installs {
		d.dropDanglingAliases(offers)
		kinds := streams.Kinds(d.operand, offers...)
		if t.sail != nil {
			kinds = sailKinds(kinds)
		}
		d.addKinds(kinds)
	}
	d.follow(offers, t)
	if t.sail != nil {
		offers = d.withVersionsFile(offers, t.sail)
	}
	s := streamHistory{shipped: map[string][]version.Version{}, defaults: map[string][]version.Version{}}
	for _, o := range offers {
		s.all = append(s.all, o.Release)
		for _, value := range o.Values() {
			if value != matrix.DefaultStream {
				s.shipped[value] = append(s.shipped[value], o.Release)
			}
			if value == o.Unset {
				s.defaults[value] = append(s.defaults[value], o.Release)
			}
		}
	}
	if t.sail != nil {
		for _, value := range t.sail.Retired {
			if _, known := s.shipped[value]; !known {
				s.shipped[value] = nil
			}
		}
	}
	newestFirst := func(a, b string) int { return cmp.Or(matrix.CompareStreamNames(d.operand, a, b), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(s.shipped), newestFirst) {
		d.streams = append(d.streams, d.streamRow(name, s))
	}
	if d.declares() {
		d.addKubernetes(h, s.all)
	}
	switch {
	case d.installs:
		d.addInstallable(offers, s.all)
		if len(s.defaults) == 0 && !d.declares() {
			d.todo(
				"no stream is marked as a default, since that is kept in the CRDs",
				"start from the bundles as well, or set default on the streams",
			)
		}
	case len(d.streams) > 0:
		d.todo(
			"the CSVs list values of "+d.field+", but not what each works with",
			"give each stream its "+d.operand.Name+" and images",
		)
	}
}

// chooseDefault leaves the default to the selector, unless the newest CRD has one that names a stream, or may have.
func (d *draft) chooseDefault(h history, offers []streams.Listing, isSail bool) {
	if len(offers) == 0 {
		d.suppliesDefault = !isSail
		return
	}
	newest := offers[len(offers)-1]
	if newest.Unset == "" || newest.Unset == matrix.DefaultStream {
		d.suppliesDefault = len(h.releases[len(h.releases)-1].Manifests) > 0
		return
	}
	d.todo(
		fmt.Sprintf(
			"the CRD defaults %s to %s, and OLM v1 refuses each upgrade in which sync moves that",
			d.field,
			newest.Unset,
		),
		"set selector.defaultFrom: selector and remove the CRD's default; once a release with it is published, OLM v1 refuses that too, but only once",
	)
}

func namedByMajor(offers []streams.Listing) bool {
	var values []string
	for _, o := range offers {
		values = append(values, o.Values()...)
	}
	return len(values) > 0 &&
		!slices.ContainsFunc(values, func(value string) bool { return strings.Trim(value, "v0123456789") != "" })
}

func (d *draft) streamRow(name string, s streamHistory) string {
	var installed, latest, maturity, retired string
	if d.installs {
		installed, latest, maturity = streams.Installed(d.operand, name)
	}
	if len(s.shipped[name]) == 0 {
		retired = "true"
	}
	// Nothing says that the next minor will install the same versions.
	operator := setOf(s.shipped[name], s.all, !d.installs)
	return row(
		"name",
		textutil.YAMLFlowScalar(name),
		"operator",
		textutil.YAMLFlowScalar(operator),
		d.operand.Name,
		textutil.YAMLFlowScalar(installed),
		"latest",
		textutil.YAMLFlowScalar(latest),
		"default",
		textutil.YAMLFlowScalar(setOf(s.defaults[name], s.all, false)),
		"maturity",
		maturity,
		"retired",
		retired,
	)
}

func (d *draft) addInstallable(offers []streams.Listing, all []version.Version) {
	releases := map[axis.Version][]version.Version{}
	for _, o := range offers {
		for _, line := range streams.Lines(d.operand, o.Values()) {
			releases[line] = append(releases[line], o.Release)
		}
	}
	for _, line := range slices.SortedFunc(maps.Keys(releases), axis.Version.Compare) {
		d.support = append(
			d.support,
			row(
				d.operand.Name,
				textutil.YAMLFlowScalar(line.String()),
				"operator",
				textutil.YAMLFlowScalar(setOf(releases[line], all, false)),
			),
		)
	}
}

func (d *draft) dropDanglingAliases(offers []streams.Listing) {
	reported := map[string]bool{}
	for _, o := range offers {
		o.DropDangling(d.operand, func(kind, alias, line string) {
			if !reported[alias] {
				reported[alias] = true
				d.notes = append(
					d.notes,
					notCarried(
						o.At,
						fmt.Sprintf(
							"%s lists %s for %s but no %s %s for it to stand for, so it does not count as shipped",
							o.Release,
							alias,
							kind,
							d.operand.Title,
							line,
						),
						"",
					),
				)
			}
		})
	}
}

func (d *draft) addKinds(kinds []matrix.Kind) {
	for _, kind := range kinds {
		d.kinds = append(
			d.kinds,
			row(
				"name",
				textutil.YAMLFlowScalar(kind.Name),
				d.operand.Name,
				unless(d.operand.Describe(kind.Operand), "*"),
				"aliases",
				map[bool]string{false: "false"}[kind.Aliases],
			),
		)
	}
}
