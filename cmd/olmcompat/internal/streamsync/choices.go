package streamsync

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// choices are the values of one kind's field.
type choices struct {
	installable, retired []string
	// preferred is what its default should be.
	preferred string
}

// remove takes values away, and reports whether there were any.
func (c *choices) remove(unwanted func(name string) bool) bool {
	had := len(c.installable) + len(c.retired)
	c.installable, c.retired = slices.DeleteFunc(c.installable, unwanted), slices.DeleteFunc(c.retired, unwanted)
	if len(c.installable) > 0 && !slices.Contains(c.installable, c.preferred) {
		c.preferred = c.installable[0]
	}
	return len(c.installable)+len(c.retired) < had
}

// allChoices returns those of each of the bundle's kinds. Where the matrix is
// silent the CRDs speak, so they are all read before any is edited.
func (s *syncer) allChoices() []choices {
	all := make([]choices, len(s.bundle.kinds))
	for i, k := range s.bundle.kinds {
		all[i].preferred = defaultFor(s.table, k.name)
		all[i].installable, all[i].retired = offered(s.table, k.name)
		if len(s.m.Selector.Kinds) == 0 {
			s.keepLimits(k, &all[i])
		}
		if !slices.ContainsFunc(
			s.m.StreamsOf(s.release),
			func(stream matrix.Stream) bool { return stream.Default.Contains(s.release) },
		) {
			s.keepDefault(k, &all[i])
		}
	}
	return all
}

// keepLimits leaves out the aliases, or the oldest lines, if the kind's enum
// has none of them and another kind's has.
func (s *syncer) keepLimits(k kind, c *choices) {
	own := k.enum()
	limit := func(what string, beyond func(name string) bool) {
		othersHave := slices.ContainsFunc(
			s.bundle.kinds,
			func(other kind) bool { return slices.ContainsFunc(other.enum(), beyond) },
		)
		if len(own) > 0 && othersHave && !slices.ContainsFunc(own, beyond) && c.remove(beyond) {
			s.note(
				diag.Info,
				k.crd.At(k.specs[0].field),
				fmt.Sprintf("unlike other kinds, %s has no %s, so it is given none", k.name, what),
				"list the kinds and their limits in selector.kinds, so that select and the operator know them too",
			)
		}
	}
	limit("aliases", func(name string) bool {
		return matrix.IsLatestStream(name) ||
			slices.ContainsFunc(s.m.Streams, func(row matrix.Stream) bool { return row.Name == name && row.IsAlias() })
	})
	var lines []axis.Version
	for _, name := range own {
		if line, named := matrix.StreamLine(s.m.Operand(), name); named {
			lines = append(lines, line)
		}
	}
	if len(lines) > 0 && s.m.Installs() {
		oldest := slices.MinFunc(lines, axis.Version.Compare)
		limit("values below "+oldest.String(), func(name string) bool {
			line, named := matrix.StreamLine(s.m.Operand(), name)
			return named && line.Compare(oldest) < 0
		})
	}
}

// keepDefault serves a matrix that marks no default. An operator whose CRD
// names a stream as one knows no value "default", unless an enum has it.
func (s *syncer) keepDefault(k kind, c *choices) {
	namesStream := func(k kind) bool {
		return len(k.enum()) > 0 &&
			slices.ContainsFunc(s.m.Streams, func(row matrix.Stream) bool { return row.Name == k.crdDefault() })
	}
	if len(c.installable) < 2 || slices.Contains(k.enum(), matrix.DefaultStream) ||
		k.crdDefault() == matrix.DefaultStream ||
		!slices.ContainsFunc(s.bundle.kinds, namesStream) {
		return
	}
	c.remove(func(name string) bool { return name == matrix.DefaultStream })
	if slices.Contains(c.installable, k.crdDefault()) {
		c.preferred = k.crdDefault()
	}
}

// enum returns what any of the kind's API versions allows.
func (k kind) enum() []string {
	var values []string
	for _, spec := range k.specs {
		values = append(values, enumOf(spec)...)
	}
	return values
}

func (k kind) crdDefault() string {
	if len(k.specs) == 0 {
		return ""
	}
	return yamledit.Text(k.specs[0].field, "default")
}
