// Package resolver runs OLM v0's own resolver, in-process, against the catalogs
// that olmcompat generates, and compares its upgrades with the predicted ones.
// It also tries the output of mirror on that resolver, on opm and on oc-mirror's filter.
package resolver
