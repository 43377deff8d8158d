package draft

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Plain is the release without a prerelease or build mark.
func Plain(v version.Version) version.Version {
	return version.Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch}
}

// From is v's release and all above it.
func From(v version.Version) version.Set {
	return version.Of(Plain(v)).Union(version.AtLeast(Plain(v)))
}

// Onward is what an edit of the matrix for one release may touch: that and those to
// come after it, but no other of the known ones, which are sorted. A backport's end with its minor.
func Onward(release version.Version, known []version.Version) version.Set {
	onward, upTo := From(release), func(v version.Version) version.Set { return version.Below(v).Union(version.Of(v)) }
	for _, v := range known {
		switch {
		case Plain(v).GT(Plain(release)):
			return onward.Intersect(version.MinorOf(release).Set()).Without(From(v))
		case v.GT(release):
			return onward.Intersect(upTo(release))
		case version.IsPrerelease(v) && v.LT(release):
			// A prerelease counts as its release, but one that exists keeps its rows.
			onward = onward.Without(upTo(v))
		}
	}
	return onward
}

// Spell writes a set for the matrix. A range that starts just after a known
// prerelease says so, and does not name the made-up version that sorts next.
func Spell(set version.Set, known []version.Version) string {
	parts := strings.Split(set.String(), ", ")
	for _, v := range known {
		v.Build = nil
		for i, part := range parts {
			switch rest, follows := strings.CutPrefix(strings.TrimPrefix(part, ">="), v.String()+".0"); {
			case !follows || !version.IsPrerelease(v):
			case rest == "+" || strings.HasPrefix(rest, " <"):
				parts[i] = ">" + v.String() + strings.TrimPrefix(rest, "+")
			case strings.HasPrefix(rest, ".."):
				parts[i] = ">" + v.String() + " <=" + rest[len(".."):]
			}
		}
	}
	return strings.Join(parts, ", ")
}
