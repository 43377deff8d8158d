package cluster

import (
	"context"
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

var operatorGroupKind = kube.Kind{Group: installed.OLMGroup, Name: "OperatorGroup"}

// operatorGroup says which namespaces the operators of its own namespace watch.
type operatorGroup struct {
	Spec struct {
		TargetNamespaces []string
		Selector         *struct{}
	}
	Status struct{ Namespaces []string }
}

// targetNamespaces returns nil if the group has a selector that OLM has not resolved.
func (g operatorGroup) targetNamespaces() []string {
	switch {
	case len(g.Spec.TargetNamespaces) > 0:
		return g.Spec.TargetNamespaces
	case g.Spec.Selector == nil:
		return []string{""}
	case len(g.Status.Namespaces) > 0:
		return g.Status.Namespaces
	}
	return nil
}

// readOperatorGroup sets the namespaces that an installation watches. If no OperatorGroup shows them,
// as in a dump that leaves it out, it goes by what OLM has written into the installed CSV.
func (c *Cluster) readOperatorGroup(ctx context.Context, in *installation) {
	namespace := in.Metadata.Namespace
	in.shown.Namespace = namespace
	in.shown.TargetNamespaces = in.csv.TargetNamespaces()
	objects, err := c.store.List(ctx, operatorGroupKind, kube.Filter{Namespace: namespace})
	switch {
	case err != nil:
		in.addUnknown("cannot list the OperatorGroups: %v", err)
	case len(objects) > 1:
		const format = "namespace %s has %d OperatorGroups, and OLM installs nothing unless there is exactly one"
		in.addFailure(fmt.Sprintf(format, namespace, len(objects)), "delete all OperatorGroups there but one")
	case len(objects) == 1:
		group, err := kube.Decode[operatorGroup](objects[0])
		switch targets := group.targetNamespaces(); {
		case err != nil:
			in.addUnknown("%v", err)
		case targets != nil:
			in.shown.TargetNamespaces = targets
		case in.shown.TargetNamespaces == nil:
			in.addUnknown("cannot tell which namespaces %s selects", objects[0])
		}
	}
}
