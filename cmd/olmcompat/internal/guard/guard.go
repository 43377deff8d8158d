// Package guard blocks an operator's upgrade under OLM v0 until the new release supports the cluster.
//
// OLM keeps a new CSV pending while the Upgradeable condition of the CSV that it replaces is false.
// OLM reads that condition as soon as the new CSV arrives, before the guard could react. So the guard
// keeps it false, and sets it to true only after it has checked a waiting release.
//
// [Run] and [Probe] run in the operator's pod. [AddToCSV] adds the guard to a bundle: its container,
// its RBAC rules and the table that says what the release supports.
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
}

// Run guards an operator until the context ends. It logs each failure and tries again, because a
// container that exits would take the operator's pod out of service.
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
		}
		time.Sleep(debounce)
	}
}

// reconcile brings the Upgradeable condition in line with the cluster. The watches that it starts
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
		// Block upgrades before doing anything that may take long.
		if err := own.setUpgradeable(ctx, g.cache.Client, idleCondition); err != nil {
			return err
		}
	}
	return errors.Join(watchErr, g.publish(ctx, g.decide(ctx)))
}

// publish writes a decision to the condition and records an Event, unless the condition already says the same.
func (g *guard) publish(ctx context.Context, d decision) error {
	if d.underWay {
		return nil
	}
	own, err := getOperatorCondition(ctx, g.cache.Client, g.Operator)
	if err != nil {
		return err
	}
	current := own.upgradeable()
	if current != nil && (current.saysSameAs(d.condition) || current.isHeldByOperator()) {
		return d.retryCause
	}
	if err := own.setUpgradeable(ctx, g.cache.Client, d.condition); err != nil {
		return err
	}
	g.log.Info(d.Message, "upgradeable", d.Status, "reason", d.Reason)
	if d.eventTarget == nil {
		return d.retryCause
	}
	event := kube.Event{
		Type:       "Warning",
		Reason:     d.Reason,
		Action:     "Upgrade",
		Note:       d.Message,
		Controller: "olmcompat-guard",
		Instance:   g.CSV,
	}
	if d.Status == statusTrue {
		event.Type = "Normal"
	}
	return errors.Join(d.retryCause, g.cache.CreateEvent(ctx, *d.eventTarget, event))
}

// Probe fails until OLM can see the Upgradeable condition. If the operator's pod became ready before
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
