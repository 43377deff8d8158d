package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Explain describes the mismatch in a sentence. subject is what to call the release, and
// more holds any further versions of the axis that have the same problem.
func (m Mismatch) Explain(subject string, more ...axis.Version) string {
	versions := version.Strings(append([]axis.Version{m.Version}, more...))
	asked := m.Axis.Title + " " + strings.Join(versions, " and ")
	works := m.Axis.Describe(m.Supported)
	if m.TogetherWith != "" {
		asked += " together with " + m.TogetherWith
		works = cmp.Or(works, "none") + " with that"
	}
	switch {
	case m.Verdict == axis.Untested:
		return fmt.Sprintf("%s is untested with %s, which is newer than the matrix", subject, asked)
	case works == "":
		return fmt.Sprintf("the matrix does not say which %s works with %s", m.Axis.Title, subject)
	case m.Verdict == axis.Partial:
		return fmt.Sprintf("%s supports only a part of %s (it supports %s)", subject, asked, works)
	}
	return fmt.Sprintf("%s does not support %s (it supports %s)", subject, asked, works)
}

// DescribeVersions lists versions for a message, in the order of the axes: "Apache Kafka 3.9 and Kubernetes 1.30".
func (m *Matrix) DescribeVersions(with axis.Versions) string {
	var names []string
	for _, a := range m.AllAxes() {
		if v, given := with[a.Name]; given {
			names = append(names, a.Title+" "+v.String())
		}
	}
	return textutil.List(names)
}

// Answer is a verdict with its reason, as 'olmcompat supports' prints it.
type Answer struct {
	// Verdict is "supported", "partial", "untested" or "unsupported".
	Verdict axis.Verdict `json:"verdict"`
	// Operator is the release that was asked about.
	Operator string `json:"operator"`
	// Version is the stream that was asked about, or "".
	Version string `json:"version"`
	// With holds the operand and platform versions that were asked about, by name.
	With axis.Versions `json:"with"`
	// Reason explains the verdict.
	Reason string `json:"reason"`
}

// Answer is like [ReleaseSupport.Evaluate], but gives the reason for the verdict in words.
func (s ReleaseSupport) Answer(stream string, with axis.Versions) Answer {
	result := s.Evaluate(stream, with)
	field := s.m.Field()
	subject := s.release.String()
	if stream != "" && stream != DefaultStream {
		subject += fmt.Sprintf(" with %s %s", field, stream)
	}
	var reasons []string
	switch {
	case !result.HasStream:
		reasons = append(reasons, fmt.Sprintf("%s does not ship %s %s", s.release, field, stream))
	case result.Verdict == axis.Supported:
		reasons = append(reasons, fmt.Sprintf("%s works with %s", subject, s.m.DescribeVersions(with)))
	case len(result.Mismatches) == 0:
		reasons = append(reasons, "the matrix says nothing of "+s.m.DescribeVersions(with))
	}
	for _, mismatch := range result.Mismatches {
		reasons = append(reasons, mismatch.Explain(subject))
	}
	if result.Verdict != axis.Supported && stream == "" {
		wouldWork := func(other Stream) bool { return s.Evaluate(other.Name, with).Verdict == axis.Supported }
		if i := slices.IndexFunc(s.streams, wouldWork); i >= 0 {
			reasons = append(reasons, fmt.Sprintf("it would with %s set to %s", field, s.streams[i].Name))
		}
	}
	if _, withdrawn := s.m.Withdrawn(s.release); withdrawn {
		reasons = append(reasons, "it is withdrawn")
	}
	return Answer{
		Verdict:  result.Verdict,
		Operator: s.release.String(),
		Version:  stream,
		With:     with,
		Reason:   strings.Join(reasons, "; "),
	}
}
