package streamsync

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// syncDefault moves the CRD's default to the release's, unless the selector supplies that.
func (s *syncer) syncDefault(k kind, spec specSchema, c choices) {
	field, ofSpec := spec.field, yamledit.Get(yamledit.Get(spec.node, "default"), k.path...)
	if s.m.Selector.KeepRunning && (yamledit.Get(field, "default") != nil || s.m.Selector.AddDefault) {
		s.note(
			diag.Warning,
			k.crd.At(field),
			"the API server stores this default in every "+k.name+", so "+s.m.Field()+" is never unset and unset: keep does nothing",
			"remove the default",
		)
	}
	if s.m.Selector.SuppliesDefault {
		s.noteStoredDefault(k, spec, c, cmp.Or(yamledit.Text(field, "default"), yamledit.Text(ofSpec)))
		return
	}
	yamledit.Change(ofSpec, c.preferred)
	if yamledit.Get(field, "default") == nil && !s.m.Selector.AddDefault {
		return
	}
	if yamledit.Text(field, "default") != c.preferred {
		hint := "to stop that in later releases, set selector.defaultFrom: selector and remove the CRD's default, which OLM v1 refuses only once"
		if slices.ContainsFunc(
			s.project.Versions(),
			func(v version.Version) bool { return v.GT(s.release) && !version.IsPrerelease(v) },
		) {
			hint = "in a backport, leave the default as the release before has it"
		}
		s.note(
			diag.Warning,
			k.crd.At(field),
			fmt.Sprintf(
				"%s's %s now defaults to %s, and OLM v1's CRD check refuses an upgrade that changes a default",
				k.name,
				s.m.Field(),
				c.preferred,
			),
			hint,
		)
	}
	yamledit.SetText(field, "default", c.preferred)
}

// noteStoredDefault warns of a CRD's default that hides the selector's. To remove it is refused too, so the maintainer picks the day.
func (s *syncer) noteStoredDefault(k kind, spec specSchema, c choices, stored string) {
	if stored == "" || stored == matrix.DefaultStream {
		return
	}
	outcome := "the selector never supplies the default"
	if !slices.Contains(c.installable, stored) {
		outcome = fmt.Sprintf("it asks for what release %s cannot install", s.release)
	}
	s.note(
		diag.Warning,
		k.crd.At(spec.field),
		fmt.Sprintf("the CRD gives %s to every new %s without %s, so %s", stored, k.name, s.m.Field(), outcome),
		"remove the CRD's default; if a published release has it, OLM v1 refuses that one hop unless users turn its CRD check off",
	)
}

// formerDefaults returns what a kind's default was before this release.
func (s *syncer) formerDefaults(k kind) (names []string) {
	if !s.m.Selector.SuppliesDefault {
		for _, spec := range k.specs {
			names = append(names, yamledit.Text(spec.field, "default"))
		}
	} else if earlier := s.earlierReleases(); len(earlier) > 0 {
		names = slices.DeleteFunc(
			[]string{defaultFor(TableOf(s.m, earlier[len(earlier)-1]), k.name)},
			func(name string) bool { return name == matrix.DefaultStream },
		)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (s *syncer) earlierReleases() []version.Version {
	return slices.DeleteFunc(
		s.project.Versions(),
		func(v version.Version) bool { return version.Compare(v, s.release) >= 0 },
	)
}
