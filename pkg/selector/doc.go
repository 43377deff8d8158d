// Package selector resolves a custom resource's spec.version inside an operator.
//
// An operator release can often install more than one version of its operand.
// Each choice is a stream: a name that a user puts in spec.version, the images to
// run for it, and the versions of the operand that it works with. This lets an
// operator with a single stable channel serve users who must stay on an older operand.
//
// 'olmcompat sync' writes a release's streams as a [Table], in Go, YAML or JSON.
// The operator calls [Table.Resolve] at the start of Reconcile, before it removes
// anything. It gets either the images to run, or an error that tells the user
// what to choose instead and is short enough for a status condition.
//
// This package is a module of its own that needs only the standard library of
// Go 1.16, so importing it raises no version in an operator's go.mod.
package selector
