package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/internal/escape"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/internal/streamname"
	"github.com/olmcompat/olmcompat/pkg/matrix"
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
	d.installs = d.operand.Installs || t.sail != nil || slices.ContainsFunc(offers, func(o offer) bool {
		return profile.Of(d.operand).IsInstaller("", slices.Collect(maps.Keys(o.byKind))...)
	})
	d.integer = slices.ContainsFunc(offers, func(o offer) bool { return o.integer })
	d.chooseDefault(h, offers, t.sail != nil)
	if d.installs {
		offers = d.withoutDanglingAliases(offers)
		d.addKinds(offers)
	}
	if t.sail != nil {
		offers = d.withVersionsFile(offers, t.sail)
	}
	s := streamHistory{shipped: map[string][]version.Version{}, defaults: map[string][]version.Version{}}
	for _, o := range offers {
		s.all = append(s.all, o.release)
		for _, value := range o.values() {
			if value != matrix.DefaultStream {
				s.shipped[value] = append(s.shipped[value], o.release)
			}
			if value == o.unset {
				s.defaults[value] = append(s.defaults[value], o.release)
			}
		}
	}
	if t.sail != nil {
		for _, value := range t.sail.retired {
			if _, known := s.shipped[value]; !known {
				s.shipped[value] = nil
			}
		}
	}
	newestFirst := func(a, b string) int { return cmp.Or(streamname.NewestFirst(d.operand, a, b), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(s.shipped), newestFirst) {
		d.streams = append(d.streams, d.streamRow(name, s))
	}
	if d.declares() {
		d.addKubernetes(offers, s.all)
	}
	switch {
	case d.installs:
		d.addInstallable(offers, s.all)
		if len(s.defaults) == 0 && !d.declares() {
			d.todo("no stream is marked as a default, since that is kept in the CRDs", "start from the bundles as well, or set default on the streams")
		}
	case len(d.streams) > 0:
		d.todo("the CSVs list values of "+d.field+", but not what each works with", "give each stream its "+d.operand.Name+" and images")
	}
}

// chooseDefault leaves the default to the selector, unless the newest CRD has one that names a stream, or may have.
func (d *draft) chooseDefault(h history, offers []offer, isSail bool) {
	if len(offers) == 0 {
		d.suppliesDefault = !isSail
		return
	}
	newest := offers[len(offers)-1]
	if newest.unset == "" || newest.unset == matrix.DefaultStream {
		d.suppliesDefault = len(h.releases[len(h.releases)-1].Manifests) > 0
		return
	}
	d.todo(fmt.Sprintf("the CRD defaults %s to %s, and OLM v1 refuses each upgrade in which sync moves that", d.field, newest.unset),
		"set selector.defaultFrom: selector and remove the CRD's default; once a release with it is published, OLM v1 refuses that too, but only once")
}

func namedByMajor(offers []offer) bool {
	var values []string
	for _, o := range offers {
		values = append(values, o.values()...)
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return strings.Trim(value, "v0123456789") != "" })
}

func (d *draft) streamRow(name string, s streamHistory) string {
	var installed, latest, maturity, retired string
	if _, numbered := streamname.Versions(d.operand, name); d.installs && numbered {
		installed = strings.TrimPrefix(name, "v")
		if v, _ := streamname.Rank(d.operand, name); len(v.Pre) > 0 && slices.Contains([]string{"alpha", "beta", "rc"}, v.Pre[0].VersionStr) {
			maturity = v.Pre[0].VersionStr
		}
	} else if d.installs {
		latest = d.aliasRange(name)
	}
	if len(s.shipped[name]) == 0 {
		retired = "true"
	}
	// Nothing says that the next minor will install the same versions.
	operator := setOf(s.shipped[name], s.all, !d.installs)
	return row("name", escape.Flow(name), "operator", escape.Flow(operator), d.operand.Name, escape.Flow(installed), "latest", escape.Flow(latest),
		"default", escape.Flow(setOf(s.defaults[name], s.all, false)), "maturity", maturity, "retired", retired)
}

// aliasRange returns the versions whose newest an alias stands for, or "".
func (d *draft) aliasRange(name string) string {
	if name == "master" || name == "latest" {
		return "*"
	}
	if line, named := streamname.Line(d.operand, name); named && streamname.IsLatest(name) {
		return line.String()
	}
	return ""
}

// linesOf returns the lines that the values install. A line that has only a
// prerelease counts if it has an alias too, as a development build has not.
func (d *draft) linesOf(values []string) []axis.Version {
	var lines []axis.Version
	for _, value := range values {
		_, numbered := streamname.Versions(d.operand, value)
		v, _ := streamname.Rank(d.operand, value)
		if line, _ := streamname.Line(d.operand, value); numbered && (!version.IsPrerelease(v) || slices.Contains(values, "v"+line.String()+streamname.Latest)) {
			lines = append(lines, line)
		}
	}
	return axis.Sorted(lines)
}

func (d *draft) addInstallable(offers []offer, all []version.Version) {
	releases := map[axis.Version][]version.Version{}
	for _, o := range offers {
		for _, line := range d.linesOf(o.values()) {
			releases[line] = append(releases[line], o.release)
		}
	}
	for _, line := range slices.SortedFunc(maps.Keys(releases), axis.Version.Compare) {
		d.support = append(d.support, row(d.operand.Name, escape.Flow(line.String()), "operator", escape.Flow(setOf(releases[line], all, false))))
	}
}

// withoutDanglingAliases drops an alias whose line the release cannot install.
func (d *draft) withoutDanglingAliases(offers []offer) []offer {
	var reported []string
	for _, o := range offers {
		installable := version.Strings(d.linesOf(o.values()))
		for _, kind := range slices.Sorted(maps.Keys(o.byKind)) {
			o.byKind[kind] = slices.DeleteFunc(o.byKind[kind], func(value string) bool {
				line := d.aliasRange(value)
				dangling := line != "" && line != "*" && !slices.Contains(installable, line)
				if dangling && !slices.Contains(reported, value) {
					reported = append(reported, value)
					d.notes = append(d.notes, notCarried(o.at, fmt.Sprintf("%s lists %s for %s but no %s %s for it to stand for, so it does not count as shipped", o.release, value, kind, d.operand.Title, line), ""))
				}
				return dangling
			})
		}
	}
	return offers
}

// addKinds finds the limits of each kind: what it never offers although its releases do.
func (d *draft) addKinds(offers []offer) {
	own, beside := map[string][]string{}, map[string][]string{}
	for _, o := range offers {
		for kind, values := range o.byKind {
			own[kind], beside[kind] = append(own[kind], values...), append(beside[kind], o.values()...)
		}
	}
	isAlias := func(value string) bool { return d.aliasRange(value) != "" }
	for _, kind := range slices.Sorted(maps.Keys(own)) {
		var limit, aliases string
		if mine, all := d.linesOf(own[kind]), d.linesOf(beside[kind]); len(mine) > 0 && mine[0] != all[0] {
			limit = mine[0].String() + "+"
		}
		if !slices.ContainsFunc(own[kind], isAlias) && slices.ContainsFunc(beside[kind], isAlias) {
			aliases = "false"
		}
		d.kinds = append(d.kinds, row("name", escape.Flow(kind), d.operand.Name, escape.Flow(limit), "aliases", aliases))
	}
}
