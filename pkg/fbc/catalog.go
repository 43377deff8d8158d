package fbc

import (
	"encoding/json"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// The schemas of a catalog's objects.
const (
	SchemaPackage      = "olm.package"
	SchemaChannel      = "olm.channel"
	SchemaBundle       = "olm.bundle"
	SchemaDeprecations = "olm.deprecations"
)

// Catalog holds the objects of any number of packages.
type Catalog struct {
	Packages     []Package
	Channels     []Channel
	Bundles      []Bundle
	Deprecations []Deprecations
	Others       []Other
}

// Package is an olm.package.
type Package struct {
	Name           string        `json:"name"`
	DefaultChannel string        `json:"defaultChannel"`
	Icon           *Icon         `json:"icon,omitempty"`
	Description    string        `json:"description,omitempty"`
	Properties     []Property    `json:"properties,omitempty"`
	At             diag.Position `json:"-"`
}

// Icon is the image that a console shows for a package.
type Icon struct {
	Data      []byte `json:"base64data"`
	MediaType string `json:"mediatype"`
}

// Channel is an olm.channel.
type Channel struct {
	Name       string        `json:"name"`
	Package    string        `json:"package"`
	Entries    []Entry       `json:"entries"`
	Properties []Property    `json:"properties,omitempty"`
	At         diag.Position `json:"-"`
}

// Entry is a bundle's place in a channel, with the edges that lead to it.
type Entry struct {
	Name      string        `json:"name"`
	Replaces  string        `json:"replaces,omitempty"`
	Skips     []string      `json:"skips,omitempty"`
	SkipRange string        `json:"skipRange,omitempty"`
	At        diag.Position `json:"-"`
}

// Bundle is an olm.bundle.
type Bundle struct {
	Name          string         `json:"name,omitempty"`
	Package       string         `json:"package,omitempty"`
	Image         string         `json:"image"`
	Properties    []Property     `json:"properties,omitempty"`
	RelatedImages []RelatedImage `json:"relatedImages,omitempty"`
	At            diag.Position  `json:"-"`
}

// Property is a typed fact about a package, channel or bundle.
type Property struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// RelatedImage is an image that a mirror of the bundle must hold.
type RelatedImage struct {
	Name  string `json:"name"`
	Image string `json:"image"`
}

// Deprecations is a package's olm.deprecations.
type Deprecations struct {
	Package string        `json:"package"`
	Entries []Deprecation `json:"entries"`
	At      diag.Position `json:"-"`
}

// Deprecation tells the users of a package, channel or bundle where to go.
type Deprecation struct {
	Reference Reference     `json:"reference"`
	Message   string        `json:"message"`
	At        diag.Position `json:"-"`
}

// Reference names what is deprecated. A reference to the package has no name.
type Reference struct {
	// Schema says what is deprecated: "olm.package", "olm.channel" or "olm.bundle".
	Schema string `json:"schema"`
	// Name is the name of the channel or bundle.
	Name string `json:"name,omitempty"`
}

// Other is an object of a schema that OLM does not define.
type Other struct {
	Schema, Package, Name string
	// JSON is the whole object.
	JSON json.RawMessage
	At   diag.Position
}

// Format is the syntax of a catalog file.
type Format string

// The formats, which are also the files' extensions.
const (
	YAML Format = "yaml"
	JSON Format = "json"
)

// Metadata is the form in which a bundle describes itself to the console.
type Metadata string

// The metadata forms.
const (
	// MetadataCSV is one olm.csv.metadata property, for OpenShift 4.17 and later.
	MetadataCSV Metadata = "csv"
	// MetadataObject is an olm.bundle.object for each manifest, up to OpenShift 4.16.
	MetadataObject Metadata = "object"
)

// SchemaLifecycle is the schema of the object from which OpenShift's console reads
// a package's support dates. OLM does not define it, so it is read as an [Other].
const SchemaLifecycle = "io.openshift.operators.lifecycles.v1alpha1"

// IsLifecycleOf reports whether the object holds the support dates of the named package.
func (o Other) IsLifecycleOf(pkg string) bool { return o.Schema == SchemaLifecycle && o.Package == pkg }
