package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
)

// declareVersions gives the detector the versions from [Options.With]. Each name must be an axis of at
// least one of the packages.
func declareVersions(detector *installed.Detector, packages []Package, with map[string][]string) error {
	byAxis := map[string][]string{}
	for name, versions := range with {
		name = strings.ToLower(name)
		byAxis[name] = append(byAxis[name], versions...)
	}
	for _, name := range slices.Sorted(maps.Keys(byAxis)) {
		var unknown []error
		for _, p := range packages {
			a, err := p.Matrix.Axis(name)
			if err != nil {
				unknown = append(unknown, err)
				continue
			}
			if err := detector.Declare(a, byAxis[name]); err != nil {
				return err
			}
		}
		if len(unknown) > 0 && len(unknown) == len(packages) {
			return unknown[0]
		}
	}
	return nil
}

// applyAnnotatedVersions uses the versions that a Subscription's annotation declares, as the guard does.
// Versions from [Options.With] take precedence.
func (in *installation) applyAnnotatedVersions() {
	var annotated installed.Detector
	if err := annotated.DeclareAnnotated(in.Matrix, in.Object); err != nil {
		in.addUnknown("%v", err)
	}
	in.observations = slices.Clone(in.observations) // other installations of the package share them
	for _, declared := range annotated.Observations {
		i := slices.IndexFunc(in.observations, func(o installed.Observation) bool {
			return o.Axis == declared.Axis && !o.Declared
		})
		if i >= 0 {
			in.observations[i] = declared
		}
	}
}

// unknownVersionAdvice says what to do about each axis whose version could not be established.
func unknownVersionAdvice(observations []installed.Observation) []string {
	const format = "check again once %s can be told, or name its versions with %s"
	var advice []string
	for _, o := range observations {
		if len(o.Unknowns) > 0 {
			advice = append(advice, fmt.Sprintf(format, o.Title, o.Flag))
		}
	}
	return advice
}
