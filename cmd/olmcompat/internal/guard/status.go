package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// holdStatus is what a Subscription should say of a hold.
type holdStatus struct {
	subscription kube.Object
	// held is set if a release waits, and unknown if there is no way to tell.
	held    *condition
	unknown error
	// isBackstop is true if the backstop holds the release. That hold has its own Event already.
	isBackstop bool
}

// condition returns the Subscription's condition, or nil if nothing waits.
func (s holdStatus) condition() *condition {
	switch {
	case s.held != nil:
		return &condition{Status: statusTrue, Reason: s.held.Reason, Message: s.held.Message}
	case s.unknown != nil:
		message := "OLM passes over the releases that do not suit this cluster. It is not known whether one waits: "
		return &condition{Status: statusUnknown, Reason: reasonCannotTell, Message: message + s.unknown.Error() + "."}
	}
	return nil
}

// subscriptionStatus is the part of a Subscription's status that the guard writes. OLM's conditions stay as they are.
type subscriptionStatus struct {
	CurrentCSV  string            `json:"currentCSV,omitempty"`
	LastUpdated string            `json:"lastUpdated"`
	Conditions  []json.RawMessage `json:"conditions"`
}

// publishStatus writes a hold on the Subscription, in the log and in an Event. If the marker has changed, it also
// makes OLM resolve again, which any write to the Subscription does.
func (g *guard) publishStatus(ctx context.Context, s holdStatus) error {
	decoded, err := kube.Decode[struct{ Status subscriptionStatus }](s.subscription)
	if err != nil {
		return err
	}
	status, wanted := decoded.Status, s.condition()
	if status.CurrentCSV != g.CSV && !s.isBackstop {
		wanted = nil // OLM has an upgrade to make first.
	}
	var current *condition
	others := slices.DeleteFunc(status.Conditions, func(raw json.RawMessage) bool {
		var c condition
		isOwn := json.Unmarshal(raw, &c) == nil && c.Type == installed.HoldCondition
		if isOwn {
			current = &c
		}
		return isOwn
	})
	isSame := current == nil && wanted == nil || current != nil && wanted != nil && current.saysSameAs(*wanted)
	lookIsDue := len(g.looksDue) > 0 && !time.Now().Before(g.looksDue[0])
	if isSame && !lookIsDue {
		return nil
	}
	// OLM writes this time in whole seconds. A fraction makes sure that the patch changes it.
	patch := subscriptionStatus{LastUpdated: time.Now().UTC().Format(time.RFC3339Nano), Conditions: others}
	if wanted != nil {
		raw, _ := json.Marshal(wanted.following(current, installed.HoldCondition)) // Strings always encode.
		patch.Conditions = append(patch.Conditions, raw)
	}
	if err := kube.PatchStatus(ctx, g.cache.Client, s.subscription.Ref(), patch); errors.Is(err, kube.ErrChanged) {
		return nil // The watch brings the change, and with it another try.
	} else if err != nil {
		return fmt.Errorf("writing the status of %s: %w", s.subscription, err)
	}
	if lookIsDue {
		g.looksDue = g.looksDue[1:]
	}
	// OLM sometimes overwrites the condition, and putting it back is no news.
	if wanted == nil || wanted.Message == g.lastHold || s.isBackstop {
		return nil
	}
	g.lastHold = wanted.Message
	if s.held == nil {
		g.log.Warn(wanted.Message)
		return nil
	}
	return g.announce(ctx, s.subscription, *s.held)
}

// announce logs a decision, and records it as an Event about an object.
func (g *guard) announce(ctx context.Context, about kube.Object, c condition) error {
	g.log.Info(c.Message, "upgradeable", c.Status, "reason", c.Reason)
	event := kube.Event{
		Type:       "Warning",
		Reason:     c.Reason,
		Action:     "Upgrade",
		Note:       c.Message,
		Controller: "olmcompat-guard",
		Instance:   g.CSV,
	}
	if c.Status == statusTrue {
		event.Type = "Normal"
	}
	return g.cache.CreateEvent(ctx, about, event)
}
