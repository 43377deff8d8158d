package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// linkReleasesBeforeBackports adds the releases that came out before each of the matrix's backports, as they were
// linked then. They may have been published since, so the backport must find their entries and leave them alone.
func (x *extender) linkReleasesBeforeBackports() {
	for i, backport := range x.Matrix.Backports {
		then := *x.Project
		then.Releases = slices.DeleteFunc(slices.Clone(x.Releases), func(r Release) bool {
			cameLater := x.backportIndex(r) >= i && len(x.substitutedBy(r)) == 0 || r.Version.GT(backport.After)
			return !x.inAnyTarget[r.Name] && cameLater
		})
		earlier := newExtender(&then, x.target, x.base, x.baseIsOwn)
		earlier.channels = x.channels
		earlier.updateChannels()
		x.channels = slices.DeleteFunc(earlier.channels, func(c fbc.Channel) bool { return !x.mayBeOnHub(c) })
		x.findings = append(x.findings, earlier.findings...)
	}
}

// backportIndex returns a release's place among the matrix's backports, or -1.
func (x *extender) backportIndex(r Release) int {
	return slices.IndexFunc(x.Matrix.Backports, func(b matrix.Backport) bool { return b.Operator.EQ(r.Version) })
}

// cameBefore reports whether a release is lower than another, and is not a backport that came out after that.
func (x *extender) cameBefore(lower, higher Release) bool {
	i := x.backportIndex(lower)
	cameLater := i > x.backportIndex(higher) && higher.Version.LTE(x.Matrix.Backports[i].After)
	return compareReleases(lower, higher) < 0 && !cameLater
}

// mayBeOnHub reports whether a channel is published, or would be by a hub that reads the bundles' annotations.
// Any other channel is only ours, and is made anew each time.
func (x *extender) mayBeOnHub(c fbc.Channel) bool {
	return x.publishedChannels[c.Name] != nil ||
		slices.ContainsFunc(x.releasesIn(c), func(r Release) bool { return slices.Contains(r.Channels, c.Name) })
}
