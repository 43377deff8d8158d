package diag

// The names of lint's rules, some of which other commands report too. Users'
// waivers and pipelines quote these names, so they must not change.
const (
	RuleMultipleHeads  = "multiple-heads"
	RuleCycle          = "cycle"
	RuleNoUpgradePath  = "no-upgrade-path"
	RuleDowngradeEdge  = "downgrade-edge"
	RuleBadSkipRange   = "bad-skiprange"
	RuleUnknownKey     = "unknown-key"
	RuleDefaultChannel = "default-channel"
	RulePrerelease     = "prerelease-in-stable"
	RuleInvalid        = "invalid-catalog"

	RulePackageRemoved     = "package-removed"
	RuleChannelRemoved     = "channel-removed"
	RuleSubscriberStranded = "subscriber-stranded"
	RuleRouteRemoved       = "route-removed"
	RuleBundleChanged      = "bundle-changed"
	RuleJumpOpened         = "jump-opened"
	RuleNothingPublished   = "nothing-published"

	RuleIstioUnsupported   = "istio-unsupported"
	RuleIstioGap           = "istio-gap"
	RuleOperandUnsupported = "operand-unsupported"
	RuleUnusedRow          = "unused-row"
	RuleOperandGap         = "operand-gap"
	RuleUncoveredRelease   = "uncovered-release"
	RuleOpenRange          = "open-range"
	RuleWindowUncovered    = "window-uncovered"
	RuleAvoidedRelease     = "avoided-release"
	RuleGateJumped         = "gate-jumped"
	RulePlatformMismatch   = "platform-mismatch"
	RuleGateBounded        = "gate-bounded"

	RuleStreamDropped      = "stream-dropped"
	RuleNoSharedStream     = "no-shared-stream"
	RuleStreamsDrift       = "streams-drift"
	RuleStreamMissing      = "stream-missing"
	RuleEnumShrunk         = "enum-shrunk"
	RuleStreamImageMissing = "stream-image-missing"

	RuleCRDVersionRemoved      = "crd-version-removed"
	RuleCRDIncompatible        = "crd-incompatible"
	RuleSelectorChanged        = "selector-changed"
	RuleInstallRefused         = "install-refused"
	RuleInstallModeDropped     = "install-mode-dropped"
	RuleImmutableChanged       = "immutable-changed"
	RuleOLMV1Unsupported       = "olm-v1-unsupported"
	RulePlatformUpgradeBlocked = "platform-upgrade-blocked"
	RuleImageUnmirrored        = "image-unmirrored"
	RuleImageStale             = "image-stale"
	RuleBadExample             = "bad-example"
	RuleReleaseLeftOut         = "release-left-out"
	RuleDependencyUnmet        = "dependency-unmet"
	RuleDependencyConflict     = "dependency-conflict"
	RuleConversionUnserved     = "conversion-unserved"
	RuleHubValidator           = "hub-validator"
	RuleNotChecked             = "not-checked"
	RuleBundleMismatch         = "bundle-mismatch"
	RuleMetadataFormat         = "metadata-format"

	RuleGuardStuck    = "guard-stuck"
	RuleGuardHarm     = "guard-harm"
	RuleGuardDrift    = "guard-drift"
	RuleGuardBypassed = "guard-bypassed"

	RuleStaleDate    = "stale-date"
	RuleSupportEnded = "support-ended"
	RuleMissingDates = "missing-dates"

	RuleStaleWaiver   = "stale-waiver"
	RuleStaleBaseline = "stale-baseline"

	RuleEmptyChannel       = "empty-channel"
	RuleDuplicateChannel   = "duplicate-channel"
	RuleStrayFile          = "stray-file"
	RuleDuplicateKey       = "duplicate-key"
	RuleMissingGranularity = "missing-grain"
	RuleEncoding           = "encoding"
)

// The names of the rules that only commands other than lint report.
const (
	RuleInvalidMatrix   = "invalid-matrix"
	RuleOutputConflict  = "output-conflict"
	RuleNoPrediction    = "no-prediction"
	RuleNotCarried      = "not-carried-over"
	RuleUnpinnedBundle  = "unpinned-bundle"
	RuleExampleRegistry = "example-registry"
	RuleAccessDenied    = "access-denied"
	RuleGuardImage      = "guard-image"
	RuleHubCheck        = "hub-check"
	RuleNotPublished    = "not-published"
	RuleChannelWithheld = "channel-withheld"
	RuleDeprecated      = "deprecated"
	RuleOLMV1           = "olm-v1"
)

// The rules of the findings about a bundle's files.
const (
	// RuleBundleFileDropped is about content that opm leaves out or cannot read.
	RuleBundleFileDropped = "bundle-file-dropped"
	// RuleBundleStrayFile is about a file, such as a README, that is not a manifest at all.
	RuleBundleStrayFile = "bundle-stray-file"
	// RuleBadDependency is about a dependency that opm renders, but that nothing can meet.
	RuleBadDependency = "bad-dependency"
)
