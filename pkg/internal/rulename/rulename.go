// Package rulename holds the names of findings. Waivers and pipelines quote them, so none may change.
package rulename

// The rules of lint, which some other commands report too.
const (
	MultipleHeads  = "multiple-heads"
	Cycle          = "cycle"
	NoUpgradePath  = "no-upgrade-path"
	DowngradeEdge  = "downgrade-edge"
	BadSkipRange   = "bad-skiprange"
	UnknownKey     = "unknown-key"
	DefaultChannel = "default-channel"
	Prerelease     = "prerelease-in-stable"
	Invalid        = "invalid-catalog"

	PackageRemoved     = "package-removed"
	ChannelRemoved     = "channel-removed"
	SubscriberStranded = "subscriber-stranded"
	RouteRemoved       = "route-removed"
	BundleChanged      = "bundle-changed"
	JumpOpened         = "jump-opened"
	NothingPublished   = "nothing-published"

	IstioUnsupported   = "istio-unsupported"
	IstioGap           = "istio-gap"
	OperandUnsupported = "operand-unsupported"
	OperandGap         = "operand-gap"
	UncoveredRelease   = "uncovered-release"
	OpenRange          = "open-range"
	WindowUncovered    = "window-uncovered"
	AvoidedRelease     = "avoided-release"
	GateJumped         = "gate-jumped"
	PlatformMismatch   = "platform-mismatch"
	GateBounded        = "gate-bounded"

	StreamDropped      = "stream-dropped"
	NoSharedStream     = "no-shared-stream"
	StreamsDrift       = "streams-drift"
	EnumShrunk         = "enum-shrunk"
	StreamImageMissing = "stream-image-missing"

	CRDVersionRemoved      = "crd-version-removed"
	CRDIncompatible        = "crd-incompatible"
	SelectorChanged        = "selector-changed"
	InstallRefused         = "install-refused"
	InstallModeDropped     = "install-mode-dropped"
	ImmutableChanged       = "immutable-changed"
	OLMV1Unsupported       = "olm-v1-unsupported"
	PlatformUpgradeBlocked = "platform-upgrade-blocked"
	ImageUnmirrored        = "image-unmirrored"
	ImageStale             = "image-stale"
	BadExample             = "bad-example"
	ReleaseLeftOut         = "release-left-out"
	DependencyUnmet        = "dependency-unmet"
	BundleMismatch         = "bundle-mismatch"
	MetadataFormat         = "metadata-format"

	GuardStuck = "guard-stuck"
	GuardHarm  = "guard-harm"
	GuardDrift = "guard-drift"

	StaleDate    = "stale-date"
	SupportEnded = "support-ended"
	MissingDates = "missing-dates"

	StaleWaiver   = "stale-waiver"
	StaleBaseline = "stale-baseline"

	EmptyChannel     = "empty-channel"
	DuplicateChannel = "duplicate-channel"
	StrayFile        = "stray-file"
	DuplicateKey     = "duplicate-key"
	MissingGrain     = "missing-grain"
	Encoding         = "encoding"
)

// What only other commands report.
const (
	InvalidMatrix   = "invalid-matrix"
	OutputConflict  = "output-conflict"
	NoPrediction    = "no-prediction"
	NotCarried      = "not-carried-over"
	UnpinnedBundle  = "unpinned-bundle"
	ExampleRegistry = "example-registry"
	AccessDenied    = "access-denied"
	HubValidator    = "hub-validator"
	HubCheck        = "hub-check"
	NotPublished    = "not-published"
	ChannelWithheld = "channel-withheld"
	Deprecated      = "deprecated"
	OLMV1           = "olm-v1"
)
