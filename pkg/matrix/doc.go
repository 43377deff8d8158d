// Package matrix reads a compatibility matrix and answers questions about it.
//
// A [Matrix] is a YAML or JSON file that belongs to one OLM package. It says which
// releases of the operator work with which versions of other software. Each such
// piece of software is an axis (see package axis). The first axis is the operand,
// which is what the operator manages. Kubernetes and OpenShift are always axes too.
// [Load] reads a matrix, and reports all of its problems at once.
//
// # Support rows and verdicts
//
// A [Support] row says that some releases work with some versions of one or more axes:
//
//	support:
//	  - {postgres: "15..17", operator: "2.0"}
//	  - {postgres: "15..18", operator: "2.1"}
//	  - {kubernetes: "1.32..1.34", operator: "2.0+"}
//
// Rows that name the same axes form a group. A release needs one matching row in
// every group, so here it needs a postgres row and a kubernetes row.
//
// [Matrix.SupportOf] collects the rows of one release, and [ReleaseSupport.Evaluate]
// gives the verdict on the versions that run in a cluster. Every olmcompat command
// gets its verdicts there. To ask about many releases, use an [Evaluator].
//
// # Streams
//
// Many operators let a user choose what to install in a field of a custom resource,
// usually spec.version. Each value of that field is a [Stream], with its own images and
// its own operand versions. The support rows describe a release while the field is unset.
//
// # Channels and targets
//
// A matrix does not list the members of a channel. It has rules such as "pg-{postgres}",
// from which [Matrix.ChannelsOf] makes one channel for each line of PostgreSQL, with
// the releases that support it. A subscriber is then never upgraded to a release that
// has dropped their PostgreSQL. A [Target] is one catalog to generate, usually for one
// OpenShift version, and [Matrix.ReleasesIn] says which releases belong in it.
//
// A matrix knows releases only by their versions, and this package reads no bundles.
// Package catalog combines the two.
package matrix
