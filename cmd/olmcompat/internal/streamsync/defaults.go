package streamsync

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// syncDefault sets the CRD's default to the release's default stream, unless the operator's selector
// supplies the default. It adds a default to a field that has none only if the matrix asks for that.
func (s *syncer) syncDefault(k resourceKind, spec specSchema, values fieldValues) {
	field := spec.field
	wantsDefault := yamledit.Get(field, "default") != nil || s.m.Selector.AddDefault
	if s.m.Selector.KeepRunning && wantsDefault {
		s.report(diag.Warning, k.crd.At(field),
			fmt.Sprintf("the API server stores this default in every %s, so %s is never unset "+
				"and unset: keep does nothing", k.name, s.m.Field()),
			"remove the default")
	}
	// The schema of spec may have a default of its own, which includes the field.
	inSpecDefault := yamledit.Get(yamledit.Get(spec.node, "default"), k.path...)
	if s.m.Selector.SuppliesDefault {
		s.warnOfCRDDefault(k, spec, values, cmp.Or(yamledit.Text(field, "default"), yamledit.Text(inSpecDefault)))
		return
	}
	if values.keepsDefault {
		return
	}
	yamledit.SetScalar(inSpecDefault, values.defaultValue)
	if !wantsDefault {
		return
	}
	if yamledit.Text(field, "default") != values.defaultValue {
		hint := "to stop that in later releases, set selector.defaultFrom: selector and remove the CRD's default, " +
			"which OLM v1 refuses only once"
		if hasLaterFullRelease(s.project, s.release) {
			hint = "in a backport, leave the default as the release before has it"
		}
		s.report(diag.Warning, k.crd.At(field),
			fmt.Sprintf("%s's %s now defaults to %s, and OLM v1's CRD check refuses an upgrade that changes a default",
				k.name, s.m.Field(), values.defaultValue),
			hint)
	}
	yamledit.SetText(field, "default", values.defaultValue)
}

// warnOfCRDDefault warns of a default in the CRD that overrides the selector's. Sync does not remove it:
// OLM v1 refuses that upgrade too, so the maintainer must choose the release in which to do it.
func (s *syncer) warnOfCRDDefault(k resourceKind, spec specSchema, values fieldValues, crdDefault string) {
	if crdDefault == "" || crdDefault == matrix.DefaultStream {
		return
	}
	outcome := "the selector never supplies the default"
	if !slices.Contains(values.installable, crdDefault) {
		outcome = fmt.Sprintf("it asks for what release %s cannot install", s.release)
	}
	s.report(diag.Warning, k.crd.At(spec.field),
		fmt.Sprintf("the CRD gives %s to every new %s without %s, so %s", crdDefault, k.name, s.m.Field(), outcome),
		"remove the CRD's default; if a published release has it, "+
			"OLM v1 refuses that one upgrade unless users turn its CRD check off")
}

// previousDefaults returns the streams that were a kind's default before this release. They come from the
// CRD, which has not been edited yet, or from the matrix if the selector supplies the default.
func (s *syncer) previousDefaults(k resourceKind) []string {
	var names []string
	if !s.m.Selector.SuppliesDefault {
		for _, spec := range k.specs {
			names = append(names, yamledit.Text(spec.field, "default"))
		}
	} else if source := s.bundle.source; source != nil {
		names = without([]string{defaultFor(source, k.name)}, []string{matrix.DefaultStream})
	} else if earlier := s.earlierReleases(); len(earlier) > 0 {
		previous := TableOf(s.m, earlier[len(earlier)-1])
		if name := defaultFor(previous, k.name); name != matrix.DefaultStream {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (s *syncer) earlierReleases() []version.Version {
	return slices.DeleteFunc(s.project.Versions(), func(v version.Version) bool {
		return version.Compare(v, s.release) >= 0
	})
}

// hasLaterFullRelease reports whether the project has a release above this one that is not a prerelease.
func hasLaterFullRelease(p *catalog.Project, release version.Version) bool {
	return slices.ContainsFunc(p.Versions(), func(v version.Version) bool {
		return v.GT(release) && !version.IsPrerelease(v)
	})
}
