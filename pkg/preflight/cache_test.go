package preflight

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

func bundleWithSelector(version, app string) fstest.MapFS {
	return fstest.MapFS{
		"metadata/annotations.yaml": {Data: []byte(`annotations:
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  operators.operatorframework.io.bundle.package.v1: demo
`)},
		"manifests/demo.clusterserviceversion.yaml": {Data: []byte(`apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: demo.v` + version + `}
spec:
  version: ` + version + `
  install:
    strategy: deployment
    spec:
      deployments:
      - {name: demo, spec: {selector: {matchLabels: {app: ` + app + `}}}}
`)},
	}
}

func TestACheckerDoesNotReadAgainWhatItsCacheHasInspected(t *testing.T) {
	var cache Cache
	load := func(files fstest.MapFS) *bundle.Bundle {
		b, err := bundle.Read(files, "", bundle.Options{Thorough: true, Inspect: cache.Inspect})
		must(t, err)
		clear(files)
		return b
	}
	from, to := load(bundleWithSelector("1.0.0", "old")), load(bundleWithSelector("2.0.0", "new"))

	got := cache.NewChecker(nil, from, to).
		CheckUpgrade(&fbc.Bundle{Name: from.Name}, &fbc.Bundle{Name: to.Name}, platform.Platform{})
	if len(got) != 1 || got[0].Rule != diag.RuleSelectorChanged {
		t.Fatalf("got %v, want one changed selector", got)
	}
	if got[0].OldSelector != "app=old" || got[0].NewSelector != "app=new" {
		t.Errorf("got the selectors %q and %q, want app=old and app=new", got[0].OldSelector, got[0].NewSelector)
	}
}

func TestExamplesThatPassedAreJudgedAgainForOtherAPIs(t *testing.T) {
	withExample := func(version string) demo {
		return newDemo(version).edit(csvFile, "metadata:\n",
			"metadata:\n  annotations: {alm-examples: '[{\"apiVersion\":\"example.com/v1\",\"kind\":\"Panel\"}]'}\n")
	}
	disowned := withExample("2.0.0").edit(csvFile, "{name: panels.example.com, kind: Panel, version: v1}", "")
	checker, from, to := checkerOf(t, withExample("1.0.0"), disowned)
	expectRefusal(t, checker.CheckInstall(from, platform.Platform{}), "")
	if got := fmt.Sprint(
		checker.CheckInstall(to, platform.Platform{}),
	); !strings.Contains(
		got,
		"must have a provided API",
	) {
		t.Errorf("got %s, want the validators' error about the example", got)
	}
}
