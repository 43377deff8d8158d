package plan

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
)

// Cluster names the objects that a runbook's commands change. Every field has a default.
type Cluster struct {
	// Name is the name of the Subscription or ClusterExtension. It is by default the package's name.
	Name string
	// Namespace is the Subscription's namespace. It is by default the package's name.
	Namespace string
	// Resource is the name of the custom resource that picks the stream. It is by default the
	// package's name, or "default" where the operator installs Istio.
	Resource string
	// ResourceNamespace is by default Namespace, or [DefaultResourceNamespace] for Istio.
	ResourceNamespace string
}

// DefaultResourceNamespace is where the resources of Istio's add-ons usually are.
const DefaultResourceNamespace = profile.IstioNamespace

// isObjectName reports whether a text can be the name of a Kubernetes object, and so is safe to pass to kubectl.
func isObjectName(text string) bool { return len(content.IsDNS1123Subdomain(text)) == 0 }

// withDefaults fills in the names that are empty, and checks that all are safe to pass to kubectl.
func (c Cluster) withDefaults(p *Planner) (Cluster, error) {
	if p.installsOperand {
		c.Resource = cmp.Or(c.Resource, p.operand.Resource)
	}
	c.Resource = cmp.Or(c.Resource, p.matrix.Package)
	c.Name = cmp.Or(c.Name, p.matrix.Package)
	c.Namespace = cmp.Or(c.Namespace, p.matrix.Package)
	c.ResourceNamespace = cmp.Or(c.ResourceNamespace, p.operand.Namespace, c.Namespace)
	for _, name := range []string{c.Name, c.Namespace, c.Resource, c.ResourceNamespace} {
		if !isObjectName(name) {
			const format = "%q cannot be the name of a Kubernetes object; use lower-case letters, digits, '-' and '.'"
			return c, fmt.Errorf(format, name)
		}
	}
	return c, nil
}
