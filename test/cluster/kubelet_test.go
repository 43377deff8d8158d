package cluster

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kubelet stands in for that and the Deployment controller, for the example's operator in one
// namespace. It runs the guard as the bundle describes it, under the bundle's account.
type kubelet struct {
	*cluster
	namespace string
	temper
	log *os.File

	mutex sync.Mutex
	// started holds the release of each pod so far.
	started      []string
	current, old *operatorPod
}

// temper is how badly a kubelet treats the guard.
type temper struct {
	// late is how long the guard takes to start.
	late time.Duration
	// hasty counts every pod but the first as ready at once, as maxUnavailable: 1 does.
	hasty bool
	// killEvery is how long each of its processes lives, unless it is 0.
	killEvery time.Duration
}

type operatorPod struct {
	pod
	spec    corev1.PodSpec
	key     string
	startAt time.Time
	ready   bool
	// stop and probe are nil while the guard does not run.
	stop  func()
	probe func() error
}

func (c *cluster) startKubelet(namespace string, mood temper) *kubelet {
	log, err := os.Create(filepath.Join(c.t.TempDir(), "log"))
	must(c.t, err)
	k, done := &kubelet{cluster: c, namespace: namespace, temper: mood, log: log}, make(chan struct{})
	// A pod's root is free again once the pod after the next starts.
	roots := []pod{c.emptyPod("olmcompat"), c.emptyPod("olmcompat")}
	go func() {
		defer close(done)
		for ; c.t.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
			k.round(roots)
		}
		k.old.end()
		k.current.end()
	}()
	c.t.Cleanup(func() {
		if <-done; c.t.Failed() {
			c.t.Logf("the guards in %s said:\n%s", namespace, readFile(c.t, log.Name()))
		}
		must(c.t, log.Close())
	})
	return k
}

// round tries again what fails in this one.
func (k *kubelet) round(roots []pod) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	var d appsv1.Deployment
	if k.Get(k.t.Context(), client.ObjectKey{Namespace: k.namespace, Name: examplePackage + "-operator"}, &d) != nil {
		k.current.end()
		return
	}
	spec := d.Spec.Template.Spec
	if key := string(d.UID) + spec.Containers[0].Image; k.current == nil || k.current.key != key {
		k.old.end()
		_, release, _ := strings.Cut(spec.Containers[0].Image, ":v")
		k.started = append(k.started, release)
		k.old, k.current = k.current, &operatorPod{
			pod:     roots[len(k.started)%2],
			spec:    spec,
			key:     key,
			startAt: time.Now().Add(k.late),
		}
	}
	p := k.current
	if p.stop != nil && k.killEvery > 0 && time.Since(p.startAt) > k.killEvery {
		p.end()
		p.startAt = time.Now().Add(k.late)
	}
	if p.stop == nil && time.Now().After(p.startAt) && p.logIn(k.namespace, spec.ServiceAccountName) == nil {
		p.start(k.t, k.namespace, k.log)
	}
	if p.ready = p.ready || k.hasty && len(k.started) > 1 ||
		p.probe != nil && p.probe() == nil; p.ready &&
		d.Status.ObservedGeneration != d.Generation {
		k.old.end()
		_ = k.Status().Update(k.t.Context(), rolledOut(&d))
	}
}

func (p *operatorPod) start(t testing.TB, namespace string, log io.Writer) {
	i := slices.IndexFunc(p.spec.Containers, func(c corev1.Container) bool { return c.Name == "olmcompat-guard" })
	if i < 0 {
		t.Errorf("the pod in %s has no guard container", namespace)
		return
	}
	container := p.spec.Containers[i]
	inContainer := func(words []string) *exec.Cmd {
		cmd := p.command(words[1:]...)
		for _, variable := range container.Env {
			if variable.ValueFrom != nil && variable.ValueFrom.FieldRef.FieldPath == "metadata.namespace" {
				variable.Value = namespace
			}
			cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
		}
		return cmd
	}
	cmd := inContainer(container.Command)
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		t.Error(err)
		return
	}
	p.probe = func() error { return inContainer(container.StartupProbe.Exec.Command).Run() }
	p.stop = func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			t.Errorf("the guard in %s ended by itself: %s", namespace, cmd.ProcessState)
		}
	}
}

func (p *operatorPod) end() {
	if p != nil && p.stop != nil {
		p.stop()
		p.stop, p.probe = nil, nil
	}
}

// kill ends the guard, which starts again after a while.
func (k *kubelet) kill(forHowLong time.Duration) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.current.end()
	k.current.startAt = time.Now().Add(forHowLong)
}

// expectStarted names every release whose pod has started so far.
func (k *kubelet) expectStarted(want ...string) {
	k.t.Helper()
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if !slices.Equal(k.started, want) {
		k.t.Fatalf("in %s, %v have started, want %v", k.namespace, k.started, want)
	}
}
