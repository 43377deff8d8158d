// Package olmobject builds the objects that ask OLM for an operator.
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

// The APIs of OLM v0's Subscription and of OLM v1.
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

// Subscription puts the wish to OLM v0.
func (w InstallRequest) Subscription(source, sourceNamespace string) Object {
	spec := Fields{
		"name":                w.Package,
		"channel":             w.Channel,
		"source":              source,
		"sourceNamespace":     sourceNamespace,
		"installPlanApproval": "Automatic",
	}
	if w.Bundle != "" {
		spec["installPlanApproval"], spec["startingCSV"] = "Manual", w.Bundle
	}
	return New(V0, "Subscription", w.Namespace, w.Name, spec)
}

// Installer is the service account with which OLM v1 installs the package.
func (w InstallRequest) Installer() string { return w.Package + "-installer" }

// Extension puts the wish to OLM v1. With a catalog's name, it takes the package from no other.
// Where [V1CanFollow] says no, the wish needs a Version, or the API server refuses the result.
func (w InstallRequest) Extension(catalog string) Object {
	filter := Fields{"packageName": w.Package, "channels": []string{w.Channel}}
	if catalog != "" {
		filter["selector"] = Fields{"matchLabels": Fields{"olm.operatorframework.io/metadata.name": catalog}}
	}
	if w.Version != "" {
		if filter["version"] = w.Version; !V1CanFollow(w.Channel) {
			delete(filter, "channels")
		}
	}
	return New(V1, "ClusterExtension", "", w.Name, Fields{
		"namespace":      w.Namespace,
		"serviceAccount": Fields{"name": w.Installer()},
		"source":         Fields{"sourceType": "Catalog", "catalog": filter},
	})
}

// String gives the object as YAML.
func (o Object) String() string { return encode(o) }

// ForReaders is [Object.String] with the spec in the order in which a page explains it.
func (o Object) ForReaders() string {
	var node yaml.Node
	_ = node.Encode(o) // as in encode
	arrange(node.Content[len(node.Content)-1])
	return encode(&node)
}

var readingOrder = strings.Fields(
	"name channel namespace serviceAccount source sourceNamespace startingCSV installPlanApproval sourceType catalog packageName channels version",
)

func arrange(mapping *yaml.Node) {
	pairs := slices.SortedStableFunc(slices.Chunk(slices.Clone(mapping.Content), 2), func(a, b []*yaml.Node) int {
		return slices.Index(readingOrder, a[0].Value) - slices.Index(readingOrder, b[0].Value)
	})
	for _, pair := range pairs {
		switch key, value := pair[0].Value, pair[1]; {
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
	_, _ = encoder.Encode(value), encoder.Close() // texts, numbers, lists and mappings always encode
	return text.String()
}
