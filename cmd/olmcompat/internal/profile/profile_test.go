package profile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

func workload(kind, metadata, container, rest string) string {
	const format = "{apiVersion: apps/v1, kind: %s, metadata: {%s}, spec: {template: {spec: {containers: [{%s}]}}%s}"
	if rest == "" {
		rest = "}"
	}
	return fmt.Sprintf(format, kind, metadata, container, rest)
}

func sail(kind, spec string) string {
	return fmt.Sprintf("{apiVersion: sailoperator.io/v1, kind: %s, metadata: {name: default}, spec: {%s}}", kind, spec)
}

func kafkaFoundBy(find axis.Finder) axis.Axis {
	kafka := axis.Builtin(axis.Kubernetes)
	kafka.Name, kafka.Title, kafka.Find = "kafka", "Kafka", find
	return kafka
}

func TestObserve(t *testing.T) {
	const (
		pilot     = `name: discovery, image: "registry.example.com:5000/pilot:1.29.1"`
		byDigest  = `name: discovery, image: "registry.example.com:5000/pilot@sha256:abc"`
		upgrading = `{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version},
			status: {desired: {version: 4.19.2}, history: [{state: Partial, version: 4.19.2},
			{state: Completed, version: 4.18.9}, {state: Completed, version: 4.17.0}]}}`
		node = "{apiVersion: v1, kind: Node, metadata: {name: a}, status: {nodeInfo: {kubeletVersion: v1.33.2+k3s1}}}"
	)
	istio, kubernetes := axis.Builtin(axis.Istio), axis.Builtin(axis.Kubernetes)
	openshift := axis.Builtin(axis.OpenShift)
	istiod := func(metadata, container, rest string) string {
		return workload("Deployment", "name: istiod, "+metadata, container, rest)
	}
	for _, c := range []struct {
		name              string
		axis              axis.Axis
		objects           []string
		versions, unknown string
		absent            bool
	}{
		{name: "the image's tag", axis: istio, objects: []string{istiod("", pilot, "")}, versions: "[1.29.1]"},
		{
			name: "the tag before a label", axis: istio, versions: "[1.29.1]",
			objects: []string{istiod("labels: {app.kubernetes.io/version: 1.28.0}", pilot, "")},
		},
		{
			name: "a label before a vendor's tag", axis: istio, versions: "[1.24.3]",
			objects: []string{istiod("labels: {helm.sh/chart: istiod-1.24.3}", `image: "mesh/istiod:3.0.1"`, "")},
		},
		{
			name: "the owner of an image without a tag", axis: istio, versions: "[1.27.3]",
			objects: []string{
				istiod("ownerReferences: [{kind: IstioRevision, name: default}]", byDigest, ""),
				sail("IstioRevision", "version: v1.27.3"), sail("Istio", ""),
			},
		},
		{
			name: "no version", axis: istio, objects: []string{istiod("", byDigest, "")},
			versions: "[]", unknown: "Deployment istiod shows no version",
		},
		{
			name: "an Istio without a version or a revision", axis: istio, objects: []string{sail("Istio", "")},
			versions: "[]", unknown: "Istio default shows no version",
		},
		{
			name: "a rollout", axis: istio, versions: "[1.29.1]",
			objects: []string{istiod("generation: 3", pilot, "}, status: {observedGeneration: 2}")},
			unknown: "Deployment istiod is rolling out, so its earlier version may still run",
		},
		{
			name: "scaled to zero, and another pilot", axis: istio, versions: "[]", absent: true,
			objects: []string{
				istiod("", pilot, ", replicas: 0}"),
				workload("Deployment", "name: drone", `image: "example.com/pilot:1.2.0"`, ""),
			},
			unknown: "found no istiod Deployment and no Istio of Sail's",
		},
		{name: "both ends of an upgrade", axis: openshift, objects: []string{upgrading}, versions: "[4.18.9 4.19.2]"},
		{name: "not OpenShift", axis: openshift, objects: []string{node}, versions: "[]"},
		{name: "a node", axis: kubernetes, objects: []string{node, upgrading}, versions: "[1.33.2]"},
		{name: "the Kubernetes of OpenShift", axis: kubernetes, objects: []string{upgrading}, versions: "[1.31 1.32]"},
		{
			name: "a declared image", axis: kafkaFoundBy(axis.Finder{Image: "apache/kafka"}), versions: "[3.9.1]",
			objects: []string{
				workload("StatefulSet", "name: a", `image: "example.com:5000/apache/kafka:3.9.1@sha256:abc"`, ""),
				workload("Deployment", "name: b", `image: "not-apache/kafka:4.0.0"`, ""),
			},
		},
		{
			name: "a declared field", versions: "[3.10]",
			axis:    kafkaFoundBy(axis.Finder{Group: "example.com", Kind: "Kafka", Field: "spec.version"}),
			objects: []string{"{apiVersion: example.com/v1, kind: Kafka, metadata: {name: a}, spec: {version: 3.10}}"},
		},
		{
			name: "no way to look", axis: kafkaFoundBy(axis.Finder{}), objects: []string{node},
			versions: "[]", unknown: "the matrix does not say where its version shows (the key find in axes)",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			dump, err := kube.ReadDump(strings.NewReader(strings.Join(c.objects, "\n---\n")), "dump")
			if err != nil {
				t.Fatal(err)
			}
			got := profile.Of(c.axis).Observe(t.Context(), dump)
			versions, unknown := fmt.Sprint(got.Versions()), strings.Join(got.Unknowns, "; ")
			if versions != c.versions || unknown != c.unknown || got.Absent != c.absent {
				t.Errorf(
					"got %s, %q, %t; want %s, %q, %t",
					versions,
					unknown,
					got.Absent,
					c.versions,
					c.unknown,
					c.absent,
				)
			}
		})
	}
}

func TestAnIstioUpgradeThatSkipsAMinorVersionStartsWithAWarning(t *testing.T) {
	istio := axis.Builtin(axis.Istio)
	from, _ := istio.Parse("1.27")
	for target, wantWarning := range map[string]bool{"1.28": false, "1.29": true} {
		to, _ := istio.Parse(target)
		first := profile.Of(istio).Upgrade(profile.Upgrade{From: from, To: to, Revisions: true})[0]
		if slices.Contains(first.Commands, "kubectl get daemonsets --all-namespaces") != wantWarning {
			t.Errorf("the upgrade to %s starts with %q", target, first)
		}
	}
}
