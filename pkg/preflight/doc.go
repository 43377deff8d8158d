// Package preflight predicts whether OLM installs a bundle, and whether it completes an upgrade
// that it has chosen.
//
// A catalog only tells OLM which bundle to take. OLM then unpacks the bundle, checks it and has the
// API server apply it, and each of these steps can fail. This package makes the same checks without
// a cluster, and returns each problem as a [Refusal].
//
// The two OLMs differ. OLM v1 compares each CRD with the one on the cluster, and refuses any change
// that it cannot prove safe. OLM v0 only validates the stored resources against the new schema, so
// there the answer depends on the cluster. A Refusal lists the OLMs that refuse it on every cluster.
//
// Make one [Checker] for each package with [NewChecker], and give it the package's bundles if you have
// them. Most checks need a bundle's manifests, which a catalog holds only in olm.bundle.object
// properties. With olm.csv.metadata alone, a Checker sees little more than install modes, API versions
// and images, so the absence of refusals proves less. [Checker.HasManifests] tells the two apart, and
// [Checker.Unreadable] names what could not be read. Package upgrade combines all this into one answer.
package preflight
