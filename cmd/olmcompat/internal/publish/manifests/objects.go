package manifests

import (
	"slices"
	"strings"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
)

type (
	object = olmobject.Object
	fields = olmobject.Fields
)

// pollMinutes is how often OLM looks whether the catalog's tag has moved.
const pollMinutes = 30

func (in install) wish() olmobject.InstallRequest {
	w := olmobject.InstallRequest{
		Name:      in.matrix.Package,
		Namespace: in.namespace,
		Package:   in.matrix.Package,
		Channel:   in.channel.Name,
	}
	if in.held || in.unfollowable {
		w.Bundle, w.Version = in.release.Name, in.release.Version.String()
	}
	return w
}

func namespaceOf(in install) []object {
	if isShared(in.namespace) {
		return nil
	}
	return []object{olmobject.New("v1", "Namespace", "", in.namespace, nil)}
}

// objectsV0 keeps the CatalogSource beside the Subscription, which works
// whatever the cluster calls its namespace for global catalogs.
func objectsV0(installs []install, opts Options) []object {
	var objects []object
	source := olmobject.SourceName(installs[0].matrix.Package)
	for _, in := range installs {
		objects = append(objects, namespaceOf(in)...)
		objects = append(
			objects,
			olmobject.New(olmobject.V0, "CatalogSource", in.namespace, source, catalogSource(opts)),
		)
		if !isShared(in.namespace) {
			group := fields{}
			if slices.ContainsFunc(
				installs,
				func(other install) bool { return other.namespace == in.namespace && !other.allNamespaces },
			) {
				group["targetNamespaces"] = []string{in.namespace}
			}
			objects = append(
				objects,
				olmobject.New("operators.coreos.com/v1", "OperatorGroup", in.namespace, in.namespace, group),
			)
		}
		objects = append(objects, in.wish().Subscription(source, in.namespace))
	}
	return objects
}

func catalogSource(opts Options) fields {
	pod := fields{"securityContextConfig": "restricted"}
	if opts.Scratch {
		pod["extractContent"] = fields{"catalogDir": "/configs"}
	}
	spec := fields{"sourceType": "grpc", "image": opts.Catalog, "grpcPodConfig": pod}
	if !strings.Contains(opts.Catalog, "@") {
		spec["updateStrategy"] = fields{"registryPoll": fields{"interval": (pollMinutes * time.Minute).String()}}
	}
	return spec
}

func objectsV1(installs []install, opts Options) []object {
	source, image := olmobject.CatalogName(installs[0].matrix.Package), fields{"ref": opts.Catalog}
	if !strings.Contains(opts.Catalog, "@") {
		image["pollIntervalMinutes"] = pollMinutes
	}
	objects := []object{
		olmobject.New(
			olmobject.V1,
			"ClusterCatalog",
			"",
			source,
			fields{"source": fields{"type": "Image", "image": image}},
		),
	}
	for _, in := range installs {
		objects = append(objects, namespaceOf(in)...)
		// Another catalog may have the same package, with other channels.
		objects = append(
			objects,
			olmobject.New("v1", "ServiceAccount", in.namespace, in.wish().Installer(), nil),
			in.wish().Extension(source),
		)
	}
	return objects
}
