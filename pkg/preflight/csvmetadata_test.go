package preflight

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

func TestRepeatedExamplesAreCheckedAgainstEachReleasesAPIs(t *testing.T) {
	const example = `[{"kind": "A", "apiVersion": "b/v1"}]`
	checker := NewChecker(nil)
	for _, c := range []struct{ examples, version, want string }{
		{example, "v1", ""}, {example, "v2", "served"}, {example, "v1", ""}, {example, "v2", "served"},
		{"[{}]", "v1", "kind"}, {"[{}", "v1", "json"}, {"{}", "v1", "json"}, {"null", "v1", ""}, {" ", "v1", ""},
	} {
		var got []string
		for _, r := range checker.CheckInstall(&fbc.Bundle{Properties: []fbc.Property{
			{Type: "olm.gvk", Value: fmt.Appendf(nil, `{"group":"b","kind":"A","version":%q}`, c.version)},
			{Type: "olm.csv.metadata", Value: fmt.Appendf(nil, `{"annotations":{"alm-examples":%q},"installModes":[{"type":"AllNamespaces","supported":true}]}`, c.examples)},
		}}, platform.Platform{}) {
			got = append(got, r.Check)
		}
		if want := strings.Fields(c.want); !slices.Equal(got, want) {
			t.Errorf("%s in %s: got %q, want %q", c.examples, c.version, got, want)
		}
	}
}

func TestADropdownBesideAValueOfTheWrongTypeIsStillOfferedButUnreadable(t *testing.T) {
	b := &fbc.Bundle{Name: "demo.v1.0.0", Properties: []fbc.Property{
		{Type: "olm.gvk", Value: []byte(`{"group":"example.com","kind":"Panel","version":1}`)},
		{Type: "olm.csv.metadata", Value: []byte(`{"crdDescriptions":{"owned":[{"kind":"Panel","specDescriptors":[
			{"path":3},{"path":"version","x-descriptors":["urn:alm:descriptor:com.tectonic.ui:select:v1"]}]}]}}`)},
	}}
	if got := b.OfferedAt("spec.version")["Panel"]; len(got) != 1 || got[0] != "v1" {
		t.Errorf("got the offered values %q, want v1", got)
	}
	if got := b.APIs(); len(got) != 1 || got[0] != (fbc.API{Group: "example.com", Kind: "Panel"}) {
		t.Errorf("got the APIs %v, want Panel without a version", got)
	}
	err := NewChecker(nil).Unreadable(b)
	for _, part := range []string{"olm.gvk", "crdDescriptions"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error about %s", err, part)
		}
	}
}
