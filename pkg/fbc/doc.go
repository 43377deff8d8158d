// Package fbc reads and writes OLM's file-based catalogs.
//
// A catalog is a stream of YAML or JSON objects, in any number of files. Each
// operator package has one olm.package, an olm.bundle for each release, and an
// olm.channel for each channel. A channel's entries carry the upgrade edges. An
// optional olm.deprecations marks what users should move away from.
//
// The types here hold those objects as they were written, valid or not, each with
// the file and line that it came from. Package lint says whether they make sense
// together, and package graph says what OLM does with them.
//
// [Read] reads the same files as opm, but continues after a problem and reports
// what opm would silently ignore, such as a misspelt key. [Load] is for callers that
// just need the catalog. [Write] produces the same bytes as opm.
//
// OpenShift needs a catalog for each of its minor versions, and projects keep them
// side by side as <target>/<package>. [Catalog.Targets] separates them.
package fbc
