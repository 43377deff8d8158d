// Package guard holds an operator's upgrade under OLM v0 until the new release suits the cluster.
//
// OLM keeps a new CSV pending while the Upgradeable condition of the one that it
// replaces is false. It looks sooner than any guard could, so the condition is
// false at rest, and true only for a waiting release that has been judged.
package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

const (
	// settle lets a burst of changes end before it is judged.
	settle = 100 * time.Millisecond
	// A round that could not see everything is made again, after a pause between these.
	firstRetry, lastRetry = 250 * time.Millisecond, 30 * time.Second
	roundTimeout          = 5 * time.Minute
)

// Operator names the installation to guard. Whatever is left out is taken from the pod.
type Operator struct {
	Namespace string
	// CSV is "" outside OLM v0.
	CSV string
}

// Complete fills in what the pod knows.
func (o Operator) Complete() Operator {
	if o.CSV == "" {
		o.CSV = os.Getenv("OPERATOR_CONDITION_NAME")
	}
	if o.Namespace == "" {
		o.Namespace = os.Getenv(NamespaceVariable)
	}
	if o.Namespace == "" {
		name, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace") // a round reports the lack
		o.Namespace = string(name)
	}
	return o
}

// NamespaceVariable is in the environment of the guard's container.
const NamespaceVariable = "POD_NAMESPACE"

// Connect gives the API server. It is called again after it has failed.
type Connect func() (*kube.Live, error)

type guard struct {
	Operator
	connect Connect
	cluster *kube.Mirror
	log     *slog.Logger
}

// Run guards until the context ends. No failure ends it: that would take the operator's pod out of service.
func Run(ctx context.Context, connect Connect, o Operator, log *slog.Logger) {
	g := &guard{Operator: o.Complete(), connect: connect, log: log}
	if g.CSV == "" {
		log.Info("there is nothing to guard: OPERATOR_CONDITION_NAME is unset, so OLM v0 did not install this operator")
		<-ctx.Done()
		return
	}
	log.Info("guarding", "namespace", g.Namespace, "csv", g.CSV)
	for pause, said := firstRetry, ""; ; time.Sleep(settle) {
		var retry <-chan time.Time
		var changed <-chan struct{}
		if err := g.round(ctx); err == nil {
			pause, said = firstRetry, ""
		} else if retry, pause = time.After(pause), min(2*pause, lastRetry); err.Error() != said && ctx.Err() == nil {
			said = err.Error()
			log.Warn("trying again", "cause", said)
		}
		if g.cluster != nil {
			changed = g.cluster.Changed
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-retry:
		}
	}
}

// round brings the condition in line with the cluster.
func (g *guard) round(lifetime context.Context) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the guard failed: %v", failure)
		}
	}()
	if g.Namespace == "" {
		return errors.New("cannot tell the operator's namespace; set " + NamespaceVariable)
	}
	if g.cluster == nil {
		live, err := g.connect()
		if err != nil {
			return err
		}
		g.cluster = kube.NewMirror(lifetime, live)
	}
	defer g.cluster.Sweep()
	ctx, cancel := context.WithTimeout(lifetime, roundTimeout)
	defer cancel()
	// Only to hear of a change: a condition is written from a fresh copy.
	_, unwatched := g.cluster.List(ctx, conditionKind, kube.Filter{Namespace: g.Namespace})
	own, err := readCondition(ctx, g.cluster.Live, g.Namespace, g.CSV)
	if err != nil {
		return err
	}
	if own.upgradeable() == nil {
		// This comes before anything that may take long.
		if err := own.set(ctx, g.cluster.Live, atRest); err != nil {
			return err
		}
	}
	return errors.Join(unwatched, g.react(ctx))
}

// react judges the releases that wait, and says so if the answer is new.
func (g *guard) react(ctx context.Context) error {
	d := g.decide(ctx)
	if d.underWay {
		return nil
	}
	own, err := readCondition(ctx, g.cluster.Live, g.Namespace, g.CSV)
	if err != nil {
		return err
	}
	if now := own.upgradeable(); now != nil && (now.says(d.condition) || now.isOperatorsHold()) {
		return d.unsure
	}
	if err := own.set(ctx, g.cluster.Live, d.condition); err != nil {
		return err
	}
	g.log.Info(d.Message, "upgradeable", d.Status, "reason", d.Reason)
	if d.about == nil {
		return d.unsure
	}
	event := kube.Event{
		Type:       "Warning",
		Reason:     d.Reason,
		Action:     "Upgrade",
		Note:       d.Message,
		Controller: "olmcompat-guard",
		Instance:   g.CSV,
	}
	if d.Status == isTrue {
		event.Type = "Normal"
	}
	return errors.Join(d.unsure, g.cluster.Record(ctx, *d.about, event))
}

// Probe fails until OLM can see the condition. Were the operator's pod ready
// before that, the next upgrade could pass unjudged.
func Probe(ctx context.Context, connect Connect, o Operator) error {
	if o = o.Complete(); o.CSV == "" {
		return nil
	}
	live, err := connect()
	if err != nil {
		return err
	}
	own, err := readCondition(ctx, live, o.Namespace, o.CSV)
	if err == nil && find(own.Status.Conditions) == nil {
		err = fmt.Errorf("%s has no Upgradeable condition yet", own.Object)
	}
	return err
}
