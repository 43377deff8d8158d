package streams

import "github.com/olmcompat/olmcompat/pkg/version"

// EditScope is what an edit of the matrix for one release may touch: that and those to
// come after it, but no other of the known ones, which are sorted. A backport's end with its minor.
func EditScope(release version.Version, known []version.Version) version.Set {
	onward, upTo := version.FromRelease(
		release,
	), func(v version.Version) version.Set { return version.Below(v).Union(version.Of(v)) }
	for _, v := range known {
		switch {
		case version.Core(v).GT(version.Core(release)):
			return onward.Intersect(version.MinorOf(release).Set()).Without(version.FromRelease(v))
		case v.GT(release):
			return onward.Intersect(upTo(release))
		case version.IsPrerelease(v) && v.LT(release):
			// A prerelease counts as its release, but one that exists keeps its rows.
			onward = onward.Without(upTo(v))
		}
	}
	return onward
}
