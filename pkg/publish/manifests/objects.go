package manifests

import (
	"slices"
	"strings"
	"time"
)

// object is a Kubernetes object, with its keys in the order that people expect.
type object struct {
	APIVersion string   `yaml:"apiVersion"`
	Kind       string   `yaml:"kind"`
	Metadata   metadata `yaml:"metadata"`
	Spec       *fields  `yaml:"spec,omitempty"`
}

type metadata struct {
	Name      string `yaml:"name"`
	Namespace string `yaml:"namespace,omitempty"`
}

type fields map[string]any

// pollMinutes is how often OLM looks whether the catalog's tag has moved.
const pollMinutes = 30

func (in install) name() string        { return objectName(in.matrix.Package) }
func (in install) installer() string   { return in.name() + "-installer" }
func (in install) catalogName() string { return objectName(in.name() + "-catalog") }

func namespaceOf(in install) []object {
	if isShared(in.namespace) {
		return nil
	}
	return []object{{"v1", "Namespace", metadata{Name: in.namespace}, nil}}
}

// objectsV0 keeps the CatalogSource beside the Subscription, which works
// whatever the cluster calls its namespace for global catalogs.
func objectsV0(installs []install, opts Options) []object {
	var objects []object
	source := installs[0].catalogName()
	for _, in := range installs {
		objects = append(objects, namespaceOf(in)...)
		objects = append(objects, object{"operators.coreos.com/v1alpha1", "CatalogSource", metadata{source, in.namespace}, catalogSource(opts)})
		if !isShared(in.namespace) {
			group := fields{}
			if slices.ContainsFunc(installs, func(other install) bool { return other.namespace == in.namespace && !other.allNamespaces }) {
				group["targetNamespaces"] = []string{in.namespace}
			}
			objects = append(objects, object{"operators.coreos.com/v1", "OperatorGroup", metadata{in.namespace, in.namespace}, &group})
		}
		subscription := fields{
			"name": in.matrix.Package, "channel": in.channel.Name, "source": source, "sourceNamespace": in.namespace, "installPlanApproval": "Automatic",
		}
		if in.held {
			subscription["installPlanApproval"], subscription["startingCSV"] = "Manual", in.release.Name
		}
		objects = append(objects, object{"operators.coreos.com/v1alpha1", "Subscription", metadata{in.name(), in.namespace}, &subscription})
	}
	return objects
}

func catalogSource(opts Options) *fields {
	pod := fields{"securityContextConfig": "restricted"}
	if opts.Scratch {
		pod["extractContent"] = fields{"catalogDir": "/configs"}
	}
	spec := fields{"sourceType": "grpc", "image": opts.Catalog, "grpcPodConfig": pod}
	if !strings.Contains(opts.Catalog, "@") {
		spec["updateStrategy"] = fields{"registryPoll": fields{"interval": (pollMinutes * time.Minute).String()}}
	}
	return &spec
}

func objectsV1(installs []install, opts Options) []object {
	const api = "olm.operatorframework.io/v1"
	source, image := installs[0].catalogName(), fields{"ref": opts.Catalog}
	if !strings.Contains(opts.Catalog, "@") {
		image["pollIntervalMinutes"] = pollMinutes
	}
	objects := []object{{api, "ClusterCatalog", metadata{Name: source}, &fields{"source": fields{"type": "Image", "image": image}}}}
	for _, in := range installs {
		filter := fields{
			"packageName": in.matrix.Package,
			"channels":    []string{in.channel.Name},
			// Another catalog may have the same package, with other channels.
			"selector": fields{"matchLabels": fields{"olm.operatorframework.io/metadata.name": source}},
		}
		if in.held {
			filter["version"] = in.release.Version.String()
		}
		objects = append(objects, namespaceOf(in)...)
		objects = append(objects,
			object{"v1", "ServiceAccount", metadata{in.installer(), in.namespace}, nil},
			object{api, "ClusterExtension", metadata{Name: in.name()}, &fields{
				"namespace":      in.namespace,
				"serviceAccount": fields{"name": in.installer()},
				"source":         fields{"sourceType": "Catalog", "catalog": filter},
			}})
	}
	return objects
}
