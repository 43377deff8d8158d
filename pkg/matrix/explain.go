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

// Explain says an objection in words, of a release that is called who. It may hold for more versions.
func (o Mismatch) Explain(who string, more ...axis.Version) string {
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

// Name says versions in words, in the order of the axes: "Apache Kafka 3.9 and Kubernetes 1.30".
func (m *Matrix) Name(with axis.Versions) string {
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
	Verdict  axis.Verdict `json:"verdict"`
	Operator string       `json:"operator"`
	// Version is the stream asked about, or "".
	Version string        `json:"version"`
	With    axis.Versions `json:"with"`
	Reason  string        `json:"reason"`
}

// Answer is [ReleaseSupport.Evaluate] in words.
func (j ReleaseSupport) Answer(stream string, with axis.Versions) Answer {
	r, who := j.Evaluate(stream, with), j.release.String()
	a := Answer{Verdict: r.Verdict, Operator: who, Version: stream, With: with}
	if stream != "" && stream != DefaultStream {
		who += fmt.Sprintf(" with %s %s", j.m.Field(), stream)
	}
	var reasons []string
	for _, o := range r.Against {
		reasons = append(reasons, o.Explain(who))
	}
	switch {
	case !r.Shipped:
		reasons = []string{fmt.Sprintf("%s does not ship %s %s", j.release, j.m.Field(), stream)}
	case r.Verdict == axis.Supported:
		reasons = []string{fmt.Sprintf("%s works with %s", who, j.m.Name(with))}
	case len(reasons) == 0:
		reasons = []string{"the matrix says nothing of " + j.m.Name(with)}
	}
	if r.Verdict != axis.Supported && stream == "" {
		if i := slices.IndexFunc(
			j.streams,
			func(s Stream) bool { return j.Evaluate(s.Name, with).Verdict == axis.Supported },
		); i >= 0 {
			reasons = append(reasons, fmt.Sprintf("it would with %s set to %s", j.m.Field(), j.streams[i].Name))
		}
	}
	if _, withdrawn := j.m.Withdrawn(j.release); withdrawn {
		reasons = append(reasons, "it is withdrawn")
	}
	a.Reason = strings.Join(reasons, "; ")
	return a
}
