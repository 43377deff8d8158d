// Package catalog builds OLM file-based catalogs from a compatibility matrix and its bundles.
//
// A release pipeline takes three steps. [Load] reads the bundles that a matrix names into a [Project].
// [Project.Build] makes one catalog for each target, which is usually an OpenShift version. [Write] puts the
// catalogs on disk, or [Drift] reports how the files that are already there differ from them.
//
// # Upgrade edges
//
// The matrix decides which releases are in each channel, and this package links them. Each entry replaces
// the one before it, and its skipRange holds every lower version that the matrix allows to upgrade to it.
// OLM v0 and OLM v1 choose the same upgrade from such edges.
//
// # Guarantees
//
// Under both versions of OLM, a built catalog has these properties. Build returns an error rather than a
// catalog that lacks one.
//
//   - opm accepts it.
//   - No channel installs a withdrawn release, and the channel of an operand version installs only releases
//     that support that version.
//   - Every member of a channel can upgrade to its head. So can every other release below the head, unless
//     the matrix's gates or jumps forbid it.
//   - No upgrade bypasses a gate, which is a release that everyone must pass through.
//   - Adding a release takes no upgrade path away.
//   - The same input gives the same bytes.
//
// # Published catalogs
//
// If the matrix has the key published, Build starts from those catalogs and only adds to them. Published
// entries stay as they are, faults included, and the guarantees hold only for what is added.
package catalog
