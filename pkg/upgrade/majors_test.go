package upgrade_test

import (
	"fmt"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestAStepAcrossMajorsIsSafeOnlyIfTheMatrixSaysWhereTheMajorEnds(t *testing.T) {
	for rows, want := range map[string]upgrade.Answer{
		"3.7, 4.0":      upgrade.Safe,
		"3.7..3.9, 4.0": upgrade.Unsafe,
		"3.7..4.0":      upgrade.Unknown,
	} {
		m, err := matrix.Parse(fmt.Appendf(nil, `{schema: olmcompat/v1, package: broker, bundles: b,
			image: "registry.example.com/b:{version}", axes: [{name: kafka, installs: true}],
			support: [{kafka: %q, operator: "1.0"}]}`, rows), "broker.yaml")
		if err != nil {
			t.Fatal(err)
		}
		state := upgrade.State{
			Installed: &graph.Release{Name: "broker.v1.0.0", Version: version.Version{Major: 1}},
			Resources: []upgrade.Resource{{Stream: "3.7"}},
		}
		if got := upgrade.NewAssessor(m, nil).Assess(state, upgrade.Stream{To: "4.0"}); got.Answer() != want {
			t.Errorf("with the rows %s, 3.7 to 4.0 is %s, want %s: %s", rows, got.Answer(), want, got)
		}
	}
}
