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
			isLaterBackport := slices.ContainsFunc(x.Matrix.Backports[i:], func(b matrix.Backport) bool {
				return b.Operator.EQ(r.Version)
			})
			return !x.inAnyTarget[r.Name] && (isLaterBackport || r.Version.GT(backport.After))
		})
		earlier := newExtender(&then, x.target, x.base, x.baseIsOwn)
		earlier.channels = x.channels
		earlier.updateChannels()
		x.channels = slices.DeleteFunc(earlier.channels, func(c fbc.Channel) bool { return !x.mayBeOnHub(c) })
		x.findings = append(x.findings, earlier.findings...)
	}
}

// mayBeOnHub reports whether a channel is published, or would be by a hub that reads the bundles' annotations.
// Any other channel is only ours, and is made anew each time.
func (x *extender) mayBeOnHub(c fbc.Channel) bool {
	return x.publishedChannels[c.Name] != nil ||
		slices.ContainsFunc(x.releasesIn(c), func(r Release) bool { return slices.Contains(r.Channels, c.Name) })
}
