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
	// Subscriptions holds the result for each Subscription and ClusterExtension.
	Subscriptions []Subscription `json:"subscriptions"`
	// Unmanaged holds the result for each CSV that has no Subscription, if every operator was checked.
	Unmanaged []Subscription `json:"unmanaged"`
	// To is the move that --to asked about. Without one, the answers are about the next upgrades.
	To Goal `json:"to,omitzero"`
	// Catalogs holds the catalogs that were read, if every operator was checked.
	Catalogs []Catalog `json:"catalogs,omitempty"`
	// Running holds the operand and platform versions that were found or given.
	Running []Running `json:"running"`
	// Istio repeats the running versions of Istio, if a matrix is about Istio.
	Istio []Istio `json:"istio,omitzero"`

	// isOfAll is true if every operator was asked about.
	isOfAll, isOfLiveCluster bool
}

// Catalog is a catalog that the answers rest on.
type Catalog struct {
	// OpenShift is the OpenShift version that the catalog is for, or "" on any other Kubernetes.
	OpenShift string `json:"openshift"`
	// Ref is the catalog's path or image.
	Ref string `json:"ref"`
}

// Goal is a move of a whole cluster. Either part may be "".
type Goal struct {
	// OpenShift is the OpenShift version to be ready for, or "".
	OpenShift string `json:"openshift"`
	// OLM is "v1" if the question is about OLM v1, and otherwise "".
	OLM graph.OLM `json:"olm"`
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
	// Axis is the name of the operand or platform, such as "istio".
	Axis string `json:"axis"`
	// Title is its name for people, such as "Istio".
	Title string `json:"title"`
	// Version is the version that runs. It is a minor version if no more is known, and "" if nothing is.
	Version string `json:"version"`
	// Source names the object that shows the version.
	Source string `json:"source"`
}

// Istio is a [Running] version of Istio, without the name of the axis.
type Istio struct {
	// Version is the version of Istio that runs.
	Version string `json:"version"`
	// Source names the object that shows the version.
	Source string `json:"source"`
}

// Subscription is the result for one Subscription or a ClusterExtension.
type Subscription struct {
	// Name is the name of the Subscription, ClusterExtension or CSV.
	Name string `json:"name"`
	// Namespace is its namespace.
	Namespace string `json:"namespace"`
	// Installed is the installed release, or "" if there is none.
	Installed string `json:"installed"`
	// Next is the release that OLM has planned or will choose next, or "" if there is none.
	Next string `json:"next"`
	// Safe is true only if [Subscription.Answer] is "safe".
	Safe bool `json:"safe"`
	// Reason explains the answer.
	Reason string `json:"reason"`
	// Answer is "safe", "unsafe", or "unknown" if something could not be checked. With --to, it is about that move.
	// Otherwise it is about the next upgrade, and any that OLM then makes without approval. If there is no next
	// upgrade, it is about the present state.
	Answer upgrade.Answer `json:"answer"`
	// Verdict is the matrix's verdict on the release that the answer is about, as the supports command gives it. It is
	// "" if nothing is installed or planned.
	Verdict axis.Verdict `json:"verdict"`
	// Supported is true if the installed release supports what runs.
	Supported bool `json:"supported"`
	// Present explains [Subscription.Supported].
	Present string `json:"present"`
	// Refusals says why OLM will refuse the next upgrade, or one that it would then make without approval.
	Refusals []preflight.Refusal `json:"refusals"`
	// Unchecked says what could not be checked about the next upgrade, because the bundles' manifests are missing. If
	// it is not empty, OLM may still refuse an upgrade that is otherwise safe.
	Unchecked []string `json:"unchecked"`
	// Advice lists the possible fixes. Any one of them is enough.
	Advice []string `json:"advice"`
	// Problems holds what is wrong with the installed release. A check of one package lists them only if the answer is
	// not "safe".
	Problems []Problem `json:"problems"`
	// BlockedBy names the other Subscriptions in the namespace whose problems stop this one's upgrades.
	BlockedBy []string `json:"blockedBy"`

	// Kind is the kind of the object, such as "Subscription" or "ClusterExtension".
	Kind string `json:"kind"`
	// Package is the operator's package.
	Package string `json:"package"`
	// Channels holds the channels that it subscribes to.
	Channels []string `json:"channels"`
	// Resources holds the operator's custom resources.
	Resources []Resource `json:"resources"`
	// Matrix names the file or the bundle that the matrix was read from, or is "" if there is none.
	Matrix string `json:"matrix"`
	// Field is the path of the field in each resource that selects its stream.
	Field string `json:"field"`
	// InstallPlan names the InstallPlan that was waiting for approval, or is "".
	InstallPlan string `json:"installPlan"`
	// MissingInstallPlan names the deleted InstallPlan that the Subscription is stuck on, or is "".
	MissingInstallPlan string `json:"missingInstallPlan"`
	// Approved is true if --approve has just approved the InstallPlan.
	Approved bool `json:"approved"`
	// Guarded is true if the installed release has a guard.
	Guarded bool `json:"guarded"`
	// Hold is why an upgrade waits now, in the words of the guard or the operator, or "".
	Hold string `json:"hold"`
	// Range is a ClusterExtension's version range.
	Range string `json:"range"`
	// Capped is true if --cap has just changed the range.
	Capped bool `json:"capped"`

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
	// Kind is the resource's kind.
	Kind string `json:"kind"`
	// Namespace is its namespace.
	Namespace string `json:"namespace"`
	// Name is its name.
	Name string `json:"name"`
	// Version is the stream that it asks for, or "" if the field is unset.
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
