package plan

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Cluster names the objects that a runbook's commands change. The zero value is fine.
type Cluster struct {
	// OLM is the plan's if empty.
	OLM graph.OLM
	// Name is that of the Subscription or ClusterExtension: by default, the package's.
	Name string
	// Namespace is the Subscription's: by default, the package's name.
	Namespace string
	// Resource is the name of the custom resource that picks the stream: by
	// default the package's, or "default" where the operator installs Istio.
	Resource string
	// ResourceNamespace is by default Namespace, or for Istio [DefaultResourceNamespace].
	ResourceNamespace string
}

// DefaultResourceNamespace is where the resources of Istio's add-ons tend to be.
const DefaultResourceNamespace = profile.IstioNamespace

var objectName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$`)

func (c Cluster) complete(p *Planner) (Cluster, error) {
	resource := p.matrix.Package
	if p.installer {
		resource = cmp.Or(p.operand.Resource, resource)
	}
	c = Cluster{
		OLM:       c.OLM,
		Name:      cmp.Or(c.Name, p.matrix.Package),
		Namespace: cmp.Or(c.Namespace, p.matrix.Package),
		Resource: cmp.Or(
			c.Resource,
			resource,
		),
		ResourceNamespace: cmp.Or(c.ResourceNamespace, p.operand.Namespace, c.Namespace, p.matrix.Package),
	}
	if err := checkOLM(c.OLM); err != nil {
		return c, err
	}
	for _, name := range []string{c.Name, c.Namespace, c.Resource, c.ResourceNamespace} {
		if !objectName.MatchString(name) {
			return c, fmt.Errorf(
				"%q cannot be the name of a Kubernetes object; use lower-case letters, digits, '-' and '.'",
				name,
			)
		}
	}
	return c, nil
}

func checkOLM(olm graph.OLM) error {
	if olm != graph.V0 && olm != graph.V1 {
		return fmt.Errorf("OLM is v0 or v1, not %q", olm)
	}
	return nil
}
