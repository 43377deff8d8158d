package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/escape"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// streamHistory is which releases ship each value of spec.version.
type streamHistory struct {
	all               []version.Version
	shipped, defaults map[string][]version.Version
}

func (d *draft) addStreams(h history, t tables) {
	offers := offersOf(h.releases)
	d.installsIstio = t.sail != nil || slices.ContainsFunc(offers, func(o offer) bool { return len(o.byKind["Istio"]) > 0 })
	if d.installsIstio {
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
	for _, name := range slices.SortedFunc(maps.Keys(s.shipped), newestFirst) {
		d.streams = append(d.streams, d.streamRow(name, s))
	}
	switch {
	case d.installsIstio:
		d.addInstallableIstio(offers, s.all)
		if len(s.defaults) == 0 {
			d.todo("no stream is marked as a default, since that is kept in the CRDs", "start from the bundles as well, or set default on the streams")
		}
	case len(d.streams) > 0:
		d.todo("the CSVs list values of spec.version, but not what each works with", "give each stream its istio and images")
	}
}

func (d *draft) streamRow(name string, s streamHistory) string {
	var istio, latest, maturity, retired string
	if v, err := version.Parse(name); d.installsIstio && err == nil {
		istio = strings.TrimPrefix(name, "v")
		if len(v.Pre) > 0 && slices.Contains([]string{"alpha", "beta", "rc"}, v.Pre[0].VersionStr) {
			maturity = v.Pre[0].VersionStr
		}
	} else if d.installsIstio {
		latest = aliasRange(name)
	}
	if len(s.shipped[name]) == 0 {
		retired = "true"
	}
	// Nothing says that the next minor will install the same Istio versions.
	operator := setOf(s.shipped[name], s.all, !d.installsIstio)
	return row("name", escape.Flow(name), "operator", escape.Flow(operator), "istio", escape.Flow(istio), "latest", escape.Flow(latest),
		"default", escape.Flow(setOf(s.defaults[name], s.all, false)), "maturity", maturity, "retired", retired)
}

// aliasRange returns the Istio versions whose newest an alias stands for, or "".
func aliasRange(name string) string {
	if name == "master" || name == "latest" {
		return "*"
	}
	if stem, ok := strings.CutSuffix(name, "-latest"); ok {
		if minor, err := version.ParseMinor(stem); err == nil {
			return minor.String()
		}
	}
	return ""
}

// newestFirst is the order of Sail's lists: each alias before its patches.
func newestFirst(a, b string) int {
	rank := func(name string) (version.Version, bool) {
		stem, alias := strings.CutSuffix(name, "-latest")
		v, _ := version.Parse(stem) // a name that is no version goes last
		return v, alias
	}
	av, aAlias := rank(a)
	bv, bAlias := rank(b)
	if c := version.MinorOf(bv).Compare(version.MinorOf(av)); c != 0 {
		return c
	}
	switch {
	case aAlias && !bAlias:
		return -1
	case bAlias && !aAlias:
		return 1
	}
	return cmp.Or(version.Compare(bv, av), cmp.Compare(a, b))
}

// minorsOf returns the Istio minors that the values install. A minor that has
// only a prerelease counts if it has an alias too, as a development build has not.
func minorsOf(values []string) []version.Minor {
	var minors []version.Minor
	for _, value := range values {
		v, err := version.Parse(value)
		if minor := version.MinorOf(v); err == nil && (!version.IsPrerelease(v) || slices.Contains(values, "v"+minor.String()+"-latest")) {
			minors = append(minors, minor)
		}
	}
	slices.SortFunc(minors, version.Minor.Compare)
	return slices.Compact(minors)
}

func (d *draft) addInstallableIstio(offers []offer, all []version.Version) {
	releases := map[version.Minor][]version.Version{}
	for _, o := range offers {
		for _, minor := range minorsOf(o.values()) {
			releases[minor] = append(releases[minor], o.release)
		}
	}
	for _, minor := range slices.SortedFunc(maps.Keys(releases), version.Minor.Compare) {
		d.support = append(d.support, row("istio", escape.Flow(minor.String()), "operator", escape.Flow(setOf(releases[minor], all, false))))
	}
}

// withoutDanglingAliases drops an alias whose minor the release cannot install.
func (d *draft) withoutDanglingAliases(offers []offer) []offer {
	var reported []string
	for _, o := range offers {
		installable := version.Strings(minorsOf(o.values()))
		for _, kind := range slices.Sorted(maps.Keys(o.byKind)) {
			o.byKind[kind] = slices.DeleteFunc(o.byKind[kind], func(value string) bool {
				minor := aliasRange(value)
				dangling := minor != "" && minor != "*" && !slices.Contains(installable, minor)
				if dangling && !slices.Contains(reported, value) {
					reported = append(reported, value)
					d.notes = append(d.notes, notCarried(o.at, fmt.Sprintf("%s lists %s for %s but no Istio %s for it to stand for, so it does not count as shipped", o.release, value, kind, minor), ""))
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
	isAlias := func(value string) bool { return aliasRange(value) != "" }
	for _, kind := range slices.Sorted(maps.Keys(own)) {
		var istio, aliases string
		if mine, all := minorsOf(own[kind]), minorsOf(beside[kind]); len(mine) > 0 && mine[0] != all[0] {
			istio = mine[0].String() + "+"
		}
		if !slices.ContainsFunc(own[kind], isAlias) && slices.ContainsFunc(beside[kind], isAlias) {
			aliases = "false"
		}
		d.kinds = append(d.kinds, row("name", escape.Flow(kind), "istio", escape.Flow(istio), "aliases", aliases))
	}
}
