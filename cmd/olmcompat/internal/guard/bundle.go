package guard

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ChangeBundle returns the file changes that [AddToCSV] makes, for a bundle in which nothing else changes.
func ChangeBundle(b bundleedit.Bundle, m *matrix.Matrix, release version.Version) ([]fileio.FileChange, error) {
	if m.Guard.Runs == "" {
		return nil, nil
	}
	csv, err := b.OpenCSV()
	if err != nil {
		return nil, err
	}
	if err := AddToCSV(csv, m, release); err != nil {
		return nil, err
	}
	change, err := csv.Change()
	return fileio.WithoutUnchanged([]fileio.FileChange{change}), err
}

// AddToCSV adds or updates the guard's table, RBAC rules and container in a CSV. It does nothing if
// the matrix has no guard.
func AddToCSV(csv *bundleedit.Manifest, m *matrix.Matrix, release version.Version) error {
	if m.Guard.Runs == "" {
		return nil
	}
	if err := validateMatrix(m); err != nil {
		return err
	}
	metadata := yamledit.Get(csv.Root, "metadata")
	operator, found := bundleedit.OperatorContainer(csv.Root, m.Selector.Container)
	if !found || yamledit.Keys(metadata) == nil {
		return diag.Unreadable(
			csv.At(csv.Root),
			"cannot tell which container is the operator, beside which the guard runs",
			"name it in the matrix's selector.container",
		)
	}
	previous := replaceTable(metadata, matrix.GuardTable(m, release))

	account := cmp.Or(
		yamledit.Text(operator.Pod, "serviceAccountName"),
		yamledit.Text(operator.Pod, "serviceAccount"),
		"default",
	)
	strategy := yamledit.Get(csv.Root, "spec", "install", "spec")
	crds := readCRDs(csv.Root)
	replaceRules(strategy, "permissions", account, namespaceRules(previous), namespaceRules(m))
	replaceRules(strategy, "clusterPermissions", account, clusterRules(previous, crds), clusterRules(m, crds))
	if m.Guard.Runs.IsEnabled() && yamledit.Text(operator.Pod, "automountServiceAccountToken") == "false" {
		return diag.Unreadable(
			csv.At(operator.Pod),
			"the operator's pod mounts no token, without which the guard cannot reach the cluster",
			"remove automountServiceAccountToken",
		)
	}
	setGuardImage(operator.Pod, "containers", m.Guard.Image, containerTemplate(operator.Node))
	relatedImage := fmt.Sprintf("name: %s\nimage:", bundleedit.GuardName)
	setGuardImage(yamledit.Get(csv.Root, "spec"), "relatedImages", m.Guard.Image, relatedImage)
	return nil
}

// validateMatrix refuses a matrix whose guard could not run, or would hold every upgrade.
func validateMatrix(m *matrix.Matrix) error {
	if m.Guard.Runs == matrix.GuardOperator {
		return diag.Unreadable(
			m.PositionOf("guard"),
			"the guard can no longer run inside the operator, because the library pkg/guard was removed",
			"write guard: {image: registry.example.com/olmcompat:v1} with your image, "+
				"and remove the library from the operator",
		)
	}
	if len(m.ConstrainedAxes()) == 0 {
		return diag.Unreadable(
			m.PositionOf("guard"),
			"the matrix does not say what any release works with, so a guard would hold every upgrade",
			"add support rows",
		)
	}
	for _, a := range m.ConstrainedAxes() {
		shownByResources := a == m.Operand() && m.InstallsOperand()
		if !profile.Of(a).Findable() && !shownByResources {
			return diag.Unreadable(
				m.PositionOf("guard"),
				fmt.Sprintf("a guard could not tell which %s runs, and would hold every upgrade", a.Title),
				"give its row of axes a find",
			)
		}
	}
	return nil
}

// replaceTable writes the guard table to a CSV's annotations. It returns the table that was there, or nil.
func replaceTable(metadata *yaml.Node, table string) *matrix.Matrix {
	if len(yamledit.Keys(yamledit.Get(metadata, "annotations"))) == 0 {
		yamledit.Set(metadata, "annotations", yamledit.Mapping())
	}
	annotations := yamledit.Get(metadata, "annotations")
	previous := matrix.ParseGuardTableOrNil(yamledit.Text(annotations, matrix.GuardTableAnnotation))
	if yamledit.Get(annotations, matrix.GuardTableAnnotation) == nil {
		singleQuoted := yamledit.StringLike(&yaml.Node{Style: yaml.SingleQuotedStyle}, "")
		yamledit.Set(annotations, matrix.GuardTableAnnotation, singleQuoted)
	}
	yamledit.SetText(annotations, matrix.GuardTableAnnotation, table)
	return previous
}

// readCRDs returns a CSV in which only the owned and required CRDs are filled in.
func readCRDs(root *yaml.Node) *installed.CSV {
	read := func(key string) []installed.CRD {
		var crds []installed.CRD
		for _, node := range yamledit.Items(root, "spec", "customresourcedefinitions", key) {
			crd := installed.CRD{Name: yamledit.Text(node, "name"), Kind: yamledit.Text(node, "kind")}
			for _, item := range yamledit.Items(node, "specDescriptors") {
				descriptor := installed.SpecDescriptor{Path: yamledit.Text(item, "path")}
				crd.SpecDescriptors = append(crd.SpecDescriptors, descriptor)
			}
			crds = append(crds, crd)
		}
		return crds
	}
	csv := &installed.CSV{}
	csv.Spec.CustomResourceDefinitions.Owned = read("owned")
	csv.Spec.CustomResourceDefinitions.Required = read("required")
	return csv
}

// containerTemplate returns the guard's container as YAML, without an image. It has resource limits
// only if the operator's container does, since the namespace's quota may then demand them.
func containerTemplate(operator *yaml.Node) string {
	limits := ""
	if yamledit.Get(operator, "resources", "limits") != nil {
		limits = "\n  limits: {cpu: 500m, memory: 256Mi}"
	}
	return fmt.Sprintf(`name: %s
image:
command: [olmcompat, guard]
env:
- name: %s
  valueFrom:
    fieldRef: {fieldPath: metadata.namespace}
startupProbe:
  exec:
    command: [olmcompat, guard, --probe]
  periodSeconds: 2
  timeoutSeconds: 20
  failureThreshold: 1800
resources:
  requests: {cpu: 5m, memory: 64Mi}%s
securityContext:
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]
  readOnlyRootFilesystem: true
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}`, bundleedit.GuardName, namespaceVariable, limits)
}

// setGuardImage sets the image of the guard's item in a list, and leaves the item's other fields to the
// CSV's author. It creates a missing item from the YAML template. An empty image removes the item.
func setGuardImage(parent *yaml.Node, key, image, template string) {
	items := slices.Clone(yamledit.Items(parent, key))
	i := slices.IndexFunc(items, func(item *yaml.Node) bool {
		return yamledit.Text(item, "name") == bundleedit.GuardName
	})
	switch {
	case i >= 0 && image != "":
		yamledit.SetText(items[i], "image", image)
	case i >= 0:
		setOrDelete(parent, key, slices.Delete(items, i, i+1))
	case image != "":
		var document yaml.Node
		_ = yaml.Unmarshal([]byte(template), &document) // the templates are valid
		yamledit.SetText(document.Content[0], "image", image)
		yamledit.SetItems(parent, key, append(items, document.Content[0]))
	}
}

func setOrDelete(parent *yaml.Node, key string, items []*yaml.Node) {
	if len(items) == 0 {
		yamledit.Delete(parent, key)
	} else {
		yamledit.SetItems(parent, key, items)
	}
}
