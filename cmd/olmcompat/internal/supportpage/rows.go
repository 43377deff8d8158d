package supportpage

import (
	"reflect"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (t *Table) channels() []Channel {
	messages := map[fbc.Reference]string{}
	for _, deprecations := range t.built.Catalog.Deprecations {
		for _, entry := range deprecations.Entries {
			messages[entry.Reference] = entry.Message
		}
	}
	channels := make([]Channel, len(t.built.Channels))
	for i, c := range t.built.Channels {
		channels[i] = Channel{
			c.Name,
			c.Head().String(),
			messages[fbc.Reference{Schema: fbc.SchemaChannel, Name: c.Name}],
		}
	}
	return channels
}

func (t *Table) releases(versions []axis.Version, others []axis.Axis) []Release {
	m, held := t.matrix, map[string]bool{}
	for _, v := range m.ReleasesIn(m.Target(t.Target), t.project.Versions()) {
		held[v.String()] = true
	}
	channelsOf := map[string][]string{}
	for _, channel := range t.built.Channels {
		for _, member := range channel.Members {
			channelsOf[member.String()] = append(channelsOf[member.String()], channel.Name)
		}
	}
	releases := []Release{}
	for i, r := range t.project.Releases {
		if rebuilt := i+1 < len(t.project.Releases) &&
			t.project.Releases[i+1].Version.String() == r.Version.String(); rebuilt ||
			!held[r.Version.String()] {
			continue
		}
		withdrawal, withdrawn := m.Withdrawn(r.Version)
		if len(t.project.Published) > 0 && !withdrawn && channelsOf[r.Version.String()] == nil {
			continue // only another target has published it
		}
		judge := t.bench.SupportOf(r.Version)
		row := Release{
			Version: r.Version.String(),
			Bundle:  r.Name,
			Istio:   t.supported(judge, "", versions),
			With:    []string{},
			Streams: []Stream{},
			Channels: append(
				[]string{},
				channelsOf[r.Version.String()]...),
			Withdrawn: withdrawn,
			Note:      withdrawal.Note,
		}
		life := m.LifeOf(matrix.OperatorKey, version.Of(r.Version))
		row.Dates, row.EOL = datesOf(life), m.IsOver(life)
		for _, a := range others {
			row.With = append(row.With, a.Describe(judge.Works("", a)))
		}
		if unset, _ := m.StreamOf(r.Version, ""); m.Selector.SuppliesDefault && unset.Name != matrix.DefaultStream {
			row.Default = unset.Name
		}
		for _, stream := range judge.Streams() {
			row.Streams = append(row.Streams, Stream{stream.Name, t.supported(judge, stream.Name, versions)})
		}
		releases = append(releases, row)
	}
	return releases
}

// supported returns those of the operand's versions that a release supports on a stream.
func (t *Table) supported(judge matrix.ReleaseSupport, stream string, versions []axis.Version) []string {
	return version.Strings(slices.DeleteFunc(axis.Among(versions, judge.Served()), func(v axis.Version) bool {
		return judge.Evaluate(stream, axis.Versions{t.Operand.Name: v}).Verdict != axis.Supported
	}))
}

func (t *Table) row(v axis.Version, others []axis.Axis) Istio {
	m := t.matrix
	with := axis.Versions{t.Operand.Name: v}
	row := Istio{
		Version: v.String(), EOL: m.Ended(m.Operand().Line(v)),
		Operators: []string{}, Streams: []Pin{}, Notes: []string{}, Dates: datesOf(m.LifeOf(t.Operand.Name, v.Set())),
	}
	for _, channel := range m.ChannelsFor(t.built.Channels, with) {
		if row.Channel == "" && t.bench.Safe(channel, with) {
			row.Channel = channel.Name
		}
	}
	pinned := map[string][]string{}
	for _, release := range t.Releases {
		if len(release.Channels) == 0 {
			continue
		}
		if slices.Contains(release.Istio, row.Version) {
			row.Operators = append(row.Operators, release.Version)
		}
		for _, stream := range release.Streams {
			if slices.Contains(stream.Istio, row.Version) {
				pinned[stream.Name] = append(pinned[stream.Name], release.Version)
			}
		}
	}
	row.With = t.beside(v, row.Operators, others)
	row.Notes = append(row.Notes, m.Notes(version.All(), with)...)
	for _, stream := range m.Choices() {
		if releases := pinned[stream.Name]; len(releases) > 0 {
			row.Streams = append(row.Streams, Pin{stream.Name, releases})
			delete(pinned, stream.Name)
			if stream.Note != "" {
				row.addNote(stream.Name + ": " + stream.Note)
			}
		}
	}
	return row
}

// beside returns, for each other axis, the versions with which any of some releases supports a version of the operand.
func (t *Table) beside(v axis.Version, releases []string, others []axis.Axis) (sets []string) {
	if len(others) == 0 {
		return nil
	}
	narrowed := *t.matrix
	narrowed.Support = slices.DeleteFunc(slices.Clone(narrowed.Support), func(row matrix.Support) bool {
		return !row.Operand.IsEmpty() && !v.In(row.Operand)
	})
	bench := narrowed.NewEvaluator()
	for _, a := range others {
		var set version.Set
		for _, name := range releases {
			release, _ := version.Parse(name) // it was printed from one
			set = set.Union(bench.SupportOf(release).Works("", a).Intersect(t.bench.SupportOf(release).Works("", a)))
		}
		sets = append(sets, a.Describe(set))
	}
	return sets
}

// markTargets says in which OpenShift's catalog each release is. A hub's own index is for none of them.
func (t *Table) markTargets() {
	if t.Target == "" {
		return
	}
	outputs, _ := t.project.Build() // generate reports what is wrong with another target
	held := map[string][]version.Minor{}
	for _, output := range outputs {
		for _, b := range output.Catalog.Bundles {
			if openshift := platform.FromName(output.Target).OpenShift; openshift != (version.Minor{}) {
				held[b.Name] = append(held[b.Name], openshift)
			}
		}
	}
	for i, r := range t.Releases {
		if minors := held[r.Bundle]; minors != nil {
			t.Releases[i].OpenShift = version.Strings(slices.SortedFunc(slices.Values(minors), version.Minor.Compare))
		}
	}
}

func (t *Table) groups() [][]string {
	groups := [][]string{}
	var last Release
	for i, r := range t.Releases {
		name := r.Version
		if r.Version, r.Bundle, r.Released = "", "", ""; i == 0 || !reflect.DeepEqual(r, last) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1], last = append(groups[len(groups)-1], name), r
	}
	return groups
}

func (row *Istio) addNote(note string) {
	if note != "" && !slices.Contains(row.Notes, note) {
		row.Notes = append(row.Notes, note)
	}
}

// hasStreams is false for the streams that are only implied, which repeat the versions.
func (t *Table) hasStreams() bool {
	return len(t.matrix.Streams) > 0 &&
		slices.ContainsFunc(t.Releases, func(r Release) bool { return len(r.Streams) > 0 })
}

func (t *Table) releaseRanges(some []string) string {
	all := make([]string, len(t.Releases))
	for i, r := range t.Releases {
		all[i] = r.Version
	}
	return textutil.Ranges(some, all)
}

// versionRanges never makes a run across a line that the matrix leaves out.
func (t *Table) versionRanges(some []string) string {
	var all []string
	var last axis.Version
	for _, row := range t.Istio {
		line, _ := matrix.StreamLine(t.matrix.Operand(), row.Version)
		if line.String() != row.Version && slices.Contains(some, line.String()) {
			continue // the whole line says it
		}
		if line != last && line != last.Next() {
			all = append(all, "")
		}
		all, last = append(all, row.Version), line
	}
	return textutil.Ranges(some, all)
}

func (r Release) status() string {
	switch {
	case r.Withdrawn:
		return "Withdrawn"
	case len(r.Channels) == 0:
		return "Not in the catalog"
	}
	return ""
}

func newestFirst[T any](rows []T) []T {
	rows = slices.Clone(rows)
	slices.Reverse(rows)
	return rows
}
