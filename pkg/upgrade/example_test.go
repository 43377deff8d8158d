package upgrade_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func Example() {
	m, err := matrix.Parse([]byte(`
schema: olmcompat/v1
package: broker
bundles: bundles
image: registry.example.com/broker-bundle:v{version}
axes: [{name: kafka, title: Kafka}]
support:
  - {kafka: "3.8..3.9", operator: "1.0"}
  - {kafka: "3.9", operator: "2.0"}
`), "broker.yaml")
	if err != nil {
		log.Fatal(err)
	}
	assessor := upgrade.NewAssessor(m, nil)
	state := upgrade.State{
		Installed: &graph.Release{Name: "broker.v1.0.0", Version: version.Version{Major: 1}},
		Running:   upgrade.Running{"kafka": {axis.OfMinor(version.Minor{Major: 3, Minor: 8})}},
	}
	operator := upgrade.Operator{
		To:    graph.Release{Name: "broker.v2.0.0", Version: version.Version{Major: 2}},
		Stage: upgrade.Chosen,
	}
	kafka := upgrade.Axis{Name: "kafka", To: axis.OfMinor(version.Minor{Major: 3, Minor: 9})}

	now := assessor.Assess(state, operator)
	fmt.Println(now.Answer(), "because", now)
	later := assessor.Assess(assessor.After(state, kafka), operator)
	fmt.Println(later.Answer(), "because", later)
	// Output:
	// unsafe because 2.0.0 does not support Kafka 3.8 (it supports 3.9)
	// safe because 2.0.0 works with Kafka 3.9
}
