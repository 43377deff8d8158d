package matrix_test

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func TestOnlyWhatNeedsMissingMinorsIsRefused(t *testing.T) {
	for _, c := range []struct{ rows, channel, from, to, refusesChannels, refusesSteps string }{
		{`{db: "3.7..4.1"}`, `"db-{db}"`, "3.7", "4.1", "3.7..4.1", "3.7..4.1"},
		{`{db: "3.7..4.1"}`, `stable`, "3.7", "3.9", "", ""},
		{`{db: "3.7..4.1"}`, `{name: "db-{db}", db: "4.0+"}`, "4.0", "4.1", "", ""},
		{`{db: "3.7..3.9, 4.0..4.1"}`, `"db-{db}"`, "3.7", "4.1", "", ""},
		{`{db: "3.7..3.9, 4.0+"}`, `"db-{db}"`, "3.7", "4.5", "", ""},
		{`{db: "3.7+"}`, `"db-{db}"`, "3.7", "4.0", "", "3.7+"},
		{`{db: "3.7+"}, {db: "4.1"}`, `"db-{db}"`, "4.0", "4.1", "3.7+", ""},
		{`{db: "2.1..5.0"}`, `stable`, "3.0", "4.0", "", "2.1..5.0"},
		{`{db: "..3.9"}, {db: "*"}, {db: "4.0"}`, `"db-{db}"`, "3.9", "4.0", "", ""},
	} {
		text := "{schema: olmcompat/v1, package: demo, bundles: b, image: i, axes: [db], channels: [" + c.channel +
			"], support: [" + strings.ReplaceAll(c.rows, "}", `, operator: "1.0"}`) + "]}"
		m, err := matrix.Parse([]byte(text), "demo.yaml")
		if err != nil {
			t.Fatal(err)
		}
		expect := func(what string, err error, refused string) {
			if (err == nil) != (refused == "") || err != nil && !strings.Contains(err.Error(), "range "+refused+" ") {
				t.Errorf("%+v: %s give %v", c, what, err)
			}
		}
		from, _ := m.Operand().Parse(c.from)
		to, _ := m.Operand().Parse(c.to)
		expect("the channels", m.CheckChannels(), c.refusesChannels)
		expect("the steps", m.CheckSteps(m.Operand(), from, to), c.refusesSteps)
	}
}
