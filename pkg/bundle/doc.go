// Package bundle reads operator bundles and renders them as opm does.
//
// A bundle is one release of an operator. It is a folder whose manifests/ holds a ClusterServiceVersion (the
// CSV), the CRDs and other Kubernetes objects, and whose metadata/ names the package and any dependencies.
// [Read] reads such a folder.
//
// A catalog carries a summary of each bundle, the olm.bundle object, which [Bundle.Render] makes. It has one
// of two metadata forms. The csv form has an olm.csv.metadata property with what a console displays. The
// object form, which OpenShift needs up to 4.16, embeds every manifest as an olm.bundle.object property.
// [FromRendered] goes the other way, and recovers what it can of a bundle from a catalog.
//
// opm leaves out a file that it cannot parse, and still succeeds. [Read] leaves out the same files, but
// names each one in [Bundle.Problems]. It checks every byte, including the types in a CRD's schemas, and
// [Bundle.Defects] says why opm would refuse the bundle or lose a part of it.
package bundle
