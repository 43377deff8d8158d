// Package bundle reads operator bundles and renders them as opm does.
//
// A bundle is one release of an operator: a folder whose manifests/ holds a
// ClusterServiceVersion (the CSV), the CRDs and other Kubernetes objects, and
// whose metadata/ names the package and any dependencies. A catalog carries a
// summary of each bundle, the olm.bundle, which [Bundle.Render] makes.
//
// opm leaves out a file that it cannot parse and still succeeds. [Read] names
// each such file in [Bundle.Problems].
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

// The rules of the findings in [Bundle.Problems].
const (
	// RuleDropped is about content that opm leaves out or cannot read.
	RuleDropped = "bundle-file-dropped"
	// RuleStray is about a file, such as a README, that is no manifest at all.
	RuleStray = "bundle-stray-file"
	// RuleDependency is about a dependency that opm renders, but that nothing can meet.
	RuleDependency = "bad-dependency"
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
	// Thorough takes no shortcut, fills [Bundle.Manifests], and allows both forms.
	Thorough bool
	// Abridge, if set, returns as much of a manifest's JSON as [Bundle.Manifests]
	// is to keep. The object form then has to be asked for in Metadata.
	Abridge func(Manifest) []byte
	// Inspect, if set, is shown a bundle that is read thoroughly while its manifests are still whole.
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
	// At is the CSV, or the catalog entry of a bundle that was already rendered.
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
	// Manifests is filled only with [Options.Thorough].
	Manifests []Manifest
	// Annotations is the file in metadata/ that names the package. Like Files,
	// the bundle's folder, it is unset for a bundle that was already rendered.
	Annotations Manifest
	Files       fs.FS

	properties     []fbc.Property // in their final order, without those below
	objects        []fbc.Property
	hasObjects     bool // whether objects has the manifests, beside any that metadata/ declares
	abridged       bool // whether Manifests is too little to render from
	csvMetadata    json.RawMessage
	relatedImages  []fbc.RelatedImage
	operatorImages []string
	shared         shared
	label          string
	origins        []origin
	rendered       bool
	image          string // of a rendered bundle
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
