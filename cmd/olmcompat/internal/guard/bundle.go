package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// AddToCSV adds or updates the guard's table, made-up APIs, RBAC rules and Deployment in a CSV. It does
// nothing if the matrix has no guard.
func AddToCSV(csv *bundleedit.Manifest, p *catalog.Project, release version.Version) error {
	p, _, err := p.WithGuardFor(release)
	if err != nil || p.Matrix.Guard.Runs == "" {
		return err
	}
	if err := validateMatrix(p.Matrix); err != nil {
		return err
	}
	metadata := yamledit.Get(csv.Root, "metadata")
	operator, found := bundleedit.OperatorContainer(csv.Root, p.Matrix.Selector.Container)
	if !found || yamledit.Keys(metadata) == nil {
		return diag.Unreadable(
			csv.At(csv.Root),
			"cannot tell which container is the operator, on whose nodes the guard runs",
			"name it in the matrix's selector.container",
		)
	}
	strategy := yamledit.Get(csv.Root, "spec", "install", "spec")
	m, err := withMarkerDecided(p.Matrix, strategy)
	if err != nil {
		return err
	}
	crds := readCRDs(csv.Root)
	previous := matrix.ParseGuardTableOrNil(yamledit.Text(metadata, "annotations", matrix.GuardTableAnnotation))
	csv.SetAnnotation(matrix.GuardTableAnnotation, matrix.GuardTable(m, release))
	if err := setMadeUpAPIs(csv, p, release, m.Guard.KeepsMarker()); err != nil {
		return err
	}
	removeFromOperator(strategy, operator.Pod, previous, crds)
	setRules(strategy, "permissions", nameFor(m.Package), namespaceRules(m))
	setRules(strategy, "clusterPermissions", nameFor(m.Package), clusterRules(m, crds))
	setDeployment(strategy, operator.Pod, m.Package, m.Guard.Image)
	setRelatedImage(yamledit.Get(csv.Root, "spec"), m.Guard.Image)
	return nil
}

// withMarkerDecided returns a copy of the matrix that says whether the guard keeps a marker. Whoever may write
// a CSV may run any workload in its namespace, so that is the default only if the operator can do so already.
func withMarkerDecided(m *matrix.Matrix, strategy *yaml.Node) (*matrix.Matrix, error) {
	if m.Guard.Marker != nil || !m.Guard.Runs.IsEnabled() {
		return m, nil
	}
	if !canCreateWorkloads(strategy, nameFor(m.Package)) {
		return nil, diag.Unreadable(
			m.PositionOf("guard"),
			"the guard's marker takes the right to write a CSV, which is the right to run any workload in the "+
				"operator's namespace, and the operator has no such right",
			"add marker: true to grant it, or marker: false to hold an upgrade only after OLM has applied its CRDs",
		)
	}
	decided := *m
	decided.Guard.Marker = new(true)
	return &decided, nil
}

// setMadeUpAPIs makes a CSV provide the made-up APIs of its release, and keeps its other properties.
// A release without a marker provides none, since nothing would keep a marker that is left from conflicting with it.
func setMadeUpAPIs(csv *bundleedit.Manifest, p *catalog.Project, release version.Version, hasMarker bool) error {
	var kinds []string
	if hasMarker {
		var earlier, withMarker []version.Version
		for _, r := range p.Releases {
			if version.Compare(r.Version, release) >= 0 {
				break
			}
			guard, err := r.Guard()
			if err != nil {
				return err
			}
			if earlier = append(earlier, r.Version); guard.KeepsMarker() {
				withMarker = append(withMarker, r.Version)
			}
		}
		kinds = upgrade.NewAssessor(p.Matrix, nil).ReleaseKinds(release, earlier, withMarker)
	}
	annotations, pkg := yamledit.Get(csv.Root, "metadata", "annotations"), p.Matrix.Package
	var properties []fbc.Property
	text := cmp.Or(yamledit.Text(annotations, declaredProperties), "[]")
	if err := json.Unmarshal([]byte(text), &properties); err != nil {
		return diag.Unreadable(csv.At(yamledit.Get(annotations, declaredProperties)),
			declaredProperties+" cannot be read: "+err.Error(), `write a JSON list of {"type": ..., "value": ...}`)
	}
	if slices.Equal(markerKinds(pkg, properties...), kinds) {
		return nil
	}
	isMadeUp := func(property fbc.Property) bool { return len(markerKinds(pkg, property)) > 0 }
	properties = append(slices.DeleteFunc(properties, isMadeUp), markerProperties(pkg, kinds)...)
	if len(properties) == 0 {
		yamledit.Delete(annotations, declaredProperties)
		return nil
	}
	encoded, err := json.Marshal(properties)
	csv.SetAnnotation(declaredProperties, string(encoded))
	return err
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
				"say where its version shows, with the key find in the matrix's axes",
			)
		}
	}
	return nil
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
