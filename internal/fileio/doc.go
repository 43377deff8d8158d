// Package fileio reads and writes users' files. All other packages go through it to do so.
//
// Reading accepts files as people save them, with any line endings or byte-order mark ([Decode]). It limits
// the size of a file and of the YAML in it, and reports a problem with its file, its line and a hint.
//
// Writing goes through a [Batch], which changes several files together, so that a full disk, a signal or a
// concurrent run leaves every file whole. A batch keeps a journal while it writes. A command runs in a
// [Workspace], which makes it take turns with others, and first undoes what a killed one left half done.
package fileio
