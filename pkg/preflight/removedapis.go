package preflight

import (
	"fmt"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// removedAPI is a bundle's use of an API version that Kubernetes has stopped serving.
type removedAPI struct {
	since        version.Minor
	olms         []graph.OLM
	reason, hint string
	at           location
}

// removals follows Kubernetes' Deprecated API Migration Guide. It holds the minor of Kubernetes 1 that stopped
// serving an API version, or one kind of it. No library has this, since k8s.io/api drops the types in time.
var removals = map[string]uint64{
	"apps/v1beta1":               16,
	"apps/v1beta2":               16,
	"extensions/v1beta1":         16,
	"extensions/v1beta1 Ingress": 22,
	"admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration":   22,
	"admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration": 22,
	"apiextensions.k8s.io/v1beta1":                                        22,
	"apiregistration.k8s.io/v1beta1":                                      22,
	"authentication.k8s.io/v1beta1 TokenReview":                           22,
	"authorization.k8s.io/v1beta1":                                        22,
	"certificates.k8s.io/v1beta1 CertificateSigningRequest":               22,
	"coordination.k8s.io/v1beta1 Lease":                                   22,
	"networking.k8s.io/v1beta1 Ingress":                                   22,
	"networking.k8s.io/v1beta1 IngressClass":                              22,
	"rbac.authorization.k8s.io/v1beta1":                                   22,
	"scheduling.k8s.io/v1beta1 PriorityClass":                             22,
	"storage.k8s.io/v1beta1 CSIDriver":                                    22,
	"storage.k8s.io/v1beta1 CSINode":                                      22,
	"storage.k8s.io/v1beta1 StorageClass":                                 22,
	"storage.k8s.io/v1beta1 VolumeAttachment":                             22,
	"autoscaling/v2beta1":                                                 25,
	"batch/v1beta1":                                                       25,
	"discovery.k8s.io/v1beta1":                                            25,
	"events.k8s.io/v1beta1":                                               25,
	"node.k8s.io/v1beta1":                                                 25,
	"policy/v1beta1":                                                      25,
	"autoscaling/v2beta2":                                                 26,
	"flowcontrol.apiserver.k8s.io/v1beta1":                                26,
	"storage.k8s.io/v1beta1 CSIStorageCapacity":                           27,
	"flowcontrol.apiserver.k8s.io/v1beta2":                                29,
	"flowcontrol.apiserver.k8s.io/v1beta3":                                32,
}

// removedIn returns the Kubernetes version that stopped serving an API.
func removedIn(apiVersion, kind string) (since version.Minor, removed bool) {
	minor, removed := removals[apiVersion+" "+kind]
	if !removed {
		minor, removed = removals[apiVersion]
	}
	return version.Minor{Major: 1, Minor: minor}, removed
}

// groupsWithoutDot lists the only API groups whose names have no dot. That of a CRD must have one.
var groupsWithoutDot = []string{"", "apps", "autoscaling", "batch", "extensions", "policy"}

// checkNativeAPIs checks the APIs for which OLM v0 keeps a CSV Pending until the cluster serves them.
func (r *bundleReader) checkNativeAPIs() {
	const hint = "name an API that the cluster serves, or take it out of nativeAPIs"
	for i, api := range r.Spec.NativeAPIs {
		at, apiVersion := r.csvAt.child("spec", "nativeAPIs").
			index(i),
			runtimeschema.GroupVersion{
				Group:   api.Group,
				Version: api.Version,
			}.String()
		needs := fmt.Sprintf("its CSV stays Pending for the native API %s %s", apiVersion, api.Kind)
		groupCanExist := strings.Contains(api.Group, ".") || slices.Contains(groupsWithoutDot, api.Group)
		if since, removed := removedIn(apiVersion, api.Kind); removed {
			reason := fmt.Sprintf("%s, which Kubernetes %s and later do not serve", needs, since)
			r.removedAPIs = append(r.removedAPIs, removedAPI{since, v0Only, reason, hint, at})
		} else if !groupCanExist || api.Version == "" || api.Kind == "" {
			r.refusals.refuse(v0Only, "nativeAPI", at).reasonf("%s, which no cluster serves", needs).hint(hint)
		}
	}
}
