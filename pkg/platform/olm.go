package platform

import "github.com/olmcompat/olmcompat/pkg/version"

// Feature is something that the newest OLM does, and that the OLM of an older OpenShift does not.
// Each OpenShift ships an OLM of its own, which a cluster cannot upgrade apart from it.
type Feature int

// These were read from the release branches of OpenShift's two OLMs.
const (
	// OLMV1 is OLM v1 itself.
	OLMV1 Feature = iota + 1
	// ConsoleObjects lets a bundle hold a ConsoleQuickStart, a ConsoleCLIDownload or a ConsoleLink.
	ConsoleObjects
	// ConsolePlugins lets a bundle hold a ConsolePlugin, under either OLM.
	ConsolePlugins
	// NetworkPoliciesInV0 lets a bundle hold a NetworkPolicy under OLM v0. Early patches of a minor may lack it.
	NetworkPoliciesInV0
	// NetworkPoliciesInV1 lets a bundle hold a NetworkPolicy under OLM v1.
	NetworkPoliciesInV1
	// PodMonitorsInV1 lets a bundle hold a PodMonitor under OLM v1.
	PodMonitorsInV1
	// WebhooksInV1 lets a CSV have webhookdefinitions under OLM v1, without a feature gate.
	WebhooksInV1
	// Crdify is the CRD check of OLM v1 that ignores descriptions, and differences that served versions already had.
	Crdify
	// OneOfCheck is the part of that check which knows some changes of oneOf to be safe.
	OneOfCheck
	// CatalogsWithoutCache lets a CatalogSource have extractContent without cacheDir. An empty
	// cache folder is no way round, because opm then refuses to start.
	CatalogsWithoutCache
	// BuildOrderInV1 makes OLM v1 order releases that differ only in their build metadata.
	BuildOrderInV1
)

// firstMinor holds the first minor of OpenShift 4 that has each feature.
var firstMinor = map[Feature]uint64{
	OLMV1:                18,
	ConsoleObjects:       10,
	ConsolePlugins:       20,
	NetworkPoliciesInV0:  12,
	NetworkPoliciesInV1:  20,
	PodMonitorsInV1:      21,
	WebhooksInV1:         21,
	Crdify:               19,
	OneOfCheck:           23,
	CatalogsWithoutCache: 20,
	BuildOrderInV1:       22,
}

// Since returns the first OpenShift that has the feature.
func (f Feature) Since() version.Minor { return version.Minor{Major: 4, Minor: firstMinor[f]} }

// Lacks reports whether the platform is an OpenShift from before a feature.
// Any other platform is taken to run the newest OLM.
func (p Platform) Lacks(f Feature) bool { return p.IsOpenShift() && p.OpenShift.Compare(f.Since()) < 0 }
