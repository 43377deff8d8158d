package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// maxMessageBytes keeps a condition within the API server's limit, whatever a table or the cluster says.
const maxMessageBytes = 4096

// decision is what the Upgradeable condition should say.
type decision struct {
	condition
	// eventTarget is the CSV on which to record an Event, or nil if the decision does not merit one.
	eventTarget *kube.Object
	// retryCause, if set, is why the decision must be made again even if no watched object changes.
	retryCause error
}

// decide holds the upgrade unless every waiting release is known to support the cluster. markerErr, which may
// be nil, says why the marker is not up to date.
func (g *guard) decide(ctx context.Context, csvs releases, markerErr error) decision {
	d := decision{condition: idleCondition}
	for _, next := range csvs.waiting {
		var notReady error
		if matrix.GuardIn(next.table()).Runs.IsEnabled() {
			notReady = g.blockSuccessor(ctx, next.object.Metadata.Name)
		}
		// Once the release ran, such a marker would make the namespace's resolution fail.
		if errors.Is(markerErr, errMarkerConflicts) {
			notReady = errors.Join(notReady, markerErr)
		}
		d = g.evaluate(ctx, csvs.own, next)
		if d.Status == statusTrue && notReady != nil {
			// OLM takes a moment to create the new release's condition and RBAC, so this merits no Event.
			subject := fmt.Sprintf("The upgrade to %s", next.Spec.Version)
			cause := "its own guard cannot be set up yet: " + notReady.Error()
			return decision{condition: g.hold(subject, reasonCannotTell, cause), retryCause: notReady}
		}
		d.eventTarget = &next.object
		d.retryCause = errors.Join(d.retryCause, notReady)
		if d.Status != statusTrue {
			break
		}
	}
	return d
}

// hold returns a condition that blocks an upgrade, and says why and how to go on.
func (g *guard) hold(subject, reason, cause string, advice ...string) condition {
	message := fmt.Sprintf("%s waits: %s.", subject, cause)
	if len(advice) > 0 {
		message += " It goes on by itself if you " + strings.Join(advice, "; or ") + "."
	}
	if len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes], "") + "..."
	}
	message += " To upgrade anyway: " + olmobject.OverrideCommand(g.Namespace, g.CSV)
	return condition{Status: statusFalse, Reason: reason, Message: message}
}

// evaluate decides on the upgrade from one release to another, by their guard tables.
func (g *guard) evaluate(ctx context.Context, own, next *release) decision {
	subject := fmt.Sprintf("The upgrade from %s to %s", own.Spec.Version, next.Spec.Version)
	from, ownTable, ownErr := own.parse()
	to, nextTable, nextErr := next.parse()
	if err := cmp.Or(nextErr, ownErr); err != nil {
		return decision{condition: g.hold(subject, reasonCannotTell, err.Error()+", so it cannot be checked")}
	}
	subscription, err := g.subscriptionOf(ctx, nextTable.Package)
	if err != nil {
		return decision{condition: g.hold(subject, reasonCannotTell, err.Error()), retryCause: err}
	}
	state, observations, err := g.readState(ctx, nextTable, own, subscription, nextTable.Migrations(from, to))
	waiting := graph.Release{Name: next.object.Metadata.Name, Version: to}
	j := judge(ownTable, nextTable, state, observations, waiting, subscription)
	if j.answer != upgrade.Safe {
		return decision{condition: g.hold(subject, j.reason, j.text, j.advice...), retryCause: err}
	}
	message := fmt.Sprintf("%s may go ahead: %s.", subject, j.text)
	return decision{condition: condition{Status: statusTrue, Reason: j.reason, Message: message}}
}

// publish writes a decision to the condition and announces it, unless the condition already says the same.
func (g *guard) publish(ctx context.Context, d decision) error {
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
	if d.eventTarget == nil {
		g.log.Info(d.Message, "upgradeable", d.Status, "reason", d.Reason)
		return d.retryCause
	}
	return errors.Join(d.retryCause, g.announce(ctx, *d.eventTarget, d.condition))
}
