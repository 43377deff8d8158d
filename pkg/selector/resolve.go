package selector

import (
	"fmt"
	"os"
	"strings"
)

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
