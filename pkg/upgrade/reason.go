package upgrade

import "github.com/olmcompat/olmcompat/pkg/preflight"

// Answer says whether a move is safe.
type Answer string

// The answers.
const (
	Safe   Answer = "safe"
	Unsafe Answer = "unsafe"
	// Unknown means that nothing was found against the move, but that something could not be established.
	Unknown Answer = "unknown"
)

// And returns the answer for two moves together, which is the worse of the two.
func (a Answer) And(other Answer) Answer {
	switch {
	case a == Unsafe || other == Unsafe:
		return Unsafe
	case a == Safe && other == Safe:
		return Safe
	}
	return Unknown
}

// Cause is the kind of a [Reason].
type Cause string

// These causes make a move unsafe.
const (
	// Unsupported means that the matrix says that the release does not work with a version that runs.
	Unsupported Cause = "unsupported"
	// StreamMissing means that the release does not ship a stream that a resource asks for.
	StreamMissing Cause = "stream-missing"
	// OperandJump means that the operand would go down, or further than one upgrade can take it.
	OperandJump Cause = "operand-jump"
	// Withdrawn means that the matrix has withdrawn the release.
	Withdrawn Cause = "withdrawn"
	// Downgrade means that the upgrade leads to a lower version.
	Downgrade Cause = "downgrade"
	// Gate means that the upgrade skips a release that the matrix forces clusters through.
	Gate Cause = "gate"
	// Migration means that a gate asks for a migration by hand, which is not known to be finished.
	Migration Cause = "migration"
	// NoEdge means that no channel that is followed offers the upgrade.
	NoEdge Cause = "no-edge"
	// Refused means that OLM chooses the upgrade and then refuses it.
	Refused Cause = "refused"
	// MaxOpenShift means that the installed release's olm.maxOpenShiftVersion blocks the cluster's upgrade.
	MaxOpenShift Cause = "max-openshift"
	// PackageGone means that the catalog does not have the package.
	PackageGone Cause = "package-gone"
	// ChannelGone means that the catalog does not have the channel.
	ChannelGone Cause = "channel-gone"
	// Stranded means that after the move, OLM cannot take the installed release to the head of its channel.
	Stranded Cause = "stranded"
	// Stuck means that the operator cannot upgrade even today.
	Stuck Cause = "stuck"
	// Failed means that OLM reports a failure in the cluster.
	Failed Cause = "failed"
)

// These causes make the answer unknown.
const (
	// CannotTell means that something about the cluster could not be established.
	CannotTell Cause = "cannot-tell"
	// PartlySupported means that a version is not exact enough, as the release supports only some of its patches.
	PartlySupported Cause = "partly-supported"
	// UnknownRelease means that the matrix was not written for the release, or that nothing describes its bundle.
	UnknownRelease Cause = "unknown-release"
	// NoCatalog means that there is no catalog for the platform.
	NoCatalog Cause = "no-catalog"
	// Unreadable means that a file or a catalog entry on which the answer depends cannot be read.
	Unreadable Cause = "unreadable"
	// NoManifests means that OLM will check manifests that are not at hand.
	NoManifests Cause = "no-manifests"
	// NoOLM means that the OpenShift version does not come with that OLM.
	NoOLM Cause = "no-olm"
)

// These causes are remarks on a move that may well be safe.
const (
	// Untested means that only an open range, such as 1.30+, says that the release supports a version.
	Untested Cause = "untested"
	// NotChecked means that a bundle's manifests are not at hand, and nothing shows that OLM will need them checked.
	NotChecked Cause = "not-checked"
	// AboveHead means that the installed release is newer than the head of its channel, and so has no upgrade.
	AboveHead Cause = "above-head"
)

// Answer returns the answer for a move whose only reason has this cause.
func (c Cause) Answer() Answer {
	switch c {
	case Untested, NotChecked, AboveHead:
		return Safe
	case CannotTell, PartlySupported, UnknownRelease, NoCatalog, Unreadable, NoManifests, NoOLM:
		return Unknown
	default:
		return Unsafe
	}
}

// Reason is one thing that speaks against a move, or is worth knowing about it.
type Reason struct {
	Cause Cause
	// Refusal is set for [Refused] and [MaxOpenShift]. It is shared, and must not be changed.
	Refusal *preflight.Refusal
	// text words the reason. A search asks about very many moves, and reads the reasons of only a few.
	text func() string
}

// String returns the reason as a sentence without a full stop.
func (r Reason) String() string {
	switch {
	case r.text == nil:
		return string(r.Cause)
	case r.Cause == Refused:
		return r.text() + ": " + r.Refusal.String()
	}
	return r.text()
}

// HasWorkaround reports whether the reason is a refusal that the cluster's administrator can get past with
// known commands: by turning OLM v1's CRD check off, or by migrating a stored version.
func (r Reason) HasWorkaround() bool {
	return r.Cause == Refused && (r.Refusal.OnlyCRDCheck() || r.Refusal.MigrationCommands() != nil)
}
