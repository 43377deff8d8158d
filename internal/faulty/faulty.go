// Package faulty writes small projects that OLM, OpenShift or a mirror refuses,
// each beside a sound twin. Both lint's tests and the real OLMs judge them.
package faulty

import "slices"

// The two releases of every project.
const (
	Old = "1.0.0"
	New = "2.0.0"
)

// Case is one fault.
type Case struct {
	// Name is a DNS label.
	Name string
	// Rule is lint's finding for it, and At is text on the line that the finding points at.
	Rule, At string
	// V0 and V1 say which OLM refuses to take an installed Old to the faulty New, on an
	// API server with no resource of the CRD. Both OLMs take it to the sound twin.
	V0, V1 bool
	// NeedsPods marks a refusal that only shows where pods run, as in OLM v0's unpack job.
	NeedsPods bool
	// OwnNamespace marks a refusal that takes an OperatorGroup for the operator's own namespace.
	OwnNamespace bool

	build func(*project)
}

// Cases returns them all. Those with neither V0 nor V1 are no refusal by OLM itself.
func Cases() []Case { return slices.Concat(hops(), installs(), webhooks(), platforms(), others()) }
