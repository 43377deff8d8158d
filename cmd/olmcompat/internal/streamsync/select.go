package streamsync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Select says what a release installs for a value of the stream field. Given the operand's version and
// no value, it recommends a stream.
//
// Unlike the table in the operator, Select knows the whole matrix. So [Request.With] may name any axis,
// and a version in an open range is untested only if it is newer than every one in the matrix.
func Select(m *matrix.Matrix, release version.Version, request Request) (Answer, error) {
	if err := CheckKind(m, request.Kind); err != nil {
		return Answer{}, err
	}
	r, err := newResolver(m, release, request.With)
	if err != nil {
		return Answer{}, err
	}
	query := selector.Request{Version: request.Version, Kind: request.Kind}
	if _, hasOperand := r.with[m.Operand().Name]; hasOperand && query.Version == "" {
		a, err := r.answer(query, r.table.Recommend)
		if err != nil || a.Rejection == nil || len(a.Alternatives) == 0 {
			return a, err
		}
		// The table knows only the operand, and another axis has ruled out its choice.
		query.Version = a.Alternatives[0]
	}
	return r.answer(query, r.table.Resolve)
}

// resolver answers requests for one release. The release's table chooses a stream, and the matrix then
// says whether that stream works with the given versions.
type resolver struct {
	m       *matrix.Matrix
	release version.Version
	with    axis.Versions
	support matrix.ReleaseSupport
	table   *selector.Table
}

func newResolver(m *matrix.Matrix, release version.Version, with map[string]string) (*resolver, error) {
	versions, err := m.ParseVersions(with)
	if err != nil {
		return nil, err
	}
	return &resolver{
		m:       m,
		release: release,
		with:    versions,
		support: m.SupportOf(release),
		table:   tableOf(m, release, m.NewestLine(m.Operand())),
	}, nil
}

// chooseFunc is the Resolve or the Recommend method of a table.
type chooseFunc func(selector.Request) (selector.Selection, error)

// answer lets the table choose a stream, and checks its choice against the matrix.
func (r *resolver) answer(request selector.Request, choose chooseFunc) (Answer, error) {
	operand := r.m.Operand().Name
	value := request.Version
	request.Version = r.m.StreamNameFor(value)
	request.With = map[string]string{operand: r.with[operand].String()}
	a, err := newAnswer(choose(request))
	if err != nil {
		return a, err
	}
	// A value that is not itself a stream's name may be a more exact version, so it is evaluated as given.
	if a.Selection != nil && request.Version == value {
		value = a.Stream
	}
	result := r.support.Answer(value, r.with)
	if len(r.with) > 0 {
		a.Verdict = result.Verdict
	}
	switch {
	case a.Rejection != nil:
		// The table may lack the right stream only because the matrix does not name it.
		if err := r.m.CheckStreams(); err != nil {
			return Answer{}, err
		}
		if result.Verdict == axis.Supported && a.Reason == Incompatible && value == "" {
			a.Message += "; the support rows hold that version, but it takes a stream to install it"
		}
		a.Message += r.otherReleasesNote(request.Version)
		a.Alternatives = r.compatibleStreams(a.Alternatives)
		if len(r.with) > 0 && a.Reason != Incompatible {
			a.Verdict = axis.Unsupported
		}
	case isRejected(result.Verdict):
		installable, _ := streamNamesFor(r.table, request.Kind)
		a.Selection = nil
		a.Rejection = &Rejection{
			Reason:       Incompatible,
			Alternatives: r.compatibleStreams(installable),
			Message:      result.Reason,
		}
	default:
		a.Untested = a.Verdict == axis.Untested
		a.Partial = false
	}
	return a, nil
}

// isRejected reports whether select rejects a stream that has this verdict.
func isRejected(verdict axis.Verdict) bool {
	return verdict == axis.Partial || verdict == axis.Unsupported
}

// compatibleStreams returns those of the streams that work with the given versions. It never returns
// nil, so that the result is a list in JSON.
func (r *resolver) compatibleStreams(names []string) []string {
	compatible := []string{}
	for _, name := range names {
		if !isRejected(r.support.Evaluate(name, r.with).Verdict) {
			compatible = append(compatible, name)
		}
	}
	return compatible
}

// otherReleasesNote returns a note that names the releases which install a stream, or "" if this release
// does or none does. The operator's own table cannot know them.
func (r *resolver) otherReleasesNote(stream string) string {
	var releases version.Set
	for _, s := range r.m.AllStreams() {
		if s.Name == stream {
			releases = releases.Union(s.Operator)
		}
	}
	if releases.IsEmpty() || releases.Contains(r.release) {
		return ""
	}
	return fmt.Sprintf(" (releases %s install %s)", releases, stream)
}

// CheckKind returns an error if the matrix lists its kinds, and a kind is given that is not among them.
func CheckKind(m *matrix.Matrix, kind string) error {
	if kinds := m.Selector.KindNames(); kind != "" && len(kinds) > 0 && !slices.Contains(kinds, kind) {
		return fmt.Errorf("%s has no kind %q; it has %s", m.File, kind, strings.Join(kinds, ", "))
	}
	return nil
}

// Request is a question for [Select].
type Request struct {
	// Version is the value of the stream field, or "" if it is unset.
	Version string
	// Kind is the resource's kind. It matters only if kinds have limits of their own.
	Kind string
	// With holds the versions that the stream must work with, by the name of their axis.
	With map[string]string
}
