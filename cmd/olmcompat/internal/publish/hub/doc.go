// Package hub holds what the repositories of OperatorHub.io and of OpenShift's
// community catalog have in common. Both keep a package in operators/<package>,
// with a folder for each bundle and the package's settings in ci.yaml.
//
// A [Checkout] reads that folder, runs the hub's checks on each new bundle (a
// [Candidate]), and collects the changes, which it writes all together or not at all.
//
// Where a package has no file-based catalog, the hub builds an index from the
// bundles alone: it takes channels from their annotations and upgrade edges from
// their CSVs. [PlanIndex] chooses the channels and edges to write into each new
// bundle, so that the index comes as close to the matrix as is safe.
package hub
