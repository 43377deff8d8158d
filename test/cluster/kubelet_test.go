package cluster

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	guardDeployment = "olmcompat-guard-" + examplePackage
	// A container with releasedImage runs releasedProgram, the olmcompat of the last release.
	releasedImage   = "registry.example.com/olmcompat:released"
	releasedProgram = "olmcompat-released"
)

// fakeKubelet stands in for the kubelet and the Deployment controller, for the example's operator and its
// guard in one namespace. It runs a guard container as the bundle describes it, under the bundle's account.
type fakeKubelet struct {
	*olmV0
	namespace  string
	disruption podDisruption
	log        *os.File

	mutex           sync.Mutex
	operator, guard rollout
}

// rollout holds the pods of one Deployment.
type rollout struct {
	name string
	// Pods take turns at two root folders, because at most two of them run at a time.
	roots [2]pod
	// started holds the release of each pod so far.
	started           []string
	current, previous *deployedPod
}

// podDisruption is what a fakeKubelet does to make things hard for the guard. The zero value does nothing.
type podDisruption struct {
	// startDelay is how long the guard takes to start.
	startDelay time.Duration
	// readyAtOnce counts every pod but the first as ready from the start, as maxUnavailable: 1 does.
	readyAtOnce bool
	// killEvery is how long the first guard process lives, unless it is 0.
	killEvery time.Duration
}

// deployedPod is a pod of a Deployment. Only its guard container runs, if it has one.
type deployedPod struct {
	pod
	spec corev1.PodSpec
	// revision changes when the Deployment needs a new pod.
	revision string
	startAt  time.Time
	ready    bool
	// stop and probe are nil while the guard does not run.
	stop  func()
	probe func() error
}

func (o *olmV0) startKubelet(namespace string, disruption podDisruption) *fakeKubelet {
	k := &fakeKubelet{
		olmV0:      o,
		namespace:  namespace,
		disruption: disruption,
		log:        o.processes.newLog("the guards in " + namespace),
	}
	k.operator.name, k.guard.name = exampleDeployment, guardDeployment
	for i := range k.guard.roots {
		k.guard.roots[i] = o.newPodWithoutToken("olmcompat")
		// Only the last release put its guard in the operator's pod.
		if _, err := os.Stat(builtProgram(releasedProgram)); err == nil {
			k.operator.roots[i] = o.newPodWithoutToken(releasedProgram)
		}
	}
	var loop sync.WaitGroup
	o.t.Cleanup(loop.Wait)
	loop.Go(func() {
		for o.t.Context().Err() == nil {
			k.reconcile(&k.operator)
			k.reconcile(&k.guard)
			time.Sleep(200 * time.Millisecond)
		}
		for _, r := range []*rollout{&k.operator, &k.guard} {
			r.previous.stopGuard()
			r.current.stopGuard()
		}
	})
	return k
}

// reconcile brings the pods in line with the Deployment. A request that fails is made again in the next call.
func (k *fakeKubelet) reconcile(r *rollout) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	var deployment appsv1.Deployment
	if err := k.get(k.namespace, r.name, &deployment); err != nil {
		r.current.stopGuard()
		return
	}
	r.replaceOutdatedPod(&deployment, time.Now().Add(k.disruption.startDelay))
	p := r.current
	if slices.ContainsFunc(p.spec.Containers, isGuardContainer) {
		k.runGuard(p)
	} else {
		p.ready = true
	}
	if !p.ready {
		assumedReady := k.disruption.readyAtOnce && len(r.started) > 1
		p.ready = assumedReady || p.probe != nil && p.probe() == nil
	}
	if p.ready && deployment.Status.ObservedGeneration != deployment.Generation {
		r.previous.stopGuard()
		_ = k.rollOut(&deployment)
	}
}

func isGuardContainer(c corev1.Container) bool { return c.Name == "olmcompat-guard" }

// replaceOutdatedPod makes a new pod if the Deployment is new or belongs to another release. As in a rolling
// update, the previous pod keeps running until the new one is ready.
func (r *rollout) replaceOutdatedPod(deployment *appsv1.Deployment, startAt time.Time) {
	release := strings.TrimPrefix(deployment.Labels["olm.owner"], csvName(""))
	revision := string(deployment.UID) + release
	if r.current != nil && r.current.revision == revision {
		return
	}
	r.started = append(r.started, release)
	r.previous.stopGuard()
	r.previous = r.current
	r.current = &deployedPod{
		pod:      r.roots[len(r.started)%len(r.roots)],
		spec:     deployment.Spec.Template.Spec,
		revision: revision,
		startAt:  startAt,
	}
}

// runGuard kills or starts a pod's guard, if it is time to.
func (k *fakeKubelet) runGuard(p *deployedPod) {
	lifetime := k.disruption.killEvery
	if p.stop != nil && lifetime > 0 && time.Since(p.startAt) > lifetime {
		p.stopGuard()
		p.startAt = time.Now().Add(k.disruption.startDelay)
		// Each guard lives longer than the last, or on a busy machine none might get to its decision.
		k.disruption.killEvery += time.Second
	}
	if p.stop != nil || time.Now().Before(p.startAt) {
		return
	}
	if err := p.mountToken(k.namespace, p.spec.ServiceAccountName); err != nil {
		return // OLM has not created the account yet
	}
	if err := p.startGuard(k.namespace, k.log); err != nil {
		k.t.Errorf("starting the guard in %s: %v", k.namespace, err)
	}
}

func (p *deployedPod) startGuard(namespace string, log *os.File) (err error) {
	i := slices.IndexFunc(p.spec.Containers, isGuardContainer)
	if i < 0 {
		return errors.New("the pod has no guard container")
	}
	container := p.spec.Containers[i]
	inContainer := func(commandLine []string) *exec.Cmd {
		cmd := p.command(commandLine[1:]...)
		for _, variable := range container.Env {
			if variable.ValueFrom != nil && variable.ValueFrom.FieldRef.FieldPath == "metadata.namespace" {
				variable.Value = namespace
			}
			cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
		}
		return cmd
	}
	p.stop, err = p.processes.startWithLog("the guard in "+namespace, inContainer(container.Command), log)
	if err != nil {
		return err
	}
	p.probe = func() error { return inContainer(container.StartupProbe.Exec.Command).Run() }
	return nil
}

// stopGuard does nothing if there is no pod, or its guard does not run.
func (p *deployedPod) stopGuard() {
	if p != nil && p.stop != nil {
		p.stop()
		p.stop, p.probe = nil, nil
	}
}

// killGuard kills the guard, which starts again after the downtime.
func (k *fakeKubelet) killGuard(downtime time.Duration) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.guard.current.stopGuard()
	k.guard.current.startAt = time.Now().Add(downtime)
}

// started returns the releases of all the operator's pods that have started so far.
func (k *fakeKubelet) started() []string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return slices.Clone(k.operator.started)
}
