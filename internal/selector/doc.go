// Package selector is the root module's copy of pkg/selector.
//
// That package is a module of its own, so that it cannot raise an operator's
// go.mod, and a module that is to be installed with "go install" cannot
// require it through a replace. Change the original, then run go generate.
package selector

//go:generate go test -run TestCopyIsCurrent . -update
