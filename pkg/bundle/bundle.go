package bundle

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	manifestsDir = "manifests"
	metadataDir  = "metadata"
)

// Options say how much of a bundle to read and keep.
type Options struct {
	// Metadata is [fbc.MetadataObject] if the bundle is to be rendered in that
	// form, which needs every manifest kept. The csv form is always possible.
	Metadata fbc.Metadata
	// Thorough fills [Bundle.Manifests], and allows rendering in both forms. Every file is checked either way.
	Thorough bool
	// Abridge, if set, returns the part of a manifest's JSON that [Bundle.Manifests] is to keep, which saves
	// memory. The object form then has to be asked for in Metadata.
	Abridge func(Manifest) []byte
	// Inspect, if set together with Thorough, is called with the bundle before its manifests are abridged.
	Inspect func(*Bundle)
}

// Bundle is one release of an operator. Its methods are safe for concurrent use.
// Bundles share the bytes of equal icons and manifests, so treat those as read-only.
type Bundle struct {
	// Name is the CSV's name, which need not start with Package.
	Name, Package string
	Version       version.Version
	// Release tells rebuilds of one version apart. It is usually empty.
	Release string
	// At is the position of the CSV, or of the olm.bundle if the bundle came from a catalog.
	At          diag.Position
	Icon        *fbc.Icon
	Description string
	// Channels and DefaultChannel are what the bundle's annotations ask for.
	Channels       []string
	DefaultChannel string
	// Replaces, Skips and SkipRange are the CSV's own edges. OLM follows a catalog's instead.
	Replaces  string
	Skips     []string
	SkipRange string
	// Problems are warnings about files that opm would drop or reject.
	Problems []diag.Finding
	// Defects repeats, as errors, the problems for which opm refuses the bundle or leaves content out of it.
	Defects []diag.Finding
	// Manifests is filled only with [Options.Thorough].
	Manifests []Manifest
	// Annotations is the file in metadata/ that names the package, and Files is the bundle's folder.
	// Neither is set if the bundle came from a catalog.
	Annotations Manifest
	Files       fs.FS

	// properties holds those that are the same in both metadata forms, in their final order.
	properties []fbc.Property
	// objects holds the olm.bundle.object properties. hasObjects is true if they include the folder's
	// manifests, and not only those that metadata/ declares.
	objects    []fbc.Property
	hasObjects bool
	// abridged is true if Manifests is incomplete, and so cannot be rendered.
	abridged       bool
	csvMetadata    json.RawMessage
	relatedImages  []fbc.RelatedImage
	operatorImages []string
	interned       interner
	label          string
	origins        []propertyOrigin
	// rendered is true if the bundle came from a catalog, and image is then its image there.
	rendered bool
	image    string
}

// Manifest is one Kubernetes object of a bundle.
type Manifest struct {
	// Path is the file inside the bundle, such as "manifests/crd.yaml".
	Path       string
	Kind, Name string
	JSON       []byte
}

// IsBundle reports whether fsys is meant as a bundle directory, even a broken
// one: it has a manifests folder, or annotations in a metadata folder.
func IsBundle(fsys fs.FS) bool {
	if info, err := fs.Stat(fsys, manifestsDir); err == nil && info.IsDir() {
		return true
	}
	entries, _ := fs.ReadDir(fsys, metadataDir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return strings.TrimSuffix(entry.Name(), path.Ext(entry.Name())) == "annotations"
	})
}
