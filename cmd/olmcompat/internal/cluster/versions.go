package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// declareVersions gives the detector the versions that [Options.With] has for some axes.
func (s *survey) declareVersions(axes []axis.Axis) error {
	for _, name := range slices.Sorted(maps.Keys(s.with)) {
		if i := slices.IndexFunc(axes, func(a axis.Axis) bool { return strings.EqualFold(a.Name, name) }); i >= 0 {
			if err := s.detector.Declare(axes[i], s.with[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// refuseUnknownAxes fails if [Options.With] names an axis that has not been declared, as no matrix has it.
func (s *survey) refuseUnknownAxes(packages []Package) error {
	for _, name := range slices.Sorted(maps.Keys(s.with)) {
		isNamed := func(o installed.Observation) bool { return o.Declared && strings.EqualFold(o.Name, name) }
		// A matrix that names no axis has this one, so a script may give it whatever the cluster has installed.
		if name == axis.Istio && s.opts.All {
			if err := s.detector.Declare(axis.Builtin(name), s.with[name]); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(s.detector.Observations, isNamed) {
			continue
		}
		if len(packages) > 0 {
			_, err := packages[0].Matrix.Axis(name)
			return err
		}
		return fmt.Errorf("--with names %q, which is no platform, and no axis of a matrix that could be read", name)
	}
	return nil
}

// applyAnnotatedVersions uses the versions that a Subscription's annotation declares, as the guard does.
// Versions from [Options.With] take precedence.
func (in *installation) applyAnnotatedVersions() {
	if in.Matrix == nil {
		return
	}
	var annotated installed.Detector
	if err := annotated.DeclareAnnotated(in.Matrix, in.Object); err != nil {
		in.addUnknown("%v", err)
	}
	in.observations = slices.Clone(in.observations) // other installations of the package share them
	for _, declared := range annotated.Observations {
		i := slices.IndexFunc(in.observations, func(o installed.Observation) bool { return o.Axis == declared.Axis })
		switch {
		case i >= 0 && !in.observations[i].Declared:
			in.observations[i] = declared
		case i < 0 && declared.Axis == in.Matrix.Operand() && slices.Contains(in.Matrix.ConstrainedAxes(), declared.Axis):
			// It has not been looked for, as the resources were expected to show it.
			in.observations = append(in.observations, declared)
		}
	}
}

// unknownVersionAdvice says what to do about each axis whose version could not be established.
func unknownVersionAdvice(observations []installed.Observation) []string {
	const format = "check again once %s can be told, or name its versions with %s"
	return installed.AdviseOnUnknown(observations, func(o installed.Observation) string {
		return fmt.Sprintf(format, o.Title, o.Flag)
	})
}
