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
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// jsonObject is untyped, so that a published lifecycle object keeps the fields that this package does not
// know and can be compared with a generated one. Its keys are written sorted, as opm writes them.
type jsonObject = map[string]any

// addLifecycle adds the object from which OpenShift's console reads the support dates of each minor version.
// A minor version's published entry is kept until the matrix has dates for it.
func (p *Project) addLifecycle(out *Output, t matrix.Target) []diag.Finding {
	isLifecycle := func(o fbc.Other) bool { return o.IsLifecycleOf(p.Matrix.Package) }
	var existing jsonObject
	if i := slices.IndexFunc(out.Catalog.Others, isLifecycle); i >= 0 {
		if err := json.Unmarshal(out.Catalog.Others[i].JSON, &existing); err != nil {
			return diag.FindingsOf(err, out.Catalog.Others[i].At.File)
		}
	}
	entries := p.lifecycleEntries()
	var versions []any
	old, _ := existing["versions"].([]any)
	for _, entry := range old {
		fields, _ := entry.(jsonObject)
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
	findings := p.checkMissingDates(out.Channels, t, dated)
	if len(versions) == 0 || reflect.DeepEqual(versions, old) {
		return findings
	}
	blob := jsonObject{"schema": fbc.SchemaLifecycle, "package": p.Matrix.Package}
	maps.Copy(blob, existing)
	blob["versions"] = versions
	data, err := json.Marshal(blob)
	out.Catalog.Others = append(
		slices.DeleteFunc(slices.Clone(out.Catalog.Others), isLifecycle),
		fbc.Other{
			Schema:  fbc.SchemaLifecycle,
			Package: p.Matrix.Package,
			JSON:    data,
			At:      p.Matrix.PositionOf("lifecycle"),
		},
	)
	out.Unchanged = false
	out.generatedLifecycle = true
	return append(findings, diag.FindingsOf(err, p.Matrix.File)...)
}

// lifecycleEntries describes each minor version that has both a release date and an end date. It includes
// those that the target does not hold, so that the console can tell their users that they are on an
// unsupported OpenShift.
func (p *Project) lifecycleEntries() map[version.Minor]jsonObject {
	byMinor := map[version.Minor][]version.Version{}
	for _, v := range p.Versions() {
		if !version.IsPrerelease(v) {
			byMinor[version.MinorOf(v)] = append(byMinor[version.MinorOf(v)], v)
		}
	}
	openshifts := map[version.Minor][]any{}
	for _, t := range p.openShiftTargets() {
		running := version.Of(p.releasesFor(t)...)
		for minor, releases := range byMinor {
			if slices.ContainsFunc(releases, running.Contains) {
				openshifts[minor] = append(openshifts[minor], t.Platform.OpenShift.String())
			}
		}
	}
	entries := map[version.Minor]jsonObject{}
	for minor, releases := range byMinor {
		life := p.Matrix.LifecycleOf(matrix.OperatorKey, version.Of(releases...))
		if life.Released.IsZero() || life.Ends.IsZero() {
			continue
		}
		entries[minor] = jsonObject{
			"name": minor.String(),
			"phases": []any{
				jsonObject{
					"name":      "Full Support",
					"startDate": textutil.FormatDate(life.Released),
					"endDate":   textutil.FormatDate(life.Ends),
				},
			},
		}
		if len(openshifts[minor]) > 0 {
			entries[minor]["platformCompatibility"] = []any{
				jsonObject{"name": axis.OpenShift, "versions": openshifts[minor]},
			}
		}
	}
	return entries
}

// openShiftTargets returns a target for each OpenShift version that the matrix's targets or support rows
// cover, oldest first.
func (p *Project) openShiftTargets() (targets []matrix.Target) {
	openshift := axis.Builtin(axis.OpenShift)
	listed := map[axis.Version]matrix.Target{}
	for _, t := range slices.Concat(p.Matrix.Targets, p.allTargets) {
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
			t = matrix.Target{
				Name:     "v" + line.String(),
				Platform: platform.OpenShift(line.Minor()),
				Operator: version.All(),
			}
		}
		targets = append(targets, t)
	}
	return targets
}

// releasesFor returns the releases that a target may hold. A frozen target holds only what it has published.
func (p *Project) releasesFor(t matrix.Target) []version.Version {
	releases := p.Releases
	if c, _ := p.publishedFor(t.Name); t.Frozen && c != nil {
		members := published.Members(c)
		releases = slices.DeleteFunc(slices.Clone(releases), func(r Release) bool {
			return !slices.Contains(members, r.Name)
		})
	}
	return p.Matrix.ReleasesIn(t, versionsOf(releases))
}

// checkMissingDates warns of the releases in the channels whose minor version has no dates. Minor versions
// older than the first that has dates are not reported.
func (p *Project) checkMissingDates(channels []matrix.Channel, t matrix.Target, dated []version.Minor) []diag.Finding {
	var undated []version.Version
	for _, release := range p.Releases {
		v := release.Version
		minor := version.MinorOf(v)
		predatesAll := len(dated) > 0 && minor.Compare(dated[0]) < 0
		if release.Unreleased || version.IsPrerelease(v) || slices.Contains(dated, minor) || predatesAll {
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
		at = p.Matrix.PositionOf("lifecycle")
	}
	const message = "OpenShift's console gets no dates for %s: it needs a release and an end for the whole minor"
	hint := fmt.Sprintf(`give each minor both in lifecycle, as in {operator: "%s", released: DAY, ends: DAY}`,
		version.MinorOf(undated[len(undated)-1]))
	return []diag.Finding{p.findingAbout(undated, diag.Warning, diag.RuleMissingDates, at, message, hint)}
}
