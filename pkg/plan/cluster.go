package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/escape"
)

// Cluster names the objects that a runbook's commands change. The zero value is fine.
type Cluster struct {
	// OLM is [graph.V0] if empty.
	OLM graph.OLM
	// Name is that of the Subscription or ClusterExtension: by default, the package's.
	Name string
	// Namespace is the Subscription's: by default, the package's name.
	Namespace string
	// Resource is the name of the custom resource that has spec.version: by
	// default the package's, or "default" where the operator installs Istio.
	Resource string
	// ResourceNamespace is by default [DefaultResourceNamespace].
	ResourceNamespace string
}

// DefaultResourceNamespace is where the resources of Istio's add-ons tend to be.
const DefaultResourceNamespace = "istio-system"

var objectName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$`)

func (c Cluster) complete(p *Planner) (Cluster, error) {
	resource := p.matrix.Package
	if p.installer {
		resource = "default"
	}
	c = Cluster{
		OLM: cmp.Or(c.OLM, graph.V0), Name: cmp.Or(c.Name, p.matrix.Package), Namespace: cmp.Or(c.Namespace, p.matrix.Package),
		Resource: cmp.Or(c.Resource, resource), ResourceNamespace: cmp.Or(c.ResourceNamespace, DefaultResourceNamespace),
	}
	if c.OLM != graph.V0 && c.OLM != graph.V1 {
		return c, fmt.Errorf("OLM is v0 or v1, not %q", c.OLM)
	}
	for _, name := range []string{c.Name, c.Namespace, c.Resource, c.ResourceNamespace} {
		if !objectName.MatchString(name) {
			return c, fmt.Errorf("%q cannot be the name of a Kubernetes object; use lower-case letters, digits, '-' and '.'", name)
		}
	}
	return c, nil
}

const timeout = "--timeout=10m"

// object is something in a cluster that kubectl can name.
type object struct{ namespace, name string }

func kubectl(namespace string, words ...string) string {
	if namespace != "" {
		words = append([]string{"-n", namespace}, words...)
	}
	return "kubectl " + escape.Command(words...)
}

func (o object) get(template string) string {
	return kubectl(o.namespace, "get", o.name, "-o", "jsonpath="+template)
}

// value is a shell word for one of the object's fields.
func (o object) value(field string) string { return `"$(` + o.get("{"+field+"}") + `)"` }

func (o object) patch(merge string) string {
	return kubectl(o.namespace, "patch", o.name, "--type=merge", "-p", merge)
}

func (o object) await(field, value string) string {
	return kubectl(o.namespace, "wait", o.name, "--for=jsonpath={"+field+"}="+value, timeout)
}

func (o object) awaitCondition(condition string) string {
	return kubectl(o.namespace, "wait", o.name, "--for=condition="+condition, timeout)
}

// nested wraps JSON members in an object for each key, outermost first.
func nested(members string, keys ...string) string {
	text := "{" + members + "}"
	for _, key := range slices.Backward(keys) {
		text = `{"` + key + `":` + text + "}"
	}
	return text
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}
