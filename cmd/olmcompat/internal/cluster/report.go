package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Report is the result of [Cluster.Check].
type Report struct {
	Subscriptions []Subscription `json:"subscriptions"`
	// Unmanaged holds the CSVs that have no Subscription. They are looked for only with [Options.All].
	Unmanaged []Subscription `json:"unmanaged"`
	// To is the move that the answers are about. If it is zero, they are about the next upgrades.
	To Goal `json:"to,omitzero"`
	// Catalogs holds those that were read with [Options.All], by OpenShift.
	Catalogs []Catalog `json:"catalogs,omitempty"`
	// Running holds the versions that were found or given.
	Running []Running `json:"running"`
	// Istio repeats the versions of Istio, for scripts that read that key. It is nil if no matrix has that axis.
	Istio []Istio `json:"istio,omitzero"`

	// isOfAll is true if every operator was asked about.
	isOfAll, isOfLiveCluster bool
}

// Catalog is a catalog that the answers rest on.
type Catalog struct {
	// OpenShift is "" on any other Kubernetes.
	OpenShift string `json:"openshift"`
	// Ref is its path or image.
	Ref string `json:"ref"`
}

// Goal is a move of a whole cluster. Either part may be "".
type Goal struct {
	OpenShift string    `json:"openshift"`
	OLM       graph.OLM `json:"olm"`
}

func (g Goal) String() string {
	var parts []string
	if g.OpenShift != "" {
		parts = append(parts, "OpenShift "+g.OpenShift)
	}
	if g.OLM != "" {
		parts = append(parts, "OLM "+string(g.OLM))
	}
	return strings.Join(parts, " and ")
}

// Running is a version of an axis that runs, or that has been asked for.
type Running struct {
	Axis  string `json:"axis"`
	Title string `json:"title"`
	// Version is a version, a line where no more is known, or "" if unknown.
	Version string `json:"version"`
	// Source names the object that shows it.
	Source string `json:"source"`
}

// Istio is a [Running] version of Istio, without the name of the axis.
type Istio struct {
	Version string `json:"version"`
	Source  string `json:"source"`
}

// Subscription is the result for one Subscription or a ClusterExtension.
type Subscription struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Installed and Next are versions, or "" where there is none.
	Installed string `json:"installed"`
	Next      string `json:"next"`
	// Safe is about the upgrade to Next, and with automatic approval about those
	// after it too. Where there is no Next, it is about the present state.
	// If the report has a goal, it is about that move instead.
	Safe   bool   `json:"safe"`
	Reason string `json:"reason"`
	// Answer tells what is known to be unsafe from what could not be established. Safe is true only if it is safe.
	Answer upgrade.Answer `json:"answer"`
	// Verdict is the matrix's verdict on the release that Safe is about, given all that runs. An untested
	// release is safe if an open range covers it. Verdict is "" if nothing is installed or planned.
	Verdict axis.Verdict `json:"verdict"`
	// Supported is about the present state, and Present says why.
	Supported bool   `json:"supported"`
	Present   string `json:"present"`
	// Refusals says why OLM will refuse Next, or an upgrade that it would make after that without asking.
	Refusals []preflight.Refusal `json:"refusals"`
	// Unchecked says what could not be checked about Next, because manifests are not at hand.
	Unchecked []string `json:"unchecked"`
	// Advice lists the possible fixes. Any one of them is enough.
	Advice []string `json:"advice"`
	// Problems are about the installed release. BlockedBy names the other Subscriptions of the namespace
	// whose problems stop its upgrades.
	Problems  []Problem `json:"problems"`
	BlockedBy []string  `json:"blockedBy"`

	Kind      string     `json:"kind"`
	Package   string     `json:"package"`
	Channels  []string   `json:"channels"`
	Resources []Resource `json:"resources"`
	// Matrix names the file or the bundle that the matrix was read from, or is "" if there is none.
	Matrix string `json:"matrix"`
	// Field is the path of the field in each resource that selects its stream.
	Field string `json:"field"`
	// InstallPlan names the plan that waited for approval when it was checked.
	InstallPlan string `json:"installPlan"`
	// MissingInstallPlan names the deleted plan that the Subscription is stuck on, or is "".
	MissingInstallPlan string `json:"missingInstallPlan"`
	// Approved is set by [Cluster.Approve].
	Approved bool `json:"approved"`
	// Guarded says that the installed release holds back an upgrade that is not safe.
	Guarded bool `json:"guarded"`
	// Hold is why an upgrade waits now, in the words of the guard or the operator, or "".
	Hold string `json:"hold"`
	// Range is a ClusterExtension's version range. Capped is true if [Cluster.Cap] has just changed it.
	Range  string `json:"range"`
	Capped bool   `json:"capped"`

	// unknowns holds what could not be established while the problems were looked for.
	unknowns []string
	// safePlan is the plan for [Cluster.Approve] to approve, or nil.
	safePlan *installPlan
	// proposedCap is the bound for [Cluster.Cap] to write, or nil.
	proposedCap *versionCap
}

// conclude sets the answer and its reason. It can only make an earlier answer worse.
func (s *Subscription) conclude(answer upgrade.Answer, reason string) {
	s.Answer = answer.And(cmp.Or(s.Answer, upgrade.Safe))
	s.Safe = s.Answer == upgrade.Safe
	s.Reason = reason
	s.safePlan = nil
}

// Resource is one of the operator's custom resources.
type Resource struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Version is the value of the field, or "" if that is unset.
	Version string `json:"version"`
}

// Safe reports whether every operator is safe, and has no problem.
func (r *Report) Safe() bool { return r.answer() == upgrade.Safe }

func (r *Report) answer() upgrade.Answer {
	answer := upgrade.Safe
	// Only a live cluster can show that it has no operators. A dump may have left them out.
	if len(r.Subscriptions) == 0 && (r.To == Goal{} || !r.isOfLiveCluster) {
		answer = upgrade.Unknown
	}
	for _, s := range slices.Concat(r.Subscriptions, r.Unmanaged) {
		answer = answer.And(s.overall())
	}
	return answer
}

// overall is like Answer, but counts every problem, also one that a safe upgrade is about to end.
func (s Subscription) overall() upgrade.Answer {
	if len(s.Problems) > 0 {
		return upgrade.Unsafe
	}
	return cmp.Or(s.Answer, upgrade.Unknown)
}

// newReport returns a report that has the running versions, and no subscriptions yet.
func newReport(observations []installed.Observation) *Report {
	report := &Report{Subscriptions: []Subscription{}, Unmanaged: []Subscription{}, Running: []Running{}}
	for _, o := range observations {
		isIstio := o.Name == axis.Istio
		if isIstio && report.Istio == nil {
			report.Istio = []Istio{}
		}
		for _, instance := range o.Found {
			version := instance.Version.String()
			report.Running = append(report.Running, Running{o.Name, o.Title, version, instance.Source})
			if isIstio {
				report.Istio = append(report.Istio, Istio{version, instance.Source})
			}
		}
	}
	return report
}
