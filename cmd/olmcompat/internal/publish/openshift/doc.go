// Package openshift writes packages into a checkout of OpenShift's community
// catalog, redhat-openshift-ecosystem/community-operators-prod.
//
// That repository takes file-based catalogs, so every channel, edge and
// deprecation of the matrix is published as generated:
//
//	operators/<package>/<version>/          each bundle, from which the hub builds an image
//	operators/<package>/ci.yaml             which template makes which catalog
//	operators/<package>/catalog-templates/  basic templates
//	catalogs/v4.NN/<package>/catalog.yaml   the rendered catalogs
//
// It takes a release in two pull requests, since a catalog may only name an
// image that exists: first one bundle, and once that is merged, the catalogs.
//
// A package is written in one of three ways. If its matrix has no key published,
// its templates and catalogs are generated whole (generate.go). If it has, the
// package is adopted: the checkout's catalogs and templates are edited in place, and
// only where the matrix adds to them (adopt.go). An adopted package that has no
// catalogs keeps its channels and edges in its bundles, as on OperatorHub.io (nocatalogs.go).
//
// The checks that the hub's pipeline runs are reimplemented in check_*.go, so that
// they run offline and without Python. That includes the rules of yamllint.
package openshift
