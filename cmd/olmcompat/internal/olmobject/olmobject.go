// Package olmobject builds the Subscriptions and ClusterExtensions that ask OLM to install an
// operator, and the kubectl commands that act on them.
package olmobject

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Object is a Kubernetes object, with its keys in the order that people expect.
type Object struct {
	APIVersion string   `yaml:"apiVersion"`
	Kind       string   `yaml:"kind"`
	Metadata   Metadata `yaml:"metadata"`
	Spec       *Fields  `yaml:"spec,omitempty"`
}

// Metadata names an object.
type Metadata struct {
	Name      string `yaml:"name"`
	Namespace string `yaml:"namespace,omitempty"`
}

// Fields is a mapping within an object.
type Fields map[string]any

// New returns an object. Its spec may be nil.
func New(apiVersion, kind, namespace, name string, spec Fields) Object {
	o := Object{APIVersion: apiVersion, Kind: kind, Metadata: Metadata{name, namespace}}
	if spec != nil {
		o.Spec = &spec
	}
	return o
}

// The API versions of OLM v0's Subscription and of OLM v1.
const (
	V0 = "operators.coreos.com/v1alpha1"
	V1 = "olm.operatorframework.io/v1"
)

// InstallRequest is a package to install, and the channel to follow.
type InstallRequest struct {
	Name, Namespace, Package, Channel string
	// Bundle and Version, if set, are the release to stay on.
	Bundle, Version string
}

// Subscription returns the request as an object for OLM v0, with the given CatalogSource.
func (r InstallRequest) Subscription(source, sourceNamespace string) Object {
	spec := Fields{
		"name":                r.Package,
		"channel":             r.Channel,
		"source":              source,
		"sourceNamespace":     sourceNamespace,
		"installPlanApproval": "Automatic",
	}
	if r.Bundle != "" {
		spec["installPlanApproval"] = "Manual"
		spec["startingCSV"] = r.Bundle
	}
	return New(V0, "Subscription", r.Namespace, r.Name, spec)
}

// InstallerAccount names the service account with which OLM v1 installs the package.
func (r InstallRequest) InstallerAccount() string { return r.Package + "-installer" }

// Extension returns the request as an object for OLM v1. If a catalog is named, the package comes only
// from that one. If [V1CanFollow] rejects the channel, the request needs a Version, or else the API
// server refuses the object.
func (r InstallRequest) Extension(catalog string) Object {
	filter := Fields{"packageName": r.Package, "channels": []string{r.Channel}}
	if catalog != "" {
		filter["selector"] = Fields{"matchLabels": Fields{"olm.operatorframework.io/metadata.name": catalog}}
	}
	if r.Version != "" {
		filter["version"] = r.Version
		if !V1CanFollow(r.Channel) {
			delete(filter, "channels")
		}
	}
	return New(V1, "ClusterExtension", "", r.Name, Fields{
		"namespace":      r.Namespace,
		"serviceAccount": Fields{"name": r.InstallerAccount()},
		"source":         Fields{"sourceType": "Catalog", "catalog": filter},
	})
}

// String returns the object as YAML.
func (o Object) String() string { return encode(o) }

// InReadingOrder is [Object.String] with the fields of the spec in the order in which the support page explains them.
func (o Object) InReadingOrder() string {
	var node yaml.Node
	_ = node.Encode(o) // it holds only plain data
	arrange(node.Content[len(node.Content)-1])
	return encode(&node)
}

var readingOrder = []string{
	"name", "channel", "namespace", "serviceAccount", "source", "sourceNamespace", "startingCSV",
	"installPlanApproval", "sourceType", "catalog", "packageName", "channels", "version",
}

// arrange sorts a mapping into reading order, puts each list on one line and quotes the version.
func arrange(mapping *yaml.Node) {
	pairs := slices.SortedStableFunc(slices.Chunk(slices.Clone(mapping.Content), 2), func(a, b []*yaml.Node) int {
		return slices.Index(readingOrder, a[0].Value) - slices.Index(readingOrder, b[0].Value)
	})
	for _, pair := range pairs {
		key, value := pair[0].Value, pair[1]
		switch {
		case value.Kind == yaml.MappingNode:
			arrange(value)
		case value.Kind == yaml.SequenceNode:
			value.Style = yaml.FlowStyle
		case key == "version":
			value.Style = yaml.DoubleQuotedStyle
		}
	}
	mapping.Content = slices.Concat(pairs...)
}

func encode[T Object | *yaml.Node](value T) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(value) // strings, numbers, lists and mappings always encode
	_ = encoder.Close()
	return text.String()
}
