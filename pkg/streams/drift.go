package streams

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Drift warns if a matrix follows its bundles but disagrees with the streams in their dropdowns. The bundles
// must be in version order. A bundle that cannot be read is an error.
func Drift(m *matrix.Matrix, bundles []*bundle.Bundle) []diag.Finding {
	if !m.Follow.Bundles {
		return nil
	}
	var known, behind []version.Version
	for _, b := range bundles {
		known = append(known, b.Version)
	}
	for i, b := range bundles {
		// A matrix cannot tell rebuilds of one version apart, so only the last one counts.
		if i+1 < len(bundles) && bundles[i+1].Version.EQ(b.Version) {
			continue
		}
		l := ListFromBundle(b, nil, m.Field(), false)
		if l.Err != nil {
			return diag.FindingsOf(l.Err, b.At.File)
		}
		if Differs(m, l.Apply(m, known)) {
			behind = append(behind, b.Version)
		}
	}
	if len(behind) == 0 {
		return nil
	}
	const format = "the matrix follows its bundles, but does not yet say what %s can install"
	return []diag.Finding{{
		Rule:     diag.RuleStreamsDrift,
		Severity: diag.Warning,
		Position: m.PositionOf("follow"),
		Package:  m.Package,
		Versions: version.Strings(behind),
		Message:  fmt.Sprintf(format, version.Describe(behind, known)),
		Hint:     "run 'olmcompat sync'",
	}}
}

// Differs reports whether [Listing.Apply] changed a stream or a support row.
func Differs(before, after *matrix.Matrix) bool {
	sameStreams := slices.EqualFunc(before.Streams, after.Streams, func(a, b matrix.Stream) bool {
		return a.Operator.Equal(b.Operator) && a.Default.Equal(b.Default)
	})
	return !sameStreams || !slices.EqualFunc(before.Support, after.Support, func(a, b matrix.Support) bool {
		return a.Operator.Equal(b.Operator)
	})
}
