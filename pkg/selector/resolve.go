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
