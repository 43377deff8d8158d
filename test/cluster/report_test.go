package cluster

import (
	"encoding/json"
	"testing"
)

// checkReport is the part of the output of "olmcompat check --format=json" that the tests read.
type checkReport struct {
	Subscriptions []subscriptionReport `json:"subscriptions"`
}

// subscriptionReport is what check says about one Subscription.
type subscriptionReport struct {
	Namespace string   `json:"namespace"`
	Installed string   `json:"installed"`
	Supported bool     `json:"supported"`
	Next      string   `json:"next"`
	Safe      bool     `json:"safe"`
	Reason    string   `json:"reason"`
	Advice    []string `json:"advice"`
	Approved  bool     `json:"approved"`
	Guarded   bool     `json:"guarded"`
	Hold      string   `json:"hold"`
}

func decodeReport(t testing.TB, result commandResult) checkReport {
	t.Helper()
	var report checkReport
	if err := json.Unmarshal([]byte(result.stdout), &report); err != nil {
		t.Fatalf("check printed no report (%v): %s", err, result)
	}
	return report
}

// decodeOnlySubscription decodes a report that must be about exactly one Subscription.
func decodeOnlySubscription(t testing.TB, result commandResult) subscriptionReport {
	t.Helper()
	report := decodeReport(t, result)
	if len(report.Subscriptions) != 1 {
		t.Fatalf("want a report on one Subscription, got %s", result)
	}
	return report.Subscriptions[0]
}
