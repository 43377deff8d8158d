package streamsync_test

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestCheckResources(t *testing.T) {
	const list = `kind: List
items:
- {kind: Demo, metadata: {name: pinned}, spec: {version: v0.9}}
- {kind: Demo, metadata: {name: old}, spec: {version: v0.8}}
- {kind: Demo, metadata: {name: unset}}
- {kind: Other, metadata: {name: other}, spec: {version: v7}}
`
	resources, err := streamsync.ReadResources("spec.version", "-", strings.NewReader(list))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		kinds       []string
		istio, want string
	}{
		{[]string{"Demo"}, "", "pinned=v0.9 old=retired unset=default"},
		{[]string{"Demo"}, "1.29", "pinned=v0.9 old=retired unset=incompatible"},
		{nil, "", "pinned=v0.9 old=retired other=unknown"},
	} {
		with := map[string]string{"istio": c.istio}
		release := version.Version{Major: 1, Minor: 1}
		answers, err := streamsync.CheckResources(matrixOf(twoStreams), release, with, c.kinds, resources)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, a := range answers {
			if a.Rejection != nil {
				got = append(got, a.Name+"="+string(a.Reason))
			} else {
				got = append(got, a.Name+"="+a.Stream)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("kinds %v with Istio %q: got %v, want %s", c.kinds, c.istio, got, c.want)
		}
	}
}
