package catalog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// iconTypes maps the extensions of the images that OpenShift's console can show to their media types.
var iconTypes = map[string]string{
	".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif",
}

// loadIcon sets p.Icon from the file that the matrix names, if it names one.
func (p *Project) loadIcon() []diag.Finding {
	icon := p.Matrix.Icon
	if icon.Ref == "" {
		return nil
	}
	mediaType, known := iconTypes[strings.ToLower(filepath.Ext(icon.Ref))]
	if !known {
		return []diag.Finding{p.finding(diag.Error, diag.RuleUnreadable, icon.At,
			fmt.Sprintf("the console cannot show icon %s", icon.Ref), "use an .svg, .png, .jpg or .gif file")}
	}
	data, err := fileio.ReadFile(p.Matrix.Path(icon.Ref), fileio.MaxManifestSize)
	if err != nil {
		return sourceFindings(icon, err)
	}
	p.Icon = &fbc.Icon{Data: data, MediaType: mediaType}
	return nil
}

// newPackage returns the olm.package object. An icon or description that the matrix does not give comes from
// the newest of the default channel's members that has one.
func (p *Project) newPackage(defaultChannel string, members []Release) fbc.Package {
	pkg := fbc.Package{
		Name:           p.Matrix.Package,
		DefaultChannel: defaultChannel,
		Icon:           p.Icon,
		Description:    p.Matrix.Description,
	}
	for _, release := range slices.Backward(members) {
		fromCatalog := cmp.Or(release.catalogPackage, &fbc.Package{})
		pkg.Icon = cmp.Or(pkg.Icon, fromCatalog.Icon, release.Icon)
		pkg.Description = cmp.Or(pkg.Description, fromCatalog.Description, release.Description)
	}
	return pkg
}
