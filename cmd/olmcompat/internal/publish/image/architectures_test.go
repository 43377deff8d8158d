package image

import (
	"runtime"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
)

func TestTheGuardsImageMustExistForEachArchitectureOfACSV(t *testing.T) {
	s := newScene(t)
	guard := s.Host + "/team/guard:v1"
	publishtest.AddGuard(t, s.bundles, "2.0.0", guard)
	publishtest.AddGuard(t, s.bundles, "2.1.0", guard, "amd64", "ppc64le", "s390x")
	refused := func(says string) {
		t.Helper()
		s.Requests()
		_, err := s.try()
		publishtest.WantRefusal(t, err, says, "[guard-image]", "for each of amd64, ppc64le, s390x")
		if writes := s.writes(); len(writes) > 0 {
			t.Errorf("a refused run sent %v", writes)
		}
	}
	refused("the guard's image in 2.0.0..2.1.0, does not exist")
	publishtest.PushIndex(t, s.Server, guard, "linux/ppc64le", "linux/s390x", "windows/amd64")
	refused("the guard's image in 2.0.0..2.1.0, is not for amd64,")
	publishtest.PushIndex(t, s.Server, guard, "linux/amd64", "linux/arm64", "unknown/unknown")
	refused("the guard's image in 2.1.0, is not for ppc64le, s390x,")

	s.publish(s.load("avoid: [{operator: 2.1.0}]"))
	s.opts.TrustGuardImage = true
	publishtest.WantFindings(t, s.publish(s.load("")).Warnings, "warning: "+guard)
	s.opts.TrustGuardImage = false
	publishtest.PushIndex(t, s.Server, guard, "linux/amd64", "linux/ppc64le", "linux/s390x")
	if warnings := s.publish(s.load("")).Warnings; len(warnings) > 0 {
		t.Errorf("got %v", warnings)
	}
}

func TestTheGuardsProgramsMustCoverEachArchitecture(t *testing.T) {
	s := newScene(t)
	guard := s.Host + "/team/guard:v1"
	key := "guard: {image: " + guard + "}"
	s.opts.GuardPrograms, s.opts.Layout = []string{smallProgram(t, "linux", "a")}, t.TempDir()
	publishtest.AddGuard(t, s.bundles, "2.0.0", guard, runtime.GOARCH)
	s.publish(s.load(key + "\navoid: [{operator: 2.1.0}]"))

	publishtest.AddGuard(t, s.bundles, "2.1.0", guard, runtime.GOARCH, "mips64")
	_, err := Publish(t.Context(), s.load(key), s.opts)
	publishtest.WantRefusal(t, err, "in 2.1.0, is not for mips64,")

	// Without the programs, the layout's own copy is looked at.
	s.opts.GuardPrograms = nil
	_, err = Publish(t.Context(), s.load(key), s.opts)
	publishtest.WantRefusal(t, err, "in 2.1.0, is not for mips64,")
}

func TestAGuardsImageThatCannotBeLookedUpStopsOnlyAPush(t *testing.T) {
	s := newScene(t)
	publishtest.AddGuard(t, s.bundles, "2.1.0", "registry.example.com/guard:v1")
	const says = "must exist for amd64, which could not be checked"
	_, err := s.try()
	publishtest.WantRefusal(t, err, says, "--trust-guard-image")
	s.opts.Layout = t.TempDir()
	publishtest.WantFindings(t, s.publish(s.load("")).Warnings, says)
}
