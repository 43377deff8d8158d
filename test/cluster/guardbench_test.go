package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BenchmarkGuard measures the guard's memory in a cluster of many Deployments, and how long it takes
// to lift a hold. It fails above the limits that the manual gives.
func BenchmarkGuard(b *testing.B) {
	const deployments, maxMegabytes, maxLift = 5000, 64, 5 * time.Second
	o, p := startGuardedOLM(b), newGuardedProject(b, containerGuard)
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	o.createNamespace("crowd")
	var crowd errgroup.Group
	crowd.SetLimit(8)
	for i := range deployments {
		crowd.Go(func() error { return o.Create(b.Context(), workload(i)) })
	}
	must(b, crowd.Wait())

	s := o.newSubscriber("app", "1.1.0", podDisruption{})
	s.waitForHold("1.2.0", "does not support Istio 1.27.3")
	for i := range deployments / 10 {
		crowd.Go(func() error { return o.Delete(b.Context(), workload(i)) })
		crowd.Go(func() error { return o.Create(b.Context(), workload(deployments+i)) })
	}
	must(b, crowd.Wait())
	megabytes := s.peakMemory()

	start := time.Now()
	o.runIstio("main", "1.28.0")
	o.eventually(func() error {
		if status := s.csvs()["1.2.0"]; status.Phase == "Pending" {
			return fmt.Errorf("still held: %s", status.Message)
		}
		return nil
	})
	lift := time.Since(start)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(megabytes, "MB-peak")
	b.ReportMetric(lift.Seconds(), "s-to-lift")
	if megabytes > maxMegabytes || lift > maxLift {
		b.Errorf("the guard took %.0f MB and %s, and may take %d MB and %s", megabytes, lift, maxMegabytes, maxLift)
	}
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
		return root == k.current.root
	})
	status := readFile(k.t, processes[i]+"/status")
	kilobytes, err := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1], 64)
	must(k.t, err)
	return kilobytes * 1024 / 1e6
}
