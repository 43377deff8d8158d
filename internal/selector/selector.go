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
// Of equally close names it returns the first.
func closest(typed string, names []string) string {
	const maxScore = 4 // two edits
	best, bestScore := "", maxScore+1
	for _, name := range names {
		if score := typoScore(normalize(typed), normalize(name)); score < bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

func normalize(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "v")
}

// typoScore says how far a typed value is from a name, counting 2 for each edit. A value
// that only lacks or adds an ending, such as v2.40 or v2.4.1 for v2.4, scores 1.
func typoScore(typed, name string) int {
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
	// In a short name, two edits make another version rather than a typo.
	if n := editDistance(typed, name); n == 1 || len(short) > 5 {
		return 2 * n
	}
	return far
}

// editDistance counts the letters that were added, dropped, changed or swapped. It stops counting at 3.
func editDistance(a, b string) int {
	for n := 0; n < 3; n++ {
		if withinEdits(a, b, n) {
			return n
		}
	}
	return 3
}

// withinEdits reports whether at most n edits turn a into b.
func withinEdits(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || n == 0 {
		return len(a)+len(b) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b, n-1) || withinEdits(a, b[1:], n-1) || withinEdits(a[1:], b[1:], n-1) ||
		swapped && withinEdits(a[2:], b[2:], n-1)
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
	return message + suggestAlternatives(e.Alternatives, e.operand)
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
	return message + suggestAlternatives(e.Alternatives, e.operand)
}

// IncompatibleError reports a stream that does not work with the operand that runs.
type IncompatibleError struct {
	// Version is the stream's name. Istio is the operand's version, even if the operand is not Istio.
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
	return message + suggestAlternatives(e.Alternatives, e.operand)
}

// title returns the operand's name for a message. It is empty in an error that
// was constructed outside this package, and then Istio is assumed.
func title(operand string) string {
	if operand == "" {
		return istio.Title
	}
	return operand
}

// suggestAlternatives ends an error message. It lists only a few names, so that the message fits a status condition.
func suggestAlternatives(alternatives []string, operand string) string {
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
	// Running is the [Selection.Stream] that is installed now. It is used
	// only if Version is empty and the table's policy is [Keep].
	Running string
	// InstalledBy is the [Table.Operator] that installed what is running. With
	// it, [Keep] moves release 2.4's "default" onto the stream v2.4, if there is one.
	InstalledBy string
	// Getenv looks up overrides of images. If nil, it is [os.Getenv].
	Getenv func(name string) string
}

// Selection is what to install.
type Selection struct {
	// Stream is the stream to install, and never an alias. An operator stores it in the resource's status.
	Stream string `json:"stream"`
	// Alias is the name that was asked for, if that was an alias.
	Alias string `json:"alias,omitempty"`
	// Images maps each component to its image, overrides applied.
	Images map[string]string `json:"images"`
	// Maturity is the stream's mark, such as "alpha", if it has one.
	Maturity string `json:"maturity,omitempty"`
	// Untested is set if the operand is newer than any that the table knows, and the
	// stream's range has no upper end, like "1.30+". The operator should install the stream and warn.
	Untested bool `json:"untested,omitempty"`
	// Partial is set if the operand's version is inexact, such as the tag 1.30, and the
	// stream works with only some of its patches. The operator should install the
	// stream and warn, or ask again with the exact version.
	Partial bool `json:"partial,omitempty"`
}

// Resolve says what to install for a value of spec.version. If the user must
// change the value, the error is an [*UnknownError], [*RetiredError] or
// [*IncompatibleError], and trying again will not help.
func (t *Table) Resolve(r Request) (Selection, error) {
	q, err := t.newQuery(r)
	if err != nil {
		return Selection{}, err
	}
	return q.resolve(q.requestedName())
}

// Recommend returns the best stream for the running operand, and ignores r.Version.
// That is the default stream if it works, and otherwise the newest that does. A
// stream with a maturity mark, such as alpha, is chosen only if no other works.
func (t *Table) Recommend(r Request) (Selection, error) {
	q, err := t.newQuery(r)
	if err != nil {
		return Selection{}, err
	}
	if names := q.alternatives(); len(names) > 0 {
		return q.resolve(names[0])
	}
	return q.resolve(Default)
}

// query is a request together with a valid table.
type query struct {
	Request
	table   *Table
	operand Operand
	// operandText is the operand's version as the request gives it, or "" if it gives none.
	operandText string
	// operandVersion is operandText after parsing.
	operandVersion interval
	// untested is true if that version is newer than any that the table knows.
	untested bool
}

// newQuery validates the table and parses the operand's version in the request.
func (t *Table) newQuery(r Request) (query, error) {
	q := query{Request: r, table: t, operand: t.operand()}
	if q.Getenv == nil {
		q.Getenv = os.Getenv
	}
	err := t.Validate()
	if err != nil {
		return q, err
	}
	text, namesOperand := r.With[q.operand.Name]
	q.operandText = text
	if text == "" && q.operand.Name == istio.Name {
		q.operandText = r.Istio
	}
	if q.operandText == "" {
		if r.Istio != "" || len(r.With) > 0 && !namesOperand {
			return q, fmt.Errorf("the stream table is for %s: give its version as With[%q]",
				q.operand.Title, q.operand.Name)
		}
		return q, nil
	}
	q.operandVersion, err = parseVersion(q.operandText, q.operand.By == "major")
	if err != nil {
		return q, err
	}
	q.untested = q.operand.Newest == "" || !q.operandVersion.overlaps(".."+q.operand.Newest)
	return q, nil
}

// requestedName returns the stream that the request asks for. If spec.version is unset, the table's policy decides.
func (q query) requestedName() string {
	switch {
	case q.Version != "":
		return q.Version
	case q.table.Unset != Keep || q.Running == "":
		return Default
	case q.Running == Default:
		return q.streamForOldDefault()
	}
	return q.Running
}

// streamForOldDefault keeps a resource on what an earlier release installed as its
// default. If that was release 2.4, it returns the stream v2.4 if the table has one.
func (q query) streamForOldDefault() string {
	then, err := parseVersion(q.InstalledBy, false)
	if err != nil {
		return Default
	}
	minor := fmt.Sprintf("%d.%d", then.first[0], then.first[1])
	if now, err := parseVersion(q.table.Operator, false); err == nil && now.overlaps(minor) {
		return Default
	}
	for _, name := range []string{"v" + minor, minor} {
		if _, found := q.table.stream(name); found {
			return name
		}
	}
	return Default
}

// resolve returns what to install for a name, or an error that explains why it cannot be installed.
func (q query) resolve(name string) (Selection, error) {
	named, found := q.table.stream(name)
	if name == Default {
		named, found = q.defaultStream(), true
	}
	stream := q.table.target(named)
	switch {
	case !found || !named.Accepts(q.Kind):
		return Selection{}, q.unknownError(name, named)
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
			Istio:        q.operandText,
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
		Partial:  !q.fitsFully(stream),
	}
	if named.Ref != "" {
		selection.Alias = named.Name
	}
	if named.Maturity != "" {
		selection.Maturity = named.Maturity
	}
	return selection, nil
}

// defaultStream returns the table's default. If that is an alias which the
// resource's kind does not accept, it returns the stream that the alias refers to.
func (q query) defaultStream() Stream {
	stream, _ := q.table.stream(q.table.Default)
	if !stream.Accepts(q.Kind) {
		return q.table.target(stream)
	}
	return stream
}

// fits reports whether the stream may work with the running operand. It is also
// true if the operand's version is not given, or the table knows no version at all.
func (q query) fits(s Stream) bool {
	return !q.checksOperand() || q.operandVersion.overlaps(q.table.target(s).works())
}

func (q query) checksOperand() bool { return q.operandText != "" && q.operand.Newest != "" }

// fitsFully reports whether a stream that fits works with every patch that the operand's
// version may mean. That is always so for a stream that installs the operand itself.
func (q query) fitsFully(s Stream) bool {
	if !q.checksOperand() {
		return true
	}
	s = q.table.target(s)
	// A stream that is named for the only version that it works with installs that version.
	installsOperand := q.operand.Installs || strings.TrimPrefix(s.Name, "v") == s.works()
	return installsOperand || q.operandVersion.within(s.works())
}

// alternatives returns the values of spec.version that would resolve, best first.
func (q query) alternatives() []string {
	var first, concrete, aliases, marked, partial []string
	preferred := q.defaultStream().Name
	for _, s := range q.table.Streams {
		switch {
		case s.Retired || !s.Accepts(q.Kind) || !q.fits(s):
		case !q.fitsFully(s):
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

// unknownError explains why a name is not accepted. Either the table lacks it, and
// named is the zero value, or named is a stream that only other kinds accept.
func (q query) unknownError(name string, named Stream) error {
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

// images returns the stream's images with overrides from the environment applied. It looks
// up every component in the table, because a variable may supply an image that the stream lacks.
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
	// Schema is the format of a table whose operand is Istio.
	Schema = "olmcompat/streams/v1"
	// SchemaV2 is the format of a table for any other operand, which [Table.Operand] describes.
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
	// NewestIstio is the newest minor version of Istio that the table knows. A later version
	// is untested if a stream's range holds it. If it is empty, every version is untested.
	NewestIstio string `json:"newestIstio,omitempty"`
	// Operand is set in a table of [SchemaV2], and only there.
	Operand *Operand `json:"operand,omitempty"`
	// Variables is the pattern of the variables that override images; see [Table.Variable].
	Variables string `json:"variables,omitempty"`
	// Streams are listed newest first.
	Streams []Stream `json:"streams"`
}

// Operand describes the software that a table's streams work with, if that is not Istio.
type Operand struct {
	Name string `json:"name"`
	// Title is its name for people.
	Title string `json:"title"`
	// By is "minor" or "major": how exact a version of it must be.
	By string `json:"by"`
	// Installs says that each stream installs the version that it works with.
	Installs bool `json:"installs,omitempty"`
	// Newest is the newest minor or major version that the table knows. A later version
	// is untested if a stream's range holds it. If it is empty, every version is untested.
	Newest string `json:"newest,omitempty"`
}

// operand returns the table's operand, which is Istio in a table of the first format.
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

// works returns the operand's versions that the stream works with. Only one of the two fields is set.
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
		return fmt.Errorf("the stream table has schema %q, and this selector reads %q and %q",
			t.Schema, Schema, SchemaV2)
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
	component, stream = variablePart(component), variablePart(stream)
	return strings.NewReplacer(
		"{component}", component, "{COMPONENT}", strings.ToUpper(component),
		"{stream}", stream, "{STREAM}", strings.ToUpper(stream),
	).Replace(pattern)
}

// variablePart replaces everything but letters and digits with "_".
func variablePart(name string) string {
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

// target returns the stream that an alias refers to, or s itself if it is not an alias.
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

// numbers holds a version's major, minor and patch. Any suffix is ignored, so a
// prerelease or a vendor's build counts as its release.
type numbers [3]uint64

func (a numbers) less(b numbers) bool {
	for i := range a {
		if a[i] != b[i] {
			return a[i] < b[i]
		}
	}
	return false
}

// interval is a range of versions that includes both ends. "1.24" is the interval of all its patches.
type interval struct{ first, last numbers }

func allVersions() interval {
	return interval{last: numbers{math.MaxUint64, math.MaxUint64, math.MaxUint64}}
}

var versionPattern = regexp.MustCompile(
	`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+))?)?(?:\.[xX*]){0,2}(?:[-+_.][0-9A-Za-z][-+_.0-9A-Za-z]*)?$`,
)

// parseVersion returns the versions that a text may mean. It accepts a bare major
// version such as "16" only if allowMajor is set.
func parseVersion(text string, allowMajor bool) (interval, error) {
	match := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil || !allowMajor && match[2] == "" && !strings.Contains(text, ".x") {
		return interval{}, fmt.Errorf("%q is not a version such as 1.24 or 1.24.3", text)
	}
	v := allVersions()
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
	r := allVersions()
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

// overlaps reports whether v overlaps any of the ranges in text, which [Table.Validate] has checked.
func (v interval) overlaps(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.last.less(r.first) && !r.last.less(v.first) {
			return true
		}
	}
	return false
}

// within reports whether one of the ranges in text contains all of v.
func (v interval) within(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.first.less(r.first) && !r.last.less(v.last) {
			return true
		}
	}
	return false
}
