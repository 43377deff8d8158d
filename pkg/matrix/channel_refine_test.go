package matrix_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestAChannelThatIsNamedInFullRefinesItsPattern(t *testing.T) {
	m, err := matrix.Parse([]byte(`
{schema: olmcompat/v1, package: demo, bundles: b, image: i, axes: [kafka], defaultChannel: "v{operator}",
support: [{kafka: "3.9", operator: "1.0..2.0"}, {kafka: "4.0", operator: "2.0"}, {kafka: "4.1", operator: "3.0"}],
channels: [
  {name: kafka-4.0, jumps: none}, {name: "kafka-{kafka}", jumps: shared}, {name: kafka-3.9, operator: "2.0+"},
  {name: kafka-4.1, jumps: none},
  {name: "v{operator}", operator: "1.1+"}, {name: v2.0, keep: 1}, {name: v1.0, operator: "..1.0"}]}`), "m.yaml")
	if err != nil {
		t.Fatal(err)
	}
	channels := m.ChannelsOf([]version.Version{{Major: 1}, {Major: 1, Minor: 1}, {Major: 2}, {Major: 2, Patch: 1}})
	var got []string
	for _, c := range channels {
		got = append(got, fmt.Sprint(c.Name, " ", c.Members, " ", c.Lines, " ", c.Rule.Jumps))
	}
	want := []string{
		"kafka-3.9 [2.0.0 2.0.1] [3.9] shared",
		"kafka-4.0 [2.0.0 2.0.1] [4.0] none",
		"v1.1 [1.1.0] [] shared",
		"v2.0 [2.0.1] [] shared",
		"v1.0 [1.0.0] [] shared",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if c, _ := m.DefaultChannelOf(channels); c.Name != "v2.0" {
		t.Errorf("the default channel is %s", c.Name)
	}
}
