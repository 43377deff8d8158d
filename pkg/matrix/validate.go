package matrix

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Limits on the lists whose rows multiply the work.
const (
	maxStreams       = 2000
	maxChannels      = 1000
	maxTargets       = 100
	maxLifecycleRows = 2000
)

// withinLimit reports a problem, and returns false, if the list under a key has too many rows.
func (d *decoder) withinLimit(m *Matrix, key string, rows, limit int) bool {
	if rows > limit {
		d.fail(m.PositionOf(key), fmt.Sprintf("%s has %d rows, more than the limit of %d", key, rows, limit),
			"remove those that are no longer needed")
	}
	return rows <= limit
}

// validate finds the problems that no single row shows: rows that contradict each other, and lists that are too long.
func (d *decoder) validate(m *Matrix) {
	d.withinLimit(m, "channels", len(m.Channels), maxChannels)
	d.withinLimit(m, "targets", len(m.Targets), maxTargets)
	checkUnique(d, "channel", m.Channels, func(r ChannelRule) (string, diag.Position) { return r.Name, r.At })
	checkUnique(d, "target", m.Targets, func(t Target) (string, diag.Position) { return strings.ToLower(t.Name), t.At })
	checkUnique(d, "kind", m.Selector.Kinds, func(k Kind) (string, diag.Position) { return k.Name, k.At })
	if d.withinLimit(m, "streams", len(m.Streams), maxStreams) {
		d.checkStreams(m.Streams)
	}
	if d.withinLimit(m, "lifecycle", len(m.Lifecycle), maxLifecycleRows) {
		d.checkLifecycle(m.Lifecycle)
	}
	for _, a := range m.AllAxes() {
		if len(a.Span(m.namedSets(a)...)) > axis.MaxLines {
			d.fail(m.PositionOf("support"),
				fmt.Sprintf("the %s versions named span more than the limit of %d %ss", a.Title, axis.MaxLines, a.By),
				"check the highest one for a typo")
		}
	}
	for _, rule := range m.Channels {
		d.checkChannelCount(rule)
	}
	d.checkPublished(m)
	d.checkFollow(m)
}

// checkPublished reports keys that need a published catalog if the matrix has none,
// and combinations of those keys that contradict each other.
func (d *decoder) checkPublished(m *Matrix) {
	const hint = "set published to the catalog that is published, or remove the key"
	for _, rule := range m.Channels {
		needsPublished := rule.Relink || !rule.Mend.IsEmpty() || rule.Jumps == JumpsPublished
		if needsPublished && m.Published.Ref == "" {
			const format = "channel %s has relink, mend or jumps: published, which are about a published catalog"
			d.fail(rule.At, fmt.Sprintf(format, rule.Name), hint)
		} else if rule.Relink && rule.Jumps == JumpsPublished {
			d.fail(rule.At, fmt.Sprintf("channel %s cannot be relinked by the edges that it has", rule.Name),
				"give it jumps: any, shared or none")
		}
	}
	if len(m.Backports) > 0 && m.Published.Ref == "" {
		d.fail(m.PositionOf("backports"), "backports is about the edges of published releases", hint)
	}
	checkUnique(d, "backport", m.Backports, func(b Backport) (string, diag.Position) {
		return b.Operator.String(), b.At
	})
	for _, t := range m.Targets {
		if m.Published.Ref == "" && t.Frozen {
			d.fail(t.At, fmt.Sprintf("target %s is frozen, which is about a published catalog", t.Name), hint)
		} else if t.Frozen && t.Lifecycle {
			d.fail(t.At, fmt.Sprintf("target %s is frozen, so its lifecycle data cannot change", t.Name),
				"remove lifecycle: what is published stays")
		}
	}
}

// checkChannelCount limits how many channels one rule makes. With several placeholders, their lines multiply.
func (d *decoder) checkChannelCount(rule ChannelRule) {
	const limit = 2 * axis.MaxLines
	channels := 1
	for _, a := range d.m.AllAxes() {
		if strings.Contains(rule.Name, placeholder(a)) {
			channels = min(channels*len(a.Span(d.m.namedSets(a)...)), limit+1)
		}
	}
	if channels > limit && len(d.problems) == 0 {
		d.fail(rule.At, fmt.Sprintf("%s would make more than the limit of %d channels", rule.Name, limit),
			"use fewer placeholders")
	}
}

// checkUnique reports rows that have the same name as an earlier row.
func checkUnique[T any](d *decoder, what string, rows []T, identify func(T) (string, diag.Position)) {
	first := map[string]diag.Position{}
	for _, row := range rows {
		name, at := identify(row)
		if earlier, repeated := first[name]; repeated && name != "" {
			d.fail(at, fmt.Sprintf("%s %s is already on line %d", what, name, earlier.Line),
				"join the two, or rename one")
			continue
		}
		first[name] = at
	}
}

// checkStreams checks the streams' names, and that a release has at most one stream of each name and one default.
func (d *decoder) checkStreams(streams []Stream) {
	var concrete []string
	for _, s := range streams {
		if !s.IsAlias() {
			concrete = append(concrete, s.Name)
		}
	}
	shipping := map[string]version.Set{} // for each name, the releases that earlier rows ship it in
	var defaulted version.Set            // the releases to which earlier rows give a default stream
	for _, s := range streams {
		if s.Name == DefaultStream {
			d.fail(s.At, `"default" is what an unset `+d.m.Field()+" installs, so it is not listed in streams",
				"give its "+d.m.Operand().Title+" versions in support, and its images in selector.images")
		}
		if n, _ := strconv.Atoi(s.Name); d.m.Selector.Integer && strconv.Itoa(n) != s.Name {
			d.fail(s.At, fmt.Sprintf("stream %s is no whole number, which is all that %s takes", s.Name, d.m.Field()),
				"rename it, or remove type from selector")
		}
		if both := shipping[s.Name].Intersect(s.Operator); !both.IsEmpty() && s.Name != "" {
			d.fail(s.At, fmt.Sprintf("stream %s is listed twice for releases %s", s.Name, both),
				"give each row its own releases in operator")
		}
		shipping[s.Name] = shipping[s.Name].Union(s.Operator)
		defaultOf := s.Default.Intersect(s.Operator)
		if both := defaulted.Intersect(defaultOf); !both.IsEmpty() {
			d.fail(s.At, fmt.Sprintf("releases %s have two default streams", both),
				"end the earlier stream's default where this one's begins")
		}
		if defaultOf.IsEmpty() && !s.Default.IsEmpty() {
			d.fail(s.At,
				fmt.Sprintf("stream %s is the default of releases %s, which do not ship it", s.Name, s.Default),
				"add them to its operator")
		}
		defaulted = defaulted.Union(defaultOf)
		if s.IsAlias() {
			d.checkAlias(s, concrete)
		}
	}
}

// checkAlias checks a stream with ref or latest. concrete holds the names of the streams that are not aliases.
func (d *decoder) checkAlias(s Stream, concrete []string) {
	switch {
	case s.Ref != "" && !s.Latest.IsEmpty():
		d.fail(s.At, fmt.Sprintf("alias %s has both ref and latest", s.Name), "keep one")
	case !s.Operand.IsEmpty() || len(s.Images) > 0:
		d.fail(s.At,
			fmt.Sprintf("alias %s takes %s and images from the stream it stands for", s.Name, d.m.Operand().Name),
			"remove them")
	case s.Ref != "" && !slices.Contains(concrete, s.Ref):
		hint := "name a stream that is not an alias"
		if meant := textutil.Closest(s.Ref, concrete); meant != "" {
			hint = fmt.Sprintf("did you mean %q?", meant)
		}
		d.fail(s.At, fmt.Sprintf("alias %s refers to %q, which is not a stream", s.Name, s.Ref), hint)
	}
}

// checkFollow reports a file that sync would both read the streams from and write them to.
func (d *decoder) checkFollow(m *Matrix) {
	for _, table := range m.Selector.Tables {
		isTable := func(s Source) bool { return path.Clean(s.Ref) == path.Clean(table.Path) }
		if slices.ContainsFunc(m.Follow.Files, isTable) {
			d.fail(table.At, fmt.Sprintf("%s cannot be both followed and written", table.Path),
				"remove it from selector.tables, or from follow")
		}
	}
}
