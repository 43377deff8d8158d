package bundleedit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// Container is one container of a CSV's deployments.
type Container struct {
	Deployment, Name string
	// Node is the container, and Pod is the pod spec that holds it.
	Node, Pod *yaml.Node
	// Init is true for an init container.
	Init bool
}

// GuardName is the name of the container and the related image that olmcompat's upgrade guard adds to a CSV.
const GuardName = "olmcompat-guard"

// Deployments returns the deployments that a CSV installs.
func Deployments(csv *yaml.Node) []*yaml.Node {
	return yamledit.Items(csv, "spec", "install", "spec", "deployments")
}

// Containers returns the containers and init containers of a CSV's deployments, except the guard's.
func Containers(csv *yaml.Node) []Container {
	var containers []Container
	for _, deployment := range Deployments(csv) {
		pod := yamledit.Get(deployment, "spec", "template", "spec")
		for _, key := range []string{"containers", "initContainers"} {
			for _, node := range yamledit.Items(pod, key) {
				if name := yamledit.Text(node, "name"); name != GuardName {
					containers = append(containers, Container{
						Deployment: yamledit.Text(deployment, "name"),
						Name:       name,
						Node:       node,
						Pod:        pod,
						Init:       key == "initContainers",
					})
				}
			}
		}
	}
	return containers
}

// OperatorContainer finds the container that runs the operator. named, if set, selects it as "name" or
// "deployment/name"; otherwise it is guessed. The result is false unless exactly one container fits.
func OperatorContainer(csv *yaml.Node, named string) (Container, bool) {
	candidates := slices.DeleteFunc(Containers(csv), func(c Container) bool { return c.Init })
	if named == "" {
		candidates = likelyOperators(csv, candidates)
	} else {
		candidates = slices.DeleteFunc(candidates, func(c Container) bool {
			return named != c.Name && named != c.Deployment+"/"+c.Name
		})
	}
	if len(candidates) != 1 {
		return Container{}, false
	}
	return candidates[0], true
}

// likelyOperators narrows the candidates by a series of heuristics, strongest first. A heuristic that
// matches no candidate is ignored.
func likelyOperators(csv *yaml.Node, candidates []Container) []Container {
	heuristics := []func(Container) bool{
		func(c Container) bool {
			return slices.ContainsFunc(yamledit.Items(c.Node, "env"), func(variable *yaml.Node) bool {
				return strings.HasPrefix(yamledit.Text(variable, "name"), "RELATED_IMAGE_")
			})
		},
		func(c Container) bool {
			return yamledit.Text(c.Node, "image") == yamledit.Text(csv, "metadata", "annotations", "containerImage")
		},
		func(c Container) bool { return c.Name == "manager" || strings.HasSuffix(c.Name, "operator") },
		func(c Container) bool { return c.Name != "kube-rbac-proxy" },
	}
	for _, matches := range heuristics {
		matching := slices.DeleteFunc(slices.Clone(candidates), func(c Container) bool { return !matches(c) })
		if len(matching) > 0 {
			candidates = matching
		}
	}
	return candidates
}
