// Package installed reads from a cluster what one installation of an operator runs: the versions of its
// operand and platform, and the stream that each custom resource asks for.
//
// A [Detector] finds the running versions, and [ReadResources] the custom resources. Both go into an
// [upgrade.State]. The check command and the guard share this package, so that they agree.
package installed

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// RunningOf returns the known versions in some observations, and a sentence for each axis that may have others.
func RunningOf(observations []Observation) (running upgrade.Running, unknown []string) {
	running = upgrade.Running{}
	for _, o := range observations {
		if versions := o.Versions(); len(versions) > 0 {
			running[o.Name] = versions
		}
		if len(o.Unknowns) > 0 {
			unknown = append(
				unknown,
				fmt.Sprintf("cannot tell which %s runs: %s", o.Title, strings.Join(o.Unknowns, "; ")),
			)
		}
	}
	return running, unknown
}

// AdviseOnUnknown returns a piece of advice for each axis whose version could not be established.
func AdviseOnUnknown(observations []Observation, advise func(Observation) string) []string {
	var advice []string
	for _, o := range observations {
		if len(o.Unknowns) > 0 {
			advice = append(advice, advise(o))
		}
	}
	return advice
}

// UpgradeAdvice suggests each axis whose upgrade would make the matrix support a release.
func UpgradeAdvice(advisor upgrade.Advisor, m *matrix.Matrix, release version.Version) []string {
	var advice []string
	for _, a := range m.AllAxes() {
		text := advisor.Upgrade(release, a)
		if text == "" {
			continue
		}
		if profile.Of(a).Revisions {
			text += ", and remove older revisions"
		}
		if advisor.UpgradeBreaksInstalled(release, a) {
			text += " (the installed release does not support that, so get the steps from olmcompat plan)"
		}
		advice = append(advice, text)
	}
	return advice
}

// AdviseAfterwards adds a step that is needed whichever of some fixes is chosen.
func AdviseAfterwards(fixes []string, step string) []string {
	if len(fixes) == 0 {
		return []string{step}
	}
	advice := make([]string, len(fixes))
	for i, fix := range fixes {
		advice[i] = fix + ", and then " + step
	}
	return advice
}
