// Package placeholder keeps the images that init and the manual give as examples out of the hubs' repositories.
//
// A hub never lets a merged bundle change, so an image that nobody can pull would stay there for good.
// Only an operator that is itself an example may be written with such images, and only to try the
// commands out: into a folder that holds no real operator.
package placeholder

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// exampleHost matches the hosts that RFC 2606 reserves for documentation, and that of [published.NoImage].
const exampleHost = `(?:(?:[a-z0-9-]+\.)*example\.(?:com|org|net)|(?:[a-z0-9-]+\.)+example|unknown\.invalid)(?::\d+)?/`

var (
	wholeImage = regexp.MustCompile(`^(?:docker://)?` + exampleHost)
	// imageInText finds an image inside a longer value, such as a list of images in one variable. It asks
	// for a tag or digest, since an API version, a label's key and a URL can start in the same way.
	imageInText = regexp.MustCompile(`(?:^|[\s=,"']|docker://|oci://)(` + exampleHost + `[a-z0-9._/-]+[:@][\w{}:@.-]+)`)
)

// proseKeys hold text for people, in which an example is meant as one.
var proseKeys = []string{"description", "alm-examples", "example"}

// Use is a place that names a placeholder image.
type Use struct {
	Image string
	At    diag.Position
}

// InFile returns the placeholder images in the values of a YAML or JSON file.
func InFile(path string, data []byte) ([]Use, error) {
	text, _ := fileio.Decode(data)
	if !fileio.IsDataFile(path) || !mentionsReservedDomain(text) {
		return nil, nil
	}
	roots, err := fileio.ParseYAMLDocuments(text, path)
	var uses []Use
	var visit func(key string, node *yaml.Node)
	visit = func(key string, node *yaml.Node) {
		at := diag.Position{File: path, Line: node.Line}
		if strings.Contains(strings.ToLower(key), "image") && wholeImage.MatchString(node.Value) {
			uses = append(uses, Use{node.Value, at})
		} else {
			for _, match := range imageInText.FindAllStringSubmatch(node.Value, -1) {
				uses = append(uses, Use{match[1], at})
			}
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				visit(key, child)
			} else if i%2 == 1 && !slices.Contains(proseKeys, node.Content[i-1].Value) {
				visit(node.Content[i-1].Value, child)
			}
		}
	}
	for _, root := range roots {
		visit("", root)
	}
	return uses, err
}

// InCatalog returns the placeholders among a catalog's bundle images and related images.
func InCatalog(path string, c *fbc.Catalog) []Use {
	var uses []Use
	for _, b := range c.Bundles {
		for _, related := range slices.Concat([]fbc.RelatedImage{{Image: b.Image}}, b.RelatedImages) {
			if wholeImage.MatchString(related.Image) {
				uses = append(uses, Use{related.Image, diag.Position{File: path}})
			}
		}
	}
	return uses
}

// Refuse returns a [diag.RefusedError] if the images may not be written into the checkout at root.
// bundles are the package's releases, in version order.
func Refuse(root string, bundles []*bundle.Bundle, uses []Use) error {
	if len(uses) == 0 {
		return nil
	}
	if len(bundles) > 0 && isExample(bundles[0]) {
		if isReal, err := holdsRealOperator(root); err != nil || !isReal {
			return err
		}
	}
	var findings []diag.Finding
	seen := map[string]bool{}
	for _, use := range uses {
		// One line for each repository is enough, however many tags it has.
		repository := registry.Repository(use.Image)
		if seen[repository] {
			continue
		}
		seen[repository] = true
		findings = append(findings, diag.Finding{
			Rule:     diag.RuleExampleRegistry,
			Severity: diag.Error,
			Position: use.At,
			Message:  use.Image + " is a placeholder that nobody can pull, so it is not written into the hub's checkout",
			Hint: "name the real image where this one came from: " +
				"the bundle, release --image, or the matrix's image, images, vars or guard",
		})
	}
	return &diag.RefusedError{Findings: findings}
}

// CheckChanges refuses changes that would bring a placeholder into a package's folder in a hub's checkout.
func CheckChanges(project *catalog.Project, changes []fileio.FileChange) error {
	var root string
	var added []Use
	for _, change := range changes {
		checkout := checkoutOf(change.Path)
		if checkout == "" {
			continue
		}
		after, err := InFile(change.Path, change.After)
		if err != nil {
			return err
		}
		root = checkout
		added = append(added, slices.DeleteFunc(after, func(use Use) bool {
			return strings.Contains(string(change.Before), use.Image)
		})...)
	}
	return Refuse(root, project.Bundles(), added)
}

// CheckCatalogs refuses catalogs that name a placeholder, if dir puts them among those of a hub's checkout.
func CheckCatalogs(dir string, format fbc.Format, outputs []catalog.Output) error {
	for _, output := range outputs {
		path := output.Path(dir, format)
		if root := checkoutOf(path); root != "" {
			if err := Refuse(root, output.Sources, InCatalog(path, output.Catalog)); err != nil {
				return err
			}
		}
	}
	return nil
}

// isExample reports whether a bundle runs nothing but placeholders, as those of init --example do.
func isExample(b *bundle.Bundle) bool {
	rendered, err := b.Render(published.NoImage, fbc.MetadataCSV)
	return err == nil && !slices.ContainsFunc(rendered.RelatedImages, func(related fbc.RelatedImage) bool {
		return related.Image != rendered.Image && !wholeImage.MatchString(related.Image)
	})
}
