// Package version parses versions and sets of versions, in both the notation of
// a compatibility matrix and the notation of OLM.
//
// A [Version] is a semantic version, such as an operator release. A [Minor] is
// its first two numbers. A [Set] is any number of version ranges, and supports
// the usual set operations.
//
// People write sets as "1.87, 2.4..2.8, 2.26+", which [ParseSet] reads. Both ends
// of a range are included, and "2.8" stands for all of its patches. OLM has its
// own syntax for a skipRange or a dependency, such as ">=2.4.0 <2.9.0".
// [ParseOLMRange] reads that, and [Set.SkipRange] writes it.
//
// The two notations differ on prereleases. The matrix counts a prerelease as part
// of the release that it leads to, so "2.0+" contains 2.0.0-rc.1. OLM sorts it
// below its release, so ">=2.0.0" does not. A Set has exact bounds and can
// represent either. That is why the ranges that it writes often end in "-0":
// 2.0.0-0 is the lowest possible prerelease of 2.0.0.
package version
