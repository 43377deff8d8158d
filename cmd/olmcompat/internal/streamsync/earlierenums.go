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

// crdEnum is the streams that one API version of a kind allows. An empty apiVersion means all versions.
type crdEnum struct {
	kind, apiVersion string
	values           []string
}

type crdEnums []crdEnum

// valuesFor returns the values that an API version must go on accepting. A new API version gets those
// of the others, because stored objects are converted to it.
func (all crdEnums) valuesFor(kind, apiVersion string) []string {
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

// earlierEnums returns the enums whose values users may have stored. It starts with the previous release,
// and goes back over the full releases until it has read one whose CRDs are available.
//
// A copy has its source's enum already. It needs more only if a full release is copied from a prerelease.
func (s *syncer) earlierEnums() (crdEnums, error) {
	var all crdEnums
	isCopy := s.bundle.source != nil
	if isCopy && version.IsPrerelease(s.release) {
		return nil, nil
	}
	isPrevious := !isCopy
	for _, r := range slices.Backward(s.project.Releases) {
		isPrerelease := version.IsPrerelease(r.Version)
		if version.Compare(r.Version, s.release) >= 0 || isPrerelease && !isPrevious {
			continue
		}
		isPrevious = false
		found, hasCRDs, err := s.enumsOf(r)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
		if hasCRDs && !isPrerelease {
			break
		}
	}
	return all, nil
}

// enumsOf returns the enums of a release, and whether they were read from its CRDs.
func (s *syncer) enumsOf(r catalog.Release) (found crdEnums, hasCRDs bool, err error) {
	files, hasFiles := filesOf(r)
	if !hasFiles {
		return renderedEnums(r, s.m.Field())
	}
	b, err := openBundle(files, s.m)
	if err != nil {
		return nil, false, err
	}
	for _, k := range b.kinds {
		for _, spec := range k.specs {
			found = append(found, crdEnum{kind: k.name, apiVersion: spec.apiVersion, values: enumOf(spec)})
		}
	}
	return found, true, nil
}

// filesOf returns the files in a release's folder or image, or false if it comes from a catalog.
func filesOf(r catalog.Release) (bundleedit.Bundle, bool) {
	if r.Dir != "" {
		return bundleedit.Bundle{FS: os.DirFS(r.Dir), Dir: r.Dir}, true
	}
	return bundleedit.Bundle{FS: r.Files, Dir: r.Image}, r.Files != nil
}

// renderedEnums is [syncer.enumsOf] for a release that comes from a catalog. If its catalog has only the
// CSV's metadata, the dropdowns stand in for the enums, which held at least those values.
func renderedEnums(r catalog.Release, field string) (found crdEnums, hasCRDs bool, err error) {
	rendered, err := r.Render(r.Image, fbc.MetadataObject)
	if err != nil { // A bundle from a catalog fails to render in that form only if it has no objects.
		rendered, err = r.Render(r.Image, fbc.MetadataCSV)
	}
	if err != nil {
		return nil, false, err
	}
	fields := (&streams.FieldReader{Field: field}).Read(&rendered, nil)
	if fields.Err != nil {
		return nil, false, fields.Err
	}
	for _, allowed := range fields.Allowed {
		kind, apiVersion, _ := strings.Cut(allowed.Scope, " ")
		found = append(found, crdEnum{kind: kind, apiVersion: apiVersion, values: allowed.Values})
	}
	if fields.HasManifests {
		return found, true, nil
	}
	for _, offered := range fields.Offered {
		found = append(found, crdEnum{kind: offered.Scope, values: offered.Values})
	}
	return found, false, nil
}
