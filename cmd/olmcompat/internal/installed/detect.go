package installed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// WithAnnotation is the annotation by which a Subscription declares versions that its cluster does not
// show. Its value is a comma-separated list of NAME=VERSION.
const WithAnnotation = "olmcompat.guard.with"

// Detector finds the versions that a cluster runs. It looks for each axis once, however many matrices have it.
type Detector struct {
	Store kube.Store
	// Observations holds every axis that has been declared or looked for so far.
	Observations []Observation
}

// Observation holds the versions of one axis that run.
type Observation struct {
	profile.Profile
	profile.Observation
	// Declared is true if a user stated the versions, and false if they were read from the cluster.
	Declared bool
}

func (d *Detector) index(a axis.Axis) int {
	return slices.IndexFunc(d.Observations, func(o Observation) bool { return o.Axis == a })
}

// Declare states the versions of an axis, which is then not looked for. It does nothing if the axis is already known.
func (d *Detector) Declare(a axis.Axis, versions []string) error {
	if d.index(a) >= 0 {
		return nil
	}
	declared := Observation{Profile: profile.Of(a), Declared: true}
	for _, text := range versions {
		v, err := a.Parse(text)
		if err != nil {
			return err
		}
		declared.Found = append(declared.Found, profile.Instance{Version: v, Source: "given"})
	}
	d.Observations = append(d.Observations, declared)
	return nil
}

// DeclareAnnotated declares the versions in a Subscription's [WithAnnotation]. If a part of it is wrong,
// it still declares the rest, and returns the first error.
func (d *Detector) DeclareAnnotated(m *matrix.Matrix, subscription kube.Object) error {
	var firstErr error
	versions := map[axis.Axis][]string{}
	for pair := range strings.SplitSeq(string(subscription.Metadata.Annotations[WithAnnotation]), ",") {
		if pair == "" {
			continue
		}
		name, text, _ := strings.Cut(pair, "=")
		a, err := m.Axis(name)
		firstErr = cmp.Or(firstErr, err)
		versions[a] = append(versions[a], strings.TrimSpace(text))
	}
	for _, a := range m.AllAxes() {
		if len(versions[a]) > 0 {
			firstErr = cmp.Or(firstErr, d.Declare(a, versions[a]))
		}
	}
	if firstErr != nil {
		return fmt.Errorf("annotation %s of %s: %w", WithAnnotation, subscription, firstErr)
	}
	return nil
}

// Observe returns the running versions of one axis. It looks for them unless they are known.
func (d *Detector) Observe(ctx context.Context, a axis.Axis) Observation {
	if d.index(a) < 0 {
		p := profile.Of(a)
		d.Observations = append(d.Observations, Observation{Profile: p, Observation: p.Observe(ctx, d.Store)})
	}
	return d.Observations[d.index(a)]
}

// Detect returns the running versions of the axes that a matrix constrains.
func (d *Detector) Detect(ctx context.Context, m *matrix.Matrix) []Observation {
	var found []Observation
	constrained := m.ConstrainedAxes()
	// The axes end with Kubernetes and OpenShift. Going backwards finds OpenShift first.
	for i, a := range slices.Backward(m.AllAxes()) {
		isOperand := i == 0
		needed := slices.Contains(constrained, a)
		onOpenShift := len(found) > 0 && found[0].Name == axis.OpenShift && len(found[0].Found) > 0
		switch {
		case d.index(a) >= 0 && (needed || axis.IsPlatform(a.Name)):
			// It has been declared, or found for another matrix.
		case !needed:
			continue
		case isOperand && resourcesShowOperand(m, profile.Of(a)):
			continue
		case a.Name == axis.Kubernetes && onOpenShift:
			continue // the matrix knows which Kubernetes each OpenShift has
		}
		found = append(found, d.Observe(ctx, a))
	}
	slices.Reverse(found)
	return found
}

// resourcesShowOperand reports whether the operand's versions come from the streams of the operator's own resources.
func resourcesShowOperand(m *matrix.Matrix, operand profile.Profile) bool {
	findsVersionField := m.Selector.SuppliesDefault && operand.Find.Field == m.Field()
	return m.InstallsOperand() && (!operand.Findable() || findsVersionField)
}
