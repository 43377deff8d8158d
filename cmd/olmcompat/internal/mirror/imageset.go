package mirror

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// ImageSetConfiguration returns the configuration for oc-mirror v2.
func (m *Mirror) ImageSetConfiguration() string {
	var text strings.Builder
	line := func(start, value string) { text.WriteString(start + textutil.YAMLScalar(value) + "\n") }
	for _, p := range m.Problems {
		// Quoting keeps the text on one line, but a comment needs no quotation marks escaped.
		quoted := textutil.YAMLQuoted(p.String())
		fmt.Fprintf(&text, "# Incomplete: %s\n", strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`))
	}
	text.WriteString("apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror:\n")
	if len(m.Catalogs) == 0 {
		text.WriteString("  operators: []\n")
		return text.String()
	}
	text.WriteString("  operators:\n")
	var unlisted []string
	for _, c := range m.Catalogs {
		unlisted = append(unlisted, c.unlistedBundleImages()...)
		for _, image := range c.CatalogImages {
			line("    - catalog: ", image)
			if c.Full {
				text.WriteString("      full: true\n")
			}
			text.WriteString("      packages:\n")
			for _, p := range c.Packages {
				line("        - name: ", p.Name)
				text.WriteString("          channels:\n")
				for _, channel := range p.Channels {
					line("            - name: ", channel.Name)
					if channel.MinVersion != "" {
						line("              minVersion: ", channel.MinVersion)
					}
				}
			}
		}
	}
	if len(unlisted) > 0 {
		text.WriteString("  additionalImages:\n")
	}
	slices.Sort(unlisted)
	for _, image := range slices.Compact(unlisted) {
		line("    - name: ", image)
	}
	return text.String()
}

// unlistedBundleImages returns the bundle images that oc-mirror would miss, as it copies only related images.
func (c *Catalog) unlistedBundleImages() (images []string) {
	for _, p := range c.Packages {
		for _, b := range p.pruned.Bundles {
			if b.Image != "" && !slices.Contains(relatedImages(b), b.Image) {
				images = append(images, b.Image)
			}
		}
	}
	return images
}
