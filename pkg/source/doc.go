// Package source turns a reference to bundles or to a catalog into files on disk.
//
// OLM distributes both as container images. A bundle image holds manifests/ and metadata/ at its root. A
// catalog image holds a file-based catalog in the folder that one of its labels names. While an operator is
// being developed, the same files are plain folders. [Open] accepts either, and returns a path to read.
//
// A path that exists always wins. A reference is fetched only if it can be nothing but an image: it has a
// registry's host and a tag or digest, or it starts with "docker://". So a mistyped path never reaches the
// network.
//
// An image is unpacked once, into a cache folder named after its digest. No container tool is needed. Only
// regular files are extracted, and their number and size are limited.
package source
