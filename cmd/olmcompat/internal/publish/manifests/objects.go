package manifests

import (
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/registry"
)

// pollMinutes is how often OLM checks whether the catalog's tag has moved.
const pollMinutes = 30

// request returns what to ask OLM for, in a form that suits both a Subscription and a ClusterExtension.
func (in *installation) request() olmobject.InstallRequest {
	request := olmobject.InstallRequest{
		Name:      in.matrix.Package,
		Namespace: in.namespace,
		Package:   in.matrix.Package,
		Channel:   in.channel.Name,
	}
	if in.pinned || in.unnameableChannel || len(in.migrations) > 0 {
		request.Bundle = in.release.Name
		request.Version = in.release.Version.String()
	}
	return request
}

// objectsV0 returns the objects for OLM v0. The CatalogSource goes in the Subscription's
// namespace, which works whatever the cluster calls its namespace for global catalogs.
func objectsV0(installations []installation, opts Options) []olmobject.Object {
	var objects []olmobject.Object
	sourceName := olmobject.SourceName(installations[0].matrix.Package)
	for _, in := range installations {
		catalogSource := olmobject.New(olmobject.V0, "CatalogSource", in.namespace, sourceName, catalogSourceSpec(opts))
		if hasGlobalOperatorGroup(in.namespace) {
			objects = append(objects, catalogSource)
		} else {
			group := operatorGroup(in.namespace, installations)
			objects = append(objects, namespace(in.namespace), catalogSource, group)
		}
		objects = append(objects, in.request().Subscription(sourceName, in.namespace))
	}
	return objects
}

func namespace(name string) olmobject.Object { return olmobject.New("v1", "Namespace", "", name, nil) }

// operatorGroup returns a group for all namespaces, unless an operator in its namespace does not support that.
func operatorGroup(namespace string, installations []installation) olmobject.Object {
	spec := olmobject.Fields{}
	for _, in := range installations {
		if in.namespace == namespace && !in.allNamespaces {
			spec["targetNamespaces"] = []string{namespace}
		}
	}
	return olmobject.New("operators.coreos.com/v1", "OperatorGroup", namespace, namespace, spec)
}

func catalogSourceSpec(opts Options) olmobject.Fields {
	pod := olmobject.Fields{"securityContextConfig": "restricted"}
	if opts.Scratch {
		pod["extractContent"] = olmobject.Fields{"catalogDir": "/configs"}
	}
	spec := olmobject.Fields{"sourceType": "grpc", "image": opts.Catalog, "grpcPodConfig": pod}
	if registry.Split(opts.Catalog).Digest == "" {
		poll := olmobject.Fields{"interval": (pollMinutes * time.Minute).String()}
		spec["updateStrategy"] = olmobject.Fields{"registryPoll": poll}
	}
	return spec
}

// objectsV1 returns the objects for OLM v1. Each ClusterExtension selects our
// ClusterCatalog, because another catalog may have the same package with other channels.
func objectsV1(installations []installation, opts Options) []olmobject.Object {
	catalogName := olmobject.CatalogName(installations[0].matrix.Package)
	image := olmobject.Fields{"ref": opts.Catalog}
	if registry.Split(opts.Catalog).Digest == "" {
		image["pollIntervalMinutes"] = pollMinutes
	}
	spec := olmobject.Fields{"source": olmobject.Fields{"type": "Image", "image": image}}
	objects := []olmobject.Object{olmobject.New(olmobject.V1, "ClusterCatalog", "", catalogName, spec)}
	for _, in := range installations {
		if !hasGlobalOperatorGroup(in.namespace) {
			objects = append(objects, namespace(in.namespace))
		}
		request := in.request()
		serviceAccount := olmobject.New("v1", "ServiceAccount", in.namespace, request.InstallerAccount(), nil)
		objects = append(objects, serviceAccount, request.Extension(catalogName))
	}
	return objects
}
