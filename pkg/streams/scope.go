package streams

import "github.com/olmcompat/olmcompat/pkg/version"

// EditScope returns the releases that an edit of the matrix for one release may affect. Those are the release
// itself and the ones that will follow it, but no other of the known releases, which must be in order. For a
// backport the scope ends with its minor version.
func EditScope(release version.Version, known []version.Version) version.Set {
	onward := version.FromRelease(release)
	upTo := func(v version.Version) version.Set { return version.Below(v).Union(version.Of(v)) }
	for _, v := range known {
		switch {
		case version.Core(v).GT(version.Core(release)):
			return onward.Intersect(version.MinorOf(release).Set()).Without(version.FromRelease(v))
		case v.GT(release):
			return onward.Intersect(upTo(release))
		case version.IsPrerelease(v) && v.LT(release):
			// A release's scope includes its prereleases, but one that exists already must keep its rows.
			onward = onward.Without(upTo(v))
		}
	}
	return onward
}
