// Package faulty writes small projects for tests. Each has one fault for which OLM, OpenShift or an
// image mirror refuses it, and a sound twin that differs only in that fault. Lint's tests check that
// it reports each fault, and the cluster tests check that the real OLMs refuse the same ones.
package faulty

import "slices"

// Every project has these two releases.
const (
	Old = "1.0.0"
	New = "2.0.0"
)

// Case describes one fault, and how to write a project with or without it.
type Case struct {
	// Name is a DNS label, so that tests can name packages and namespaces after it.
	Name string
	// Rule is the lint rule that reports the fault, and At is text on the line that it points at.
	Rule, At string
	// V0 and V1 say which OLM refuses to upgrade from Old to the faulty New, in a cluster that has no
	// custom resource of the operator. Both OLMs upgrade to the sound twin.
	V0, V1 bool
	// NeedsPods is set if the refusal only shows where pods run, as in OLM v0's unpack job.
	NeedsPods bool
	// OwnNamespace is set if the refusal needs an OperatorGroup that targets the operator's own namespace.
	OwnNamespace bool
	// Accepted is set if both OLMs install the faulty release, although one might expect a refusal.
	Accepted bool
	// HasDependencies is set if even the sound twin has a dependency. OLM v1 takes none, so the case is only for v0.
	HasDependencies bool
	// PassedOver is set if OLM v0 stays on Old and says nothing. It gives its reason only if asked for New by name.
	PassedOver bool

	// build edits two sound releases into the faulty project or its twin.
	build func(*project)
}

// Cases returns every case. One that has neither V0 nor V1 is a fault that OLM itself lets through,
// or that takes a platform or a catalog which the cluster tests lack.
func Cases() []Case {
	return slices.Concat(
		upgradeFaults(), installFaults(), webhookFaults(), dependencyFaults(), platformFaults(), contentFaults(),
	)
}
