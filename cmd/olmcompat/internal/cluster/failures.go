package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// failure is something that OLM reports as failed.
type failure struct {
	text string
	// advice says how to make OLM go on once the cause is mended. It is "" if OLM does that by itself.
	advice string
}

// condition is an entry in the status.conditions of any of OLM's objects.
type condition struct {
	Type, Reason, Message string
	Status                kube.Scalar
	ObservedGeneration    int64
}

// holds also accepts a condition whose status is unknown, or left out of a dump.
func (c condition) holds() bool { return !strings.EqualFold(string(c.Status), "False") }

// withDetails appends what OLM says about an object to a sentence, on one line.
func withDetails(text, reason, message string) string {
	if reason != "" {
		text += " (" + reason + ")"
	}
	if message != "" {
		text += ": " + strings.Join(strings.Fields(message), " ")
	}
	return text
}

func (in *installation) addFailure(text, advice string) {
	in.failures = append(in.failures, failure{text, advice})
}

// noteCSV records a CSV, which may be nil, that has failed or cannot start.
func (in *installation) noteCSV(name string, csv *installed.CSV) {
	switch {
	case csv == nil:
	case csv.Status.Phase == "Failed":
		in.addFailure(withDetails("CSV "+name+" has failed", csv.Status.Reason, csv.Status.Message), "")
	case csv.Status.Phase == "Pending" && csv.Status.Reason == "RequirementsNotMet":
		// Every install passes through this for a moment, so it is not known to be a failure.
		text := "cannot tell whether CSV " + name + " will start, as it is pending"
		in.addUnknown("%s", withDetails(text, csv.Status.Reason, csv.Status.Message))
	}
}

// noteSubscription records the failures that a Subscription and its plan, which may be nil, show.
func (in *installation) noteSubscription(sub subscriptionObject, plan *installPlan) {
	if plan.hasFailed() {
		text := "InstallPlan " + plan.Metadata.Name + " has failed"
		cause := condition{Message: plan.Status.Message}
		if i := slices.IndexFunc(plan.Status.Conditions, func(c condition) bool { return !c.holds() }); i >= 0 {
			cause = plan.Status.Conditions[i]
		}
		advice := fmt.Sprintf("delete InstallPlan %s, so that OLM plans again", plan.Metadata.Name)
		in.addFailure(withDetails(text, cause.Reason, cause.Message), advice)
	}
	for _, c := range sub.Status.Conditions {
		// OLM leaves this condition in place for a moment after it has made a new plan.
		planFailed := c.Type == "InstallPlanFailed" && plan == nil
		if c.holds() && (c.Type == "ResolutionFailed" || c.Type == "BundleUnpackFailed" || planFailed) {
			in.addFailure(withDetails("the Subscription has the condition "+c.Type, c.Reason, c.Message), "")
		}
	}
	if sub.Status.State == "UpgradeFailed" && len(in.failures) == 0 {
		in.addFailure("the Subscription is in the state UpgradeFailed", "")
	}
}

// noteExtension records the failures that a ClusterExtension shows.
func (in *installation) noteExtension(ext extension) {
	for _, c := range ext.Status.Conditions {
		isAboutOldSpec := c.ObservedGeneration > 0 && c.ObservedGeneration < in.Metadata.Generation
		switch {
		case isAboutOldSpec:
		case c.Type == progressing && (c.Reason == "Retrying" || c.Reason == "Blocked"):
			in.addFailure(withDetails("the ClusterExtension makes no progress", c.Reason, c.Message), "")
		case c.Type == "Installed" && c.Reason == "Failed" && in.installed != nil:
			in.addFailure(withDetails("the ClusterExtension's installation has failed", "", c.Message), "")
		}
	}
}

// progressing is the condition in which OLM v1 says how it fares with a ClusterExtension's present spec.
const progressing = "Progressing"

// adviseOnFailures adds what it takes for OLM to go on after a failure.
func (in *installation) adviseOnFailures(s *Subscription) {
	for _, f := range in.failures {
		if f.advice != "" {
			s.Advice = installed.AdviseAfterwards(s.Advice, f.advice)
		}
	}
}
