package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

var conditionKind = kube.Kind{Group: installed.OLMGroup, Name: "OperatorCondition"}

const (
	upgradeable     = "Upgradeable"
	isTrue, isFalse = "True", "False"

	// Every reason of the guard's has this prefix, which tells its conditions from the operator's.
	reasonPrefix = "Guard"
	reasonRest   = reasonPrefix + "Watching"
	reasonHeld   = reasonPrefix + "Held"
	reasonUnsure = reasonPrefix + "CannotTell"
	reasonPassed = reasonPrefix + "Passed"
)

type condition struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message"`
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
	ObservedGeneration int64  `json:"observedGeneration,omitempty"`
}

var atRest = condition{
	Status:  isFalse,
	Reason:  reasonRest,
	Message: "olmcompat's guard lets an upgrade through once it has checked the new release against this cluster.",
}

func (c *condition) says(other condition) bool {
	return c.Status == other.Status && c.Reason == other.Reason && c.Message == other.Message
}

// isOperatorsHold reports a hold that the operator has set for a reason of its own, which is not the guard's to lift.
func (c *condition) isOperatorsHold() bool {
	return c.Status == isFalse && !strings.HasPrefix(c.Reason, reasonPrefix)
}

func find(conditions []condition) *condition {
	if i := slices.IndexFunc(conditions, func(c condition) bool { return c.Type == upgradeable }); i >= 0 {
		return &conditions[i]
	}
	return nil
}

type operatorCondition struct {
	kube.Object `json:"-"`
	Spec        struct {
		ServiceAccounts []string
		Conditions      []condition
	}
	Status struct{ Conditions []condition }
}

func readCondition(ctx context.Context, live *kube.Live, namespace, name string) (*operatorCondition, error) {
	o, err := live.Get(ctx, conditionKind, namespace, name)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", kube.Describe(conditionKind.Name, namespace, name), err)
	}
	c, err := kube.Decode[operatorCondition](o)
	c.Object = o
	return &c, err
}

func (c *operatorCondition) upgradeable() *condition { return find(c.Spec.Conditions) }

func (c *operatorCondition) set(ctx context.Context, live *kube.Live, wanted condition) error {
	wanted.Type, wanted.LastTransitionTime = upgradeable, time.Now().UTC().Format(time.RFC3339)
	if old := c.upgradeable(); old != nil && old.Status == wanted.Status {
		wanted.LastTransitionTime = old.LastTransitionTime
	}
	others := slices.DeleteFunc(
		slices.Clone(c.Spec.Conditions),
		func(c condition) bool { return c.Type == upgradeable },
	)
	if err := kube.Patch(
		ctx,
		live,
		conditionKind,
		c.AsRead(),
		map[string][]condition{"conditions": append(others, wanted)},
	); err != nil {
		return fmt.Errorf("writing %s: %w", c.Object, err)
	}
	return nil
}

// handOver closes a waiting release's condition for it, so that however late its own guard starts, the next hop waits.
func (g *guard) handOver(ctx context.Context, csv string) error {
	// The list shows it even to an account that may not read it alone.
	all, err := g.cluster.List(ctx, conditionKind, kube.Filter{Namespace: g.Namespace})
	if err != nil {
		return err
	}
	byName := map[string]*operatorCondition{}
	for _, o := range all {
		c, err := kube.Decode[operatorCondition](o)
		if c.Object = o; err == nil {
			byName[o.Metadata.Name] = &c
		}
	}
	own, next := byName[g.CSV], byName[csv]
	switch {
	case own == nil || next == nil:
		return fmt.Errorf("OLM has made no OperatorCondition for %s yet", csv)
	case next.upgradeable() != nil:
		return nil
	}
	err = next.set(ctx, g.cluster.Live, atRest)
	// OLM gives the right only to the new release's accounts. Where those are others, its probe has to do.
	if kube.IsForbidden(err) &&
		slices.ContainsFunc(
			own.Spec.ServiceAccounts,
			func(name string) bool { return !slices.Contains(next.Spec.ServiceAccounts, name) },
		) {
		return nil
	}
	return err
}
