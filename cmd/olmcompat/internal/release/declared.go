package release

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// readDeclared reads the versions that the new bundle lists in the places under the matrix's supportFrom.
// What it cannot read about OpenShift is inherited, and reported when the project is next loaded.
func (e *editor) readDeclared() error {
	if e.bundle == nil {
		return nil // A template is being filled in, and is read afterwards.
	}
	var problems []diag.Finding
	e.declared, problems = declared.ReadAmong(e.m, []*bundle.Bundle{e.bundle}, e.project.Bundles(), e.project.Published)
	if diag.HasErrors(problems) {
		return &diag.InputError{Findings: problems}
	}
	return nil
}

// readingOf returns what the new bundle says about an axis, if the matrix takes that from there.
func (e *editor) readingOf(a axis.Axis) (declared.Reading, bool) {
	i := slices.IndexFunc(e.declared, func(r declared.Reading) bool { return r.Axis.Name == a.Name })
	if i < 0 {
		return declared.Reading{}, false
	}
	return e.declared[i], true
}

// addDeclaredStreams adds a stream for each version of the operand that is new in the bundle, if the matrix lists
// its streams by hand. The support rows would otherwise claim a version that nobody can choose.
func (e *editor) addDeclaredStreams() error {
	r, isDeclared := e.readingOf(e.axis)
	shipped := e.m.StreamsOf(e.Version)
	if !isDeclared || !e.versionsAreStreams() || len(e.m.Streams) == 0 || e.m.Follow.IsSet() || e.previous == nil {
		return nil
	}
	known := e.m.Supported(e.previous.Version, e.axis)
	for _, s := range shipped {
		known = known.Union(s.Operand)
	}
	var lastLine axis.Version
	for _, v := range e.axis.Enumerate(r.Versions) {
		if known.Overlaps(v.Set()) {
			continue
		}
		images, err := e.newStreamImages("v", v.String())
		if err != nil {
			return err
		}
		e.addStream(e.streamPrefix()+v.String(), v.Named(), images)
		if line := e.axis.Line(v); line != lastLine {
			e.updateLatestAlias(e.streamPrefix(), line)
			lastLine = line
		}
	}
	return nil
}

// followDeclared gives the release the support rows that its bundle asks for.
func (e *editor) followDeclared() error {
	// The steps before may have retired streams, whose values in an enum then no longer count.
	if err := e.readDeclared(); err != nil {
		return err
	}
	if len(e.declared) > 0 {
		matrixedit.WriteSupport(e.root, e.m, e.project.Versions(), e.declared)
	}
	return nil
}

// addUnlessDeclared adds versions of the current axis. If its rows are read from the bundle, it adds only those
// that the bundle claims and the published catalogs of the previous release lack.
func (e *editor) addUnlessDeclared(set version.Set) error {
	r, isDeclared := e.readingOf(e.axis)
	if !isDeclared || !r.Allows(set) {
		return e.unlessDeclared(e.addVersions, version.Set.Covers)(set)
	}
	if !r.Allows(e.m.Supported(e.Version, e.axis)) {
		set = set.Union(r.Versions) // The release has inherited no rows that it can keep.
	}
	return e.addVersions(set)
}

// unlessDeclared returns an edit of the current axis that leaves the rows to the bundle, if they are read from
// it. The flag must then agree with the bundle, since the next sync would undo it.
func (e *editor) unlessDeclared(
	edit func(version.Set) error, agrees func(declared, flag version.Set) bool,
) func(version.Set) error {
	return func(set version.Set) error {
		r, isDeclared := e.readingOf(e.axis)
		switch {
		case !isDeclared:
			return edit(set)
		case agrees(r.Versions, set):
			return nil
		}
		return diag.Unreadable(e.m.PositionOf("supportFrom"),
			fmt.Sprintf("%s has %s %s by its bundle's %s, and the flags say otherwise of %s",
				e.Version, e.axis.Title, e.axis.Describe(r.Versions), r.Place, e.axis.Describe(set)),
			"make the change in a bundle and name that with --from, or delete the row for "+e.axis.Name+
				" from supportFrom")
	}
}
