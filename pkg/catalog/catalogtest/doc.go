// Package catalogtest builds projects and catalogs in memory, for tests.
//
// A real project needs a folder of manifests for every release. A test of channels or upgrade edges needs
// only version numbers, so [Project] takes a few lines of a matrix and a list of versions, and makes up the
// smallest bundles that OLM accepts. It reads no files.
package catalogtest
