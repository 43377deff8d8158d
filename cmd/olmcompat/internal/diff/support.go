package diff

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// compareSupport adds what the matrix's rows show beyond the operand's lines: patches, the versions that
// now take a stream, and the other axes.
func (c *comparison) compareSupport(u *Upgrade, before, to version.Version) {
	m := c.offers.Matrix
	if len(m.Support)+len(m.Streams) == 0 {
		return
	}
	was, is := c.offers.SupportOf(before), c.offers.SupportOf(to)
	for _, a := range m.ConstrainedAxes() {
		old, now := was.SupportedVersions("", a), is.SupportedVersions("", a)
		if a != u.operandAxis {
			if !old.Equal(now) {
				u.OtherAxes = append(
					u.OtherAxes,
					AxisDelta{a, Delta{describe(a, now.Without(old)), describe(a, old.Without(now))}},
				)
			}
			continue
		}
		lost := old.Without(now)
		u.NeedsStream = describe(a, lost.Intersect(is.OperandVersions()))
		// A patch that goes with its stream is listed among the streams.
		for _, stream := range was.Streams() {
			if slices.Contains(u.Streams.Lost, stream.Name) {
				lost = lost.Without(stream.Operand)
			}
		}
		lost = lost.Without(is.OperandVersions())
		for _, line := range axis.Among(c.offers.Lines, is.OperandVersions()) {
			u.Operand.Lost = append(u.Operand.Lost, describe(a, lost.Intersect(line.Set()))...)
		}
	}
}

// describe returns a list of one text for a set of versions, or an empty list for the empty set.
func describe(a axis.Axis, versions version.Set) []string {
	if versions.IsEmpty() {
		return []string{}
	}
	return []string{a.Describe(versions)}
}
