// Package streamsync keeps an operator's streams the same everywhere. It implements "olmcompat sync" and
// "olmcompat select".
//
// A stream is a version of the operand that users choose by name in a field of their custom resource. That
// field, the stream field, is spec.version unless the matrix names another. The list of streams is needed
// in the CRD's enum, in the console's dropdown, in the CSV's images and in the operator itself.
//
// [TableOf] works out a release's streams from the matrix, [Sync] writes them to all those places, and
// [Select] answers as the release's operator would. If the matrix follows a source, such as the project's
// built bundles, [Sync] goes the other way and writes the streams into the matrix.
//
// The operator does not import this package. It reads its table with the module pkg/selector.
package streamsync
