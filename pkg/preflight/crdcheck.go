package preflight

import (
	"slices"
	"sync"

	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"

	"github.com/olmcompat/olmcompat/pkg/platform"
)

// crdCheck says how the CRD check of one OLM v1 differs from the newest, which is the zero value.
type crdCheck struct {
	// beforeCrdify is set for OpenShift 4.18's own check. It has crdify's rules for types, defaults, enums and
	// limits. But it refuses a changed description, and served versions that differ even if they always have.
	beforeCrdify bool
	// withoutOneOf is set if every change to a oneOf is refused.
	withoutOneOf bool
}

func crdCheckOf(on platform.Platform) crdCheck {
	return crdCheck{lacksInV1(on, platform.Crdify), lacksInV1(on, platform.OneOfCheck)}
}

// runner returns crdify, the library behind OLM v1's CRD check, configured as OLM v1 configures it.
func (c crdCheck) runner() *runner.Runner {
	if c.withoutOneOf {
		return runnerWithoutOneOf()
	}
	return newestRunner()
}

var (
	newestRunner       = sync.OnceValue(func() *runner.Runner { return newRunner(runner.DefaultRegistry()) })
	runnerWithoutOneOf = sync.OnceValue(func() *runner.Runner {
		return newRunner(registryWithout{runner.DefaultRegistry(), new(property.OneOf).Name()})
	})
)

// registryWithout hides one of crdify's checks.
type registryWithout struct {
	validations.Registry
	hidden string
}

func (r registryWithout) Registered() []string {
	return slices.DeleteFunc(slices.Clone(r.Registry.Registered()), func(name string) bool { return name == r.hidden })
}

func newRunner(registry validations.Registry) *runner.Runner {
	r, err := runner.New(&config.Config{
		Conversion:           config.ConversionPolicyIgnore,
		UnhandledEnforcement: config.EnforcementPolicyError,
		Validations: []config.ValidationConfig{
			// CheckStoredVersions makes this check, since it also has to work without manifests.
			{Name: checkStoredVersion, Enforcement: config.EnforcementPolicyNone},
			{Name: checkDescription, Enforcement: config.EnforcementPolicyNone},
			{
				Name:          checkEnum,
				Enforcement:   config.EnforcementPolicyError,
				Configuration: map[string]any{"additionPolicy": property.AdditionPolicyAllow},
			},
		},
	}, registry)
	if err != nil {
		panic(err) // The configuration is constant, and the tests run it.
	}
	return r
}
