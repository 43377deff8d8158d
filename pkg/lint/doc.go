// Package lint finds the users whom a catalog will break, before it ships.
//
// opm validate checks that a catalog is well formed. This package checks that too, and then follows
// every upgrade as OLM v0 and OLM v1 will make it. It finds who is stuck, who is moved to a lower
// version, whose upgrade OLM refuses, and who loses the value of spec.version, the CRD version or
// the operand version that they depend on. Given the published catalog, it also finds what the new
// one takes away.
//
// [Run] lints an existing catalog, or the catalogs that some matrices generate, or a catalog
// against its matrices. It reads the upgrade edges as they are written and shares no logic with
// the generator, so it checks the generator as well.
//
// One cause gives one finding, however many releases or catalogs it affects. [Rules] lists the kinds
// of finding. There are two ways to suppress one: a waiver in [WaiversFile] accepts a finding for a
// stated reason, and the baseline in [BaselineFile] records old findings so that only new ones count.
package lint
