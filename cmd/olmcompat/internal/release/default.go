package release

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// summarizeDefault says what changes for a resource that is created without the stream field. The project
// includes the new release.
func (n *nextRelease) summarizeDefault(p *catalog.Project) ([]string, error) {
	if n.upgradeFrom == nil {
		return nil, nil
	}
	i := slices.IndexFunc(
		p.Releases,
		func(r catalog.Release) bool { return version.Compare(r.Version, n.Version) == 0 },
	)
	before, err := defaultOf(p.Matrix, *n.upgradeFrom)
	if err != nil {
		return nil, err
	}
	now, err := defaultOf(p.Matrix, p.Releases[i])
	switch {
	case err != nil:
		return nil, err
	case before != now:
		return []string{fmt.Sprintf("The default moves from %s to %s.", before, now)}, nil
	case n.Default != "" && n.Default != now:
		return []string{fmt.Sprintf("A new resource still gets %s and not %s, because the CRD has that default.",
			now, n.Default)}, nil
	}
	return nil, nil
}

// defaultOf returns the stream that a new resource gets in a release. The API server applies the CRD's default
// before the operator sees the resource, so that wins over the matrix.
func defaultOf(m *matrix.Matrix, r catalog.Release) (string, error) {
	inCRD, err := streams.CRDDefault(m, r.Bundle)
	if err != nil {
		return "", err
	}
	if inCRD == matrix.DefaultStream {
		inCRD = ""
	}
	inMatrix, _ := m.StreamOf(r.Version, "") // Every release has a default.
	return cmp.Or(inCRD, inMatrix.Name), nil
}
