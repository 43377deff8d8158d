package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
)

func TestIstioIsFoundHoweverItWasInstalled(t *testing.T) {
	deployment := func(metadata, containers, status string) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: mesh, %s},
  spec: {template: {spec: {containers: [%s]}}}, status: {%s}}`, metadata, containers, status)
	}
	const (
		pilot    = `{name: discovery, image: "registry.example.com:5000/istio/pilot:1.21.3-distroless"}`
		byDigest = `{name: discovery, image: "registry.example.com/mesh/istio-pilot-rhel9@sha256:00"}`
		revision = "{apiVersion: sailoperator.io/v1, kind: IstioRevision, metadata: {name: default}, spec: {version: v1.21.5}}\n---\n"
	)
	stopped := strings.Replace(
		deployment("name: istiod", pilot, ""),
		"spec: {template",
		"spec: {replicas: 0, template",
		1,
	)
	for name, c := range map[string]struct {
		objects, versions string
		sure              bool
	}{
		"renamed, no labels":   {deployment("name: control", pilot, ""), "1.21.3", true},
		"only the image tells": {deployment("name: control", `{name: main, image: "registry.example.com/istio/pilot:1.21.3"}`, ""), "1.21.3", true},
		"digest, chart label":  {deployment("name: istiod, labels: {helm.sh/chart: istiod-1.21.4}", byDigest, ""), "1.21.4", true},
		"a vendor's revision":  {deployment("name: istiod-a, labels: {istio.io/rev: a}", `{name: main, image: "mesh:1.21.3"}`, ""), "1.21.3", true},
		"behind a sidecar":     {deployment("name: istiod", `{name: agent, image: "agent:1.2.0"}, `+pilot, ""), "1.21.3", true},
		"a vendor's image":     {deployment("name: x, labels: {app: istiod}", `{name: main, image: "mesh:v1.21.3-fips"}`, ""), "1.21.3", true},
		"tag and digest":       {deployment("name: istiod", `{name: discovery, image: "pilot:1.21.3@sha256:00"}`, ""), "1.21.3", true},
		"the tag beats labels": {deployment("name: istiod, labels: {app.kubernetes.io/version: 1.22.0}", pilot, ""), "1.21.3", true},
		"digest, Helm label":   {deployment("name: istiod, labels: {app.kubernetes.io/version: 1.21.4}", byDigest, ""), "1.21.4", true},
		"a product's own tag":  {deployment("name: istiod, labels: {operator.istio.io/version: 1.21}", `{name: discovery, image: "pilot:2.6.1"}`, ""), "1.21", true},
		"digest, owned by Sail": {revision + deployment("name: istiod, ownerReferences: [{kind: IstioRevision, name: default}]", byDigest, ""),
			"1.21.5 1.21.5", true},
		"Sail's alias":             {"{apiVersion: sailoperator.io/v1, kind: Istio, metadata: {name: a}, spec: {version: v1.21-latest}}", "1.21", true},
		"Sail's master":            {"{apiVersion: sailoperator.io/v1, kind: Istio, metadata: {name: a}, spec: {version: master}}", "", false},
		"a tag that is no version": {deployment("name: istiod", `{name: discovery, image: "pilot:1.99999999999999999999.0"}`, ""), "", false},
		"digest alone":             {deployment("name: istiod", byDigest, ""), "", false},
		"old pods remain":          {deployment("name: istiod, generation: 2", pilot, "observedGeneration: 2, replicas: 2, updatedReplicas: 1"), "1.21.3", false},
		"change not yet seen":      {deployment("name: istiod, generation: 2", pilot, "observedGeneration: 1, replicas: 1, updatedReplicas: 1"), "1.21.3", false},
		"scaled to zero":           {stopped, "", false},
		"a gateway":                {deployment("name: istio-ingressgateway", `{name: istio-proxy, image: "proxyv2:1.21.3"}`, ""), "", false},
		"a look-alike":             {deployment("name: copilot", `{name: discovery, image: "copilot:1.21.3"}`, ""), "", false},
	} {
		t.Run(name, func(t *testing.T) {
			report := check(
				t,
				[]cluster.Package{bare(t, lensMatrix)},
				subscribed("lens", "stable", "1.1.0", "1.3.0"),
				c.objects,
			)
			var versions []string
			for _, istio := range report.Istio {
				versions = append(versions, istio.Version)
			}
			if strings.Join(versions, " ") != c.versions || report.Safe() != c.sure {
				t.Errorf("want Istio %q and safe %t, got\n%s", c.versions, c.sure, report)
			}
		})
	}
}
