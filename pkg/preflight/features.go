package preflight

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// featureUse is a part of a bundle that the OLM of an older OpenShift refuses.
type featureUse struct {
	// v0 and v1 are what each OLM needs for it, or zero if that makes no difference.
	v0, v1 platform.Feature
	check  string
	// what completes a sentence that starts with "it".
	what string
	at   location
}

// kindFeatures lists the kinds that OLM has not always let a bundle hold.
var kindFeatures = map[string]struct{ v0, v1 platform.Feature }{
	"ConsoleQuickStart":  {v0: platform.ConsoleObjects},
	"ConsoleCLIDownload": {v0: platform.ConsoleObjects},
	"ConsoleLink":        {v0: platform.ConsoleObjects},
	"ConsolePlugin":      {platform.ConsolePlugins, platform.ConsolePlugins},
	"NetworkPolicy":      {platform.NetworkPoliciesInV0, platform.NetworkPoliciesInV1},
	"PodMonitor":         {v1: platform.PodMonitorsInV1},
}

// lacksInV1 reports whether the platform ships an OLM v1 that lacks a feature. An OpenShift
// that ships none can only have been given the upstream one.
func lacksInV1(on platform.Platform, f platform.Feature) bool {
	return on.Lacks(f) && !on.Lacks(platform.OLMV1)
}

// checkFeatures finds what the newest OLM installs, but that of the platform does not.
func (f *bundleFacts) checkFeatures(found *refusalList, on platform.Platform) {
	for _, use := range f.features {
		olms, needed := olmsIf(on.Lacks(use.v0), lacksInV1(on, use.v1)), use.v1
		if len(olms) == 0 {
			continue
		}
		if olms[0] == graph.V0 {
			needed = use.v0
		}
		found.refuse(olms, use.check, use.at).
			reasonf("it %s, which needs OpenShift %s or later", use.what, needed.Since()).
			hint(fmt.Sprintf("do without that, or keep the release out of the catalogs before %s "+
				"with the target's operator or, if it is not yet published there, a support row for the platform", needed.Since()))
	}
}
