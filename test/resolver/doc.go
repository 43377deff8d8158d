// Package resolver runs OLM v0's own resolver, in-process, against the catalogs
// that olmcompat generates, and compares its upgrades with the predicted ones.
package resolver
