// Package publish holds what the publish commands share: the files of a bundle
// as they are published, and the choice of targets across several matrices.
//
// Each command has a package below this one: image, openshift, operatorhub and
// manifests. Package hub holds what openshift and operatorhub have in common.
package publish
