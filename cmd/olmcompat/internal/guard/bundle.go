// Package guardbundle puts into a CSV all that the guard needs: the release's table, its rights and its container.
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

// ChangeBundle is [PutInCSV] for a bundle in which nothing else changes.
func ChangeBundle(b bundleedit.Bundle, m *matrix.Matrix, release version.Version) ([]fileio.FileChange, error) {
	if m.Guard.Runs == "" {
		return nil, nil
	}
	csv, err := b.OpenCSV()
	if err != nil {
		return nil, err
	}
	if err := PutInCSV(csv, m, release); err != nil {
		return nil, err
	}
	change, err := csv.Change()
	return fileio.WithoutUnchanged([]fileio.FileChange{change}), err
}

// PutInCSV brings a CSV in line with the matrix's guard, if it has one.
func PutInCSV(csv *bundleedit.Manifest, m *matrix.Matrix, release version.Version) error {
	if m.Guard.Runs == "" {
		return nil
	}
	if m.Guard.Runs == matrix.GuardOperator {
		return diag.Unreadable(
			m.At("guard"),
			"the guard can no longer run inside the operator, because the library pkg/guard was removed",
			"write guard: {image: registry.example.com/olmcompat:v1} with your image, and remove the library from the operator",
		)
	}
	if err := checkJudgeable(m); err != nil {
		return err
	}
	operator, found := bundleedit.OperatorContainer(csv.Root, m.Selector.Container)
	if !found || yamledit.Keys(yamledit.Get(csv.Root, "metadata")) == nil {
		return diag.Unreadable(
			csv.At(csv.Root),
			"cannot tell which container is the operator, beside which the guard runs",
			"name it in the matrix's selector.container",
		)
	}
	metadata := yamledit.Get(csv.Root, "metadata")
	if len(yamledit.Keys(yamledit.Get(metadata, "annotations"))) == 0 {
		yamledit.Set(metadata, "annotations", yamledit.Mapping())
	}
	annotations := yamledit.Get(metadata, "annotations")
	earlier := matrix.OpenGuardTable(yamledit.Text(annotations, matrix.GuardTableAnnotation))
	if yamledit.Get(annotations, matrix.GuardTableAnnotation) == nil {
		yamledit.Set(
			annotations,
			matrix.GuardTableAnnotation,
			yamledit.Like(&yaml.Node{Style: yaml.SingleQuotedStyle}, ""),
		)
	}
	yamledit.SetText(annotations, matrix.GuardTableAnnotation, matrix.GuardTable(m, release))

	account := cmp.Or(
		yamledit.Text(operator.Pod, "serviceAccountName"),
		yamledit.Text(operator.Pod, "serviceAccount"),
		"default",
	)
	strategy, kinds := yamledit.Get(csv.Root, "spec", "install", "spec"), kindsOf(csv.Root)
	grant(strategy, "permissions", account, localRights(earlier), localRights(m))
	grant(strategy, "clusterPermissions", account, clusterRights(earlier, kinds), clusterRights(m, kinds))
	if m.Guard.Runs.Holds() && yamledit.Text(operator.Pod, "automountServiceAccountToken") == "false" {
		return diag.Unreadable(
			csv.At(operator.Pod),
			"the operator's pod mounts no token, without which the guard cannot reach the cluster",
			"remove automountServiceAccountToken",
		)
	}
	putImage(operator.Pod, "containers", m.Guard.Image, container(operator.Node))
	putImage(
		yamledit.Get(csv.Root, "spec"),
		"relatedImages",
		m.Guard.Image,
		fmt.Sprintf("name: %s\nimage:", bundleedit.GuardName),
	)
	return nil
}

// checkJudgeable refuses a guard that could only hold everyone.
func checkJudgeable(m *matrix.Matrix) error {
	if len(m.ConstrainedAxes()) == 0 {
		return diag.Unreadable(
			m.At("guard"),
			"the matrix does not say what any release works with, so a guard would hold every upgrade",
			"add support rows",
		)
	}
	for _, a := range m.ConstrainedAxes() {
		if !profile.Of(a).Findable() && (a != m.Operand() || !m.Installs()) {
			return diag.Unreadable(
				m.At("guard"),
				fmt.Sprintf("a guard could not tell which %s runs, and would hold every upgrade", a.Title),
				"give its row of axes a find",
			)
		}
	}
	return nil
}

func kindsOf(csv *yaml.Node) *installed.CSV {
	read := func(key string) (crds []installed.CRD) {
		for _, node := range yamledit.Items(csv, "spec", "customresourcedefinitions", key) {
			crd := installed.CRD{Name: yamledit.Text(node, "name"), Kind: yamledit.Text(node, "kind")}
			for _, descriptor := range yamledit.Items(node, "specDescriptors") {
				crd.SpecDescriptors = append(
					crd.SpecDescriptors,
					struct{ Path string }{yamledit.Text(descriptor, "path")},
				)
			}
			crds = append(crds, crd)
		}
		return crds
	}
	kinds := &installed.CSV{}
	kinds.Spec.CustomResourceDefinitions.Owned, kinds.Spec.CustomResourceDefinitions.Required = read(
		"owned",
	), read(
		"required",
	)
	return kinds
}

// container asks for limits only if the operator does, since a namespace's quota may then demand them.
func container(operator *yaml.Node) string {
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
  seccompProfile: {type: RuntimeDefault}`, bundleedit.GuardName, NamespaceVariable, limits)
}

// putImage gives the guard's item in a list an image, or with "" removes it. The rest of an item that exists is its author's.
func putImage(parent *yaml.Node, key, image, model string) {
	items := slices.Clone(yamledit.Items(parent, key))
	switch i := slices.IndexFunc(items, func(item *yaml.Node) bool { return yamledit.Text(item, "name") == bundleedit.GuardName }); {
	case i >= 0 && image != "":
		yamledit.SetText(items[i], "image", image)
	case i >= 0:
		setOrDelete(parent, key, slices.Delete(items, i, i+1))
	case image != "":
		var document yaml.Node
		_ = yaml.Unmarshal([]byte(model), &document) // a fixed text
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
