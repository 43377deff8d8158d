package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// Report is the result of [Cluster.Check].
type Report struct {
	Subscriptions []Subscription `json:"subscriptions"`
	// Running holds the versions that were found or given.
	Running []Running `json:"running"`
	// Istio repeats those of Istio. It is nil if no matrix is about that.
	Istio []Istio `json:"istio,omitzero"`
}

// Running is a version of an axis that runs, or that has been asked for.
type Running struct {
	Axis  string `json:"axis"`
	Title string `json:"title"`
	// Version is a version, a line where no more is known, or "" if unknown.
	Version string `json:"version"`
	// Source names the object that tells of it.
	Source string `json:"source"`
}

// Istio is a [Running] of Istio.
type Istio struct {
	Version string `json:"version"`
	Source  string `json:"source"`
}

// Subscription is the verdict on a Subscription or a ClusterExtension.
type Subscription struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Installed and Next are versions, or "" where there is none.
	Installed string `json:"installed"`
	Next      string `json:"next"`
	// Safe is about the upgrade to Next, and with automatic approval about those
	// after it too. Where there is no Next, it is about the present state.
	Safe   bool   `json:"safe"`
	Reason string `json:"reason"`
	// Verdict is the matrix's on the release that Safe is about, with all that runs.
	// An untested one is safe if an open range claims it. It is "" if nothing is installed or planned.
	Verdict axis.Verdict `json:"verdict"`
	// Supported is about the present state, and Present says why.
	Supported bool   `json:"supported"`
	Present   string `json:"present"`
	// Refusals are why OLM will not go through with Next, or with a hop that it makes unasked after that.
	Refusals []preflight.Refusal `json:"refusals"`
	// Advice lists ways out, any one of which will do.
	Advice []string `json:"advice"`

	Kind      string     `json:"kind"`
	Package   string     `json:"package"`
	Channels  []string   `json:"channels"`
	Resources []Resource `json:"resources"`
	// Field is the one in each resource that picks its stream.
	Field string `json:"field"`
	// InstallPlan names the plan that waited for approval when it was checked.
	InstallPlan string `json:"installPlan"`
	// MissingInstallPlan names the deleted plan that the Subscription is stuck on, or is "".
	MissingInstallPlan string `json:"missingInstallPlan"`
	// Approved is set by [Cluster.Approve].
	Approved bool `json:"approved"`
	// Guarded says that the installed release holds back an upgrade that is not safe.
	Guarded bool `json:"guarded"`
	// Hold is why OLM keeps Next pending now, in the operator's words, or "".
	Hold string `json:"hold"`
	// Range is a ClusterExtension's versions, and Capped says that [Cluster.Cap] has just changed it.
	Range  string `json:"range"`
	Capped bool   `json:"capped"`

	plan    *installPlan
	capping *capping
}

// Resource is one of the operator's custom resources.
type Resource struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Version is the value of the field, or "" if that is unset.
	Version string `json:"version"`
}

func (r Resource) String() string { return kube.Describe(r.Kind, r.Namespace, r.Name) }

// Safe reports whether there is a subscription, and every one is safe.
func (r *Report) Safe() bool {
	return len(r.Subscriptions) > 0 &&
		!slices.ContainsFunc(r.Subscriptions, func(s Subscription) bool { return !s.Safe })
}

// String gives the report as text for people.
func (r *Report) String() string {
	var lines []string
	running := slices.Clone(r.Running)
	if running == nil { // a program made the report, with the released fields
		for _, istio := range r.Istio {
			running = append(
				running,
				Running{Title: axis.Builtin(axis.Istio).Title, Version: istio.Version, Source: istio.Source},
			)
		}
	}
	for _, v := range running {
		lines = append(lines, fmt.Sprintf("%s %s (%s)", v.Title, cmp.Or(v.Version, "of unknown version"), v.Source))
	}
	for _, s := range r.Subscriptions {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, s.lines()...)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(diag.Printable(line) + "\n")
	}
	return text.String()
}

func (s Subscription) lines() []string {
	lines := []string{fmt.Sprintf("%s: package %s", kube.Describe(s.Kind, s.Namespace, s.Name), s.Package)}
	if len(s.Channels) > 0 {
		lines[0] += ", channel " + strings.Join(s.Channels, ", ")
	}
	row := func(label, format string, args ...any) {
		lines = append(lines, fmt.Sprintf("  %-10s %s", label, fmt.Sprintf(format, args...)))
	}
	for _, resource := range s.Resources {
		row("resource", "%s, %s %s", resource, cmp.Or(s.Field, matrix.DefaultField), cmp.Or(resource.Version, "unset"))
	}
	if s.Installed == "" {
		row("installed", "%s", s.Present)
	} else {
		row("installed", "%s, %s: %s", s.Installed, either(s.Supported, "supported", "NOT SUPPORTED"), s.Present)
	}
	row(
		"next",
		"%s, %s: %s",
		cmp.Or(s.Next, "none"),
		either(s.Safe, either(s.Verdict == axis.Untested, "safe but untested", "safe"), "NOT SAFE"),
		s.Reason,
	)
	if s.InstallPlan != "" {
		row("plan", "%s %s", s.InstallPlan, either(s.Approved, "is approved", "waits for approval"))
	}
	if s.Hold != "" {
		row("held", "%s", s.Hold)
	}
	if s.Capped {
		row("range", "is now %s", s.Range)
	}
	for i, advice := range s.Advice {
		row(either(i == 0, "advice", "or"), "%s", advice)
	}
	return lines
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
