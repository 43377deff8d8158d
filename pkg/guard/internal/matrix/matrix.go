// Code generated from the root module by go generate. DO NOT EDIT.

package matrix

import "cmp"
import "fmt"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/axis"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/diag"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/fbc"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/near"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/profile"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/prose"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/streamname"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/target"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/version"
import "slices"
import "strings"
import "sync"
import "time"

func (m *Matrix) Operand() axis.Axis {
	if len(m.Axes) == 0 {
		return profile.Builtin(profile.Istio)
	}
	return m.Axes[0]
}

func (m *Matrix) operandName() string {
	if len(m.Axes) == 0 {
		return profile.Istio
	}
	return m.Axes[0].Name
}

func (m *Matrix) AllAxes() []axis.Axis {
	all := append([]axis.Axis{m.Operand()}, m.Axes[min(1, len(m.Axes)):]...)
	for _, platform := range profile.Platforms() {
		if !slices.ContainsFunc(all, func(a axis.Axis) bool { return a.Name == platform.Name }) {
			all = append(all, platform)
		}
	}
	return all
}

func (m *Matrix) Judged() []axis.Axis {
	return slices.DeleteFunc(m.AllAxes(), func(a axis.Axis) bool {
		return !slices.ContainsFunc(m.setsOf(a), func(set version.Set) bool { return !set.IsEmpty() })
	})
}

func (m *Matrix) NeedsOperand() bool {
	judged := m.Judged()
	return len(judged) == 0 || judged[0].Name == m.operandName()
}

func (m *Matrix) Axis(name string) (axis.Axis, error) {
	var names []string
	for _, a := range m.AllAxes() {
		if names = append(names, a.Name); strings.EqualFold(a.Name, strings.TrimSpace(name)) {
			return a, nil
		}
	}
	if meant := near.Match(name, names); meant != "" {
		return axis.Axis{}, fmt.Errorf("%s has no axis %q; did you mean %s?", m.File, name, meant)
	}
	return axis.Axis{}, fmt.Errorf("%s has no axis %q; it has %s", m.File, name, prose.List(names))
}

func (m *Matrix) Versions(row Support, a axis.Axis) version.Set {
	if a.Name == m.operandName() {
		return row.Istio
	}
	return row.With[a.Name]
}

func (m *Matrix) setsOf(a axis.Axis) []version.Set {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, m.Versions(row, a))
	}
	if a.Name == m.operandName() {
		for _, stream := range m.Streams {
			sets = append(sets, stream.Istio)
		}
	}
	return sets
}

func (m *Matrix) Scale(a axis.Axis) axis.Scale { return a.Scale(m.setsOf(a)...) }

func (m *Matrix) Lines() []axis.Version { return m.Scale(m.Operand()).Lines }

func (m *Matrix) Newest(a axis.Axis) (newest axis.Version) {
	var named []axis.Version
	for _, set := range m.setsOf(a) {
		named = append(named, a.Ends(set)...)
	}
	if profile.IsPlatform(a.Name) {
		for _, t := range m.Targets {
			named = append(named, a.Line(t.Platform()[a.Name]))
		}
	}
	for _, line := range named {
		if newest.IsZero() || line.Compare(newest) > 0 {
			newest = line
		}
	}
	return newest
}

func (m *Matrix) Installs() bool {
	operand := m.Operand()
	if stated := operand.Installs || m.Selector.InstallsIstio; stated || m.Selector.OtherOperand || len(m.Selector.Images) > 0 {
		return stated
	}
	if profile.Of(operand).IsInstaller(m.Package, m.Selector.KindNames()...) {
		return true
	}
	exact := false
	for _, s := range m.Streams {
		named, numbered := streamname.Versions(operand, s.Name)
		if !numbered {
			continue
		}
		if line, _ := streamname.Line(operand, s.Name); !line.Set().Covers(s.Istio) {
			return false
		}
		_, single := s.Istio.Single()
		exact = exact || single && named.Covers(s.Istio) && s.Istio.Covers(named)
	}
	return exact
}

type Bench struct {
	*panel
	judges map[string]Judge
}

type panel struct {
	m        *Matrix
	axes     []axis.Axis
	newest   []axis.Version
	installs bool

	rows []group
}

func (m *Matrix) Bench() *Bench {
	b := &Bench{&panel{m: m, axes: m.AllAxes(), installs: m.Installs()}, map[string]Judge{}}
	for _, a := range b.axes {
		b.newest = append(b.newest, m.Newest(a))
	}
	for _, row := range m.Support {
		names := m.namesOf(row, b.axes)
		i := slices.IndexFunc(b.rows, func(g group) bool { return g.names == names })
		if i < 0 {
			i, b.rows = len(b.rows), append(b.rows, group{names: names})
		}
		var sets box
		for _, a := range b.axes {
			sets = append(sets, m.Versions(row, a))
		}
		if !row.Operator.IsEmpty() {
			b.rows[i].rows = append(b.rows[i].rows, append(sets, row.Operator))
		}
	}
	return b
}

func (b *Bench) Judge(release version.Version) Judge {
	name := release.String()
	if _, known := b.judges[name]; !known {
		b.judges[name] = b.newJudge(release)
	}
	return b.judges[name]
}

func (b *Bench) newJudge(release version.Version) Judge {
	j := Judge{panel: b.panel, release: release, streams: b.m.StreamsOf(release)}
	j.unset, _ = b.m.streamAmong(j.streams, release, "")
	var own []version.Set
	for _, s := range j.streams {
		own = append(own, s.Istio)
	}
	if j.served = b.m.supported(release).Union(own...); !b.m.impliesStreams() {
		j.installed = j.installed.Union(own...)
	}
	for _, g := range b.rows {
		own := slices.DeleteFunc(slices.Clone(g.rows), func(row box) bool { return !row[len(b.axes)].Contains(release) })
		j.groups = append(j.groups, group{g.names, own})
	}
	if !slices.ContainsFunc(j.groups, func(g group) bool { return g.names&1 != 0 }) && len(b.m.Streams) > 0 && !b.newest[0].IsZero() {
		j.groups = append(j.groups, group{names: 1})
	}
	return j
}

func (m *Matrix) namesOf(row Support, axes []axis.Axis) (names uint) {
	for k, a := range axes {
		if !m.Versions(row, a).IsEmpty() {
			names |= 1 << k
		}
	}
	return names
}

type box []version.Set

type group struct {
	names uint
	rows  []box
}

func weigh(groups []group, asked box) axis.Verdict {
	var names uint
	for k, set := range asked {
		if !set.IsEmpty() {
			names |= 1 << k
		}
	}
	for _, g := range groups {
		if g.names&names == 0 || slices.ContainsFunc(g.rows, func(row box) bool { return row.each(asked, version.Set.Covers) }) {
			continue
		}
		i := slices.IndexFunc(g.rows, func(row box) bool { return row.each(asked, version.Set.Overlaps) })
		if i < 0 {
			return axis.Unsupported
		}
		inside, outside := asked.split(g.rows[i])
		if verdict := weigh(groups, inside); verdict != axis.Partial && verdict == weigh(groups, outside) {
			return verdict
		}
		return axis.Partial
	}
	return axis.Supported
}

func (b box) each(asked box, test func(own, asked version.Set) bool) bool {
	for k, set := range asked {
		if !set.IsEmpty() && !b[k].IsEmpty() && !test(b[k], set) {
			return false
		}
	}
	return true
}

func (b box) split(row box) (inside, outside box) {
	inside, outside = slices.Clone(b), slices.Clone(b)
	for k, set := range b {
		if !row[k].IsEmpty() && !row[k].Covers(set) {
			inside[k], outside[k] = set.Intersect(row[k]), set.Without(row[k])
			break
		}
	}
	return inside, outside
}

func works(groups []group, k int, asked box) version.Set {
	rest := slices.Clone(asked)
	rest[k] = version.Set{}
	all, named := version.All(), false
	for _, g := range groups {
		if g.names&(1<<k) == 0 {
			continue
		}
		var sets []version.Set
		for _, row := range g.rows {
			if row.each(rest, version.Set.Covers) {
				sets = append(sets, row[k])
			}
		}
		all, named = all.Intersect(version.Set{}.Union(sets...)), true
	}
	if !named {
		return version.Set{}
	}
	return all
}

func (o Objection) Explain(who string, more ...axis.Version) string {
	asked := o.Axis.Title + " " + strings.Join(version.Strings(append([]axis.Version{o.Version}, more...)), " and ")
	works := o.Axis.Describe(o.Works)
	if o.Beside != "" {
		asked, works = asked+" together with "+o.Beside, cmp.Or(works, "none")+" with that"
	}
	switch {
	case o.Verdict == axis.Untested:
		return fmt.Sprintf("%s is untested with %s, which is newer than the matrix", who, asked)
	case works == "":
		return fmt.Sprintf("the matrix does not say which %s works with %s", o.Axis.Title, who)
	case o.Verdict == axis.Partial:
		return fmt.Sprintf("%s supports only a part of %s (it supports %s)", who, asked, works)
	}
	return fmt.Sprintf("%s does not support %s (it supports %s)", who, asked, works)
}

func (m *Matrix) Name(with axis.With) string {
	var names []string
	for _, a := range m.AllAxes() {
		if v, given := with[a.Name]; given {
			names = append(names, a.Title+" "+v.String())
		}
	}
	return prose.List(names)
}

type Follow struct {
	Bundles bool

	Files []Source
}

type Guard struct {
	Image string
	Runs  GuardPlace
}

type GuardPlace string

const (
	GuardContainer GuardPlace = "container"

	GuardOperator GuardPlace = "operator"

	GuardNowhere GuardPlace = "nowhere"
)

func (p GuardPlace) Holds() bool { return p != "" && p != GuardNowhere }

type Judge struct {
	*panel
	release version.Version
	groups  []group
	streams []Stream

	unset Stream

	served, installed version.Set
}

type Ruling struct {
	Verdict axis.Verdict

	Claimed bool

	Shipped bool

	Against []Objection
}

type Objection struct {
	Axis    axis.Axis
	Version axis.Version
	Verdict axis.Verdict

	Works version.Set

	Beside string
}

func (j Judge) Rule(stream string, with axis.With) Ruling {
	groups, installed, shipped := j.groupsFor(stream)
	if !shipped {
		return Ruling{Verdict: axis.Unsupported}
	}
	with = profile.Implied(with)
	whole, tested, judged := make(box, len(j.axes)), make(box, len(j.axes)), false
	for k, a := range j.axes {
		v, asked := with[a.Name]
		if !asked || !slices.ContainsFunc(groups, func(g group) bool { return g.names&(1<<k) != 0 }) {
			continue
		}

		if whole[k], judged = v.Set(), true; k == 0 && installed.Overlaps(whole[k]) {
			whole[k] = installed.Intersect(whole[k])
		}
		if !j.isUntested(k, v) {
			tested[k] = whole[k]
		}
	}
	if !judged {
		return Ruling{Verdict: axis.Untested, Shipped: true}
	}
	if whole[0].IsEmpty() && j.installs && stream != "" {
		whole[0] = works(groups, 0, make(box, len(j.axes)))
		tested[0] = whole[0]
	}
	weighed := weigh(groups, tested)
	r := Ruling{Verdict: weighed, Claimed: weighed == axis.Supported, Shipped: true}
	if !slices.EqualFunc(whole, tested, func(a, b version.Set) bool { return a.IsEmpty() == b.IsEmpty() }) {
		r.Verdict, r.Claimed = axis.Worst(r.Verdict, axis.Untested), weigh(groups, whole) == axis.Supported
	}
	if r.Verdict != axis.Supported {
		r.Against = j.objections(groups, with, whole, tested, weighed)
	}
	return r
}

func (j Judge) isUntested(k int, v axis.Version) bool {
	return j.newest[k].IsZero() || j.axes[k].Line(v).Compare(j.newest[k]) > 0
}

func (j Judge) groupsFor(name string) (groups []group, installed version.Set, shipped bool) {
	stream, shipped := j.unset, true
	if name != "" && name != DefaultStream {
		stream, shipped = j.m.streamAmong(j.streams, j.release, name)
	}
	own := stream.Istio
	switch {
	case !shipped:
		return nil, installed, false
	case j.installs && name == "":
		own, installed = j.served, j.installed
	case stream.Name == DefaultStream:
		return j.groups, installed, true
	case j.installs && !j.m.impliesStreams():
		installed = own
	}
	if own.IsEmpty() {
		return j.groups, installed, true
	}
	row := make(box, len(j.axes))
	row[0] = own
	others := slices.DeleteFunc(slices.Clone(j.groups), func(g group) bool { return g.names == 1 })
	return append(others, group{1, []box{row}}), installed, true
}

func (j Judge) objections(groups []group, with axis.With, whole, tested box, weighed axis.Verdict) []Objection {
	var alone, together []Objection
	joint := weighed
	for k, a := range j.axes {
		if whole[k].IsEmpty() || with[a.Name].IsZero() {
			continue
		}
		only := make(box, len(whole))
		only[k] = whole[k]
		o := Objection{a, with[a.Name], weigh(groups, only), works(groups, k, only), ""}
		switch {
		case tested[k].IsEmpty():
			o.Verdict = axis.Untested
		case o.Verdict == joint && joint != axis.Supported:
			joint = axis.Supported
		case o.Verdict == axis.Supported:
			if rest := works(groups, k, tested); !rest.Covers(whole[k]) && together == nil {
				together = append(together, Objection{a, o.Version, weighed, rest, j.m.Name(with.Without(a.Name))})
			}
			continue
		}
		alone = append(alone, o)
	}
	if joint == axis.Supported {
		return alone
	}
	return append(alone, together...)
}

func (j Judge) Works(stream string, a axis.Axis) version.Set {
	groups, _, _ := j.groupsFor(stream)
	return works(groups, slices.IndexFunc(j.axes, func(other axis.Axis) bool { return other.Name == a.Name }), make(box, len(j.axes)))
}

type Life struct {
	Of             string
	Versions       version.Set
	Released, Ends time.Time
	At             diag.Position
}

type Matrix struct {
	File    string
	Package string
	Bundles []Source

	Published Source

	Recorded version.Set

	Unreleased Source

	Vars map[string]string

	Image string

	Description string
	Icon        Source

	Axes     []axis.Axis
	Support  []Support
	Streams  []Stream
	Follow   Follow
	Selector Selector
	Avoid    []Withdrawal
	Gates    []Gate

	EOL version.Set

	AsOf      time.Time
	Lifecycle []Life

	Channels []ChannelRule

	DefaultChannel string
	Targets        []Target

	OLM   string
	Guard Guard

	Deprecated string

	Warnings []diag.Finding

	keys map[string]diag.Position
}

func (m *Matrix) At(key string) diag.Position {
	if at, ok := m.keys[key]; ok {
		return at
	}
	return diag.Position{File: m.File, Line: 1}
}

type Source struct {
	Ref string
	At  diag.Position
}

type Support struct {
	Istio, Operator version.Set

	With map[string]version.Set
	Note string
	At   diag.Position
}

type Withdrawal struct {
	Operator version.Set
	Note     string
	At       diag.Position
}

type Gate struct {
	To, From version.Set
	Note     string
	At       diag.Position
}

func (g Gate) Bars(from, to version.Version) bool {
	return g.To.Contains(to) && !g.To.Contains(from) && !g.From.Contains(from)
}

type Jumps string

type ChannelRule struct {
	Name string

	Operator version.Set

	Istio version.Set

	With        map[string]version.Set
	Prereleases bool

	NoFinals bool
	Jumps    Jumps

	Relink bool

	Mend version.Set

	Keep int

	Covers int

	Deprecated string
	At         diag.Position
}

type Target struct {
	Name     string
	Operator version.Set
	Metadata fbc.Metadata

	Frozen bool

	Lifecycle bool

	Kubernetes axis.Version
	At         diag.Position
}

func (t Target) Platform() axis.With {
	with := axis.With{}
	if openshift := target.Named(t.Name).OpenShift; openshift != (version.Minor{}) {
		with[profile.OpenShift] = axis.OfMinor(openshift)
	}
	if !t.Kubernetes.IsZero() {
		with[profile.Kubernetes] = t.Kubernetes
	}
	return profile.Implied(with)
}

func (m *Matrix) JudgesPlatform() bool {
	return slices.ContainsFunc(m.Judged(), func(a axis.Axis) bool { return profile.IsPlatform(a.Name) })
}

const DefaultField = "spec.version"

func (m *Matrix) Field() string { return cmp.Or(m.Selector.Field, DefaultField) }

type Selector struct {
	Field string

	Integer bool

	InstallsIstio bool

	OtherOperand bool

	Kinds []Kind

	Images map[string]string

	KeepRunning bool

	SuppliesDefault bool

	Variables, RelatedImages Naming

	Container string

	NoDropdown bool

	AddEnum, AddDefault bool
	Tables              []Table
}

func (s Selector) KindNames() []string {
	var names []string
	for _, kind := range s.Kinds {
		names = append(names, kind.Name)
	}
	return names
}

func (s Selector) ImagesOf(release version.Version) map[string]string {
	images := make(map[string]string, len(s.Images))
	for component, image := range s.Images {

		images[component] = strings.ReplaceAll(image, "{version}", strings.ReplaceAll(release.String(), "+", "_"))
	}
	return images
}

type Naming struct {
	Pattern string

	Off bool
}

type Kind struct {
	Name string

	Istio version.Set

	Aliases bool
	At      diag.Position
}

type TableFormat string

type Table struct {
	Path   string
	Format TableFormat

	Package, Variable string

	Component, DefaultTag string

	CamelCase bool
	At        diag.Position
}

const DefaultStream = "default"

type Stream struct {
	Name string

	Operator version.Set

	Istio  version.Set
	Images map[string]string

	Ref string

	Latest version.Set

	Default version.Set

	Maturity string
	Note     string
	At       diag.Position
}

func (s Stream) IsAlias() bool { return s.Ref != "" || !s.Latest.IsEmpty() }

func (s Stream) Operand() version.Set { return s.Istio }

func (s Stream) FollowsAnother() bool { return s.IsAlias() || streamname.IsLatest(s.Name) }

func (m *Matrix) impliesStreams() bool { return len(m.Streams) == 0 && m.Operand().Installs }

func (m *Matrix) Choices() []Stream {
	if !m.impliesStreams() {
		return m.Streams
	}
	var implied []Stream
	for _, line := range slices.Backward(m.Lines()) {
		implied = append(implied, Stream{Name: line.String(), Operator: m.ReleasesWith(m.Operand(), line), Istio: line.Set(), At: m.At("support")})
	}
	return implied
}

func (m *Matrix) StreamsOf(release version.Version) []Stream {
	var shipped []Stream
	supported := sync.OnceValue(func() version.Set { return m.supported(release) })
	for _, stream := range m.Choices() {
		if !stream.Operator.Contains(release) {
			continue
		}
		if stream.Istio.IsEmpty() && !stream.IsAlias() {
			stream.Istio = supported()
		} else if m.impliesStreams() {
			stream.Istio = stream.Istio.Intersect(supported())
		}
		shipped = append(shipped, stream)
	}
	var installable []Stream
	for _, stream := range shipped {
		if stream.IsAlias() {
			target, found := aliasTarget(stream, shipped)
			if !found {
				continue
			}
			stream.Ref, stream.Istio, stream.Images = target.Name, target.Istio, target.Images
		}
		installable = append(installable, stream)
	}
	return installable
}

func aliasTarget(alias Stream, shipped []Stream) (target Stream, found bool) {
	var newest version.Version
	for _, stream := range shipped {
		if stream.IsAlias() {
			continue
		}
		if stream.Name == alias.Ref {
			return stream, true
		}
		if istio, single := stream.Istio.Single(); single && alias.Latest.Contains(istio) && (!found || istio.GT(newest)) {
			target, newest, found = stream, istio, true
		}
	}
	return target, found
}

func (m *Matrix) StreamOf(release version.Version, name string) (Stream, bool) {
	return m.streamAmong(m.StreamsOf(release), release, name)
}

func (m *Matrix) streamAmong(shipped []Stream, release version.Version, name string) (Stream, bool) {
	unset := name == "" || name == DefaultStream
	if line := m.StreamNamed(name); line != name {
		stream, found := m.streamAmong(shipped, release, line)
		exact, _ := m.Operand().Parse(name)
		stream.Name, stream.Istio = name, stream.Istio.Intersect(exact.Set())
		return stream, found && !stream.Istio.IsEmpty()
	}
	if i := slices.IndexFunc(shipped, func(s Stream) bool { return s.Name == name || unset && s.Default.Contains(release) }); i >= 0 {
		return shipped[i], true
	}
	if !unset {
		return Stream{}, false
	}
	if i := m.newestSound(shipped); i >= 0 {
		return shipped[i], true
	}
	return Stream{
		Name: DefaultStream, Operator: version.Of(release), Default: version.Of(release),
		Istio: m.supported(release), Images: m.Selector.ImagesOf(release), At: m.At("support"),
	}, true
}

func (m *Matrix) StreamNamed(value string) string {
	if !m.impliesStreams() {
		return value
	}
	line, _ := streamname.Line(m.Operand(), value)
	return cmp.Or(line.String(), value)
}

func (m *Matrix) NewestFirst(a, b Stream) int {
	operand := m.Operand()
	if _, numbered := streamname.Rank(operand, a.Name); numbered {
		return streamname.NewestFirst(operand, a.Name, b.Name)
	}
	top := func(s Stream) version.Minor {
		return slices.MaxFunc(append(s.Istio.Ends(), version.Minor{}), version.Minor.Compare)
	}
	return cmp.Or(streamname.NewestFirst(operand, a.Name, b.Name), top(b).Compare(top(a)))
}

func (m *Matrix) newestSound(shipped []Stream) int {
	if len(shipped) == 0 || !m.Installs() {
		return -1
	}
	sorted := slices.SortedStableFunc(slices.Values(shipped), m.NewestFirst)
	sound := sorted[max(0, slices.IndexFunc(sorted, func(s Stream) bool {
		v, numbered := streamname.Rank(m.Operand(), s.Name)
		return numbered && !s.FollowsAnother() && s.Maturity == "" && !version.IsPrerelease(v)
	}))]
	return slices.IndexFunc(shipped, func(s Stream) bool { return s.Name == sound.Name })
}

func (m *Matrix) across(a axis.Axis, pick func(row Support, set version.Set) version.Set) version.Set {
	axes, byGroup := m.AllAxes(), map[uint][]version.Set{}
	for _, row := range m.Support {
		if set := m.Versions(row, a); !set.IsEmpty() {
			names := m.namesOf(row, axes)
			byGroup[names] = append(byGroup[names], pick(row, set))
		}
	}
	if len(byGroup) == 0 {
		return version.Set{}
	}
	shared := version.All()
	for _, sets := range byGroup {
		shared = shared.Intersect(version.Set{}.Union(sets...))
	}
	return shared
}

func (m *Matrix) supported(release version.Version) version.Set {
	return m.Supported(release, m.Operand())
}

func (m *Matrix) Supported(release version.Version, a axis.Axis) version.Set {
	return m.across(a, func(row Support, set version.Set) (held version.Set) {
		if row.Operator.Contains(release) {
			return set
		}
		return held
	})
}

func (m *Matrix) ReleasesWith(a axis.Axis, v axis.Version) version.Set {
	return m.across(a, func(row Support, set version.Set) (releases version.Set) {
		if v.In(set) {
			return row.Operator
		}
		return releases
	})
}

func (m *Matrix) Withdrawn(release version.Version) (Withdrawal, bool) {
	for _, row := range m.Avoid {
		if row.Operator.Contains(release) {
			return row, true
		}
	}
	return Withdrawal{}, false
}
