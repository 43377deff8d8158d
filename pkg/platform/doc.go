// Package platform says which cluster a catalog is for.
//
// OpenShift ships a separate catalog for each of its minor versions, and each
// minor is built on one Kubernetes minor: OpenShift 4.20 has Kubernetes 1.33.
// What a catalog may hold depends on both. A [Platform] holds the pair.
//
// A project calls each of its catalogs a target. A matrix and a folder of
// catalogs have only the target's name in common, so the name decides the
// platform. [FromName] parses it once, and the target keeps the result.
package platform
