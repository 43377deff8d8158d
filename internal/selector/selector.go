// Code generated from pkg/selector by go generate. DO NOT EDIT.

package selector

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// closest returns the name that a mistyped value most likely meant, or "".
// Of equally close names the earlier wins.
func closest(typed string, names []string) string {
	const farthest = 4 // two slips
	best, bestScore := "", farthest+1
	for _, name := range names {
		if score := remoteness(bare(typed), bare(name)); score < bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

func bare(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "v")
}

// remoteness counts two for each slip. A name that only lacks or adds an
// ending, as v2.4 does for v2.40 or v2.4.1, is closer than any other slip.
func remoteness(typed, name string) int {
	const far = 100
	short, long := typed, name
	if len(short) > len(long) {
		short, long = long, short
	}
	ending := strings.TrimPrefix(long, short)
	switch {
	case typed == name:
		return 0
	case ending != long && (len(ending) == 1 || ending[0] == '.' || ending[0] == '-'):
		return 1
	case len(long)-len(short) > 2:
		return far
	}
	// In a short name, two slips make another version rather than a typo.
	if n := slips(typed, name); n == 1 || len(short) > 5 {
		return 2 * n
	}
	return far
}

// slips counts letters that are added, lost, changed or swapped, up to 3.
func slips(a, b string) int {
	for n := 0; n < 3; n++ {
		if within(a, b, n) {
			return n
		}
	}
	return 3
}

func within(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || n == 0 {
		return len(a)+len(b) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(a[1:], b, n-1) || within(a, b[1:], n-1) || within(a[1:], b[1:], n-1) ||
		swapped && within(a[2:], b[2:], n-1)
}

// UnknownError reports a value that is not a stream, or not one for this kind.
type UnknownError struct {
	Version string
	// Kind is set if other kinds accept the value.
	Kind string
	// Near is the value that was probably meant, if any is close.
	Near string
	// Alternatives are the values that would work, best first.
	Alternatives []string

	operand string
}

func (e *UnknownError) Error() string {
	message := fmt.Sprintf("version %q is unknown", e.Version)
	if e.Kind != "" {
		message = fmt.Sprintf("%s does not accept version %q", e.Kind, e.Version)
	}
	if e.Near != "" {
		return fmt.Sprintf("%s; did you mean %q?", message, e.Near)
	}
	return message + advice(e.Alternatives, e.operand)
}

// RetiredError reports a value that this release no longer installs. Leave
// what is running as it is: any of the alternatives resolves.
type RetiredError struct {
	Version string
	// Operator is this release.
	Operator string
	Note     string
	// Alternatives are the values that would work, best first.
	Alternatives []string

	operand string
}

func (e *RetiredError) Error() string {
	message := fmt.Sprintf("version %q is retired: operator %s does not install it", e.Version, e.Operator)
	if e.Note != "" {
		message += " (" + strings.TrimSuffix(strings.TrimSpace(e.Note), ".") + ")"
	}
	return message + advice(e.Alternatives, e.operand)
}

// IncompatibleError reports a stream that does not work with the operand that runs.
type IncompatibleError struct {
	// Istio is the version of the operand, whichever that is.
	Version, Istio string
	// Supported is what the stream does work with.
	Supported string
	// Alternatives are the values that would work, best first.
	Alternatives []string

	operand string
}

func (e *IncompatibleError) Error() string {
	message := fmt.Sprintf("version %q does not work with %s %s", e.Version, title(e.operand), e.Istio)
	if e.Supported != "" {
		message += " (it needs " + e.Supported + ")"
	}
	return message + advice(e.Alternatives, e.operand)
}

// title serves an error that a program made, and so has no operand.
func title(operand string) string {
	if operand == "" {
		return istio.Title
	}
	return operand
}

// advice is kept short enough for a status condition.
func advice(alternatives []string, operand string) string {
	const most = 6
	switch n := len(alternatives); {
	case n == 0:
		return "; no version in this operator release fits, so change " + title(operand) + " or the operator"
	case n == 1:
		return "; use " + alternatives[0]
	case n > most:
		return fmt.Sprintf("; use %s or one of %d more", strings.Join(alternatives[:most-1], ", "), n-most+1)
	default:
		return "; use " + strings.Join(alternatives[:n-1], ", ") + " or " + alternatives[n-1]
	}
}

// Request is a question about one custom resource. Every field may be empty.
type Request struct {
	// Version is its spec.version.
	Version string
	// Kind is its kind, which matters where kinds have their own limits.
	Kind string
	// With holds, under the operand's name, the version or image tag that runs,
	// such as "1.24.3-distroless". Without it, compatibility is not checked.
	With map[string]string
	// Istio is short for With["istio"].
	Istio string
	// Running is the [Selection.Stream] that is installed now. Only [Keep]
	// acts on it, so it never stands in the way of a version that is set.
	Running string
	// InstalledBy is the [Table.Operator] that installed what is running. With
	// it, [Keep] moves release 2.4's "default" onto the stream v2.4, if there is one.
	InstalledBy string
	// Getenv looks up overrides of images. If nil, it is [os.Getenv].
	Getenv func(name string) string
}

// Selection is what to install.
type Selection struct {
	// Stream is never an alias. Store it in the resource's status, for [Request.Running].
	Stream string `json:"stream"`
	// Alias is the alias that led to it, if one did.
	Alias string `json:"alias,omitempty"`
	// Images maps each component to its image, overrides applied.
	Images   map[string]string `json:"images"`
	Maturity string            `json:"maturity,omitempty"`
	// Untested is set if the operand is newer than the table: install, and warn.
	Untested bool `json:"untested,omitempty"`
	// Partial is set if the stream works with only some of the versions that
	// were asked about, as with a tag 1.30: install and warn, or ask with the patch.
	Partial bool `json:"partial,omitempty"`
}

// Resolve says what a value of spec.version installs. If the value is at
// fault, the error is an [*UnknownError], [*RetiredError] or
// [*IncompatibleError], and trying again will not help.
func (t *Table) Resolve(r Request) (Selection, error) {
	q, err := t.ask(r)
	if err != nil {
		return Selection{}, err
	}
	return q.resolve(q.wanted())
}

// Recommend returns the stream to use with the operand that runs, whatever r.Version is:
// the default if that works, else the newest that does, and one with a
// maturity mark only if there is no other.
func (t *Table) Recommend(r Request) (Selection, error) {
	q, err := t.ask(r)
	if err != nil {
		return Selection{}, err
	}
	if names := q.alternatives(); len(names) > 0 {
		return q.resolve(names[0])
	}
	return q.resolve(Default)
}

// query is a request that has been checked against a sound table.
type query struct {
	Request
	table   *Table
	operand Operand
	// asked is the operand's version as given, or "", and runs the same as numbers.
	asked    string
	runs     interval
	untested bool
}

func (t *Table) ask(r Request) (query, error) {
	q := query{Request: r, table: t, operand: t.operand()}
	if q.Getenv == nil {
		q.Getenv = os.Getenv
	}
	err := t.Validate()
	if err != nil {
		return q, err
	}
	if q.asked = r.With[q.operand.Name]; q.asked == "" && q.operand.Name == istio.Name {
		q.asked = r.Istio
	}
	if q.asked == "" {
		if _, named := r.With[q.operand.Name]; r.Istio != "" || len(r.With) > 0 && !named {
			return q, fmt.Errorf(
				"the stream table is for %s: give its version as With[%q]",
				q.operand.Title,
				q.operand.Name,
			)
		}
		return q, nil
	}
	if q.runs, err = parseVersion(q.asked, q.operand.By == "major"); err != nil {
		return q, err
	}
	q.untested = q.operand.Newest == "" || !q.runs.meets(".."+q.operand.Newest)
	return q, nil
}

// wanted is the name that the request comes to under the table's policy.
func (q query) wanted() string {
	switch {
	case q.Version != "":
		return q.Version
	case q.table.Unset != Keep || q.Running == "":
		return Default
	case q.Running == Default:
		return q.fork()
	}
	return q.Running
}

// fork is the stream that carries on the default of the release that installed it.
func (q query) fork() string {
	then, err := parseVersion(q.InstalledBy, false)
	if err != nil {
		return Default
	}
	minor := fmt.Sprintf("%d.%d", then.first[0], then.first[1])
	if now, err := parseVersion(q.table.Operator, false); err == nil && now.meets(minor) {
		return Default
	}
	for _, name := range []string{"v" + minor, minor} {
		if _, found := q.table.stream(name); found {
			return name
		}
	}
	return Default
}

func (q query) resolve(name string) (Selection, error) {
	named, found := q.table.stream(name)
	if name == Default {
		named, found = q.defaultStream(), true
	}
	stream := q.table.target(named)
	switch {
	case !found || !named.Accepts(q.Kind):
		return Selection{}, q.unknown(name, named)
	case stream.Retired:
		return Selection{}, &RetiredError{
			Version:      name,
			Operator:     q.table.Operator,
			Note:         stream.Note,
			Alternatives: q.alternatives(),
			operand:      q.operand.Title,
		}
	case !q.fits(stream):
		return Selection{}, &IncompatibleError{
			Version:      name,
			Istio:        q.asked,
			Supported:    stream.works(),
			Alternatives: q.alternatives(),
			operand:      q.operand.Title,
		}
	}
	selection := Selection{
		Stream:   stream.Name,
		Images:   q.images(stream),
		Maturity: stream.Maturity,
		Untested: q.untested,
		Partial:  !q.fitsWhole(stream),
	}
	if named.Ref != "" {
		selection.Alias = named.Name
	}
	if named.Maturity != "" {
		selection.Maturity = named.Maturity
	}
	return selection, nil
}

// defaultStream looks through an alias for a kind that takes none.
func (q query) defaultStream() Stream {
	stream, _ := q.table.stream(q.table.Default)
	if !stream.Accepts(q.Kind) {
		return q.table.target(stream)
	}
	return stream
}

func (q query) fits(s Stream) bool {
	return q.asked == "" || q.untested || q.runs.meets(q.table.target(s).works())
}

// fitsWhole is for a stream that fits. One that is named for its only version
// installs that, so what runs is no other.
func (q query) fitsWhole(s Stream) bool {
	s = q.table.target(s)
	return q.asked == "" || q.untested || q.operand.Installs || strings.TrimPrefix(s.Name, "v") == s.works() ||
		q.runs.within(s.works())
}

// alternatives are the values that would resolve, best first.
func (q query) alternatives() []string {
	var first, concrete, aliases, marked, partial []string
	preferred := q.defaultStream().Name
	for _, s := range q.table.Streams {
		switch {
		case s.Retired || !s.Accepts(q.Kind) || !q.fits(s):
		case !q.fitsWhole(s):
			partial = append(partial, s.Name)
		case s.Name == preferred:
			first = append(first, s.Name)
		case s.Maturity != "" || q.table.target(s).Maturity != "":
			marked = append(marked, s.Name)
		case s.Ref != "":
			aliases = append(aliases, s.Name)
		default:
			concrete = append(concrete, s.Name)
		}
	}
	return append(append(append(append(first, concrete...), aliases...), marked...), partial...)
}

// unknown explains a name that the table lacks, or has (as named) for other kinds only.
func (q query) unknown(name string, named Stream) error {
	err := &UnknownError{Version: name, operand: q.operand.Title}
	if named.Name != "" {
		err.Kind = q.Kind
	}
	others := q.alternatives()
	if named.Name == "" || named.Ref != "" {
		err.Near = closest(q.table.target(Stream{Name: name, Ref: named.Ref}).Name, others)
	}
	if err.Near != "" {
		err.Alternatives = []string{err.Near}
	}
	for _, other := range others {
		if other != err.Near {
			err.Alternatives = append(err.Alternatives, other)
		}
	}
	return err
}

// images tries every component of the table, since a variable may supply an
// image that was not known when the table was written.
func (q query) images(stream Stream) map[string]string {
	images := map[string]string{}
	for component, image := range stream.Images {
		images[component] = image
	}
	tried := map[string]bool{}
	for _, s := range q.table.Streams {
		for component := range s.Images {
			if tried[component] {
				continue
			}
			tried[component] = true
			if override := q.Getenv(q.table.Variable(component, stream.Name)); override != "" {
				images[component] = override
			}
		}
	}
	return images
}

// The format versions of a [Table].
const (
	// Schema is that of a table for Istio.
	Schema = "olmcompat/streams/v1"
	// SchemaV2 is that of a table for any other operand, which it describes.
	SchemaV2 = "olmcompat/streams/v2"
)

// Default is the value of spec.version that always means the release's default stream.
const Default = "default"

// DefaultVariables is the [Table.Variables] of a table that gives none.
const DefaultVariables = "RELATED_IMAGE_{component}_{stream}"

// Policy says what an unset spec.version means once something is running.
type Policy string

const (
	// Follow moves to the default stream of each new operator release.
	Follow Policy = "follow"
	// Keep stays on the running stream until the user sets spec.version.
	Keep Policy = "keep"
)

// Table is what one operator release can install. Its methods change nothing,
// so it is safe for concurrent use.
type Table struct {
	Schema string `json:"schema"`
	// Operator is the release that the table belongs to.
	Operator string `json:"operator"`
	// Default names the stream that "default" means.
	Default string `json:"default"`
	// Unset is [Follow] if empty.
	Unset Policy `json:"unset,omitempty"`
	// NewestIstio is the last minor that the table can judge. If it is empty, none is.
	NewestIstio string `json:"newestIstio,omitempty"`
	// Operand is set in a table of [SchemaV2], and only there.
	Operand *Operand `json:"operand,omitempty"`
	// Variables is the pattern of the variables that override images; see [Table.Variable].
	Variables string `json:"variables,omitempty"`
	// Streams are listed newest first.
	Streams []Stream `json:"streams"`
}

// Operand is what a table's streams work with, where that is not Istio.
type Operand struct {
	Name string `json:"name"`
	// Title is its name for people.
	Title string `json:"title"`
	// By is "minor" or "major": how exact a version of it must be.
	By string `json:"by"`
	// Installs says that each stream installs the version that it works with.
	Installs bool `json:"installs,omitempty"`
	// Newest is the last minor or major that the table can judge. If it is empty, none is.
	Newest string `json:"newest,omitempty"`
}

// operand describes Istio for a table of the first format.
func (t *Table) operand() Operand {
	if t.Operand != nil {
		return *t.Operand
	}
	return Operand{Name: istio.Name, Title: istio.Title, Newest: t.NewestIstio}
}

var istio = Operand{Name: "istio", Title: "Istio"}

// Stream is one value of spec.version.
type Stream struct {
	Name string `json:"name"`
	// Ref makes it an alias of the stream with that name.
	Ref string `json:"ref,omitempty"`
	// Retired marks a value that is valid input but that this release cannot install.
	Retired bool `json:"retired,omitempty"`
	// Istio is what it works with, such as "1.22..1.24, 1.26.1, 1.28+".
	Istio string `json:"istio,omitempty"`
	// Works takes the place of Istio in a table of [SchemaV2].
	Works string `json:"works,omitempty"`
	// Images maps each component to its image.
	Images map[string]string `json:"images,omitempty"`
	// NotFor lists the kinds that do not accept it.
	NotFor []string `json:"notFor,omitempty"`
	// Maturity is a mark such as "alpha".
	Maturity string `json:"maturity,omitempty"`
	Note     string `json:"note,omitempty"`
}

func (s Stream) works() string { return s.Istio + s.Works }

// Parse reads and validates a table that is stored as JSON.
func Parse(data []byte) (*Table, error) {
	var t Table
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, fmt.Errorf("cannot read the stream table: %w", err)
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return &t, nil
}

// Validate reports the first thing that is wrong with the table.
func (t *Table) Validate() error {
	if t.Schema != Schema && t.Schema != SchemaV2 {
		return fmt.Errorf(
			"the stream table has schema %q, and this selector reads %q and %q",
			t.Schema,
			Schema,
			SchemaV2,
		)
	}
	if (t.Operand != nil) != (t.Schema == SchemaV2) {
		return fmt.Errorf("a stream table has an operand if, and only if, its schema is %q", SchemaV2)
	}
	if t.Unset != "" && t.Unset != Follow && t.Unset != Keep {
		return fmt.Errorf("the stream table's unset is %q, not %q or %q", t.Unset, Follow, Keep)
	}
	if _, err := parseRanges(t.operand().Newest); err != nil {
		return fmt.Errorf("the stream table's newest version: %w", err)
	}
	byName := make(map[string]Stream, len(t.Streams))
	for _, s := range t.Streams {
		if _, repeated := byName[s.Name]; repeated || s.Name == "" {
			return fmt.Errorf("the stream table has an empty or repeated name, %q", s.Name)
		}
		if _, err := parseRanges(s.works()); err != nil {
			return fmt.Errorf("stream %s: %w", s.Name, err)
		}
		byName[s.Name] = s
	}
	for _, s := range t.Streams {
		if target, found := byName[s.Ref]; s.Ref != "" && (!found || target.Ref != "" || target.Retired) {
			return fmt.Errorf("alias %s refers to %q, which is not a stream that can be installed", s.Name, s.Ref)
		}
	}
	if s, found := byName[t.Default]; !found || s.Retired {
		return fmt.Errorf("the default, %q, is not a stream that can be installed", t.Default)
	}
	return nil
}

// Variable names the environment variable that overrides a component's image
// in a stream. It fills in {component} and {stream}, or {COMPONENT} and
// {STREAM} in capitals, with "_" for all but letters and digits.
func (t *Table) Variable(component, stream string) string {
	pattern := t.Variables
	if pattern == "" {
		pattern = DefaultVariables
	}
	component, stream = identifier(component), identifier(stream)
	return strings.NewReplacer(
		"{component}", component, "{COMPONENT}", strings.ToUpper(component),
		"{stream}", stream, "{STREAM}", strings.ToUpper(stream),
	).Replace(pattern)
}

func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
}

func (t *Table) stream(name string) (Stream, bool) {
	for _, s := range t.Streams {
		if s.Name == name {
			return s, true
		}
	}
	return Stream{}, false
}

// target is the stream that s stands for: itself, unless it is an alias.
func (t *Table) target(s Stream) Stream {
	if s.Ref != "" {
		s, _ = t.stream(s.Ref)
	}
	return s
}

// Accepts reports whether a kind of custom resource may name the stream.
func (s Stream) Accepts(kind string) bool {
	for _, excluded := range s.NotFor {
		if excluded == kind {
			return false
		}
	}
	return true
}

// numbers are a version's major, minor and patch. What follows them is left
// out: a prerelease counts as its release, and so does a vendor's build.
type numbers [3]uint64

func (a numbers) below(b numbers) bool {
	for i := range a {
		if a[i] != b[i] {
			return a[i] < b[i]
		}
	}
	return false
}

// interval holds both of its ends. "1.24" is every patch of that minor.
type interval struct{ first, last numbers }

func everything() interval {
	return interval{last: numbers{math.MaxUint64, math.MaxUint64, math.MaxUint64}}
}

var versionPattern = regexp.MustCompile(
	`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+))?)?(?:\.[xX*]){0,2}(?:[-+_.][0-9A-Za-z][-+_.0-9A-Za-z]*)?$`,
)

// parseVersion takes a major alone only if it is told to.
func parseVersion(text string, majors bool) (interval, error) {
	match := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil || !majors && match[2] == "" && !strings.Contains(text, ".x") {
		return interval{}, fmt.Errorf("%q is not a version such as 1.24 or 1.24.3", text)
	}
	v := everything()
	for i, digits := range match[1:] {
		if digits == "" {
			break
		}
		n, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return interval{}, fmt.Errorf("a number in %q is too large", text)
		}
		v.first[i], v.last[i] = n, n
	}
	return v, nil
}

// parseRanges reads parts joined by commas: "A", "A..B", "A+", "..B" or "*".
func parseRanges(text string) ([]interval, error) {
	if text == "" {
		return nil, nil
	}
	var ranges []interval
	for _, part := range strings.Split(text, ",") {
		r, err := parseRange(strings.TrimSpace(part))
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func parseRange(part string) (interval, error) {
	r := everything()
	if part == "*" {
		return r, nil
	}
	if strings.HasSuffix(part, "+") {
		part = strings.TrimSuffix(part, "+") + ".."
	}
	ends := strings.SplitN(part, "..", 2)
	if len(ends) == 1 || part == ".." {
		return parseVersion(part, true)
	}
	for i, end := range ends {
		if end == "" {
			continue
		}
		v, err := parseVersion(end, true)
		if err != nil {
			return r, err
		}
		if i == 0 {
			r.first = v.first
		} else {
			r.last = v.last
		}
	}
	return r, nil
}

// meets reports whether v overlaps ranges that [Table.Validate] has passed.
func (v interval) meets(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.last.below(r.first) && !r.last.below(v.first) {
			return true
		}
	}
	return false
}

// within reports whether one of such ranges holds all of v.
func (v interval) within(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.first.below(r.first) && !r.last.below(v.last) {
			return true
		}
	}
	return false
}
