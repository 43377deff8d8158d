package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

var operatorConditionKind = kube.Kind{Group: installed.OLMGroup, Name: "OperatorCondition"}

const (
	typeUpgradeable = "Upgradeable"
	statusTrue      = "True"
	statusFalse     = "False"
	statusUnknown   = "Unknown"

	// reasonPrefix tells the guard's conditions from those that the operator sets.
	reasonPrefix     = "Guard"
	reasonWatching   = reasonPrefix + "Watching"
	reasonHeld       = reasonPrefix + "Held"
	reasonCannotTell = reasonPrefix + "CannotTell"
	reasonPassed     = reasonPrefix + "Passed"
)

// condition is an entry in an OperatorCondition's or a Subscription's list of conditions.
type condition struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message"`
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
	ObservedGeneration int64  `json:"observedGeneration,omitempty"`
}

// idleCondition is the Upgradeable condition while no release is waiting.
var idleCondition = condition{
	Status:  statusFalse,
	Reason:  reasonWatching,
	Message: "olmcompat's guard lets an upgrade through once it has checked the new release against this cluster.",
}

func (c *condition) saysSameAs(other condition) bool {
	return c.Status == other.Status && c.Reason == other.Reason && c.Message == other.Message
}

// following returns the condition with a type, and with the time at which its status last changed. old may be nil.
func (c *condition) following(old *condition, conditionType string) condition {
	next := *c
	next.Type, next.LastTransitionTime = conditionType, time.Now().UTC().Format(time.RFC3339)
	if old != nil && old.Status == c.Status {
		next.LastTransitionTime = old.LastTransitionTime
	}
	return next
}

// isHeldByOperator reports whether the operator itself has blocked upgrades. The guard must not undo that.
func (c *condition) isHeldByOperator() bool {
	return c.Status == statusFalse && !strings.HasPrefix(c.Reason, reasonPrefix)
}

func isUpgradeable(c condition) bool { return c.Type == typeUpgradeable }

func findUpgradeable(conditions []condition) *condition {
	if i := slices.IndexFunc(conditions, isUpgradeable); i >= 0 {
		return &conditions[i]
	}
	return nil
}

// operatorCondition is the object that OLM creates for each CSV, under the same name. The operator
// writes conditions to its spec, and OLM copies them to its status.
type operatorCondition struct {
	object kube.Object

	Spec struct {
		ServiceAccounts       []string
		Conditions, Overrides []condition
	}
	Status struct{ Conditions []condition }
}

func decodeOperatorCondition(o kube.Object) (*operatorCondition, error) {
	c, err := kube.Decode[operatorCondition](o)
	c.object = o
	return &c, err
}

func getOperatorCondition(ctx context.Context, client *kube.Client, of Operator) (*operatorCondition, error) {
	o, err := client.Get(ctx, operatorConditionKind, of.Namespace, of.CSV)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", kube.Describe(operatorConditionKind.Name, of.Namespace, of.CSV), err)
	}
	return decodeOperatorCondition(o)
}

// upgradeable returns the Upgradeable condition in the spec, or nil.
func (c *operatorCondition) upgradeable() *condition { return findUpgradeable(c.Spec.Conditions) }

// isOverridden reports whether an administrator lets the next upgrade go ahead, whatever the condition says.
func (c *operatorCondition) isOverridden() bool {
	override := findUpgradeable(c.Spec.Overrides)
	return override != nil && override.Status == statusTrue
}

// setUpgradeable writes the Upgradeable condition, and keeps the others.
func (c *operatorCondition) setUpgradeable(ctx context.Context, client *kube.Client, wanted condition) error {
	wanted = wanted.following(c.upgradeable(), typeUpgradeable)
	others := slices.DeleteFunc(slices.Clone(c.Spec.Conditions), isUpgradeable)
	spec := map[string][]condition{"conditions": append(others, wanted)}
	if err := kube.Patch(ctx, client, c.object.Ref(), spec, nil); err != nil {
		return fmt.Errorf("writing %s: %w", c.object, err)
	}
	return nil
}

// blockSuccessor sets Upgradeable to false for a CSV that is still waiting. The upgrade after that one
// is then held, however late the new release's own guard starts.
func (g *guard) blockSuccessor(ctx context.Context, csv string) error {
	// The guard may list all OperatorConditions, but get only its own.
	objects, err := g.cache.List(ctx, operatorConditionKind, kube.Filter{Namespace: g.Namespace})
	if err != nil {
		return err
	}
	byName := map[string]*operatorCondition{}
	for _, o := range objects {
		if c, err := decodeOperatorCondition(o); err == nil {
			byName[o.Metadata.Name] = c
		}
	}
	own, next := byName[g.CSV], byName[csv]
	switch {
	case own == nil || next == nil:
		return fmt.Errorf("OLM has made no OperatorCondition for %s yet", csv)
	case next.upgradeable() != nil:
		return nil
	}
	err = next.setUpgradeable(ctx, g.cache.Client, idleCondition)
	// OLM lets only the new release's service accounts write its condition. If the release has changed
	// its accounts, this guard will never be allowed to, and the new guard's startup probe has to suffice.
	accountsChanged := slices.ContainsFunc(own.Spec.ServiceAccounts, func(name string) bool {
		return !slices.Contains(next.Spec.ServiceAccounts, name)
	})
	if apierrors.IsForbidden(err) && accountsChanged {
		return nil
	}
	return err
}
