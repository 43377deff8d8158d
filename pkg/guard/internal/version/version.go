// Code generated from the root module by go generate. DO NOT EDIT.

package version

import "cmp"
import "errors"
import "fmt"
import "github.com/blang/semver/v4"
import "regexp"
import "slices"
import "sort"
import "strconv"
import "strings"

func (s Set) String() string {
	parts := make([]string, len(s.spans))
	for i, p := range s.spans {
		parts[i] = p.String()
	}
	return strings.Join(parts, ", ")
}

func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s span) String() string {
	first := point{s.from, 3}
	if isStart(s.from) {
		first.version.Pre = nil
		if s.from.Patch == 0 {
			first.precision = 2
		}
	}
	last := s.last()
	switch {
	case s.open && isLowest(s.from):
		return "*"
	case s.open:
		return first.String() + "+"
	case last.precision == 0:
		return ">=" + first.String() + " <" + s.below.String()
	case last.first().EQ(s.from):
		return last.String()
	case isLowest(s.from):
		return ".." + last.String()
	}
	if last.precision == 3 {
		first.precision = 3
	}
	return first.String() + ".." + last.String()
}

var (
	partSeparator = regexp.MustCompile(`,|\|\|`)
	openEnd       = regexp.MustCompile(`(?i)\s*(\+|\s(and|or)\s+(higher|later|newer|above|up))$`)
	rangeMark     = regexp.MustCompile(`\s*(\.\.|–|—)\s*|\s+(-|to)\s+`)
	hyphenated    = regexp.MustCompile(`^([vV]?\d+\.[\d.xX*]+)-([vV]?\d+\.[\d.xX*]+)$`)
	comparison    = regexp.MustCompile(`^(>=|<=|>|<|==?)\s*([^\s<>=]+)\s*`)
)

func ParseSet(text string) (Set, error) {
	if strings.TrimSpace(text) == "" {
		return Set{}, errors.New("the version set is empty")
	}
	var spans []span
	var previous string
	var previousSet Set
	for _, part := range partSeparator.Split(text, -1) {
		part = strings.TrimSpace(part)
		set, err := parsePart(part)
		if err != nil {
			return Set{}, err
		}
		if comparison.MatchString(previous) && comparison.MatchString(part) && previousSet.Union(set).complement().IsEmpty() {
			return Set{}, fmt.Errorf("a comma joins parts, so %q holds every version; for one range write %q",
				previous+", "+part, previous+" "+part)
		}
		spans = append(spans, set.spans...)
		previous, previousSet = part, set
	}
	return newSet(spans), nil
}

func parsePart(part string) (Set, error) {
	switch {
	case part == "":
		return Set{}, errors.New("a comma has no version beside it")
	case part == "*":
		return All(), nil
	case strings.ContainsAny(part[:1], "^~!"):
		return Set{}, fmt.Errorf("tools disagree on what %q means; write both ends as A..B", part)
	case comparison.MatchString(part):
		return parseComparisons(part)
	case openEnd.MatchString(part):
		return parseInterval(part, openEnd.ReplaceAllString(part, ""), "")
	}
	if ends := rangeMark.Split(part, 2); len(ends) == 2 {
		return parseInterval(part, ends[0], ends[1])
	}
	if ends := hyphenated.FindStringSubmatch(part); ends != nil {
		set, err := parseInterval(part, ends[1], ends[2])

		if _, notVersion := parsePoint(part); err == nil || notVersion != nil {
			return set, err
		}
	}
	return parseInterval(part, part, part)
}

func parseInterval(part, first, last string) (Set, error) {
	if first == "" && last == "" {
		return Set{}, fmt.Errorf("%q has no version at either end", part)
	}
	interval := span{from: start(0, 0, 0), open: last == ""}
	if first != "" {
		p, err := parseBound(first)
		if err != nil {
			return Set{}, err
		}
		interval.from = p.first()
	}
	if last != "" {
		p, err := parseBound(last)
		if err != nil {
			return Set{}, err
		}
		interval.below = p.after()
	}
	set := newSet([]span{interval})
	if set.IsEmpty() {
		return Set{}, fmt.Errorf("the range %q runs backwards", part)
	}
	return set, nil
}

func parseComparisons(part string) (Set, error) {
	set := All()
	for rest := part; rest != ""; {
		match := comparison.FindStringSubmatch(rest)
		if match == nil {
			return Set{}, fmt.Errorf("%q in %q is not a comparison such as <1.20.0", rest, part)
		}
		p, err := parseBound(match[2])
		if err != nil {
			return Set{}, err
		}
		set, rest = set.Intersect(compared(match[1], p)), rest[len(match[0]):]
	}
	if set.IsEmpty() {
		return Set{}, fmt.Errorf("no version satisfies %q", part)
	}
	return set, nil
}

func compared(operator string, p point) Set {
	switch operator {
	case ">=":
		return AtLeast(p.first())
	case ">":
		return AtLeast(p.after())
	case "<=":
		return Below(p.after())
	case "<":
		return Below(p.first())
	}
	return p.set()
}

func parseBound(text string) (point, error) {
	p, err := parsePoint(text)
	if err == nil && len(p.version.Build) > 0 {
		return point{}, fmt.Errorf("%q has build metadata, which OLM's ranges ignore; leave out the + and what follows", text)
	}
	return p, err
}

func (s Set) Patches() []Version {
	var patches []Version
	for _, p := range s.spans {
		first, last := p.from, p.last()
		if isStart(first) {
			first.Pre = nil
		}
		endsPartWay := last.precision == 3
		if first.Patch > 0 || IsPrerelease(first) || endsPartWay && MinorOf(last.version) == MinorOf(first) {
			patches = append(patches, first)
		}
		if endsPartWay && !last.version.EQ(first) {
			patches = append(patches, last.version)
		}
	}
	return patches
}

type point struct {
	version   Version
	precision int
}

var pointPattern = regexp.MustCompile(`^[vV]?(\d+)(?:\.(\d+))?(?:\.(\d+))?((?:\.[xX*]){0,2})([-+].+)?$`)

func parsePoint(text string) (point, error) {
	text = strings.TrimSpace(text)
	match := pointPattern.FindStringSubmatch(text)
	if match == nil {
		return point{}, fmt.Errorf("%q is not a version", text)
	}
	var numbers [3]uint64
	precision := 0
	for ; precision < 3 && match[precision+1] != ""; precision++ {
		digits := match[precision+1]

		n, err := strconv.ParseUint(digits, 10, 63)
		if err != nil {
			return point{}, fmt.Errorf("the number %s in %q is too large", digits, text)
		}
		if len(digits) > 1 && digits[0] == '0' {
			return point{}, fmt.Errorf("the number %s in %q has a leading zero", digits, text)
		}
		numbers[precision] = n
	}
	wildcards, suffix := len(match[4])/2, match[5]
	if precision+wildcards > 3 || suffix != "" && precision < 3 {
		return point{}, fmt.Errorf("%q is not a version", text)
	}
	v, err := semver.Parse(fmt.Sprintf("%d.%d.%d%s", numbers[0], numbers[1], numbers[2], suffix))
	if err != nil {
		return point{}, fmt.Errorf("%q is not a version: %w", text, err)
	}
	return point{version: v, precision: precision}, nil
}

func (p point) first() Version {
	v := p.version
	if IsPrerelease(v) {
		v.Build = nil
		return v
	}
	return start(v.Major, v.Minor, v.Patch)
}

func (p point) after() Version {
	v := p.version
	switch {
	case IsPrerelease(v):
		v.Pre, v.Build = append(slices.Clone(v.Pre), semver.PRVersion{IsNum: true}), nil
		return v
	case p.precision == 1:
		return start(v.Major+1, 0, 0)
	case p.precision == 2:
		return start(v.Major, v.Minor+1, 0)
	}
	return start(v.Major, v.Minor, v.Patch+1)
}

func (p point) set() Set { return Set{spans: []span{{from: p.first(), below: p.after()}}} }

func (p point) String() string {
	switch p.precision {
	case 1:
		return fmt.Sprintf("%d.x", p.version.Major)
	case 2:
		return MinorOf(p.version).String()
	}
	return p.version.String()
}

func (s span) last() point {
	v := s.below
	switch {
	case s.open || !IsPrerelease(v):
		return point{}
	case !isStart(v):
		if end := v.Pre[len(v.Pre)-1]; !end.IsNum || end.VersionNum != 0 {
			return point{}
		}
		v.Pre = v.Pre[:len(v.Pre)-1]
		return point{v, 3}
	case v.Patch > 0:
		return point{Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch - 1}, 3}
	case v.Minor > 0:
		return point{Version{Major: v.Major, Minor: v.Minor - 1}, 2}
	}
	return point{Version{Major: v.Major - 1}, 1}
}

type Set struct {
	spans []span
}

type span struct {
	from, below Version
	open        bool
}

func start(major, minor, patch uint64) Version {
	return Version{Major: major, Minor: minor, Patch: patch, Pre: []semver.PRVersion{{IsNum: true}}}
}

func isStart(v Version) bool {
	return len(v.Pre) == 1 && v.Pre[0].IsNum && v.Pre[0].VersionNum == 0
}

func isLowest(v Version) bool { return v.EQ(start(0, 0, 0)) }

func All() Set { return AtLeast(start(0, 0, 0)) }

func AtLeast(v Version) Set {
	v.Build = nil
	return Set{spans: []span{{from: v, open: true}}}
}

func Below(v Version) Set {
	v.Build = nil
	return newSet([]span{{from: start(0, 0, 0), below: v}})
}

func Of(versions ...Version) Set {
	var spans []span
	for _, v := range versions {
		spans = append(spans, point{version: v, precision: 3}.set().spans...)
	}
	return newSet(spans)
}

func newSet(spans []span) Set {
	spans = slices.DeleteFunc(spans, func(s span) bool { return !s.open && s.from.GTE(s.below) })
	slices.SortFunc(spans, func(a, b span) int { return a.from.Compare(b.from) })
	var merged []span
	for _, s := range spans {
		if len(merged) == 0 {
			merged = append(merged, s)
			continue
		}
		switch last := &merged[len(merged)-1]; {
		case last.open:
		case last.below.LT(s.from):
			merged = append(merged, s)
		case s.open || s.below.GT(last.below):
			last.below, last.open = s.below, s.open
		}
	}
	return Set{spans: merged}
}

func (s Set) IsEmpty() bool { return len(s.spans) == 0 }

func (s Set) IsOpen() bool { return !s.IsEmpty() && s.spans[len(s.spans)-1].open }

func (s Set) Contains(v Version) bool {
	own, found := s.reaching(v)
	return found && v.GTE(own.from)
}

func (s Set) Touches(m Minor) bool {
	own, found := s.reaching(start(m.Major, m.Minor, 0))
	return found && own.from.LT(start(m.Major, m.Minor+1, 0))
}

func (s Set) Overlaps(o Set) bool {
	return slices.ContainsFunc(o.spans, func(p span) bool {
		own, found := s.reaching(p.from)
		return found && (p.open || own.from.LT(p.below))
	})
}

func (s Set) Covers(o Set) bool {
	return !slices.ContainsFunc(o.spans, func(p span) bool {
		own, found := s.reaching(p.from)
		return !found || own.from.GT(p.from) || !own.open && (p.open || own.below.LT(p.below))
	})
}

func (s Set) reaching(v Version) (span, bool) {
	i := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].open || v.LT(s.spans[i].below) })
	if i == len(s.spans) {
		return span{}, false
	}
	return s.spans[i], true
}

func (s Set) Union(others ...Set) Set {
	spans := slices.Clone(s.spans)
	for _, o := range others {
		spans = append(spans, o.spans...)
	}
	return newSet(spans)
}

func (s Set) Intersect(o Set) Set { return s.complement().Union(o.complement()).complement() }

func (s Set) Without(o Set) Set { return s.complement().Union(o).complement() }

func (s Set) complement() Set {
	gaps := make([]span, 0, len(s.spans)+1)
	from := start(0, 0, 0)
	for _, p := range s.spans {
		gaps = append(gaps, span{from: from, below: p.from})
		if p.open {
			return newSet(gaps)
		}
		from = p.below
	}
	return newSet(append(gaps, span{from: from, open: true}))
}

func (s Set) Ends() []Minor {
	var ends []Minor
	for _, p := range s.spans {
		if !isLowest(p.from) {
			ends = append(ends, MinorOf(p.from))
		}
		if last := p.last(); !p.open && last.precision >= 2 {
			ends = append(ends, MinorOf(last.version))
		}
	}
	return slices.Compact(ends)
}

func (s Set) Majors() []uint64 {
	var ends []uint64
	for _, p := range s.spans {
		if !isLowest(p.from) {
			ends = append(ends, p.from.Major)
		}
		if last := p.last(); last.precision > 0 {
			ends = append(ends, last.version.Major)
		}
	}
	return slices.Compact(ends)
}

func Major(major uint64) Set { return point{version: Version{Major: major}, precision: 1}.set() }

func (s Set) Single() (Version, bool) {
	if len(s.spans) != 1 || s.spans[0].open {
		return Version{}, false
	}
	last := s.spans[0].last()
	return last.version, last.precision == 3 && last.first().EQ(s.spans[0].from)
}

type Version = semver.Version

func Parse(text string) (Version, error) {
	p, err := parsePoint(text)
	if err != nil {
		return Version{}, err
	}
	if p.precision < 2 {
		return Version{}, fmt.Errorf("%q is not a version such as 1.24.0", text)
	}
	return p.version, nil
}

func Compare(a, b Version) int {
	if c := a.Compare(b); c != 0 {
		return c
	}
	return CompareRebuilds(strings.Join(a.Build, "."), strings.Join(b.Build, "."))
}

func CompareRebuilds(a, b string) int {
	if a == "" || b == "" {
		return cmp.Compare(len(a), len(b))
	}
	as, bs := strings.Split(a, "."), strings.Split(b, ".")
	for i := range min(len(as), len(bs)) {
		if c := identifier(as[i]).Compare(identifier(bs[i])); c != 0 {
			return c
		}
	}
	return cmp.Or(cmp.Compare(len(as), len(bs)), cmp.Compare(a, b))
}

func identifier(text string) semver.PRVersion {
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return semver.PRVersion{VersionNum: n, IsNum: true}
	}
	return semver.PRVersion{VersionStr: text}
}

func IsPrerelease(v Version) bool { return len(v.Pre) > 0 }

func Strings[T fmt.Stringer](versions []T) []string {
	texts := make([]string, len(versions))
	for i, v := range versions {
		texts[i] = v.String()
	}
	return texts
}

type Minor struct{ Major, Minor uint64 }

func MinorOf(v Version) Minor { return Minor{v.Major, v.Minor} }

func ParseMinor(text string) (Minor, error) {
	v, err := Parse(text)
	return MinorOf(v), err
}

func (m Minor) String() string { return fmt.Sprintf("%d.%d", m.Major, m.Minor) }

func (m Minor) Compare(o Minor) int {
	return cmp.Or(cmp.Compare(m.Major, o.Major), cmp.Compare(m.Minor, o.Minor))
}

func (m Minor) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func (m *Minor) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMinor(string(text))
	return err
}

func (m Minor) Set() Set {
	return point{version: Version{Major: m.Major, Minor: m.Minor}, precision: 2}.set()
}
