package streamsync

import (
	"os"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// enum is the streams that one API version of a kind allows.
type enum struct {
	kind, apiVersion string
	values           []string
}

type enums []enum

// of returns the values for an API version. A new one inherits those of the
// others, since stored objects are converted to it.
func (all enums) of(kind, apiVersion string) []string {
	var same, others []string
	for _, e := range all {
		switch {
		case e.kind != kind:
		case e.apiVersion == apiVersion || e.apiVersion == "":
			same = append(same, e.values...)
		default:
			others = append(others, e.values...)
		}
	}
	if len(same) == 0 {
		return others
	}
	return same
}

// earlierEnums returns those of the release before this one and, if that is a
// prerelease or its CRDs cannot be seen, of the last full release whose CRDs can.
func (s *syncer) earlierEnums() (enums, error) {
	var all enums
	nearest := true
	for _, r := range slices.Backward(s.project.Releases) {
		candidate := version.IsPrerelease(r.Version)
		if version.Compare(r.Version, s.release) >= 0 || candidate && !nearest {
			continue
		}
		found, whole, err := s.enumsOf(r)
		if err != nil {
			return nil, err
		}
		if all, nearest = append(all, found...), false; whole && !candidate {
			break
		}
	}
	return all, nil
}

// enumsOf reads a release. whole is false for a catalog's summary, which has
// no CRDs: the enum held at least what its dropdown offers.
func (s *syncer) enumsOf(r catalog.Release) (found enums, whole bool, err error) {
	if r.Dir == "" {
		return renderedEnums(r, s.m.Field())
	}
	b, err := openBundle(bundleedit.Bundle{FS: os.DirFS(r.Dir), Dir: r.Dir}, s.m)
	if err != nil {
		return nil, false, err
	}
	for _, k := range b.kinds {
		for _, spec := range k.specs {
			found = append(found, enum{k.name, spec.apiVersion, enumOf(spec)})
		}
	}
	return found, true, nil
}

func renderedEnums(r catalog.Release, field string) (found enums, whole bool, err error) {
	rendered, err := r.Render(r.Image, fbc.MetadataObject)
	if err != nil {
		if rendered, err = r.Render(r.Image, fbc.MetadataCSV); err != nil {
			return nil, false, err
		}
	}
	t := (&streams.FieldReader{Field: field}).Read(&rendered, nil)
	for _, e := range t.Allowed {
		kind, apiVersion, _ := strings.Cut(e.Scope, " ")
		found = append(found, enum{kind, apiVersion, e.Values})
	}
	if t.HasManifests {
		return found, true, nil
	}
	for _, offered := range t.Offered {
		found = append(found, enum{kind: offered.Scope, values: offered.Values})
	}
	return found, false, nil
}
