package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/catalogs"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	targetVariable = "{target}"
	// UnknownImage starts the name of a catalog whose image is not known. Its host can never exist.
	UnknownImage = "catalog.invalid/name-it-with-catalog-image"
)

// CheckCatalogImage returns an error unless the text names a catalog's image, once {target} is filled in.
func CheckCatalogImage(pattern string) error {
	image := strings.ReplaceAll(pattern, targetVariable, "v4.20")
	if strings.HasPrefix(image, "oci://") {
		return nil // oc-mirror also reads a catalog from a folder.
	}
	if _, err := registry.Parse(image); err != nil {
		return err
	}
	return registry.RequireHost(strings.TrimPrefix(image, registry.Scheme))
}

// nameFolders gives each catalog the folder <target>, or <source>/<target> if there are several sources.
func (m *Mirror) nameFolders() {
	slices.SortStableFunc(m.Catalogs, func(a, b *Catalog) int {
		return cmp.Or(cmp.Compare(a.source, b.source), platform.CompareNames(a.Target, b.Target))
	})
	hasOneSource := !slices.ContainsFunc(m.Catalogs, func(c *Catalog) bool { return c.source != m.Catalogs[0].source })
	for _, c := range m.Catalogs {
		c.Folder = path.Clean(c.Target)
		// An image can change with OpenShift although its name has no version of OpenShift.
		if c.Target == "" &&
			slices.ContainsFunc(m.Catalogs, func(o *Catalog) bool { return o != c && o.source == c.source }) {
			c.Folder = targetOf(slices.MinFunc(slices.Collect(maps.Keys(c.served)), version.Minor.Compare))
		}
		if !hasOneSource {
			c.Folder = path.Join(cmp.Or(url.PathEscape(c.source), "catalog"), c.Folder)
		}
	}
}

// nameImages gives each catalog its image: by the pattern if there is one, or else the one that it was
// read from, or else the one that the cluster has.
func (m *Mirror) nameImages(pattern string) error {
	owners := map[string]*Catalog{}
	for _, c := range m.Catalogs {
		for _, openShift := range slices.SortedFunc(maps.Keys(c.served), version.Minor.Compare) {
			image, err := c.imageOn(openShift, pattern)
			if err != nil {
				return err
			}
			switch other := owners[image]; {
			case other == nil:
				owners[image], c.CatalogImages = c, append(c.CatalogImages, image)
			case other != c:
				return fmt.Errorf("%s would be the image of both %s and %s; give --catalog-image a %s, "+
					"or leave it out for a cluster with several catalogs",
					image, other.whole.Label, c.whole.Label, targetVariable)
			}
		}
	}
	return nil
}

func (c *Catalog) imageOn(openShift version.Minor, pattern string) (string, error) {
	target := cmp.Or(c.Target, targetOf(openShift))
	served := slices.Collect(maps.Keys(c.served[openShift]))
	switch {
	case target == "" && strings.Contains(pattern, targetVariable):
		return "", fmt.Errorf("--catalog-image has %s, but neither %s nor the cluster names an OpenShift version",
			targetVariable, c.whole.Label)
	case pattern != "":
		return strings.ReplaceAll(pattern, targetVariable, target), nil
	case c.whole.Image != "":
		return c.whole.Image, nil
	case len(served) == 1 && c.Target != "":
		// During an upgrade of OpenShift, the cluster's image is still that of the version before.
		return strings.ReplaceAll(catalogs.Pattern(served[0]), targetVariable, c.Target), nil
	case len(served) == 1:
		return served[0], nil
	}
	return path.Join(UnknownImage, c.source) + ":" + cmp.Or(target, "latest"), nil
}

// targetOf returns the usual name of an OpenShift's catalog, or "" for the zero value.
func targetOf(openShift version.Minor) string {
	if openShift == (version.Minor{}) {
		return ""
	}
	return "v" + openShift.String()
}
