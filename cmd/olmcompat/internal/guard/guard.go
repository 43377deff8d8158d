// Package guard holds an operator's upgrade under OLM v0 until the new release supports the cluster.
//
// It holds in two ways. The marker is a CSV that provides a made-up API for each thing that runs. A release
// provides the same API for each thing that it has dropped, so OLM passes over it and plans nothing.
//
// The backstop catches what gets past the marker. OLM keeps a new CSV pending while the Upgradeable condition
// of the CSV that it replaces is false. OLM reads that as soon as the new CSV arrives, before the guard could
// react. So the guard keeps it false, and sets it to true only after it has checked a waiting release.
//
// [Run] and [Probe] run in the guard's pod. [AddToCSV] adds the guard to a bundle: its Deployment, its
// RBAC rules, the made-up APIs and the table that says what the release supports.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

const (
	// debounce lets a burst of changes end before the guard reacts to it.
	debounce = 100 * time.Millisecond
	// A reconciliation that fails is repeated, after a delay that doubles between these limits.
	minRetryDelay = 250 * time.Millisecond
	maxRetryDelay = 30 * time.Second

	reconcileTimeout = 5 * time.Minute
	// firstMarkerTimeout is how long a new guard tries to write its marker before it sets up the backstop.
	firstMarkerTimeout = 30 * time.Second

	// namespaceVariable is set in the environment of the guard's container.
	namespaceVariable = "POD_NAMESPACE"
	namespaceFile     = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// Operator names the installation to guard. Empty fields are taken from the pod.
type Operator struct {
	Namespace string
	// CSV is the name of the CSV that runs. A pod that OLM v0 did not start has none.
	CSV string
}

func (o Operator) withPodDefaults() Operator {
	o.CSV = cmp.Or(o.CSV, os.Getenv("OPERATOR_CONDITION_NAME"))
	o.Namespace = cmp.Or(o.Namespace, os.Getenv(namespaceVariable))
	if o.Namespace == "" {
		name, _ := os.ReadFile(namespaceFile) // reconcile reports a missing namespace
		o.Namespace = string(name)
	}
	return o
}

// Connect returns a client for the API server. If it fails, the guard calls it again later.
type Connect func() (*kube.Client, error)

type guard struct {
	Operator
	connect Connect
	// cache is nil until connect has succeeded.
	cache *kube.Cache
	log   *slog.Logger

	manifests manifestCache
	// looksDue holds the times at which OLM has yet to be asked to resolve again.
	looksDue []time.Time
	// lastHold is the message of the marker's hold that was announced last.
	lastHold string
	// handedOverTo names the CSV whose guard looks after the marker from now on, or is "".
	handedOverTo string
}

// nextVisit returns when the guard must look again although no watched object has changed, or nil for never.
func (g *guard) nextVisit() <-chan time.Time {
	switch {
	case len(g.looksDue) > 0:
		return time.After(max(time.Until(g.looksDue[0]), minRetryDelay))
	case !g.manifests.read.IsZero():
		return time.After(manifestPoll)
	}
	return nil
}

// Run guards an operator until the context ends. It logs each failure and tries again, because OLM
// would take a container that exits for a failure of the operator.
func Run(ctx context.Context, connect Connect, o Operator, log *slog.Logger) {
	g := &guard{Operator: o.withPodDefaults(), connect: connect, log: log}
	if g.CSV == "" {
		log.Info("there is nothing to guard: OPERATOR_CONDITION_NAME is unset, so OLM v0 did not install this operator")
		<-ctx.Done()
		return
	}
	log.Info("guarding", "namespace", g.Namespace, "csv", g.CSV)
	retryDelay := minRetryDelay
	lastFailure := ""
	for {
		var retry <-chan time.Time
		if err := g.reconcile(ctx); err == nil {
			retryDelay = minRetryDelay
			lastFailure = ""
		} else {
			retry = time.After(retryDelay)
			retryDelay = min(2*retryDelay, maxRetryDelay)
			if err.Error() != lastFailure && ctx.Err() == nil {
				lastFailure = err.Error()
				log.Warn("trying again", "cause", lastFailure)
			}
		}
		var changed <-chan struct{}
		if g.cache != nil {
			changed = g.cache.Changed
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-retry:
		case <-g.nextVisit():
		}
		time.Sleep(debounce)
	}
}

// reconcile brings the marker and the Upgradeable condition in line with the cluster. The watches that it starts
// last until lifetime ends, or until a later call no longer needs them.
func (g *guard) reconcile(lifetime context.Context) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the guard failed: %v", failure)
		}
	}()
	if g.Namespace == "" {
		return errors.New("cannot tell the operator's namespace; set " + namespaceVariable)
	}
	if g.cache == nil {
		client, err := g.connect()
		if err != nil {
			return err
		}
		g.cache = kube.NewCache(lifetime, client)
	}
	defer g.cache.StopUnused()
	ctx, cancel := context.WithTimeout(lifetime, reconcileTimeout)
	defer cancel()

	// This list only starts a watch. The condition is always read afresh before it is written.
	_, watchErr := g.cache.List(ctx, operatorConditionKind, kube.Filter{Namespace: g.Namespace})
	own, err := getOperatorCondition(ctx, g.cache.Client, g.Operator)
	if err != nil {
		return err
	}
	if own.upgradeable() == nil {
		if err := g.start(ctx, own); err != nil {
			return err
		}
	}
	csvs, err := g.listReleases(ctx)
	if err != nil {
		return g.publish(
			ctx,
			decision{condition: g.hold("Any upgrade", reasonCannotTell, err.Error()), retryCause: err},
		)
	}
	if next := csvs.installing(); next != nil {
		// Setting the condition to false could now only leave the upgrade half done.
		return errors.Join(watchErr, g.handOver(ctx, csvs, next))
	}
	status, markerErr := g.keepMarker(ctx, csvs, own.isOverridden())
	d := g.decide(ctx, csvs, markerErr)
	err = errors.Join(watchErr, markerErr, g.publish(ctx, d))
	if status == nil {
		g.looksDue = nil
		return err
	}
	if d.eventTarget != nil && d.Status != statusTrue {
		status.held, status.isBackstop = &d.condition, true
	}
	return errors.Join(err, g.publishStatus(ctx, *status))
}

// start sets the Upgradeable condition for the first time. OLM may plan the next upgrade as soon as the probe
// sees that, so the marker goes first. If that fails or takes long, the backstop must not wait for it.
func (g *guard) start(ctx context.Context, own *operatorCondition) error {
	limited, cancel := context.WithTimeout(ctx, firstMarkerTimeout)
	defer cancel()
	if csvs, err := g.listReleases(limited); err == nil {
		_, _ = g.keepMarker(limited, csvs, own.isOverridden()) // The caller tries again, and reports the error.
	}
	return g.publish(ctx, decision{condition: idleCondition})
}

// handOver fits the marker to the release that OLM is installing. It does so only once, because that release's
// guard starts before this one ends, and the two might not agree.
func (g *guard) handOver(ctx context.Context, csvs releases, next *release) error {
	if name := next.object.Metadata.Name; g.handedOverTo != name {
		if _, err := g.keepMarker(ctx, csvs, false); errors.Is(err, errMarkerNotWritten) {
			return err
		}
		g.handedOverTo = name
	}
	g.looksDue = nil // OLM resolves by itself once the upgrade is complete.
	return nil
}

// Probe fails until OLM can see the Upgradeable condition. If the guard's pod became ready before
// that, the next upgrade could go ahead unchecked.
func Probe(ctx context.Context, connect Connect, o Operator) error {
	o = o.withPodDefaults()
	if o.CSV == "" {
		return nil
	}
	client, err := connect()
	if err != nil {
		return err
	}
	own, err := getOperatorCondition(ctx, client, o)
	if err != nil {
		return err
	}
	if findUpgradeable(own.Status.Conditions) == nil {
		return fmt.Errorf("%s has no Upgradeable condition yet", own.object)
	}
	return nil
}
