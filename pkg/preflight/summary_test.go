package preflight

import (
	"fmt"
	"slices"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

func TestRepeatedExamplesAreJudgedByEachReleasesAPIs(t *testing.T) {
	const example = `[{"kind": "A", "apiVersion": "b/v1"}]`
	checker := &Checker{}
	for _, c := range []struct{ examples, version, want string }{
		{example, "v1", ""}, {example, "v2", "served"}, {example, "v1", ""}, {example, "v2", "served"},
		{"[{}]", "v1", "kind"}, {"[{}", "v1", "json"}, {"{}", "v1", "json"}, {"null", "v1", ""}, {" ", "v1", ""},
	} {
		var got []string
		for _, r := range checker.Install(&fbc.Bundle{Properties: []fbc.Property{
			{Type: "olm.gvk", Value: fmt.Appendf(nil, `{"group":"b","kind":"A","version":%q}`, c.version)},
			{Type: "olm.csv.metadata", Value: fmt.Appendf(nil, `{"annotations":{"alm-examples":%q},"installModes":[{"type":"AllNamespaces","supported":true}]}`, c.examples)},
		}}, platform.Platform{}) {
			got = append(got, r.Check)
		}
		if want := slices.DeleteFunc(
			[]string{c.want},
			func(check string) bool { return check == "" },
		); !slices.Equal(
			got,
			want,
		) {
			t.Errorf("%s in %s: got %q, want %q", c.examples, c.version, got, want)
		}
	}
}
