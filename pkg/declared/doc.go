// Package declared reads what each bundle itself says that it works with, and keeps a matrix's support rows in
// step with that.
//
// An operator that installs its operand usually lists the versions in every bundle: in an environment variable,
// in the tags of its images or in a CRD. [Find] looks for such places, and a matrix records the chosen one
// under supportFrom. [Read] reads the recorded places of a bundle, [Apply] updates the rows, and [Drift]
// reports where they differ.
package declared
