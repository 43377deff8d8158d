package installed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	header = "schema: olmcompat/v1\npackage: lens\nbundles: b\nimage: registry.example.com/lens:v{version}\n"
	// addOn works with an Istio that something else installs.
	addOn = header + `
support:
  - {istio: "1.20", operator: 1.0..1.1}
  - {istio: "1.21", operator: 1.0+}
streams: [{name: v1.0, operator: 1.1..1.2, istio: 1.20..1.21}]
avoid: [{operator: 1.2.1, note: Loses data.}]
gates: [{to: 2.0+, from: 1.2+}]
`
	// installer installs its operand, and moves resources that name no stream to its default.
	installer = header + `
axes: [{name: mesh, installs: true}]
selector: {defaultFrom: selector}
streams:
  - {name: v3.30.0, operator: 1.0..1.1, default: "1.0"}
  - {name: v3.31.0, operator: 1.1+, default: "1.1"}
  - {name: v3.32.0, operator: 1.2+, default: 1.2+}
`
)

var lensKind = kube.Kind{Group: "example.com", Name: "Lens"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dump(objects ...string) *kube.Dump {
	return must(kube.ReadDump(strings.NewReader(strings.Join(objects, "\n---\n")), "dump"))
}

func lens(namespace, stream string) string {
	const format = "{apiVersion: example.com/v1, kind: Lens, metadata: {namespace: %s, name: main}, spec: {version: %q}}"
	return fmt.Sprintf(format, namespace, stream)
}

func istiod(tag string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: istiod-%[1]s},
		spec: {template: {spec: {containers: [{name: discovery, image: "pilot:%[1]s"}]}}}}`, tag)
}

func TestAnUpgradeFromTheFirstRelease(t *testing.T) {
	for _, c := range []struct {
		name, matrix, to, stream string
		istio                    []string
		safe                     bool
		verdict                  axis.Verdict
		reason, advice           string
	}{
		{
			name: "supported", matrix: addOn, to: "1.2.0", istio: []string{"1.21.3"},
			safe: true, verdict: axis.Supported, reason: "1.2.0 works with Istio 1.21.3",
		},
		{
			name: "an old revision", matrix: addOn, to: "1.2.0", istio: []string{"1.20.1", "1.21.3"},
			verdict: axis.Unsupported, reason: "1.2.0 does not support Istio 1.20.1 (it supports 1.21)",
			advice: "upgrade Istio to 1.21, and remove older revisions",
		},
		{
			name: "a pinned stream", matrix: addOn, to: "1.2.0", stream: "v1.0", istio: []string{"1.20.1"},
			safe: true, verdict: axis.Supported, reason: "1.2.0 works with Istio 1.20.1 and ships v1.0",
		},
		{
			name: "a retired stream", matrix: addOn, to: "1.3.0", stream: "v1.0", istio: []string{"1.21.3"},
			verdict: axis.Unsupported, reason: "1.3.0 does not ship v1.0, the spec.version of Lens app/main",
			advice: "set spec.version of Lens app/main to default",
		},
		{
			name: "an unknown operand", matrix: addOn, to: "1.2.0", istio: []string{"latest"},
			verdict: axis.Partial, reason: "cannot tell which Istio runs: Deployment istiod-latest shows no version",
		},
		{
			name: "withdrawn", matrix: addOn, to: "1.2.1", istio: []string{"1.21.3"},
			reason: "1.2.1 is withdrawn (Loses data)",
		},
		{
			name: "a gate", matrix: addOn, to: "2.0.0", istio: []string{"1.21.3"},
			verdict: axis.Supported, reason: "2.0.0 accepts upgrades only from 1.2+",
		},
		{
			name: "a release that the matrix predates", matrix: addOn, to: "1.9.0", istio: []string{"1.21.3"},
			verdict: axis.Untested, reason: "the matrix does not know release 1.9.0",
		},
		{
			name: "the default moves by one step", matrix: installer, to: "1.1.0",
			safe: true, verdict: axis.Supported, reason: "takes mesh from 3.30 to 3.31 where spec.version is unset",
		},
		{
			name: "the default moves too far", matrix: installer, to: "1.2.0",
			reason: "from 3.30 to 3.32 where spec.version is unset, which one upgrade cannot do",
			advice: "set spec.version of Lens app/main to v3.31.0, which 1.0.0 cannot run",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := must(matrix.Parse([]byte(c.matrix), "matrix.yaml"))
			objects := []string{lens("app", c.stream)}
			for _, tag := range c.istio {
				objects = append(objects, istiod(tag))
			}
			detector := installed.Detector{Store: dump(objects...)}
			from, to := must(version.Parse("1.0.0")), must(version.Parse(c.to))
			state := upgrade.State{Installed: &graph.Release{Version: from}}
			state.Running, state.Cluster.UnknownVersions = installed.RunningOf(detector.Detect(t.Context(), m))
			state.Resources = must(
				installed.ReadResources(t.Context(), detector.Store, nil, []kube.Kind{lensKind}, m.Field()),
			)
			assessor := upgrade.NewAssessor(m, nil).OnlyFor(must(version.ParseSet("..1.3, 2.0")), nil)
			e := assessor.Assess(state, upgrade.Operator{To: graph.Release{Version: to}, Stage: upgrade.Applied})
			safe, reason := e.Answer() == upgrade.Safe, e.String()
			if safe != c.safe || !strings.Contains(reason, c.reason) {
				t.Errorf("got %t, %q; want %t, %q", safe, reason, c.safe, c.reason)
			}
			if got := e.Verdict(); c.verdict != "" && got != c.verdict {
				t.Errorf("the verdict is %s, want %s", got, c.verdict)
			}
			advisor := assessor.Advise(state)
			advice := strings.Join(append(installed.UpgradeAdvice(advisor, m, to), advisor.Pin(to)), "; ")
			if !strings.Contains(advice, c.advice) || c.safe && advice != "" {
				t.Errorf("the advice is %q, want %q", advice, c.advice)
			}
		})
	}
}

func TestAnAnnotationTakesThePlaceOfTheCluster(t *testing.T) {
	m := must(matrix.Parse([]byte(addOn), "matrix.yaml"))
	for annotation, want := range map[string]string{
		"":                        "[1.20.1]",
		"istio=1.22, Istio=1.21,": "[1.21 1.22]",
		"istio=new":               "error",
		"kafka=3.9":               "error",
	} {
		const format = `{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription,
			metadata: {name: lens, annotations: {%s: %q}}}`
		store := dump(istiod("1.20.1"), fmt.Sprintf(format, installed.WithAnnotation, annotation))
		detector := installed.Detector{Store: store}
		got := "error"
		if detector.DeclareAnnotated(m, store.Objects(installed.SubscriptionKind)[0]) == nil {
			running, _ := installed.RunningOf(detector.Detect(t.Context(), m))
			got = fmt.Sprint(running[axis.Istio])
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", annotation, got, want)
		}
	}
}

func TestOnlyResourcesInTheTargetNamespacesCount(t *testing.T) {
	store := dump(lens("b", "v1.0"), lens("a", ""), lens("c", ""))
	for targets, want := range map[kube.Scalar]string{
		"":    "[Lens a/main Lens b/main Lens c/main]",
		"c,a": "[Lens a/main Lens c/main]",
		"d":   "[]",
	} {
		csv := &installed.CSV{}
		csv.Metadata.Annotations = map[string]kube.Scalar{"olm.targetNamespaces": targets}
		got := must(
			installed.ReadResources(t.Context(), store, csv.TargetNamespaces(), []kube.Kind{lensKind}, "spec.version"),
		)
		if fmt.Sprint(got) != want {
			t.Errorf("%q gives %v, want %s", targets, got, want)
		}
	}
}
