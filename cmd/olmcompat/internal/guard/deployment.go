package guard

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// nameFor names the guard's Deployment and service account. Packages may share a namespace, so each has its own.
func nameFor(pkg string) string { return olmobject.DNSLabel(bundleedit.GuardName + "-" + pkg) }

const deploymentTemplate = `name: %[1]s
spec:
  replicas: 1
  selector:
    matchLabels: {olmcompat.io/guard: %[1]s}
  template:
    metadata:
      labels: {olmcompat.io/guard: %[1]s}
    spec:
      serviceAccountName: %[1]s
      containers:
      - name: %[2]s
        image:
        command: [olmcompat, guard]
        env:
        - name: %[3]s
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        startupProbe:
          exec:
            command: [olmcompat, guard, --probe]
          periodSeconds: 2
          timeoutSeconds: 20
          failureThreshold: 1800
        resources:
          requests: {cpu: 5m, memory: 64Mi}
          limits: {cpu: 500m, memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile: {type: RuntimeDefault}`

// setDeployment makes the guard's Deployment run an image, and leaves its other fields to the CSV's author.
// An empty image removes it. operator is the pod spec of the operator.
func setDeployment(strategy, operator *yaml.Node, pkg, image string) {
	deployments := slices.Clone(yamledit.Items(strategy, "deployments"))
	i := indexByName(deployments, nameFor(pkg))
	if image == "" {
		if i >= 0 {
			yamledit.SetItems(strategy, "deployments", slices.Delete(deployments, i, i+1))
		}
		return
	}
	if i < 0 {
		i, deployments = len(deployments), append(deployments, newDeployment(operator, pkg))
		yamledit.SetItems(strategy, "deployments", deployments)
	}
	containers := yamledit.Items(deployments[i], "spec", "template", "spec", "containers")
	if own := indexByName(containers, bundleedit.GuardName); own >= 0 {
		yamledit.SetText(containers[own], "image", image)
	}
}

func newDeployment(operator *yaml.Node, pkg string) *yaml.Node {
	deployment := parseTemplate(fmt.Sprintf(deploymentTemplate, nameFor(pkg), bundleedit.GuardName, namespaceVariable))
	// The CSV succeeds only once the guard runs, so it must be able to run wherever the operator can.
	pod := yamledit.Get(deployment, "spec", "template", "spec")
	for _, key := range []string{"imagePullSecrets", "nodeSelector", "tolerations"} {
		if value := yamledit.Get(operator, key); value != nil {
			yamledit.Set(pod, key, yamledit.Clone(value))
		}
	}
	// The other affinities are about the operator's own pods.
	if nodeAffinity := yamledit.Get(operator, "affinity", "nodeAffinity"); nodeAffinity != nil {
		affinity := yamledit.Mapping()
		yamledit.Set(affinity, "nodeAffinity", yamledit.Clone(nodeAffinity))
		yamledit.Set(pod, "affinity", affinity)
	}
	return deployment
}

// setRelatedImage lists the guard's image for mirrors. An empty image removes it.
func setRelatedImage(spec *yaml.Node, image string) {
	images := yamledit.Items(spec, "relatedImages")
	switch i := indexByName(images, bundleedit.GuardName); {
	case image == "":
		removeByName(spec, "relatedImages")
	case i >= 0:
		yamledit.SetText(images[i], "image", image)
	default:
		related := parseTemplate("name: " + bundleedit.GuardName + "\nimage:")
		yamledit.SetText(related, "image", image)
		yamledit.SetItems(spec, "relatedImages", append(slices.Clone(images), related))
	}
}

// removeByName removes the guard's item from a list, if it has one.
func removeByName(parent *yaml.Node, key string) {
	items := yamledit.Items(parent, key)
	if i := indexByName(items, bundleedit.GuardName); i >= 0 {
		setOrDelete(parent, key, slices.Delete(slices.Clone(items), i, i+1))
	}
}

func indexByName(items []*yaml.Node, name string) int {
	return slices.IndexFunc(items, func(item *yaml.Node) bool { return yamledit.Text(item, "name") == name })
}

func parseTemplate(text string) *yaml.Node {
	var document yaml.Node
	_ = yaml.Unmarshal([]byte(text), &document) // The templates are valid.
	return document.Content[0]
}

func setOrDelete(parent *yaml.Node, key string, items []*yaml.Node) {
	if len(items) == 0 {
		yamledit.Delete(parent, key)
	} else {
		yamledit.SetItems(parent, key, items)
	}
}
