package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// object is JSON as it is read, so that it can be compared with what is published. Its keys are written in opm's order.
type object = map[string]any

// addLifecycle gives a catalog the object from which OpenShift's console reads
// each minor's dates. What is published of a minor stays until the matrix has dates for it.
func (p *Project) addLifecycle(out *Output, t matrix.Target) []diag.Finding {
	isOld := func(o fbc.Other) bool { return o.IsLifecycleOf(p.Matrix.Package) }
	var published object
	if i := slices.IndexFunc(out.Catalog.Others, isOld); i >= 0 {
		if err := json.Unmarshal(out.Catalog.Others[i].JSON, &published); err != nil {
			return diag.FindingsOf(err, out.Catalog.Others[i].At.File)
		}
	}
	entries := p.lifecycleEntries()
	var versions []any
	old, _ := published["versions"].([]any)
	for _, entry := range old {
		fields, _ := entry.(object)
		if minor, err := version.ParseMinor(fmt.Sprint(fields["name"])); err != nil {
			versions = append(versions, entry)
		} else if entries[minor] == nil {
			entries[minor] = fields
		}
	}
	dated := slices.SortedFunc(maps.Keys(entries), version.Minor.Compare)
	for _, minor := range dated {
		versions = append(versions, entries[minor])
	}
	findings := p.checkDated(out.Channels, t, dated)
	if len(versions) == 0 || reflect.DeepEqual(versions, old) {
		return findings
	}
	blob := object{"schema": fbc.SchemaLifecycle, "package": p.Matrix.Package}
	maps.Copy(blob, published)
	blob["versions"] = versions
	data, err := json.Marshal(blob)
	out.Catalog.Others = append(slices.DeleteFunc(slices.Clone(out.Catalog.Others), isOld),
		fbc.Other{Schema: fbc.SchemaLifecycle, Package: p.Matrix.Package, JSON: data, At: p.Matrix.At("lifecycle")})
	out.Unchanged, out.dated = false, true
	return append(findings, diag.FindingsOf(err, p.Matrix.File)...)
}

// lifecycleEntries describes each minor that has both dates, whichever target
// holds it: the console is to tell those who stayed behind that theirs does not fit.
func (p *Project) lifecycleEntries() map[version.Minor]object {
	byMinor := map[version.Minor][]version.Version{}
	for _, v := range p.Versions() {
		if !version.IsPrerelease(v) {
			byMinor[version.MinorOf(v)] = append(byMinor[version.MinorOf(v)], v)
		}
	}
	entries, openshifts := map[version.Minor]object{}, map[version.Minor][]any{}
	for _, t := range p.openShiftTargets() {
		running := version.Of(p.runsOn(t)...)
		for minor, releases := range byMinor {
			if slices.ContainsFunc(releases, running.Contains) {
				openshifts[minor] = append(openshifts[minor], t.Platform.Versions()[axis.OpenShift].String())
			}
		}
	}
	for minor, releases := range byMinor {
		life := p.Matrix.LifeOf(matrix.OperatorKey, version.Of(releases...))
		if life.Released.IsZero() || life.Ends.IsZero() {
			continue
		}
		entries[minor] = object{
			"name": minor.String(),
			"phases": []any{
				object{
					"name":      "Full Support",
					"startDate": textutil.FormatDate(life.Released),
					"endDate":   textutil.FormatDate(life.Ends),
				},
			},
		}
		if len(openshifts[minor]) > 0 {
			entries[minor]["platformCompatibility"] = []any{
				object{"name": axis.OpenShift, "versions": openshifts[minor]},
			}
		}
	}
	return entries
}

// openShiftTargets returns one for each OpenShift that a target is for or that the support rows span, oldest first.
func (p *Project) openShiftTargets() (targets []matrix.Target) {
	openshift, listed := axis.Builtin(axis.OpenShift), map[axis.Version]matrix.Target{}
	for _, t := range slices.Concat(p.Matrix.Targets, p.listed) {
		if line, named := t.Platform.Versions()[openshift.Name]; named {
			listed[line] = t
		}
	}
	lines := slices.Collect(maps.Keys(listed))
	if stated := p.Matrix.Scale(openshift).Lines; len(stated) > 0 {
		var sets []version.Set
		for _, line := range slices.Concat(lines, stated) {
			sets = append(sets, line.Set())
		}
		lines = openshift.Span(sets...)
	}
	for _, line := range axis.Sorted(lines) {
		t, named := listed[line]
		if !named {
			t = p.Matrix.Target("v" + line.String())
		}
		targets = append(targets, t)
	}
	return targets
}

// runsOn returns the releases that a target may hold. A frozen one has only what it has published.
func (p *Project) runsOn(t matrix.Target) []version.Version {
	releases := &Project{Releases: p.Releases}
	if c, _ := p.recordFor(t.Name); t.Frozen && c != nil {
		members := published.Members(c)
		releases.Releases = slices.DeleteFunc(
			slices.Clone(p.Releases),
			func(r Release) bool { return !slices.Contains(members, r.Name) },
		)
	}
	return p.Matrix.ReleasesIn(t, releases.Versions())
}

// checkDated names the releases that lack dates. Those from before the first that has any are history.
func (p *Project) checkDated(channels []matrix.Channel, t matrix.Target, dated []version.Minor) []diag.Finding {
	var undated []version.Version
	for _, release := range p.Releases {
		v, minor := release.Version, version.MinorOf(release.Version)
		if release.Unreleased || version.IsPrerelease(v) || slices.Contains(dated, minor) ||
			len(dated) > 0 && minor.Compare(dated[0]) < 0 {
			continue
		}
		if slices.ContainsFunc(channels, func(c matrix.Channel) bool { return slices.ContainsFunc(c.Members, v.EQ) }) {
			undated = append(undated, v)
		}
	}
	if len(undated) == 0 {
		return nil
	}
	at := t.At
	if len(p.Matrix.Lifecycle) > 0 {
		at = p.Matrix.At("lifecycle")
	}
	return []diag.Finding{
		p.about(
			undated,
			diag.Warning,
			diag.RuleMissingDates,
			at,
			"OpenShift's console gets no dates for %s: it needs a release and an end for the whole minor",
			fmt.Sprintf(
				`give each minor both in lifecycle, as in {operator: "%s", released: DAY, ends: DAY}`,
				version.MinorOf(undated[len(undated)-1]),
			),
		),
	}
}
