package upgrade

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// State is one installation of an operator. An [Assessor] never changes it. Reasons are worded only when
// they are read, so the caller must not change its slices and maps while an assessment is in use.
type State struct {
	// Catalog is where the operator's upgrades come from, or nil if that is not at hand.
	Catalog *Catalog
	// OLM is [graph.V0] if empty.
	OLM graph.OLM
	// Channels holds the channels that are followed. None means all of them.
	Channels []string
	// Installed is the release that runs, or nil before the first install.
	Installed *graph.Release
	// Entry describes the installed release as its CSV does, or as an earlier catalog did. It is where
	// olm.maxOpenShiftVersion is looked for first. It may be nil, and is ignored if it is of another release.
	Entry *fbc.Bundle
	// Earlier holds the releases that ran before it, oldest first. The CRD versions that they stored are still there.
	Earlier []graph.Release
	Running Running
	// Resources holds the operator's custom resources. With none, the default stream is assessed.
	Resources  []Resource
	Migrations Migrations
	Cluster    Cluster
}

// Catalog is one package's part of the catalog for one platform.
type Catalog struct {
	// Name is the target's name, such as v4.19, for messages. It may be empty.
	Name string
	// Graph is nil if the catalog lacks the package.
	Graph *graph.Package
	// Platform is what the catalog is for, or zero. The versions in [State.Running] take precedence.
	Platform platform.Platform
}

func (c *Catalog) String() string { return strings.TrimSpace("the catalog " + c.Name) }

// Resource is one of the operator's custom resources. Its names are only for messages, and may be empty.
type Resource struct {
	Kind, Namespace, Name string
	// Stream is the value of the field that picks a stream, or "" if that is unset.
	Stream string
	// LacksField is true if nothing shows that the resource has that field at all. An empty Stream then does
	// not mean the default stream, and only [State.Running] can say which operand the resource runs.
	LacksField bool
	// RunningStream and InstalledBy are status.stream and status.installedBy, which an operator records
	// for pkg/selector. They matter only if the matrix says "unset: keep".
	RunningStream, InstalledBy string
}

func (r Resource) String() string {
	if r.Name == "" {
		return "the resource"
	}
	return r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}

// Cluster holds what only a cluster, or a dump of one, can show. The zero value shows nothing.
type Cluster struct {
	// Namespace is the operator's own. TargetNamespaces holds those of its OperatorGroup: it is nil if they
	// are not known, and holds only "" for all namespaces.
	Namespace        string
	TargetNamespaces []string
	// CRDs holds what the cluster shows of the operator's CRDs.
	CRDs []CRD
	// Stored holds the resources of the operator's CRDs, in every namespace.
	Stored []StoredResource
	// CRDCheckOff is true if a ClusterExtension has turned OLM v1's check of CRD changes off.
	CRDCheckOff bool
	// Failures describes what OLM reports as failed. With any, no move is safe.
	Failures []string
	// Unknowns describes what could not be established, and UnknownVersions each axis whose version
	// could not. With any of either, no move is safe.
	Unknowns, UnknownVersions []string
}

// CRD is a CustomResourceDefinition in a cluster.
type CRD struct {
	Group, Kind string
	// StoredVersions is its status.storedVersions.
	StoredVersions []string
}

// StoredResource is a custom resource as the API server returns it.
type StoredResource struct {
	// Label names it in messages.
	Label string
	JSON  []byte
}

// platform returns the state's platform. While that is being upgraded, it is the newer version.
func (s *State) platform() platform.Platform {
	var on platform.Platform
	if s.Catalog != nil {
		on = s.Catalog.Platform
	}
	if len(s.Running[axis.OpenShift]) == 0 && len(s.Running[axis.Kubernetes]) == 0 {
		return on
	}
	return on.With(s.Running.Newest())
}
