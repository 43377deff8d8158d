// Package streams finds out which streams each release of an operator offers, and keeps a matrix in step
// with that.
//
// Many operators can install several versions of their software. The user chooses one in a field of the
// custom resource, usually spec.version. Each value of that field, such as v1.24.3 or v2.4, is a stream. An
// alias, such as v1.24-latest, is a stream that stands for another. An operator whose streams are versions of
// the operand itself is called an installer.
//
// The package has three parts:
//
//   - [Field] is what one bundle says about that field: the values in the console's dropdown, which come from
//     the CSV's descriptors, and the enum and default in the CRD's schema.
//   - [Listing] is the list of one release's streams, read from its bundle or from a file that the project
//     maintains. [Listing.Apply] updates a matrix to agree with it, and [Drift] warns where a matrix does not.
//   - [Offer] is what a release lets its users run. It comes from the matrix, or from the bundle where the
//     matrix says nothing.
package streams
