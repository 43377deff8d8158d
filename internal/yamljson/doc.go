// Package yamljson converts between YAML and JSON exactly as opm and Kubernetes do: scalars follow YAML 1.1,
// keys are sorted, and the last of two equal keys wins.
//
// Each direction has a fast path and a fallback. The fast path is this package's own parser or emitter. It
// handles only the plain YAML that tools write, and gives up on anything else, including every error. The
// fallback is the library that opm uses. Fuzz tests check that the two agree.
//
// The package also reads values out of valid JSON without decoding or copying it: see [Get], [Fields] and [Items].
// A [Type] checks JSON against a Go type, and an [Outliner] saves checking the same text twice.
package yamljson
