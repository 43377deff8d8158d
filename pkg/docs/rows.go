package docs

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/matrix"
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
		channels[i] = Channel{c.Name, c.Head().String(), messages[fbc.Reference{Schema: fbc.SchemaChannel, Name: c.Name}]}
	}
	return channels
}

func (t *Table) releases(istios []mesh.Version) []Release {
	m := t.project.Matrix
	channelsOf := map[string][]string{}
	for _, channel := range t.built.Channels {
		for _, member := range channel.Members {
			channelsOf[member.String()] = append(channelsOf[member.String()], channel.Name)
		}
	}
	releases := []Release{}
	for i, r := range t.project.Releases {
		if rebuilt := i+1 < len(t.project.Releases) && t.project.Releases[i+1].Version.String() == r.Version.String(); rebuilt || !t.targets(r.Version) {
			continue
		}
		withdrawal, withdrawn := m.Withdrawn(r.Version)
		row := Release{
			Version: r.Version.String(), Bundle: r.Name, Istio: among(istios, m.SupportedIstio(r.Version)), Streams: []Stream{},
			Channels: append([]string{}, channelsOf[r.Version.String()]...), Withdrawn: withdrawn, Note: withdrawal.Note,
		}
		for _, stream := range m.StreamsOf(r.Version) {
			row.Streams = append(row.Streams, Stream{stream.Name, among(istios, stream.Istio)})
		}
		releases = append(releases, row)
	}
	return releases
}

func (t *Table) targets(release version.Version) bool {
	return !slices.ContainsFunc(t.project.Matrix.Targets, func(target matrix.Target) bool {
		return target.Name == t.Target && !target.Operator.Contains(release)
	})
}

func among(istios []mesh.Version, set version.Set) []string {
	return version.Strings(slices.DeleteFunc(slices.Clone(istios), func(v mesh.Version) bool { return !v.In(set) }))
}

func (t *Table) istio(istio mesh.Version) Istio {
	m := t.project.Matrix
	row := Istio{
		Version: istio.String(), Channel: t.channelFor(istio), EOL: m.EOL.Touches(istio.Minor),
		Operators: []string{}, Streams: []Pin{}, Notes: []string{},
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
	for _, support := range m.Support {
		if istio.In(support.Istio) {
			row.addNote(support.Note)
		}
	}
	for _, stream := range m.Streams {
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

func (row *Istio) addNote(note string) {
	if note != "" && !slices.Contains(row.Notes, note) {
		row.Notes = append(row.Notes, note)
	}
}

// channelFor returns the first Istio channel for the version, preferring one
// that takes no prereleases and has not been ended by hand.
func (t *Table) channelFor(istio mesh.Version) string {
	fallback := ""
	for _, channel := range t.built.Channels {
		// A channel is for a whole minor, though its releases may need different patches.
		lacks := func(v version.Version) bool { return !istio.In(t.project.Matrix.SupportedIstio(v)) }
		switch {
		case !slices.Contains(channel.Istio, istio.Minor) || istio.Patch != nil && slices.ContainsFunc(channel.Members, lacks):
		case !channel.Rule.Prereleases && channel.Rule.Deprecated == "":
			return channel.Name
		case fallback == "":
			fallback = channel.Name
		}
	}
	return fallback
}

func (t *Table) hasStreams() bool {
	return slices.ContainsFunc(t.Releases, func(r Release) bool { return len(r.Streams) > 0 })
}

func (t *Table) releaseRanges(some []string) string {
	all := make([]string, len(t.Releases))
	for i, r := range t.Releases {
		all[i] = r.Version
	}
	return prose.Ranges(some, all)
}

// istioRanges never makes a run across a minor that the matrix leaves out.
func (t *Table) istioRanges(some []string) string {
	var all []string
	var last version.Minor
	for _, row := range t.Istio {
		minor, err := version.ParseMinor(row.Version)
		if err != nil || minor.Major != last.Major || minor.Minor > last.Minor+1 {
			all = append(all, "")
		}
		all, last = append(all, row.Version), minor
	}
	return prose.Ranges(some, all)
}

// group is some values of spec.version of which the same can be said.
type group struct {
	Names []string
	With  string
}

func addToGroup(groups []group, name, with string) []group {
	if i := slices.IndexFunc(groups, func(g group) bool { return g.With == with }); i >= 0 {
		groups[i].Names = append(groups[i].Names, name)
		return groups
	}
	return append(groups, group{[]string{name}, with})
}

func (t *Table) pinGroups(row Istio) []group {
	var groups []group
	for _, pin := range row.Streams {
		groups = addToGroup(groups, pin.Name, "with "+t.releaseRanges(pin.Operators))
	}
	return groups
}

func (t *Table) streamGroups(release Release) []group {
	var groups []group
	for _, stream := range release.Streams {
		with := ""
		if len(stream.Istio) > 0 {
			with = "for Istio " + t.istioRanges(stream.Istio)
		}
		groups = addToGroup(groups, stream.Name, with)
	}
	return groups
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
