package streamsync

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// fieldValues is the values that the stream field of one kind can have in a release.
type fieldValues struct {
	// installable is sorted newest first. The retired values are still listed in the CRD's enum.
	installable, retired []string
	defaultValue         string
	// keepsList and keepsDefault are set for a copy in which the installable values, or the default, do not change.
	keepsList, keepsDefault bool
}

// remove removes the unwanted values and reports whether there were any. If the default is among them,
// the first installable value takes its place.
func (v *fieldValues) remove(unwanted func(name string) bool) bool {
	before := len(v.installable) + len(v.retired)
	v.installable = slices.DeleteFunc(v.installable, unwanted)
	v.retired = slices.DeleteFunc(v.retired, unwanted)
	if len(v.installable) > 0 && !slices.Contains(v.installable, v.defaultValue) {
		v.defaultValue = v.installable[0]
	}
	return len(v.installable)+len(v.retired) < before
}

// valuesByKind returns the values for each of the bundle's kinds, in the same order. Limits and defaults
// that the matrix does not state are inferred from the CRDs, so this must run before any CRD is edited.
func (s *syncer) valuesByKind() []fieldValues {
	matrixHasDefault := slices.ContainsFunc(s.m.StreamsOf(s.release), func(stream matrix.Stream) bool {
		return stream.Default.Contains(s.release)
	})
	all := make([]fieldValues, len(s.bundle.kinds))
	for i, k := range s.bundle.kinds {
		values := &all[i]
		values.defaultValue = defaultFor(s.table, k.name)
		values.installable, values.retired = streamNamesFor(s.table, k.name)
		if s.bundle.source != nil {
			s.keepLimits(k, values, resourceKind.listed)
		} else if len(s.m.Selector.Kinds) == 0 {
			s.keepLimits(k, values, resourceKind.enum)
		}
		if !matrixHasDefault {
			s.keepDefault(k, values)
		}
		if s.bundle.source != nil {
			s.narrowToChanges(k, values)
		}
	}
	return all
}

// keepLimits preserves the limits that only a kind's own values show. If other kinds accept aliases or older
// lines of the operand and this one does not, it is not given them.
func (s *syncer) keepLimits(k resourceKind, values *fieldValues, valuesOf func(resourceKind) []string) {
	own := valuesOf(k)
	if len(own) == 0 {
		return
	}
	keepOut := func(what string, matches func(name string) bool) {
		othersHaveSome := slices.ContainsFunc(s.bundle.kinds, func(other resourceKind) bool {
			return slices.ContainsFunc(valuesOf(other), matches)
		})
		if !othersHaveSome || slices.ContainsFunc(own, matches) {
			return
		}
		if values.remove(matches) && len(k.specs) > 0 {
			s.report(diag.Info, k.crd.At(k.specs[0].field),
				fmt.Sprintf("unlike other kinds, %s has no %s, so it is given none", k.name, what),
				"list the kinds and their limits in selector.kinds, so that select and the operator know them too")
		}
	}
	keepOut("aliases", func(name string) bool {
		return matrix.IsLatestStream(name) ||
			slices.ContainsFunc(s.m.Streams, func(row matrix.Stream) bool { return row.Name == name && row.IsAlias() })
	})
	var lines []axis.Version
	for _, name := range own {
		if line, numbered := matrix.StreamLine(s.m.Operand(), name); numbered {
			lines = append(lines, line)
		}
	}
	if len(lines) > 0 && s.m.InstallsOperand() {
		oldest := slices.MinFunc(lines, axis.Version.Compare)
		keepOut("values below "+oldest.String(), func(name string) bool {
			line, numbered := matrix.StreamLine(s.m.Operand(), name)
			return numbered && line.Compare(oldest) < 0
		})
	}
}

// keepDefault preserves the CRD's default, for a matrix that marks none. An operator whose CRDs default
// to a named stream does not understand the value "default", so that is removed unless the CRD has it.
func (s *syncer) keepDefault(k resourceKind, values *fieldValues) {
	defaultsToStream := func(k resourceKind) bool {
		return len(k.enum()) > 0 &&
			slices.ContainsFunc(s.m.Streams, func(row matrix.Stream) bool { return row.Name == k.crdDefault() })
	}
	knowsDefault := slices.Contains(k.enum(), matrix.DefaultStream) || k.crdDefault() == matrix.DefaultStream
	if knowsDefault || len(values.installable) < 2 || !slices.ContainsFunc(s.bundle.kinds, defaultsToStream) {
		return
	}
	values.remove(func(name string) bool { return name == matrix.DefaultStream })
	if slices.Contains(values.installable, k.crdDefault()) {
		values.defaultValue = k.crdDefault()
	}
}
