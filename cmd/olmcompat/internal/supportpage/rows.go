package supportpage

import (
	"reflect"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// releases returns a row for each release of any of the catalogs' targets. others are the table's Axes.
func (t *Table) releases(others []axis.Axis) []Release {
	m := t.matrix
	inTarget := map[string]bool{}
	for _, c := range t.catalogs {
		for _, v := range m.ReleasesIn(m.Target(c.Target), t.project.Versions()) {
			inTarget[v.String()] = true
		}
	}
	rows := []Release{}
	all := t.project.Releases
	for i, r := range all {
		name := r.Version.String()
		hasLaterBuild := i+1 < len(all) && all[i+1].Version.String() == name
		if hasLaterBuild || !inTarget[name] {
			continue
		}
		withdrawal, withdrawn := m.Withdrawn(r.Version)
		if len(t.project.Published) > 0 && !withdrawn && len(t.channelsWith(name)) == 0 {
			continue // Only another target has published it.
		}
		support := t.evaluator.SupportOf(r.Version)
		life := m.LifecycleOf(matrix.OperatorKey, version.Of(r.Version))
		row := Release{
			Version:   name,
			Bundle:    r.Name,
			With:      []string{},
			Withdrawn: withdrawn,
			Note:      withdrawal.Note,
			Dates:     datesOf(life),
			EOL:       m.HasEnded(life),
		}
		for _, a := range others {
			row.With = append(row.With, a.Describe(support.SupportedVersions("", a)))
		}
		if unset, _ := m.StreamOf(r.Version, ""); m.Selector.SuppliesDefault && unset.Name != matrix.DefaultStream {
			row.Default = unset.Name
		}
		t.setSupport(&row)
		rows = append(rows, row)
	}
	return rows
}

// setSupport sets the fields of a release that depend on the platform.
func (t *Table) setSupport(r *Release) {
	support := t.evaluator.SupportOf(r.version())
	candidates := axis.Among(t.versions, support.OperandVersions())
	r.Channels = t.channelsWith(r.Version)
	r.Operand = t.supported(support, "", candidates)
	r.Streams = []Stream{}
	for _, stream := range support.Streams() {
		r.Streams = append(r.Streams, Stream{stream.Name, t.supported(support, stream.Name, candidates)})
	}
}

func (r Release) version() version.Version {
	v, _ := version.Parse(r.Version) // The text was printed from a version.
	return v
}

func (r Release) isPrerelease() bool {
	withoutBuild, _, _ := strings.Cut(r.Version, "+")
	return strings.Contains(withoutBuild, "-")
}

// operandVersion parses the version of one of the table's OperandVersions. It returns zero for [anyVersion].
func (t *Table) operandVersion(text string) axis.Version {
	if text == anyVersion {
		return axis.Version{}
	}
	v, _ := t.matrix.Operand().Parse(text) // The text was printed from a version.
	return v
}

// withOperand returns the table's platform together with a version of the operand, unless that is zero.
func (t *Table) withOperand(v axis.Version) axis.Versions {
	if v.IsZero() {
		return t.platform
	}
	return t.platform.Merge(axis.Versions{t.Operand.Name: v})
}

// supported returns those of the operand's versions that a release supports on a stream.
func (t *Table) supported(support matrix.ReleaseSupport, stream string, versions []axis.Version) []string {
	if t.ignoresOperand && support.Evaluate(stream, t.platform).Allows() {
		return []string{anyVersion}
	}
	return version.Strings(
		slices.DeleteFunc(axis.Among(versions, support.OperandVersions()), func(v axis.Version) bool {
			return !support.Evaluate(stream, t.withOperand(v)).Claimed
		}),
	)
}

// newOperandRow returns the row for a version of the operand. t.Releases must be set.
func (t *Table) newOperandRow(v axis.Version, others []axis.Axis) OperandVersion {
	m := t.matrix
	row := OperandVersion{
		Version: v.String(),
		EOL:     m.IsEOL(m.Operand().Line(v)),
		Dates:   datesOf(m.LifecycleOf(t.Operand.Name, v.Set())),
	}
	t.setOffer(&row)
	row.With = t.otherAxisSets(v, row.Operators, others)
	return row
}

// setOffer sets the fields of a version of the operand that depend on the platform. t.Releases must be set.
func (t *Table) setOffer(row *OperandVersion) {
	m, with := t.matrix, t.withOperand(t.operandVersion(row.Version))
	row.Channel, row.Operators, row.Streams = "", []string{}, []Pin{}
	for _, c := range slices.Backward(t.catalogs) {
		for _, channel := range m.ChannelsFor(c.Channels, with) {
			if row.Channel == "" && t.evaluator.IsSafeChannel(channel, with) {
				row.Channel = channel.Name
			}
		}
	}
	pinned := map[string][]string{}
	for _, release := range t.Releases {
		if len(release.Channels) == 0 {
			continue
		}
		if slices.Contains(release.Operand, row.Version) {
			row.Operators = append(row.Operators, release.Version)
		}
		for _, stream := range release.Streams {
			if slices.Contains(stream.Operand, row.Version) {
				pinned[stream.Name] = append(pinned[stream.Name], release.Version)
			}
		}
	}
	row.Notes = append([]string{}, m.Notes(version.All(), with)...)
	for _, stream := range t.allStreams {
		if releases := pinned[stream.Name]; len(releases) > 0 {
			row.Streams = append(row.Streams, Pin{stream.Name, releases})
			delete(pinned, stream.Name)
			if stream.Note != "" {
				row.addNote(stream.Name + ": " + stream.Note)
			}
		}
	}
}

// operandRow returns the row of one of the table's OperandVersions.
func (t *Table) operandRow(name string) OperandVersion {
	isIt := func(row OperandVersion) bool { return row.Version == name }
	return t.OperandVersions[slices.IndexFunc(t.OperandVersions, isIt)]
}

// otherAxisSets returns, for each other axis, the versions on which any of the releases supports version v
// of the operand.
func (t *Table) otherAxisSets(v axis.Version, releases []string, others []axis.Axis) (sets []string) {
	if len(others) == 0 {
		return nil
	}
	narrowed := *t.matrix
	narrowed.Support = slices.DeleteFunc(slices.Clone(narrowed.Support), func(row matrix.Support) bool {
		return !row.Operand.IsEmpty() && !v.In(row.Operand)
	})
	forVersion := narrowed.NewEvaluator()
	for _, a := range others {
		var set version.Set
		for _, name := range releases {
			release, _ := version.Parse(name) // The text was printed from a version.
			works := t.evaluator.SupportOf(release).SupportedVersions("", a)
			set = set.Union(forVersion.SupportOf(release).SupportedVersions("", a).Intersect(works))
		}
		sets = append(sets, a.Describe(set))
	}
	return sets
}

// groups returns the value of [Table.Groups].
func (t *Table) groups() [][]string {
	groups := [][]string{}
	var previous Release
	for i, r := range t.Releases {
		name := r.Version
		r.Version, r.Bundle, r.Released, r.ReleasedEstimate = "", "", "", "" // These may differ within a group.
		if i == 0 || !reflect.DeepEqual(r, previous) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], name)
		previous = r
	}
	return groups
}

func (row *OperandVersion) addNote(note string) {
	if note != "" && !slices.Contains(row.Notes, note) {
		row.Notes = append(row.Notes, note)
	}
}

// hasStreams reports whether there are streams to show. Those that the matrix only implies do not count,
// because they repeat the versions of the operand.
func (t *Table) hasStreams() bool {
	return len(t.matrix.Streams) > 0 &&
		slices.ContainsFunc(t.Releases, func(r Release) bool { return len(r.Streams) > 0 })
}

// releaseRanges writes some of the releases as text, with a range for each run of consecutive ones.
func (t *Table) releaseRanges(some []string) string {
	all := make([]string, len(t.Releases))
	for i, r := range t.Releases {
		all[i] = r.Version
	}
	return textutil.Ranges(some, all)
}

// recommendedRanges is like releaseRanges, but leaves out prereleases unless there is nothing else.
func (t *Table) recommendedRanges(some []string) string {
	var final []string
	for _, r := range t.Releases {
		if !r.isPrerelease() {
			final = append(final, r.Version)
		}
	}
	if ranges := textutil.Ranges(some, final); ranges != "" {
		return ranges
	}
	return t.releaseRanges(some)
}

// versionRanges is like releaseRanges for versions of the operand. No range spans a line that the matrix leaves
// out.
func (t *Table) versionRanges(some []string) string {
	var all []string
	var last axis.Version
	for _, row := range t.OperandVersions {
		line, _ := matrix.StreamLine(t.matrix.Operand(), row.Version)
		if line.String() != row.Version && slices.Contains(some, line.String()) {
			continue // The whole line is listed, which includes this patch.
		}
		if line != last && line != last.Next() {
			all = append(all, "") // This ends the run.
		}
		all = append(all, row.Version)
		last = line
	}
	return textutil.Ranges(some, all)
}

// status says why a release cannot be installed, or is "".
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
