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

var iconTypes = map[string]string{
	".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif",
}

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
		return unopened(icon, err)
	}
	p.Icon = &fbc.Icon{Data: data, MediaType: mediaType}
	return nil
}

// listing makes the olm.package. What the matrix leaves out comes from the
// newest member of the default channel that has it.
func (p *Project) listing(defaultChannel string, members []Release) fbc.Package {
	listing := fbc.Package{
		Name:           p.Matrix.Package,
		DefaultChannel: defaultChannel,
		Icon:           p.Icon,
		Description:    p.Matrix.Description,
	}
	for _, release := range slices.Backward(members) {
		published := cmp.Or(release.listing, &fbc.Package{})
		listing.Icon = cmp.Or(listing.Icon, published.Icon, release.Icon)
		listing.Description = cmp.Or(listing.Description, published.Description, release.Description)
	}
	return listing
}
