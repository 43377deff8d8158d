package release_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/internal/testenv"
)

// sail is a project whose matrix knows Sail's streams only in part.
func sail(t *testing.T, rows string, versions ...string) projecttest.Project {
	var dirs []string
	for _, v := range versions {
		dirs = append(dirs, testenv.Corpus(t, "sail", "bundles", v))
	}
	return projecttest.New(t, "sailoperator", rows, dirs...)
}

func TestABundleThatSailBuiltIsKeptAndTheMatrixFollowsIt(t *testing.T) {
	p := sail(t, `selector: {installsIstio: true}
support: [{istio: "1.27..1.29", operator: "1.29"}]
streams:
- {name: v1.29.2, operator: "1.29", istio: 1.29.2, default: "1.29"}
- {name: v1.27.9, operator: "1.29", istio: 1.27.9}
`, "1.29.2")
	for _, v := range []string{"1.30.0", "1.30.3"} {
		built := projecttest.Project{T: t, Dir: testenv.Corpus(t, "sail", "bundles", v)}
		plan, err := try(p, v, release.Options{From: built.Dir})
		p.Must(err)
		if !cmp.Equal(built.Files(), projecttest.Project{T: t, Dir: plan.Dir}.Files()) || len(plan.Warnings) > 0 {
			t.Errorf("%s is not as it was built, or has warnings: %v", v, plan.Warnings)
		}
	}
	m := p.Load().Matrix
	for v, want := range map[string]string{"1.29.2": "v1.29.2 of 2 for 1.27..1.29", "1.30.0": "v1.30.0 of 16 for 1.28..1.30", "1.30.3": "v1.30.3 of 25 for 1.28..1.30"} {
		at := semver.MustParse(v)
		unset, _ := m.StreamOf(at, "")
		got := fmt.Sprintf("%s of %d for %s", unset.Name, len(m.StreamsOf(at)), m.Supported(at, m.Operand()))
		if got != want {
			t.Errorf("%s defaults to %s, want %s", v, got, want)
		}
	}
}

func TestTheMatrixFollowsABuiltBundleOnlyIfThatHasANewStream(t *testing.T) {
	for built, want := range map[string][]string{"a": {"a", "b"}, "a, c": {"a", "c"}} {
		made := projecttest.Small(t, "streams: ["+built+"]\n", "1.0.0")
		dir := add(made, "1.1.0", release.Options{}).Dir
		p := projecttest.Small(t, "streams: [a, b]\n", "1.0.0")
		plan, err := try(p, "1.1.0", release.Options{From: dir})
		p.Must(err)
		var inMatrix, inBundle []string
		for _, name := range []string{"a", "b", "c"} {
			if _, has := plan.Project.Matrix.StreamOf(semver.MustParse("1.1.0"), name); has {
				inMatrix = append(inMatrix, name)
			}
			if strings.Contains(p.Read("bundles/1.1.0/manifests/csv.yaml"), "select:"+name+"\n") {
				inBundle = append(inBundle, name)
			}
		}
		if !slices.Equal(inMatrix, want) || !slices.Equal(inBundle, want) {
			t.Errorf("from %s: the matrix has %v and the bundle %v, want %v", built, inMatrix, inBundle, want)
		}
	}
}
