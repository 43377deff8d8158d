package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Guard returns what the release's CSV says of its guard. That is the zero value if it has none.
func (r Release) Guard() (matrix.Guard, error) {
	entry, err := r.Render(r.Image, fbc.MetadataCSV)
	if err != nil {
		return matrix.Guard{}, err
	}
	field := new(streams.FieldReader).Read(&entry, nil)
	return matrix.GuardIn(field.Annotation(matrix.GuardTableAnnotation)), field.Err
}

// HasGuard reports whether the project uses the guard, and the release with that name runs one.
func (p *Project) HasGuard(name string) bool {
	if p.Matrix.Guard.Runs == "" {
		return false
	}
	i := slices.IndexFunc(p.Releases, func(r Release) bool { return r.Name == name })
	if i < 0 {
		return false
	}
	// A bundle that cannot be read counts as unguarded, so no edge relies on it. The build reports it.
	guard, err := p.Releases[i].Guard()
	return err == nil && guard.Runs.IsEnabled()
}

// hasGuard is [Project.HasGuard] with a cache, since every channel asks about the same releases.
func (l linker) hasGuard(r Release) bool {
	has, known := l.guarded[r.Name]
	if !known {
		has = l.HasGuard(r.Name)
		l.guarded[r.Name] = has
	}
	return has
}

// guardedRun returns the releases at the end of a chain that all run a guard.
func (l linker) guardedRun(chain []Release) []Release {
	start := len(chain)
	for start > 0 && l.hasGuard(chain[start-1]) {
		start--
	}
	return chain[start:]
}

// allowedByGuards returns the versions that may upgrade straight to a release that follows a chain of members.
//
// Only the installed release's guard can hold an upgrade, so nobody may jump over the guarded members at the chain's
// end. And a guard would hold for good a jump to a release that has nothing in common with its own.
func (l linker) allowedByGuards(chain []Release, release Release) version.Set {
	run := l.guardedRun(chain)
	if len(run) == 0 {
		return version.All()
	}
	// A release without a guard may lie between two members, as a nightly does. It too must pass through one.
	for _, r := range l.Releases {
		if r.Version.GT(run[0].Version) && r.Version.LT(run[len(run)-1].Version) && !l.hasGuard(r) {
			run = run[slices.IndexFunc(run, func(member Release) bool { return member.Version.GT(r.Version) }):]
		}
	}
	allowed := version.AtLeast(run[0].Version)
	to := l.evaluator.SupportOf(release.Version)
	for i, member := range run[:len(run)-1] {
		if !l.haveVersionsInCommon(l.evaluator.SupportOf(member.Version), to) {
			allowed = allowed.Without(version.AtLeast(member.Version).Intersect(version.Below(run[i+1].Version)))
		}
	}
	return allowed
}

// haveVersionsInCommon reports whether two releases share a version of each axis. The same minor version is not
// enough, since a guard looks at the patch.
func (l linker) haveVersionsInCommon(a, b matrix.ReleaseSupport) bool {
	return !slices.ContainsFunc(l.Matrix.ConstrainedAxes(), func(x axis.Axis) bool {
		if x.Name == l.Matrix.Operand().Name {
			return !a.OperandVersions().Overlaps(b.OperandVersions())
		}
		return !a.SupportedVersions("", x).Overlaps(b.SupportedVersions("", x))
	})
}

// chainTo returns the releases that lead to an entry by replaces, lowest first and with the entry's own last.
func (x *extender) chainTo(c fbc.Channel, name string) []Release {
	if x.Matrix.Guard.Runs == "" && x.hasBundle(name) {
		// Only the guard makes an edge depend on more than the previous member.
		return []Release{x.byName[name]}
	}
	var chain []Release
	// A published chain may loop.
	for i := entryIndex(c, name); i >= 0 && x.hasBundle(name) && len(chain) < len(c.Entries); i = entryIndex(c, name) {
		chain = append(chain, x.byName[name])
		name = c.Entries[i].Replaces
	}
	slices.Reverse(chain)
	return chain
}

// wayIn returns the entry that is to take a release which has no upgrade in a channel. That is the head, unless the
// release would then jump over the guarded members before the head.
func (x *extender) wayIn(c fbc.Channel, release Release) *fbc.Entry {
	head := x.headOf(c)
	for _, member := range x.guardedRun(x.chainTo(c, head.Replaces)) {
		if compareReleases(release, member) < 0 {
			return &c.Entries[entryIndex(c, member.Name)]
		}
	}
	return head
}

// beforeGuards returns the entry that shows how far back a project's ranges reach, if the guard has narrowed the range
// of e. That is the first guarded entry. No guard narrows a range that by habit starts at the previous release.
func (x *extender) beforeGuards(c fbc.Channel, e fbc.Entry) (first fbc.Entry, isNarrowed bool) {
	run := x.guardedRun(x.chainTo(c, e.Replaces))
	if len(run) == 0 {
		return e, false
	}
	first = c.Entries[entryIndex(c, run[0].Name)]
	if !x.hasBundle(first.Replaces) {
		return first, true
	}
	return first, x.writtenLowerBound(first) != ">="+x.byName[first.Replaces].Version.String()
}

// reopened returns the skipRange of a channel's first entry, which continues that of an entry in another channel. The
// new channel has no guarded member to send anyone through, so its range reaches as far back as before the guard.
func (x *extender) reopened(skipRange string, c fbc.Channel, continued fbc.Entry) string {
	first, isNarrowed := x.beforeGuards(c, continued)
	if !isNarrowed || skipRange == "" {
		return skipRange
	}
	// OLM follows no range that it cannot parse.
	earlier, _ := version.ParseOLMRange(first.SkipRange)
	own, _ := version.ParseOLMRange(skipRange)
	if earlier.IsEmpty() || own.IsEmpty() {
		return skipRange
	}
	between := version.AtLeast(x.byName[first.Name].Version).Intersect(version.Below(own.Lowest()))
	skipRange, _ = own.Union(earlier, between).SkipRange()
	return skipRange
}

// passOnWayIn gives the lowest entry that pruning keeps the ranges of the dropped ones, if one of those has a guard.
// Later entries send everyone through that release, so it may be the only way into the channel.
func (x *extender) passOnWayIn(c *fbc.Channel, dropped []Release, lowestKept Release) {
	if !slices.ContainsFunc(dropped, x.hasGuard) {
		return
	}
	heir := &c.Entries[entryIndex(*c, lowestKept.Name)]
	ways := edgesInto{}.with(*heir)
	for _, r := range dropped {
		ways = ways.with(c.Entries[entryIndex(*c, r.Name)])
	}
	for _, name := range ways.names {
		if x.hasBundle(name) {
			ways.versions = ways.versions.Union(version.Of(x.byName[name].Version))
		}
	}
	heir.SkipRange, _ = x.allowedByGates(ways.versions, lowestKept.Version).SkipRange()
}
