package cluster

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// String returns the report as text for people.
func (r *Report) String() string {
	var lines []string
	for _, v := range r.Running {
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

func (r Resource) String() string { return kube.Describe(r.Kind, r.Namespace, r.Name) }

// lines returns a heading, followed by one labelled row for each fact.
func (s Subscription) lines() []string {
	heading := fmt.Sprintf("%s: package %s", kube.Describe(s.Kind, s.Namespace, s.Name), s.Package)
	if len(s.Channels) > 0 {
		heading += ", channel " + strings.Join(s.Channels, ", ")
	}
	lines := []string{heading}
	row := func(label, format string, args ...any) {
		lines = append(lines, fmt.Sprintf("  %-10s %s", label, fmt.Sprintf(format, args...)))
	}
	for _, resource := range s.Resources {
		row("resource", "%s, %s %s", resource, cmp.Or(s.Field, matrix.DefaultField), cmp.Or(resource.Version, "unset"))
	}
	switch {
	case s.Installed == "":
		row("installed", "%s", s.Present)
	case s.Supported:
		row("installed", "%s, supported: %s", s.Installed, s.Present)
	default:
		row("installed", "%s, NOT SUPPORTED: %s", s.Installed, s.Present)
	}
	row("next", "%s, %s: %s", cmp.Or(s.Next, "none"), s.safety(), s.Reason)
	if s.Safe && len(s.Unchecked) > 0 {
		row("unchecked", "%s", strings.Join(s.Unchecked, "; "))
	}
	switch {
	case s.InstallPlan == "":
	case s.Approved:
		row("plan", "%s is approved", s.InstallPlan)
	default:
		row("plan", "%s waits for approval", s.InstallPlan)
	}
	if s.Hold != "" {
		row("held", "%s", s.Hold)
	}
	if s.Capped {
		row("range", "is now %s", s.Range)
	}
	label := "advice"
	for _, advice := range s.Advice {
		row(label, "%s", advice)
		label = "or"
	}
	return lines
}

func (s Subscription) safety() string {
	switch {
	case !s.Safe:
		return "NOT SAFE"
	case s.Verdict == axis.Untested:
		return "safe but untested"
	}
	return "safe"
}
