package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// BenchmarkGuard measures the guard's memory in a cluster of many Deployments and large custom resources, and
// how soon the operator follows Istio up each of three minors. It fails above the limits that the manual gives.
func BenchmarkGuard(b *testing.B) {
	const deployments, resources, maxMegabytes, maxLift = 5000, 30000, 128, 10 * time.Second
	o, p := startGuardedOLM(b), newGuardedProject(b, markerGuard)
	o.startPackageServer()
	p.release("1.1.0 --add istio=1.28")
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	s := o.newSubscriber("app", "1.1.0", podDisruption{})
	s.waitForOnly("1.1.0")
	p.release("1.2.0 --add istio=1.29 --drop istio=1.27")
	p.release("1.3.0 --add istio=1.30 --drop istio=1.28")
	p.release("1.4.0 --drop istio=1.29")
	o.publishIn(globalNamespace, p)
	var lift time.Duration
	for i, istio := range []string{"1.28.0", "1.29.0", "1.30.0"} {
		s.waitForMarker(fmt.Sprintf("1.%d.0", i+1))
		start, pods := time.Now(), i+2
		o.runIstio("main", istio)
		s.waitForPods(pods)
		lift = max(lift, time.Since(start))
	}
	s.waitForOnly("1.4.0")

	// The guard starts again among all of these, and then sees a tenth of the Deployments replaced.
	s.killGuard(time.Hour)
	o.createNamespace("crowd")
	var crowd errgroup.Group
	crowd.SetLimit(8)
	for i := range deployments {
		crowd.Go(func() error { return o.Create(b.Context(), workload(i)) })
	}
	for i := range resources {
		crowd.Go(func() error { return o.Create(b.Context(), largeResource(i)) })
	}
	must(b, crowd.Wait())
	o.runIstio("main", "1.30.1")
	s.killGuard(0)
	s.waitForMarkerWith("Istio1x30x1")
	for i := range deployments / 10 {
		crowd.Go(func() error { return o.Delete(b.Context(), workload(i)) })
		crowd.Go(func() error { return o.Create(b.Context(), workload(deployments+i)) })
	}
	must(b, crowd.Wait())
	o.runIstio("main", "1.30.2")
	s.waitForMarkerWith("Istio1x30x2")
	megabytes := s.peakMemory()

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(megabytes, "MB-peak")
	b.ReportMetric(lift.Seconds(), "s-to-lift")
	if megabytes > maxMegabytes || lift > maxLift {
		b.Errorf("the guard took %.0f MB and %s, and may take %d MB and %s", megabytes, lift, maxMegabytes, maxLift)
	}
}

// largeResource is a MeshLens of about 4 kB.
func largeResource(i int) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{}}}
	u.SetGroupVersionKind(schema.GroupVersionKind{Group: "meshlens.example.com", Version: "v1", Kind: "MeshLens"})
	u.SetNamespace("app")
	u.SetName(fmt.Sprint("lens-", i))
	u.SetAnnotations(map[string]string{"settings": strings.Repeat("x", 4000)})
	return u
}

// workload is about 6 kB of JSON, as the API server returns it.
func workload(i int) *appsv1.Deployment {
	labels := map[string]string{"app": fmt.Sprint("app-", i)}
	container := corev1.Container{Name: "app", Image: fmt.Sprint("registry.example.com/app:", i)}
	for k := range 40 {
		variable := corev1.EnvVar{Name: fmt.Sprint("SETTING_", k), Value: "the value of one setting"}
		container.Env = append(container.Env, variable)
	}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: "crowd", Name: labels["app"], Labels: labels},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{container}},
			},
		},
	}
}

// peakMemory is the most that the running guard has had resident, its program included.
func (k *fakeKubelet) peakMemory() float64 {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	// The process has another number outside the tests' PID namespace, where /proc is from.
	processes, _ := filepath.Glob("/proc/[0-9]*")
	i := slices.IndexFunc(processes, func(folder string) bool {
		root, _ := os.Readlink(folder + "/root")
		return root == k.guard.current.root
	})
	status := readFile(k.t, processes[i]+"/status")
	kilobytes, err := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1], 64)
	must(k.t, err)
	return kilobytes * 1024 / 1e6
}
